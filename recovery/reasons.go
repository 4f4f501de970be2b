package recovery

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/dispatcher"
)

// Kind is what sort of work an item is.
type Kind string

// The kinds of item.
const (
	KindInvoke   = Kind(dehydration.ErrandInvoke)   // a message that has not started its instance
	KindCallback = Kind(dehydration.ErrandCallback) // a message that has not reached its instance
	KindActivity = Kind(dehydration.ErrandWake)     // an instance that cannot go on
)

// Kinds lists every kind.
var Kinds = []Kind{KindInvoke, KindCallback, KindActivity}

// Reason is why an item is stuck.
type Reason string

// The reasons.
const (
	NoThreads          Reason = "no-threads"
	ThreadsBusy        Reason = "threads-busy"
	NoMatchingInstance Reason = "no-matching-instance"
	TimerOverdue       Reason = "timer-overdue"
	HumanIntervention  Reason = "human-intervention"
	EngineError        Reason = dispatcher.ReasonEngineError
)

// Reasons lists every reason.
var Reasons = []Reason{NoThreads, ThreadsBusy, NoMatchingInstance, TimerOverdue, HumanIntervention, EngineError}

// Action is what an operator can do to an item.
type Action string

// The actions.
const (
	Recover Action = "recover"
	Retry   Action = "retry"
	Rethrow Action = "rethrow"
	Abort   Action = "abort"
)

// Actions lists every action.
var Actions = []Action{Recover, Retry, Rethrow, Abort}

// A diagnosis is why the messages of one state, errand and domain have not run.
type diagnosis struct {
	reason Reason
	// mayMove is whether they can still run with no operator. If so, they are listed only with age.
	mayMove bool
}

// stuckStates are those in which nothing is working on a message.
var stuckStates = []dehydration.MessageState{dehydration.MessageScheduled, dehydration.MessageUnmatched, dehydration.MessageFailed}

// diagnose is the one rule behind the list, its filters, its counts and each item.
func diagnose(state dehydration.MessageState, errand dehydration.Errand, threads int) diagnosis {
	switch {
	case state == dehydration.MessageFailed:
		return diagnosis{EngineError, false}
	case state == dehydration.MessageUnmatched:
		return diagnosis{NoMatchingInstance, true}
	case errand == dehydration.ErrandWake:
		return diagnosis{TimerOverdue, threads > 0}
	case threads == 0:
		return diagnosis{NoThreads, false}
	}
	return diagnosis{ThreadsBusy, true}
}

func (s *Service) messageItem(m *dehydration.Message) Item {
	threads := s.catalog.Current().Shares[m.Domain]
	item := Item{
		ID: m.ID.String(), Kind: Kind(m.Errand()), Domain: m.Domain, Process: s.processName(m.ProcessID),
		Operation: m.Operation, MessageID: m.ID.String(), InstanceID: optional(m.InstanceID), Since: m.AcceptedAt,
		Reason: diagnose(m.State, m.Errand(), threads).reason, Detail: explain(m, threads),
	}
	hurry := Recover
	if m.Kind.Own() {
		item.MessageID, hurry = "", Retry
	}
	if m.State == dehydration.MessageFailed || m.State == dehydration.MessageScheduled && !m.Recovered() {
		item.Actions = append(item.Actions, hurry)
	}
	item.Actions = append(item.Actions, Abort)
	return item
}

func explain(m *dehydration.Message, threads int) string {
	switch {
	case m.State == dehydration.MessageFailed:
		return "Weir failed while starting its instance: " + m.Note
	case m.State == dehydration.MessageUnmatched && m.InstanceID == uuid.Nil:
		return "no open instance has its correlation values; it is delivered as soon as one does"
	case m.State == dehydration.MessageUnmatched:
		return fmt.Sprintf("instance %s has its correlation values, but is not at a receive for %q; it is delivered when the instance gets there",
			m.InstanceID, m.Operation)
	case threads == 0:
		return noThreads(m.Domain)
	case m.Recovered():
		return fmt.Sprintf("it has been recovered, and runs as soon as one of the %d threads of domain %s is free", threads, m.Domain)
	}
	return fmt.Sprintf("all %d threads of domain %s are busy; it runs in its turn, or next if you recover it. "+
		"If this is usual, give the domain a larger share of the budget", threads, m.Domain)
}

func noThreads(domain string) string {
	return fmt.Sprintf("domain %s has dspMaxThreads 0, so nothing in it can run; give it a share of the budget "+
		"(PUT /api/v1/budget, or weir domains rebalance), and its work starts by itself", domain)
}

func (s *Service) parkedItem(a dehydration.ParkedActivity) Item {
	item := Item{
		ID: fmt.Sprintf("%s.%d", a.InstanceID, a.ID), Kind: KindActivity, Operation: a.Operation, Activity: a.Activity,
		InstanceID: a.InstanceID.String(), Since: a.Since.UTC(), Reason: Reason(a.Reason), Detail: a.Detail,
		Actions: []Action{Retry, Rethrow, Abort},
	}
	if item.Reason == EngineError {
		item.Actions = []Action{Retry, Abort}
	}
	if p := s.catalog.Current().ProcessByID(a.ProcessID); p != nil {
		item.Domain, item.Process = p.Domain, p.Name
	}
	return item
}
