package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weir-engine/weir/engine/model"
)

// ParkedID names one parking of an activity. Parking it again gives a new one.
type ParkedID uint64

// Why an activity is parked. Only an operator can move the first two; the others are held, and move by themselves.
const (
	ReasonHumanIntervention = "human-intervention"
	ReasonInDoubt           = "in-doubt"
	ReasonBreakerOpen       = "breaker-open"
	ReasonPartnerBusy       = "partner-busy"
)

// Attempt is one failure of a call.
type Attempt struct {
	At    time.Time
	Fault string
}

// Parked is an invoke whose call failed, and that waits for a Repair.
type Parked struct {
	ID                               ParkedID
	Activity, PartnerLink, Operation string
	Since                            time.Time
	Reason, Detail                   string
	Attempts                         int
	Request                          *Message
	Gate                             string // set only while it is held
	Link                             *model.PartnerLink
	History                          []Attempt // the last failures, oldest first
}

// RepairAction is what an operator does with a parked activity.
type RepairAction string

// The actions.
const (
	RepairRetry    RepairAction = "retry"    // call again, with the same key
	RepairContinue RepairAction = "continue" // go on as if the partner had answered
	RepairReplay   RepairAction = "replay"   // run the enclosing scope again
	RepairRethrow  RepairAction = "rethrow"  // give the fault to the process
	RepairAbort    RepairAction = "abort"    // terminate the instance
)

// Repair is an operator's decision on a parked activity.
type Repair struct {
	Activity  ParkedID
	Action    RepairAction
	Note      string
	Payload   *Message          // for a retry the new request, which gets a new key; to continue, the answer
	Variables map[string]string // by View's names: XML, JSON or a simple value's text. They are set before the action
}

// failed decides what becomes of a failed call. A partner's outage must not end an instance, so a
// remoteFault that nothing would catch parks the invoke, unless a caller is waiting to hear.
func (a *invoke) failed(r *run, f *frame, fault *Fault) outcome {
	if fault.Name != model.RemoteFault || r.callers > 0 || r.wouldCatch(f, fault) {
		return endedBy(fault)
	}
	f.call.fault, f.call.since = fault, r.now
	r.issueTicket(f, callParked)
	r.record(EntryParked, &a.Base, ReasonHumanIntervention, nil)
	return waiting
}

func (e Repair) apply(r *run) error {
	f := r.callAt(uint64(e.Activity), callParked)
	if f == nil {
		return ErrNotAwaited
	}
	a := r.behaviour(f).(*invoke)
	r.record(EntryRepaired, &a.Base, withNote(string(e.Action), e.Note), nil)
	switch e.Action {
	case RepairRetry:
		a.send(r, f)
	case RepairRethrow:
		r.settle(f, endedBy(f.call.fault))
	case RepairAbort:
		return Terminate{Note: e.Note}.apply(r)
	default:
		return fmt.Errorf("repairing %s: unknown action %q", a.Label(), e.Action)
	}
	return nil
}

// Parked lists the activities that wait for an operator, oldest first.
func (i *Instance) Parked(p *model.Process) []Parked {
	var parked []Parked
	for _, f := range i.tickets {
		if f.call.stage != callParked {
			continue
		}
		a := p.Activities[f.activity].(*model.Invoke)
		parked = append(parked, Parked{
			ID: ParkedID(f.call.ticket), Activity: a.Label(), PartnerLink: a.PartnerLink.Name, Operation: a.Operation,
			Since: f.call.since, Reason: ReasonHumanIntervention, Detail: f.call.fault.Error(),
			Attempts: f.call.attempts, Request: f.call.request, Link: a.PartnerLink,
		})
	}
	slices.SortFunc(parked, func(a, b Parked) int { return cmp.Compare(a.ID, b.ID) })
	return parked
}
