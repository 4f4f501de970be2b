// Package adapters is the outside world as a process sees it. It picks the adapter for a partner
// link's binding, and applies what holds for all of them.
package adapters

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/adapters/transport"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
)

const (
	timeoutDefault = 30 * time.Second
	probeTimeout   = 2 * time.Second
)

// MarkHeader is where a node's /healthz gives its mark.
const MarkHeader = "Weir-Node"

// Call is an instance's call, with all that is configured for it.
type Call struct {
	engine.Call
	domains.Endpoint
	Version *domains.Version
	ReplyTo string // where the partner is to call back, if it is
}

// An Adapter makes calls in one protocol. A call that fails gives a fault, for the process to handle.
type Adapter interface {
	Call(ctx context.Context, call Call) (*engine.Message, *engine.Fault)
}

// Set is every adapter of a node.
type Set struct {
	HTTP      *transport.Client
	ByBinding map[model.Binding]Adapter
}

// Call makes one attempt, within the endpoint's time-out.
func (s *Set) Call(ctx context.Context, call Call) (*engine.Message, *engine.Fault) {
	if call.URL == "" {
		// A remoteFault, so that the activity is parked until there is an address, and not lost.
		return nil, engine.RemoteFault("", fmt.Sprintf("partner link %s has no address", call.PartnerLink.Name),
			"give it a url under partners in weir.yaml, and retry")
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(call.Timeout, timeoutDefault))
	defer cancel()
	return s.ByBinding[call.PartnerLink.Binding].Call(ctx, call)
}

// MarkAt asks the server at an origin for its mark, which is zero unless it is a node of Weir.
func (s *Set) MarkAt(ctx context.Context, origin string) (uuid.UUID, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answer, fault := s.HTTP.Do(ctx, transport.Request{Method: http.MethodGet, URL: origin + "/healthz", Header: http.Header{}})
	if fault != nil {
		return uuid.Nil, fault
	}
	mark, _ := uuid.Parse(answer.Header.Get(MarkHeader))
	return mark, nil
}

// Join puts path after the address's own path, and keeps the queries of both.
func Join(address, path string) string {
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
