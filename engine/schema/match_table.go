package schema

import (
	"fmt"
	"slices"

	"github.com/weir-engine/weir/engine/xmldoc"
)

const (
	statesMax = 128
	edgesMax  = 32
)

// state is a set of readings, with the usual steps from it worked out beforehand. The table that
// states make need not be whole: a matcher that finds no edge goes on from the readings.
type state struct {
	readings []reading // none before the first child
	complete bool
	edges    []edge
}

type edge struct {
	name xmldoc.Name
	leaf *particle
	to   *state
}

// firstState is the way into the table of t's content, or nil if that is an all.
func (t *Type) firstState() *state {
	t.tableOnce.Do(func() {
		if content := t.children(); content.group.compositor != all {
			t.table = tabulate(content)
		}
	})
	return t.table
}

func tabulate(content *particle) *state {
	m := matcher{content: content}
	states := []*state{{complete: content.optional()}}
	known := map[string]*state{}
	for i := 0; i < len(states); i++ {
		from := states[i]
		m.resume(from)
		leaves := m.expected()
		for _, leaf := range leaves[:min(len(leaves), edgesMax)] {
			if leaf.element == nil {
				continue
			}
			m.resume(from)
			taker := m.step(leaf.element.Name)
			key := m.fingerprint()
			if known[key] == nil && len(states) < statesMax && len(m.now) <= edgesMax {
				known[key] = &state{readings: appendReadings(nil, m.now), complete: m.complete()}
				states = append(states, known[key])
			}
			if known[key] != nil {
				from.edges = append(from.edges, edge{leaf.element.Name, taker, known[key]})
			}
		}
	}
	return states[0]
}

func (m *matcher) fingerprint() string {
	var key []byte
	for _, r := range m.now {
		for _, f := range r {
			key = fmt.Append(key, f.at, f.need, f.may, ",")
		}
		key = append(key, ';')
	}
	return string(key)
}

// resume leaves the table at s.
func (m *matcher) resume(s *state) {
	m.state, m.now = nil, appendReadings(m.now[:0], s.readings)
}

// appendReadings copies into the memory that the spare slots of list have.
func appendReadings(list, more []reading) []reading {
	for _, r := range more {
		list = appendReading(list, r)
	}
	return list
}

func appendReading(list []reading, r reading) []reading {
	last := len(list)
	list = slices.Grow(list, 1)[:last+1]
	list[last] = append(list[last][:0], r...)
	return list
}
