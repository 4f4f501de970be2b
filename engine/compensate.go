package engine

import (
	"slices"

	"github.com/weir-engine/weir/engine/model"
)

// compensate is section 12.4.3, for compensateScope too. It takes its handlers from the scope when
// it starts, so each runs at most once, and a fault in one uninstalls the rest.
type compensate model.Compensate

func (a *compensate) run(r *run, f *frame) outcome {
	if f.extra == nil {
		f.extra = &extraState{}
		owner := f.stateOf(a.Scope)
		owner.completed = slices.DeleteFunc(owner.completed, func(s *scopeState) bool {
			taken := a.Target == nil || s.scope == a.Target.ID
			if taken {
				f.extra.undo = append(f.extra.undo, s)
			}
			return taken
		})
	}
	last := len(f.extra.undo) - 1
	if last < 0 {
		return completed
	}
	snapshot := f.extra.undo[last]
	f.extra.undo = f.extra.undo[:last]
	handler := r.newFrame(f, r.process.Activities[snapshot.scope])
	handler.scope, handler.phase = snapshot, phaseActive // its links were for its first run
	r.schedule(handler, rankCurrent)
	return waiting
}

// installCompensation keeps the state of a scope that has completed, if there is anything to undo.
func (r *run) installCompensation(f *frame, s *model.Scope) *Fault {
	if !s.Compensable || s.Compensation == nil && len(f.scope.completed) == 0 {
		return nil
	}
	owner := f.stateOf(s.Parent)
	if len(owner.completed) >= FramesMax {
		return newFault(limitExceeded, "the scope round it holds %d compensation handlers; work in smaller batches", FramesMax)
	}
	// The list is run from its end, so go before any dependent that completed while s ran.
	at := len(owner.completed)
	for i := at - 1; len(s.Dependents) > 0 && i >= 0 && owner.completed[i].completedAt > f.id; i-- {
		if slices.Contains(s.Dependents, owner.completed[i].scope) {
			at = i
		}
	}
	snapshot := *f.scope
	snapshot.locked, snapshot.completedAt = false, r.nextSerial()
	owner.completed = slices.Insert(owner.completed, at, &snapshot)
	return nil
}
