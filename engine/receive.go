package engine

import (
	"slices"

	"github.com/weir-engine/weir/engine/model"
)

// receive is section 10.4.
type receive model.Receive

func (a *receive) run(r *run, f *frame) outcome {
	if r.startsWith(a.Inbound) {
		return a.take(r, f, a.Inbound, r.takeStarter())
	}
	r.record(EntryWaiting, &a.Base, a.Inbound.Operation.Name, nil)
	r.listen(f)
	return waiting
}

func (a *receive) inbounds() []*model.Inbound { return []*model.Inbound{a.Inbound} }

func (*receive) take(r *run, f *frame, in *model.Inbound, m *Message) outcome {
	r.stopListening(f)
	return endedBy(r.accept(f, in, m))
}

// startsWith reports whether in is the start activity for a message that is creating the instance.
func (r *run) startsWith(in *model.Inbound) bool {
	if r.starter == nil || !in.Starts || in.Operation != r.starter.Operation {
		return false
	}
	// Of several start activities for the operation, it is the first whose values the message has.
	starts := in.Operation.Inbounds
	fits := slices.IndexFunc(starts, func(other *model.Inbound) bool {
		return other.Starts && (len(starts) == 1 || checkValues(other.Correlations, r.starter.Message) == nil)
	})
	return fits < 0 || starts[fits] == in
}

// takeStarter hands over the message that creates the instance, which enables the event handlers
// of the scopes that were entered on the way.
func (r *run) takeStarter() *Message {
	m := r.starter.Message
	r.starter = nil
	for _, handler := range r.deferred {
		if !handler.terminated {
			r.schedule(handler, rankHandler)
		}
	}
	return m
}

// accept consumes a message in f: it correlates, opens the request and fills the variable.
// If the message is at fault, its sender is told.
func (r *run) accept(f *frame, in *model.Inbound, m *Message) *Fault {
	base := r.process.Activities[in.Activity].Common()
	r.record(EntryReceived, base, in.Operation.Name, m)
	f.noteConversed()
	var fault *Fault
	if in.Operation.Replies && f.stateOf(in.Exchange.Scope).findRequest(in.Exchange) >= 0 {
		fault = newFault(conflictingRequest,
			"an earlier request for %s has had no reply; reply first, or give each its own messageExchange", in.Operation.Name)
	} else {
		fault = r.correlate(f, in.Correlations, m)
	}
	if fault != nil {
		fault = r.locate(fault, base)
		r.refuse(in.Operation, m, fault)
		return fault
	}
	if in.Operation.Replies {
		r.openRequest(f, in.Exchange, m.ID)
	}
	f.followReplyTo(in.Link, m.Addressing)
	return r.incoming(f, in.Payload, m)
}
