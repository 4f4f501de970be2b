package recovery

import (
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/dispatcher"
	"github.com/weir-engine/weir/engine"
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

// The reasons for messages.
const (
	QueueSuspended       Reason = "queue-suspended"
	QueueAtLimit         Reason = "queue-at-limit"
	NoThreads            Reason = "no-threads"
	ThreadsBusy          Reason = "threads-busy"
	NoNode               Reason = "no-node"
	BlockedByPredecessor Reason = "blocked-by-predecessor"
	AttemptsExhausted    Reason = dispatcher.ReasonAttemptsExhausted // also for an instance as a whole
	NoMatchingInstance   Reason = "no-matching-instance"
)

// The reasons for activities.
const (
	HumanIntervention Reason = engine.ReasonHumanIntervention
	InDoubt           Reason = engine.ReasonInDoubt
	BreakerOpen       Reason = engine.ReasonBreakerOpen
	PartnerBusy       Reason = engine.ReasonPartnerBusy
	TimerOverdue      Reason = "timer-overdue"
	EngineError       Reason = dispatcher.ReasonEngineError
)

// Reasons lists every reason.
var Reasons = []Reason{
	QueueSuspended, QueueAtLimit, NoThreads, ThreadsBusy, NoNode, BlockedByPredecessor, AttemptsExhausted, NoMatchingInstance,
	HumanIntervention, InDoubt, BreakerOpen, PartnerBusy, TimerOverdue, EngineError,
}

// advise says whether running an item again is safe, and why.
func advise(reason Reason) (safe bool, words string) {
	switch reason {
	case InDoubt:
		return false, "A retry is not safe: the partner may have acted on this call, which must not be repeated. " +
			"Ask the partner. If it acted, continue with its answer; if it did not, retry."
	case AttemptsExhausted:
		return false, "A retry may not be safe: running this has failed, or taken its node down, every time. Find the cause in the log first."
	case EngineError:
		return true, "A retry is safe, as nothing of the failed step was kept, but it will fail again until the cause is mended."
	case HumanIntervention:
		return true, "A retry is safe: it repeats the call with the same Idempotency-Key. With an edited payload it is a new request, with a new key."
	case BreakerOpen, PartnerBusy:
		return true, "A retry is safe, but not needed: the call is made by itself as soon as the partner can take it."
	default:
		return true, "It is safe to run: it has not run yet."
	}
}

// Action is what an operator can do to an item.
type Action string

// The actions.
const (
	Recover  Action = "recover"
	Retry    Action = "retry"
	Continue Action = "continue"
	Rethrow  Action = "rethrow"
	Replay   Action = "replay"
	Abort    Action = "abort"
)

// Actions lists every action.
var Actions = []Action{Recover, Retry, Continue, Rethrow, Replay, Abort}

// A diagnosis is why the messages of one state, errand and domain have not run.
type diagnosis struct {
	reason Reason
	// mayMove is whether they can still run with no operator. If so, they are listed only with age.
	mayMove bool
}

// stuckStates are those in which nothing is working on a message.
var stuckStates = []dehydration.MessageState{dehydration.MessageScheduled, dehydration.MessageUnmatched, dehydration.MessageFailed}

// listable leaves out Weir's own messages that wait for a suspended instance.
func listable(state dehydration.MessageState, errand dehydration.Errand) bool {
	return slices.Contains(stuckStates, state) && (state != dehydration.MessageUnmatched || errand != dehydration.ErrandWake)
}

// diagnose is the one rule behind the list, its filters, its counts and each item.
func diagnose(state dehydration.MessageState, errand dehydration.Errand, threads int) diagnosis {
	switch {
	case state == dehydration.MessageFailed:
		return diagnosis{AttemptsExhausted, false}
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
	if m.State != dehydration.MessageScheduled || !m.Recovered() {
		item.Actions = append(item.Actions, hurry)
	}
	item.Actions = append(item.Actions, Abort)
	return item
}

func explain(m *dehydration.Message, threads int) string {
	switch {
	case m.State == dehydration.MessageFailed:
		return "it could not start its instance: " + m.Note
	case m.State == dehydration.MessageUnmatched && m.InstanceID == uuid.Nil:
		return "no open instance has its correlation values; it is delivered as soon as one does"
	case m.State == dehydration.MessageUnmatched:
		return fmt.Sprintf("instance %s has its correlation values, but is suspended or not at a receive for %q; it is delivered when the instance gets there",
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
		Actions: []Action{Retry, Continue, Rethrow, Replay, Abort},
	}
	if a.ID == 0 { // the instance as a whole
		item.Actions = []Action{Retry, Abort}
	}
	if p := s.catalog.Current().ProcessByID(a.ProcessID); p != nil {
		item.Domain, item.Process = p.Domain, p.Name
	}
	return item
}
