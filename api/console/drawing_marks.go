package console

import (
	"fmt"
	"strings"

	"github.com/weir-engine/weir/api/console/diagram"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/recovery"
)

// A history is what a trail says of one activity, which a loop or a retry may have run many times.
type history struct {
	state            diagram.State // after its last entry; Active if that only began it
	note             string
	finished, faults int
	stuck            bool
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
// In a trail that is not whole, a fault or a beginning may have been followed by anything.
func markInstance(waits []engine.Wait, trail []recovery.AuditEntry, whole bool) map[model.ID]diagram.Mark {
	histories := map[model.ID]history{}
	for _, entry := range trail {
		h := histories[entry.ActivityID]
		h.add(entry.Entry)
		histories[entry.ActivityID] = h
	}
	for id, h := range histories {
		switch {
		case !whole && h.finished > 0:
			h.state, h.note = diagram.Finished, ""
		case !whole:
			h.state, h.note = "", ""
		case h.state == diagram.Active: // unless it still waits, which is seen below
			h.state, h.note = diagram.Stopped, "cut short"
		}
		histories[id] = h
	}
	for _, wait := range waits {
		h := histories[wait.ActivityID]
		if wait.Kind == engine.WaitLink || h.stuck { // it has not begun, or another round of it matters more
			continue
		}
		h.state, h.note = diagram.Active, "waits: "+string(wait.Kind)
		if h.stuck = wait.Kind == engine.WaitOperator; h.stuck {
			h.state = diagram.Faulted
		}
		histories[wait.ActivityID] = h
	}
	marks := map[model.ID]diagram.Mark{}
	for id, h := range histories {
		if h.state != "" {
			marks[id] = h.mark()
		}
	}
	return marks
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
