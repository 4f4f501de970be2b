package console

import (
	"testing"

	"github.com/weir-engine/weir/api/console/diagram"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/recovery"
)

func TestAnActivityIsMarkedAsItStandsNow(t *testing.T) {
	t.Parallel()
	const called, answered, fault = engine.EntryCalled, engine.EntryAnswered, engine.EntryFault
	type entries = []engine.EntryKind
	for name, c := range map[string]struct {
		trail   entries
		waits   []engine.Wait
		partial bool
		state   diagram.State
		badge   string
	}{
		"a fault":                  {trail: entries{called, fault}, state: diagram.Faulted},
		"a retry that succeeded":   {trail: entries{called, fault, engine.EntryRepaired, called, answered}, state: diagram.Finished},
		"a loop's third round":     {trail: entries{called, answered, called, answered, called}, waits: []engine.Wait{{Kind: engine.WaitAnswer}}, state: diagram.Active, badge: "2×"},
		"one parallel round stuck": {waits: []engine.Wait{{Kind: engine.WaitOperator}, {Kind: engine.WaitAnswer}}, state: diagram.Faulted},
		"terminated":               {trail: entries{called}, state: diagram.Stopped},
		"a fault in part of it":    {trail: entries{called, fault}, partial: true},
		"waiting for its link":     {waits: []engine.Wait{{Kind: engine.WaitLink}}},
	} {
		var trail []recovery.AuditEntry
		for _, kind := range c.trail {
			trail = append(trail, recovery.AuditEntry{Entry: engine.Entry{Kind: kind}})
		}
		if got := markInstance(c.waits, trail, !c.partial)[0]; got.State != c.state || got.Badge != c.badge {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
