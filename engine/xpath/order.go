package xpath

import (
	"cmp"
	"slices"

	"github.com/beevik/etree"
)

// Order is document order. Separate trees come in the order in which it first compares them, so
// that a result never depends on addresses. The zero value is ready, for one goroutine.
type Order struct {
	trees map[*etree.Element]int
}

// Compare is negative if a comes before b, positive if after, and zero if they are one node.
func (o *Order) Compare(a, b Node) int {
	if a.element != b.element {
		depthA, depthB := depth(a.element), depth(b.element)
		for ; depthA > depthB; depthA-- {
			a = lift(a)
		}
		for ; depthB > depthA; depthB-- {
			b = lift(b)
		}
		for a.element != b.element {
			if a.element.Parent() == nil {
				return cmp.Compare(o.rank(a.element), o.rank(b.element))
			}
			a, b = lift(a), lift(b)
		}
	}
	// All kinds of children rank as text does.
	return cmp.Or(cmp.Compare(min(a.kind, Text), min(b.kind, Text)), cmp.Compare(a.up, b.up), cmp.Compare(a.index, b.index))
}

// lift gives a stand-in for n's element as a child of its parent.
func lift(n Node) Node {
	return Node{element: n.element.Parent(), index: int32(n.element.Index()), kind: Text}
}

func depth(e *etree.Element) (levels int) {
	for ; e != nil; e = e.Parent() {
		levels++
	}
	return levels
}

func (o *Order) rank(top *etree.Element) int {
	rank, known := o.trees[top]
	if !known {
		if o.trees == nil {
			o.trees = map[*etree.Element]int{}
		}
		rank = len(o.trees)
		o.trees[top] = rank
	}
	return rank
}

// Sort puts nodes in document order in place, and gives them without duplicates.
func (o *Order) Sort(nodes NodeSet) NodeSet {
	for i := 1; i < len(nodes); i++ {
		if o.Compare(nodes[i-1], nodes[i]) > 0 {
			slices.SortFunc(nodes, o.Compare)
			break
		}
	}
	return slices.Compact(nodes)
}

// merge appends the union of two ordered sets to out.
func (o *Order) merge(out, a, b NodeSet) NodeSet {
	for len(a) > 0 && len(b) > 0 {
		switch c := o.Compare(a[0], b[0]); {
		case c < 0:
			out, a = append(out, a[0]), a[1:]
		case c > 0:
			out, b = append(out, b[0]), b[1:]
		default:
			b = b[1:]
		}
	}
	return append(append(out, a...), b...)
}
