package xpath

import (
	"slices"

	"github.com/beevik/etree"
)

// walker applies one step, and pushes the nodes that it selects.
type walker struct {
	ev *evaluation
	*step
	existence bool          // one node is enough
	visited   map[Node]bool // if not nil, a walk ends at a node that an earlier one reached

	// The first positional predicate's one position: 0 if it has none, or if it is not known yet.
	position      int
	positionKnown bool

	skip int  // how many matching nodes to pass over
	one  bool // stop at the first one after those

	// Siblings that declare nothing share the meaning of a prefix.
	lastParent          *etree.Element
	lastPrefix, lastURI string
}

// from pushes what the step selects from n, in document order.
func (w *walker) from(n Node) {
	ev, base := w.ev, len(w.ev.stack)
	rest := w.positional
	switch {
	case len(rest) == 0:
		w.one = w.existence
		w.walk(n)
	case rest[0].last && w.axis == axisChild && n.kind == Element:
		w.one, rest = true, rest[1:]
		w.childrenBackward(n.element, len(n.element.Child)-1, false)
	case w.picksOne(n):
		w.skip, w.one, rest = w.position-1, true, rest[1:]
		w.walk(n)
	default:
		w.skip, w.one = 0, false
		w.walk(n)
	}
	if nodes := applyAll(ev, base, ev.stack[base:], rest); w.axis.reverse() {
		slices.Reverse(nodes)
	}
}

// picksOne reports whether the first positional predicate keeps just w.position. It evaluates the
// predicate once, and not before there is a node to try it on, since it may fail.
func (w *walker) picksOne(n Node) bool {
	if first := &w.positional[0]; !w.positionKnown && first.index != nil {
		base := len(w.ev.stack)
		w.skip, w.one = 0, true
		if w.walk(n); len(w.ev.stack) > base {
			w.ev.stack = w.ev.stack[:base]
			w.position, w.positionKnown = first.position(w.ev), true
		}
	}
	return w.position > 0
}

// visit is given each node on the axis in turn, and reports whether to go on.
func (w *walker) visit(n Node) bool {
	if !w.ev.spend(1) {
		return false
	}
	if w.visited != nil {
		if w.visited[n] {
			return false
		}
		w.visited[n] = true
	}
	if !w.matches(n) {
		return true
	}
	for i := range w.conditions {
		if !w.conditions[i].holds(w.ev, focus{node: n}) {
			return w.ev.err == nil
		}
	}
	if w.skip > 0 {
		w.skip--
		return true
	}
	w.ev.stack = append(w.ev.stack, n)
	return !w.one
}

func (w *walker) matches(n Node) bool {
	switch t := &w.test; {
	case t.kind != n.kind:
		return t.kind == anyKind
	case n.kind == Element:
		return (!t.byLocal || n.element.Tag == t.name.Local) && (!t.bySpace || w.namespaceOf(n.element) == t.name.Space)
	default:
		return (!t.byLocal || n.LocalName() == t.name.Local) && (!t.bySpace || n.Resolve(&w.ev.names).Space == t.name.Space)
	}
}

func (w *walker) namespaceOf(e *etree.Element) string {
	if len(e.Attr) > 0 || e.Parent() == nil {
		return w.ev.names.NameOf(e).Space
	}
	if e.Parent() != w.lastParent || e.Space != w.lastPrefix {
		w.lastParent, w.lastPrefix, w.lastURI = e.Parent(), e.Space, w.ev.names.NameOf(e).Space
	}
	return w.lastURI
}
