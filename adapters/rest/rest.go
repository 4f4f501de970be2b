// Package rest calls partners that have no WSDL, in JSON or XML.
package rest

import (
	"context"
	"net/http"
	"strings"

	"github.com/weir-engine/weir/adapters"
	"github.com/weir-engine/weir/adapters/transport"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/payload"
)

// Adapter is the REST adapter.
type Adapter struct{ Client *transport.Client }

var mediaTypes = map[model.Format][]string{model.JSON: {"application/json"}, model.XML: {"application/xml"}}

// Call sends the invoke's input, and reads its output from a 2xx answer.
func (a Adapter) Call(ctx context.Context, call adapters.Call) (*engine.Message, *engine.Fault, bool) {
	format, shape := call.PartnerLink.Format, payload.Shape{Name: call.Operation}
	request := transport.Request{
		Method: call.Method, URL: adapters.Join(call.URL, call.Path), Header: http.Header{"Accept": mediaTypes[format]},
		Configured: call.Headers, IdempotencyKey: call.Key, Once: call.Once, Guarded: call.Guarded,
	}
	if call.Message != nil && call.Method != http.MethodGet && call.Method != http.MethodHead {
		request.Header["Content-Type"], request.Body = mediaTypes[format], shape.Write(call.Message, format)
	}
	answer, fault := a.Client.Do(ctx, request)
	if fault == nil {
		fault = answer.Refusal()
	}
	if fault != nil || call.OneWay {
		return nil, fault, answer.InDoubt(fault)
	}
	// An answer is in the format that it names, or else in the link's own.
	mediaType, charset := answer.ContentType()
	for _, named := range []model.Format{model.JSON, model.XML} {
		if strings.HasSuffix(mediaType, string(named)) {
			format = named
		}
	}
	message, err := shape.Read(answer.Body, format, charset)
	if err != nil {
		return nil, answer.Unreadable(err), true
	}
	return message, nil, false
}
