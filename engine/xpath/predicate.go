package xpath

import "math"

type predicate struct {
	term
	// index is the n of [n] or [position() = n], where n is the same for every node. If it turns
	// out to be a number, the predicate picks one node, and need not be tried on each.
	index evaluator
	last  bool // it is [last()]
	cost  int  // of trying it on one node
}

func newPredicate(t term) predicate {
	t.onlyAsBoolean()
	index := t
	if c, ok := t.evaluator.(*chain); ok && len(c.rest) == 1 && c.rest[0].op == opEqual && c.first.isCallOf("position") {
		index = c.rest[0].operand
	}
	p := predicate{term: t, last: index.isCallOf("last")}
	if index.needs == 0 && index.mayBeNumber() {
		p.index = index.evaluator
	}
	return p
}

func (t term) mayBeNumber() bool { return t.typ == typeNumber || t.typ == typeUnknown }

// countsPositions reports whether a node's place among the others may matter to p.
func (p *predicate) countsPositions() bool {
	return p.mayBeNumber() || p.needs&(needsPosition|needsAnything) != 0
}

// predicatesNeed is what predicates pass on to the term that they are in: they have their own focus.
func predicatesNeed(predicates []predicate) (all needs) {
	for _, p := range predicates {
		all |= p.needs & needsAnything
	}
	return all
}

func (p *predicate) holds(ev *evaluation, at focus) bool {
	if !ev.spend(p.cost) {
		return false
	}
	top := len(ev.stack)
	v := p.eval(ev, at)
	ev.stack = ev.stack[:top]
	if v.typ == typeNumber {
		return v.num == float64(at.position)
	}
	return v.boolean()
}

// nowhere is a position that no node has.
const nowhere = math.MaxInt

// position is the one position that p keeps, or 0 if it is not that simple.
func (p *predicate) position(ev *evaluation) int {
	if p.index == nil {
		return 0
	}
	top := len(ev.stack)
	v := p.index.eval(ev, focus{})
	ev.stack = ev.stack[:top]
	switch {
	case v.typ != typeNumber:
		return 0
	case v.num >= 1 && v.num <= math.MaxInt32 && v.num == math.Trunc(v.num):
		return int(v.num)
	default:
		return nowhere
	}
}

// apply pushes the nodes that p keeps.
func (p *predicate) apply(ev *evaluation, nodes NodeSet) {
	position := len(nodes)
	if position > 0 && !p.last {
		position = p.position(ev)
	}
	if position > 0 {
		if position <= len(nodes) {
			ev.push(nodes[position-1])
		}
		return
	}
	for i := 0; i < len(nodes) && ev.err == nil; i++ {
		if p.holds(ev, focus{node: nodes[i], position: i + 1, size: len(nodes)}) {
			ev.push(nodes[i])
		}
	}
}

// applyAll leaves at base the nodes that each predicate in turn keeps.
func applyAll(ev *evaluation, base int, nodes NodeSet, predicates []predicate) NodeSet {
	for i := range predicates {
		top := len(ev.stack)
		predicates[i].apply(ev, nodes)
		nodes = ev.settle(base, ev.stack[top:])
	}
	return nodes
}

// filter is predicates on something other than a step.
type filter struct {
	nodes      nodeTerm
	predicates []predicate
}

func (f *filter) eval(ev *evaluation, at focus) value {
	base := len(ev.stack)
	return ofNodes(applyAll(ev, base, f.nodes.eval(ev, at).nodes, f.predicates))
}
