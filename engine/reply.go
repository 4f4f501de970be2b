package engine

import (
	"slices"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/engine/model"
)

// request is a caller who waits for a reply. It is stored in snapshots as it is.
type request struct {
	Exchange int       `cbor:"1,keyasint"`
	Message  uuid.UUID `cbor:"2,keyasint"`
}

// reply is section 10.4.
type reply model.Reply

func (a *reply) run(r *run, f *frame) outcome {
	state := f.stateOf(a.Exchange.Scope)
	at := state.findRequest(a.Exchange)
	if at < 0 {
		return endedBy(newFault(missingRequest, "no request for %s is waiting for a reply", a.Operation.Name))
	}
	m, fault := r.outgoing(f, a.Payload, a.Correlations)
	if fault != nil {
		return endedBy(fault)
	}
	answer, detail := Reply{Request: state.requests[at].Message, Message: m}, a.Operation.Name
	if a.Fault.Local != "" {
		answer.Message = nil
		answer.Fault = &Fault{Name: a.Fault, Detail: "the process answered with it at " + r.where(&a.Base), Data: m}
		if a.Payload.Type != nil {
			answer.Fault.MessageType = a.Payload.Type.Name
		}
		detail += ", with the fault " + FaultName(a.Fault)
	}
	state.requests = slices.Delete(state.requests, at, at+1)
	r.callers--
	f.noteConversed()
	r.effects.Replies = append(r.effects.Replies, answer)
	r.record(EntryReplied, &a.Base, detail, m)
	return completed
}

func (s *scopeState) findRequest(exchange model.Exchange) int {
	return slices.IndexFunc(s.requests, func(q request) bool { return q.Exchange == exchange.Number })
}

func (r *run) openRequest(f *frame, exchange model.Exchange, message uuid.UUID) {
	state := f.stateOf(exchange.Scope)
	state.requests = append(state.requests, request{Exchange: exchange.Number, Message: message})
	r.callers++
}

// refuse gives a fault to the sender of a message, if the sender waits for an answer.
func (r *run) refuse(op *model.Operation, m *Message, fault *Fault) {
	if op.Replies {
		r.effects.Replies = append(r.effects.Replies, Reply{Request: m.ID, Fault: fault})
	}
}

// refuseRequests gives a fault to the callers whom a scope can no longer answer.
func (r *run) refuseRequests(state *scopeState, fault *Fault) {
	for _, q := range state.requests {
		r.effects.Replies = append(r.effects.Replies, Reply{Request: q.Message, Fault: fault})
	}
	r.callers -= len(state.requests)
	state.requests = nil
}
