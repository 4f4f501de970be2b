package engine

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weir-engine/weir/engine/model"
)

// CallID names one attempt at a call. It is never reused in an instance.
type CallID uint64

// Call is a partner call that has had no Answer.
type Call struct {
	ID           CallID
	Key          string // the idempotency key: unique, and the same on every repeat and retry
	PartnerLink  *model.PartnerLink
	Operation    string
	Method, Path string   // Path has its values escaped, and may have a query
	OneWay       bool     // no output is wanted
	Message      *Message // as it was when the invoke started; nil if it has no input
}

// Answer is the end of a Call: a fault, a message or, for a one-way call, neither.
type Answer struct {
	Call    CallID
	Message *Message
	Fault   *Fault
}

// callState is an invoke's call, whether it is out or parked.
type callState struct {
	ticket   uint64 // its CallID or, while parked, its ParkedID
	path     string
	request  *Message
	attempts int
	fault    *Fault // what it is parked for; nil while it is out
	since    time.Time
}

// invoke is section 10.3. The compiler has put its handlers in a scope round it.
type invoke model.Invoke

func (a *invoke) run(r *run, f *frame) outcome {
	path, fault := a.path(r, f)
	if fault != nil {
		return endedBy(fault)
	}
	request, fault := r.outgoing(f, a.Input, a.Request)
	if fault != nil {
		return endedBy(fault)
	}
	f.call = &callState{path: path, request: request}
	a.send(r, f)
	return waiting
}

// send makes one more attempt.
func (a *invoke) send(r *run, f *frame) {
	f.call.attempts++
	f.call.fault = nil
	r.issueTicket(f)
	r.record(EntryCalled, &a.Base, a.Operation, f.call.request)
}

// issueTicket gives the call a new number, so that whatever comes for the old one is not awaited.
func (r *run) issueTicket(f *frame) {
	delete(r.tickets, f.call.ticket)
	f.call.ticket = r.nextSerial()
	r.fileTicket(f)
}

func (i *Instance) fileTicket(f *frame) {
	if i.tickets == nil {
		i.tickets = map[uint64]*frame{}
	}
	i.tickets[f.call.ticket] = f
}

func (a *invoke) path(r *run, f *frame) (string, *Fault) {
	if len(a.Path) == 1 && a.Path[0].Expr == nil {
		return a.Path[0].Text, nil
	}
	var path strings.Builder
	for _, piece := range a.Path {
		if piece.Expr == nil {
			path.WriteString(piece.Text)
			continue
		}
		text, fault := r.oneText(f, piece.Expr)
		switch {
		case fault != nil:
			return "", fault
		case piece.InQuery:
			path.WriteString(url.QueryEscape(text))
		case text == "" || text == "." || text == "..":
			// No escaping keeps these from naming another resource.
			return "", newFault(invalidExpressionValue, "%s is %q, which cannot be part of w:path", piece.Expr.Source, text)
		default:
			path.WriteString(url.PathEscape(text))
		}
	}
	return path.String(), nil
}

func (e Answer) apply(r *run) error {
	f := r.tickets[uint64(e.Call)]
	if f == nil || f.call.fault != nil {
		return ErrNotAwaited
	}
	r.settle(f, r.behaviour(f).(*invoke).answered(r, f, e))
	return nil
}

func (a *invoke) answered(r *run, f *frame, answer Answer) outcome {
	if answer.Fault != nil {
		return a.failed(r, f, r.locate(answer.Fault, &a.Base))
	}
	r.record(EntryAnswered, &a.Base, a.Operation, answer.Message)
	if a.Output == nil {
		return completed
	}
	if answer.Message == nil {
		return endedBy(BindingFault("", "the partner's answer is empty, and the invoke has an outputVariable", ""))
	}
	if fault := r.correlate(f, a.Response, answer.Message); fault != nil {
		return endedBy(fault)
	}
	f.write(a.Output, answer.Message)
	return completed
}

// Calls lists the calls that have had no answer, oldest first.
func (i *Instance) Calls(p *model.Process) []Call {
	var calls []Call
	for _, f := range i.tickets {
		if f.call.fault != nil {
			continue
		}
		a := p.Activities[f.activity].(*model.Invoke)
		calls = append(calls, Call{
			ID: CallID(f.call.ticket), Key: i.id.String() + "-" + strconv.FormatUint(f.id, 10),
			PartnerLink: a.PartnerLink, Operation: a.Operation, Method: a.Method, Path: f.call.path,
			OneWay: a.Output == nil, Message: f.call.request,
		})
	}
	slices.SortFunc(calls, func(a, b Call) int { return cmp.Compare(a.ID, b.ID) })
	return calls
}
