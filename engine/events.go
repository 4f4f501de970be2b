package engine

import (
	"time"

	"github.com/weir-engine/weir/engine/model"
)

// An event handler is a frame under its scope for as long as it is enabled, and its instances are
// that frame's children (section 12.7).

func (r *run) enableHandlers(f *frame, handlers []model.Activity) {
	for _, a := range handlers {
		handler := r.newFrame(f, a)
		if r.starter != nil {
			r.deferred = append(r.deferred, handler)
		} else {
			r.schedule(handler, rankHandler)
		}
	}
}

// disableHandlers is called when the body of the scope f has ended. Running instances may finish.
func (r *run) disableHandlers(f *frame) {
	for handler := range f.children() {
		r.stopWaiting(handler)
		handler.phase = phaseDraining
		if handler.first == nil {
			r.terminate(handler)
		}
	}
}

// handlerOutcome ends a handler once it is disabled and has no instance left.
func handlerOutcome(f *frame) outcome {
	return outcome{ended: f.phase == phaseDraining && f.first == nil}
}

// onEvent is section 12.7.1.
type onEvent model.OnEvent

func (*onEvent) run(r *run, f *frame) outcome {
	r.listen(f)
	return waiting
}

func (*onEvent) childEnded(_ *run, f, _ *frame) outcome { return handlerOutcome(f) }

func (a *onEvent) inbounds() []*model.Inbound { return []*model.Inbound{a.Inbound} }

// take accepts the message inside the new scope, whose declarations the handler may use.
func (a *onEvent) take(r *run, f *frame, in *model.Inbound, m *Message) outcome {
	if fault := r.checkRoom(); fault != nil {
		r.refuse(in.Operation, m, fault)
		return endedBy(fault)
	}
	instance := r.newScopeFrame(f, a.Body)
	if fault := r.accept(instance, in, m); fault != nil {
		instance.phase = phaseRunning
		r.settle(r.raise(instance, fault))
	} else {
		r.schedule(instance, rankCurrent)
	}
	return waiting
}

// onAlarm is section 12.7.2.
type onAlarm model.OnAlarm

func (a *onAlarm) run(r *run, f *frame) outcome {
	if a.RepeatEvery != nil {
		interval, fault := evalAs(r, f, a.RepeatEvery, model.ParseInterval)
		if fault != nil {
			return endedBy(fault)
		}
		f.extra = &extraState{interval: interval}
	}
	if a.Timer == (model.Timer{}) {
		due := f.extra.interval.After(r.now)
		return r.setAlarm(f, due, checkDue(due))
	}
	due, fault := r.dueTime(f, a.Timer)
	return r.setAlarm(f, due, fault)
}

func (r *run) setAlarm(f *frame, due time.Time, fault *Fault) outcome {
	if fault != nil {
		return endedBy(fault)
	}
	r.setTimer(f, due)
	return waiting
}

func (*onAlarm) childEnded(_ *run, f, _ *frame) outcome { return handlerOutcome(f) }

func (a *onAlarm) ring(r *run, f *frame) outcome {
	if fault := r.checkRoom(); fault != nil {
		return endedBy(fault)
	}
	if a.RepeatEvery == nil {
		r.dequeue(f)
		f.phase = phaseDraining
		return r.descend(f, a.Body)
	}
	// Counting from when it was due keeps the beat. Beats that an outage swallowed are not made up.
	next := f.extra.interval.After(f.due())
	if !next.After(r.now) {
		next = f.extra.interval.After(r.now)
	}
	if o := r.setAlarm(f, next, checkDue(next)); o.ended {
		return o
	}
	return r.descend(f, a.Body)
}
