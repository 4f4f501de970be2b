package engine

import "github.com/weir-engine/weir/engine/model"

// scopeState is one instance of a scope. When the scope completes, this same state is the snapshot
// that its compensation handler sees (section 12.4.2).
type scopeState struct {
	scope    model.ID
	values   []value  // by Part.Slot
	sets     []string // by CorrelationSet.Slot; empty until initiated
	requests []request
	// orphaned says that an inner scope was cut short with a request open (section 12.2).
	orphaned     bool
	fault        *Fault        // the one being handled, or passed on
	lock         int           // an isolated scope's
	locked       bool          // it holds that lock
	completed    []*scopeState // inner scopes that can be compensated, the first to be so last
	completedAt  uint64        // a serial number; 0 while it has not completed
	conversation uint64        // tells its partner links from those of the scope's other instances
	conversed    bool          // something inside it has taken a message or sent a reply
	replaying    bool          // it is being terminated, to run again
}

// compensating reports whether f is a scope that has completed, back to run its compensation handler.
func (f *frame) compensating() bool { return f.scope != nil && f.scope.completedAt != 0 }

// scope is section 12. The phases in frame.go are its life cycle.
type scope model.Scope

func (f *frame) newScopeState(s *model.Scope) {
	f.scope = &scopeState{scope: s.ID, values: make([]value, s.Slots), sets: make([]string, len(s.Sets))}
	if s.CallsBack {
		f.scope.conversation = f.id
	}
}

// newScopeFrame is newFrame for a scope that is given something before it starts.
func (r *run) newScopeFrame(parent *frame, s *model.Scope) *frame {
	f := r.newFrame(parent, s)
	f.newScopeState(s)
	return f
}

func (a *scope) run(r *run, f *frame) outcome {
	if f.first != nil {
		return waiting
	}
	switch f.phase {
	case phaseActive:
		return a.enter(r, f)
	case phaseDraining:
		if fault := a.checkReplies(r, f); fault != nil {
			return a.fail(r, f, fault)
		}
		return a.leave(r, f, r.installCompensation(f, (*model.Scope)(a)))
	case phaseFaulted:
		return a.catch(r, f)
	case phaseTerminating:
		r.record(EntryTerminated, &a.Base, "", nil)
		return a.handle(r, f, a.Termination)
	case phaseHandling:
		if f.terminated {
			return a.leave(r, f, nil)
		}
		if f.scope.replaying {
			return a.restart(r, f)
		}
		return a.leave(r, f, a.checkReplies(r, f))
	default:
		return a.leave(r, f, f.scope.fault)
	}
}

func (a *scope) childEnded(r *run, f, child *frame) outcome {
	if f.phase == phaseRunning && child.activity == a.Body.Common().ID {
		f.phase = phaseDraining
		r.disableHandlers(f)
	}
	return a.run(r, f)
}

// enter takes the scope's lock and initialises it, all or nothing (section 12.1).
func (a *scope) enter(r *run, f *frame) outcome {
	if f.scope == nil {
		f.newScopeState((*model.Scope)(a))
	}
	if a.Lock != 0 && !r.acquire(f, a.Lock) {
		return waiting
	}
	if f.compensating() {
		r.record(EntryCompensating, &a.Base, "", nil)
		return a.handle(r, f, a.Compensation)
	}
	if fault := r.copyAll(f, a.Inits, nil); fault != nil {
		return a.leave(r, f, newFault(scopeInitializationFailure, "%s", fault.Error()))
	}
	f.phase = phaseRunning
	r.enableHandlers(f, a.EventHandlers)
	return r.descend(f, a.Body)
}

// handle runs a handler or, if there is none, compensates the inner scopes.
func (a *scope) handle(r *run, f *frame, handler model.Activity) outcome {
	f.phase = phaseHandling
	if handler != nil {
		return r.descend(f, handler)
	}
	return a.undo(r, f)
}

func (a *scope) undo(r *run, f *frame) outcome {
	if len(f.scope.completed) > 0 {
		return r.descend(f, a.Undo)
	}
	return a.run(r, f)
}

// fail reacts to a fault inside the scope. One from its body is for its own handlers, and one from
// a handler is passed on. Either way, whatever still runs inside is terminated first.
func (a *scope) fail(r *run, f *frame, fault *Fault) outcome {
	if a.ExitOnStandardFault && model.ExitsOn(fault.Name) {
		r.end(Terminated, &Fault{Name: exited, Detail: "the process exited on the standard fault " + fault.Error()})
		return waiting
	}
	f.scope.fault, f.scope.replaying = fault, false
	if f.phase < phaseFaulted {
		f.phase = phaseFaulted
	} else {
		f.phase = phaseFailing
	}
	r.terminateChildren(f)
	return a.run(r, f)
}

func (a *scope) checkReplies(r *run, f *frame) *Fault {
	if len(f.scope.requests) == 0 && !f.scope.orphaned {
		return nil
	}
	f.scope.orphaned = false
	return r.locate(newFault(missingReply, "it ended without replying to a request"), &a.Base)
}

// leave ends the scope, with the fault to pass on if there is one.
func (a *scope) leave(r *run, f *frame, fault *Fault) outcome {
	if fault != nil {
		fault = r.locate(fault, &a.Base)
	}
	r.release(f)
	if f.parent == nil {
		return endedBy(fault)
	}
	a.abandonRequests(r, f, fault)
	if !f.compensating() {
		// Its own sources are not decided yet, but nothing inside it will run again.
		for _, link := range a.Leaving {
			if link.Source != a.ID {
				r.setLink(f.parent, link, false)
			}
		}
	}
	if f.terminated {
		return completed
	}
	return endedBy(fault)
}

// abandonRequests answers the callers whom nothing can reply to any more. Unless the scope raises
// missingReply for them itself, its parent does when it ends (section 12.2).
func (a *scope) abandonRequests(r *run, f *frame, fault *Fault) {
	if len(f.scope.requests) == 0 && !f.scope.orphaned {
		return
	}
	if fault == nil {
		fault = &Fault{Name: terminated, Detail: r.where(&a.Base) + " was terminated before it replied"}
	}
	r.refuseRequests(f.scope, fault)
	if fault.Name != missingReply {
		f.parent.nearestScope().scope.orphaned = true
	}
}
