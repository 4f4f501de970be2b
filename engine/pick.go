package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/weir-engine/weir/engine/model"
)

// pick is section 11.5. Only its earliest alarm can win, so that is the one timer it sets.
type pick model.Pick

func (a *pick) run(r *run, f *frame) outcome {
	if f.phase == phaseDraining {
		return completed
	}
	awaited := make([]string, len(a.Messages))
	for i, branch := range a.Messages {
		if r.startsWith(branch.Inbound) {
			return a.take(r, f, branch.Inbound, r.takeStarter())
		}
		awaited[i] = branch.Inbound.Operation.Name
	}
	for i, alarm := range a.Alarms {
		due, fault := r.dueTime(f, alarm.Timer)
		if fault != nil {
			return endedBy(fault)
		}
		if i == 0 || due.Before(f.due()) {
			f.cursor = int64(i)
			r.setTimer(f, due)
		}
	}
	detail := strings.Join(awaited, " or ")
	if f.place == placeTimer {
		detail += ", until " + f.due().Format(time.RFC3339Nano)
	}
	r.record(EntryWaiting, &a.Base, detail, nil)
	r.listen(f)
	return waiting
}

func (a *pick) inbounds() []*model.Inbound {
	inbounds := make([]*model.Inbound, len(a.Messages))
	for i, branch := range a.Messages {
		inbounds[i] = branch.Inbound
	}
	return inbounds
}

func (a *pick) take(r *run, f *frame, in *model.Inbound, m *Message) outcome {
	r.stopWaiting(f)
	if fault := r.accept(f, in, m); fault != nil {
		return endedBy(fault)
	}
	return a.choose(r, f, a.Messages[slices.Index(a.inbounds(), in)].Activity)
}

func (a *pick) ring(r *run, f *frame) outcome {
	r.stopWaiting(f)
	return a.choose(r, f, a.Alarms[f.cursor].Activity)
}

func (a *pick) choose(r *run, f *frame, chosen model.Activity) outcome {
	for _, branch := range a.Messages {
		r.passOver(f, branch.Activity, chosen)
	}
	for _, alarm := range a.Alarms {
		r.passOver(f, alarm.Activity, chosen)
	}
	f.phase = phaseDraining
	return r.descend(f, chosen)
}
