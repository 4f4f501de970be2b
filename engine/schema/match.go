package schema

import (
	"slices"

	"github.com/weir-engine/weir/engine/xmldoc"
)

// readingsMax bounds the ways in which the children so far can fit a content model. One that
// keeps the rule of unique particle attribution has a few at most.
const readingsMax = 256

// frame is a particle that is under way. After this occurrence it needs at least need more, and
// may have at most may: so a count costs no memory, and readings that differ in one can be merged.
type frame struct {
	*particle
	at        int32 // of a group, the particle inside it that is under way
	need, may int32
}

// reading is one way to fit the children so far: the frames from the content down to a leaf.
type reading []frame

// matcher follows all readings at once, and so never goes back. Its slices are reused.
type matcher struct {
	content   *particle
	state     *state // while the table has every step; then now has the readings
	now, next []reading
	path      reading
	seen      []bool // of an all
	name      xmldoc.Name
	listing   bool // every leaf matches, and is put in leaves
	leaves    []*particle
}

func (m *matcher) start(t *Type) {
	m.content, m.state, m.now = t.children(), t.firstState(), m.now[:0]
	if g := m.content.group; g.compositor == all {
		m.seen = slices.Grow(m.seen[:0], len(g.particles))[:len(g.particles)]
		clear(m.seen)
	}
}

// step takes the next child. It gives the leaf that fits, or nil and stays where it was.
func (m *matcher) step(name xmldoc.Name) *particle {
	if m.state != nil {
		for i := range m.state.edges {
			if e := &m.state.edges[i]; e.name.Local == name.Local && e.name.Space == name.Space {
				m.state = e.to
				return e.leaf
			}
		}
	}
	m.name = name
	if m.explore(); len(m.next) == 0 {
		return nil
	}
	m.now, m.next = m.next, m.now
	first := m.now[0]
	if m.content.group.compositor == all {
		m.seen[first[0].at] = true
	}
	return first[len(first)-1].particle
}

func (m *matcher) crowded() bool { return len(m.now) > readingsMax }

// expected lists the leaves that could come next.
func (m *matcher) expected() []*particle {
	m.listing, m.leaves = true, nil
	m.explore()
	m.listing = false
	return m.leaves
}

func (m *matcher) explore() {
	if m.state != nil {
		m.resume(m.state)
	}
	m.next, m.path = m.next[:0], m.path[:0]
	if len(m.now) == 0 || m.content.group.compositor == all {
		m.begin(m.content)
		return
	}
	for _, r := range m.now {
		m.advance(r)
	}
}

// advance goes on from each level of a reading, outwards for as long as the level can end.
func (m *matcher) advance(r reading) {
	for level, f := range slices.Backward(r) {
		if f.group != nil && f.group.compositor == sequence && int(f.at+1) < len(f.group.particles) {
			m.path = append(m.path[:0], r[:level+1]...)
			m.descend(f.group, f.at+1)
		}
		if !f.occurrenceCanEnd() {
			return
		}
		if f.may > 0 {
			m.path = append(m.path[:0], r[:level]...)
			m.occur(f)
		}
		if f.need > 0 {
			return
		}
	}
}

func (f frame) occurrenceCanEnd() bool {
	return f.group == nil || f.group.compositor != sequence || int(f.group.required[f.at+1]) == len(f.group.particles)
}

func (m *matcher) begin(p *particle) {
	f := frame{particle: p, need: p.min, may: p.max}
	if p.optional() {
		f.need = 0
	}
	m.occur(f)
}

// occur begins one more occurrence of f's particle.
func (m *matcher) occur(f frame) {
	if f.need = max(f.need-1, 0); f.may != unbounded {
		f.may--
	}
	m.path = append(m.path, f)
	switch {
	case f.group != nil:
		m.descend(f.group, 0)
	case m.listing:
		m.leaves = append(m.leaves, f.particle)
	case f.element != nil && f.element.standIn(m.name) != nil, f.wildcard.allows(m.name.Space):
		m.keep()
	}
	m.path = m.path[:len(m.path)-1]
}

// descend tries the particles of g, the last group on the path, that can come next.
func (m *matcher) descend(g *group, from int32) {
	var places []int32
	if m.listing {
		for i := range g.particles {
			places = append(places, int32(i))
		}
	} else {
		places = g.candidates(m.name.Local)
	}
	for _, at := range places {
		if at > g.reach(from) || len(m.next) > readingsMax {
			return
		}
		if at >= from && (g != m.content.group || g.compositor != all || !m.seen[at]) {
			m.path[len(m.path)-1].at = at
			m.begin(g.particles[at])
		}
	}
}

// keep adds the path to the next readings, merged with those that it can be.
func (m *matcher) keep() {
	last := len(m.next)
	m.next = appendReading(m.next, m.path)
	for i := 0; i < last; i++ {
		if m.next[last].absorb(m.next[i]) {
			for ; i < last; i++ { // rotated, since each slot keeps its own memory
				m.next[i], m.next[i+1] = m.next[i+1], m.next[i]
			}
			m.next, last, i = m.next[:last], last-1, -1
		}
	}
}

// absorb makes r allow all that other does, if one reading can say exactly that: when either
// covers the other, or they differ in one count whose ranges touch.
func (r reading) absorb(other reading) bool {
	if len(r) != len(other) {
		return false
	}
	covers, covered, touch, differences := true, true, true, 0
	for i, a := range r {
		b := other[i]
		if a.particle != b.particle || a.at != b.at {
			return false
		}
		if a != b {
			differences++
			covers = covers && a.need <= b.need && a.may >= b.may
			covered = covered && b.need <= a.need && b.may >= a.may
			touch = a.need-1 <= b.may && b.need-1 <= a.may
		}
	}
	if !covers && !covered && (differences > 1 || !touch) {
		return false
	}
	for i, b := range other {
		r[i].need, r[i].may = min(r[i].need, b.need), max(r[i].may, b.may)
	}
	return true
}

// complete reports whether the content may end here.
func (m *matcher) complete() bool {
	if m.state != nil {
		return m.state.complete
	}
	if len(m.now) == 0 {
		return m.content.optional()
	}
	if g := m.content.group; g.compositor == all {
		for i, p := range g.particles {
			if !m.seen[i] && p.min > 0 {
				return false
			}
		}
		return true
	}
	return slices.ContainsFunc(m.now, func(r reading) bool {
		return !slices.ContainsFunc(r, func(f frame) bool { return f.need > 0 || !f.occurrenceCanEnd() })
	})
}
