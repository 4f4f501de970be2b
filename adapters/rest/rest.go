// Package rest calls partners that have no WSDL, in JSON or XML.
package rest

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"strings"

	"github.com/weir-engine/weir/adapters/transport"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// Adapter is the REST adapter.
type Adapter struct{ Client *transport.Client }

var mediaTypes = map[model.Format]string{model.JSON: "application/json", model.XML: "application/xml"}

// Call sends the invoke's input, and reads its output from a 2xx answer.
func (a Adapter) Call(ctx context.Context, call engine.Call, endpoint domains.Endpoint) (*engine.Message, *engine.Fault) {
	format := call.PartnerLink.Format
	request := transport.Request{
		Method: call.Method, URL: join(endpoint.URL, call.Path), Header: http.Header{"Accept": {mediaTypes[format]}},
		Configured: endpoint.Headers, IdempotencyKey: call.Key,
	}
	if call.Message != nil && call.Method != http.MethodGet && call.Method != http.MethodHead {
		request.Header["Content-Type"] = []string{mediaTypes[format]}
		if doc := call.Message.Parts[0].Doc; format == model.JSON {
			request.Body = xmldoc.ToJSON(doc.Root())
		} else {
			request.Body = doc.Unmarked()
		}
	}
	answer, fault := a.Client.Do(ctx, request)
	if fault == nil {
		fault = answer.Refusal()
	}
	if fault != nil || call.OneWay {
		return nil, fault
	}
	doc, err := read(answer, format, xmldoc.KeyToName(call.Operation))
	if err != nil {
		return nil, answer.Unreadable(err)
	}
	return engine.NewMessage(doc), nil
}

// join puts path after the address's own path, and keeps the queries of both.
func join(address, path string) string {
	base, query, _ := strings.Cut(address, "?")
	joined := strings.TrimSuffix(base, "/") + path
	switch {
	case query == "":
		return joined
	case strings.Contains(path, "?"):
		return joined + "&" + query
	}
	return joined + "?" + query
}

// read takes the answer in the format that it names, or else in the link's own.
func read(answer transport.Answer, format model.Format, rootName string) (*xmldoc.Doc, error) {
	if len(bytes.TrimSpace(answer.Body)) == 0 {
		return xmldoc.Adopt(xmldoc.NewElement(xmldoc.Name{Local: rootName})), nil
	}
	mediaType, params, _ := mime.ParseMediaType(answer.ContentType)
	if strings.HasSuffix(mediaType, "json") || format == model.JSON && !strings.HasSuffix(mediaType, "xml") {
		return xmldoc.FromJSON(answer.Body, params["charset"], rootName)
	}
	return xmldoc.Parse(answer.Body, params["charset"])
}
