// Package adapters is the outside world as a process sees it. It picks the adapter for a partner
// link's binding, and applies what holds for all of them.
package adapters

import (
	"context"
	"fmt"

	"github.com/weir-engine/weir/adapters/rest"
	"github.com/weir-engine/weir/adapters/transport"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
)

// An Adapter makes calls in one protocol. A call that fails gives a fault, for the process to handle.
type Adapter interface {
	Call(ctx context.Context, call engine.Call, endpoint domains.Endpoint) (*engine.Message, *engine.Fault)
}

// Set is every adapter of a node.
type Set struct {
	byBinding map[model.Binding]Adapter
}

// New makes the adapters.
func New() *Set {
	client := transport.New()
	return &Set{byBinding: map[model.Binding]Adapter{model.REST: rest.Adapter{Client: client}}}
}

// Call makes one attempt, within the endpoint's time-out.
func (s *Set) Call(ctx context.Context, call engine.Call, endpoint domains.Endpoint) (*engine.Message, *engine.Fault) {
	if endpoint.URL == "" {
		// A remoteFault, so that the activity is parked until there is an address, and not lost.
		return nil, engine.RemoteFault("", fmt.Sprintf("partner link %s has no address", call.PartnerLink.Name),
			"give it a url under partners in weir.yaml, and retry")
	}
	ctx, cancel := context.WithTimeout(ctx, endpoint.Timeout)
	defer cancel()
	return s.byBinding[call.PartnerLink.Binding].Call(ctx, call, endpoint)
}
