package schema

import "slices"

type compositor uint8

const (
	sequence compositor = iota + 1
	choice
	all
)

var compositors = map[string]compositor{"sequence": sequence, "choice": choice, "all": all}

// group is a sequence, choice or all. Those who refer to a named group share it.
type group struct {
	compositor compositor
	particles  []*particle
	emptiable  bool
	size       int // particles in it, at any depth

	// required[i] is the first particle from i on that cannot be left out, or len(particles).
	required []int32
	// starts lists by local name the particles that can begin with an element, so that a step
	// costs the same however wide the group is. Other names can begin only those in open.
	starts map[string][]int32
	open   []int32
}

func newGroup(kind compositor, particles []*particle) *group {
	count := int32(len(particles))
	g := &group{compositor: kind, particles: particles, size: len(particles), required: make([]int32, count+1)}
	g.required[count] = count
	for i, p := range slices.Backward(particles) {
		if g.required[i] = int32(i); p.optional() {
			g.required[i] = g.required[i+1]
		}
		if p.group != nil {
			g.size += p.group.size
		}
	}
	if g.emptiable = g.required[0] == count; kind == choice {
		g.emptiable = slices.ContainsFunc(particles, (*particle).optional)
	}
	return g
}

// reach is the last particle that can come next, when the one at from can.
func (g *group) reach(from int32) int32 {
	if g.compositor == sequence {
		return g.required[from]
	}
	return int32(len(g.particles))
}

// index needs the substitution groups, and the index of each group inside g.
func (g *group) index() *group {
	g.starts = map[string][]int32{}
	for i, p := range g.particles {
		locals, open := p.beginnings()
		for _, local := range locals {
			g.starts[local] = append(g.starts[local], int32(i))
		}
		if open {
			g.open = append(g.open, int32(i))
		}
	}
	for local, places := range g.starts {
		places = append(places, g.open...)
		slices.Sort(places)
		g.starts[local] = slices.Compact(places)
	}
	return g
}

// beginnings lists the local names that p can begin with, and whether a wildcard can begin it.
func (p *particle) beginnings() (locals []string, open bool) {
	switch g := p.group; {
	case p.element != nil:
		for _, member := range p.element.members {
			locals = append(locals, member.Name.Local)
		}
		return append(locals, p.element.Name.Local), false
	case g != nil:
		for local, places := range g.starts {
			if places[0] <= g.reach(0) {
				locals = append(locals, local)
			}
		}
		return locals, len(g.open) > 0 && g.open[0] <= g.reach(0)
	default:
		return nil, true
	}
}

func (g *group) candidates(local string) []int32 {
	if places, ok := g.starts[local]; ok {
		return places
	}
	return g.open
}
