package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir-engine/weir/api/console/diagram"
	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/recovery"
)

// A history is what a trail says of one activity, which a loop or a retry may have run many times.
type history struct {
	state            diagram.State // after its last entry; Active if that only began it
	note             string
	finished, faults int
}

func (h *history) add(e engine.Entry) {
	switch e.Kind {
	case engine.EntryReceived, engine.EntryReplied, engine.EntryAnswered, engine.EntryDone, engine.EntryTimer:
		h.state, h.note = diagram.Finished, ""
		h.finished++
	case engine.EntryCalled, engine.EntryWaiting:
		h.state, h.note = diagram.Active, ""
	case engine.EntryFault:
		h.state, h.note = diagram.Faulted, e.Detail
		h.faults++
	case engine.EntrySkipped, engine.EntryTerminated:
		h.state, h.note = diagram.Stopped, e.Kind.String()
	case engine.EntryRepaired:
		if strings.HasPrefix(e.Detail, "continue") {
			h.state, h.note = diagram.Stopped, "an operator went on without it"
		}
	case engine.EntryReplayed:
		h.state, h.note = "", ""
	default: // the others do not change how an activity stands
	}
}

// markInstance takes the past from the trail, and the present from what the instance waits for.
// whole is false if the trail plainly stops short.
func markInstance(instance recovery.InstanceDetail, trail []recovery.AuditEntry) (marks map[model.ID]diagram.Mark, whole bool) {
	histories := map[model.ID]history{}
	for _, entry := range trail {
		h := histories[entry.ActivityID]
		h.add(entry.Entry)
		histories[entry.ActivityID] = h
	}
	whole = slices.Contains(dehydration.OpenStates, instance.State) ||
		slices.ContainsFunc(trail, func(e recovery.AuditEntry) bool { return e.Kind == engine.EntryEnded })
	marks = map[model.ID]diagram.Mark{}
	for id, h := range histories {
		if h.state == diagram.Active { // unless it still waits, which is seen below
			h.state, h.note = diagram.Stopped, "cut short"
			if !whole {
				continue
			}
		}
		marks[id] = h.mark()
	}
	for _, wait := range instance.WaitsFor {
		h := histories[wait.ActivityID]
		switch {
		case wait.Kind == engine.WaitLink:
			continue // it has not begun
		case wait.Kind == engine.WaitOperator:
			h.state, h.note = diagram.Faulted, "waits for an operator"
		case marks[wait.ActivityID].Note == "waits for an operator":
			continue // one stuck round of a parallel loop outweighs the others
		default:
			h.state, h.note = diagram.Active, "waits: "+string(wait.Kind)
		}
		histories[wait.ActivityID], marks[wait.ActivityID] = h, h.mark()
	}
	return marks, whole
}

func (h history) mark() diagram.Mark {
	mark := diagram.Mark{State: h.state, Note: string(h.state)}
	if h.note != "" {
		mark.Note = h.note
	}
	if h.finished > 1 || h.finished == 1 && h.state != diagram.Finished {
		mark.Badge = fmt.Sprintf("%d×", h.finished)
		mark.Note += fmt.Sprintf("; finished %d×", h.finished)
	}
	if h.faults > 0 && h.state != diagram.Faulted {
		mark.Note += fmt.Sprintf("; faulted %d× before", h.faults)
	}
	return mark
}
