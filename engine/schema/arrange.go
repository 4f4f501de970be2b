package schema

import (
	"cmp"
	"slices"
)

// arrangement deals the children of one element out to the leaves of its content model, for when
// the schema interleaves what JSON keeps in separate arrays.
type arrangement struct {
	ranks   map[*particle]int
	left    []int32 // by rank
	turns   []turn
	sparing bool // a group inside one that repeats leaves its further rounds to the outer one
}

// turn is a run of children that one leaf takes.
type turn struct {
	rank        int
	count, most int32
}

// arrange puts children in the order of the content model. If they do not fit it, they are in
// the order in which it first names them.
func (l *layout) arrange(content *particle, children []entry) []entry {
	slices.SortStableFunc(children, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })
	if !l.tangled {
		return children
	}
	for _, sparing := range []bool{false, true} {
		a := arrangement{ranks: l.ranks, left: make([]int32, len(l.ranks)+1), sparing: sparing}
		if arranged := a.order(content, children); len(arranged) == len(children) {
			return arranged
		}
	}
	return children
}

// order takes children that are sorted by rank, and leaves out those that it finds no place for.
func (a *arrangement) order(content *particle, children []entry) []entry {
	next := make([]int32, len(a.left))
	for i, child := range slices.Backward(children) {
		a.left[child.rank]++
		next[child.rank] = int32(i)
	}
	a.deal(content, false)
	arranged := make([]entry, 0, len(children))
	for _, t := range a.turns {
		extra := min(a.left[t.rank], t.most-t.count)
		a.left[t.rank] -= extra
		arranged = append(arranged, children[next[t.rank]:][:t.count+extra]...)
		next[t.rank] += t.count + extra
	}
	return arranged
}

// deal gives each leaf as little as it needs, so that later rounds of a group are not starved.
func (a *arrangement) deal(p *particle, inRepeat bool) {
	if p.group == nil {
		rank := a.ranks[p]
		if count := min(a.left[rank], max(p.min, 1)); count > 0 {
			a.left[rank] -= count
			a.turns = append(a.turns, turn{rank, count, p.max})
		}
		return
	}
	rounds := p.max
	if a.sparing && inRepeat {
		rounds = max(p.min, 1)
	}
	for round := int32(0); round < rounds && a.feeds(p); round++ {
		for _, inner := range p.group.particles {
			if p.group.compositor != choice {
				a.deal(inner, inRepeat || p.max > 1)
			} else if a.feeds(inner) {
				a.deal(inner, inRepeat || p.max > 1)
				break
			}
		}
	}
}

// feeds reports whether what is left makes one occurrence of p that is not empty.
func (a *arrangement) feeds(p *particle) bool {
	if p.group == nil {
		return a.left[a.ranks[p]] >= max(p.min, 1)
	}
	some := false
	for _, inner := range p.group.particles {
		fed := a.feeds(inner)
		if !fed && !inner.optional() && p.group.compositor != choice {
			return false
		}
		some = some || fed
	}
	return some
}
