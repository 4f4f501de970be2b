package xslt

import (
	"math"
	"slices"

	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

// number is xsl:number (section 7.7).
type number struct {
	level                           string
	count, from                     *pattern
	value                           *expression
	format                          valueTemplate
	groupingSeparator, groupingSize valueTemplate
	letterValue                     option
	references                      []reference // of count and from
}

func (c *compiler) number(e element) instruction {
	n := &number{
		level: c.choice(e, "level", "single", "multiple", "any"),
		count: c.pattern(e, "count"), from: c.pattern(e, "from"),
		value: c.expression(e, "value"), format: c.valueTemplate(e, "format"),
		groupingSeparator: c.valueTemplate(e, "grouping-separator"), groupingSize: c.valueTemplate(e, "grouping-size"),
		letterValue: c.option(e, "letter-value", "traditional", "alphabetic"),
	}
	for _, p := range []*pattern{n.count, n.from} {
		if p != nil {
			n.references = append(n.references, p.references...)
		}
	}
	return n
}

func (n *number) run(r *run, at focus) {
	var numbers []int
	if n.value == nil {
		numbers = r.tally(n).numbers(at.node)
	} else {
		const exact = 1 << 53
		value := xpath.Number(r.eval(n.value, at))
		if !(value >= 0.5 && value < exact) { // no sequence has it, so it is written as it is
			r.out.text(xmldoc.FormatNumber(value))
			return
		}
		numbers = []int{int(math.Round(value))}
	}
	style := numbering{alphabetic: n.letterValue.eval(r, at) == "alphabetic", separator: n.groupingSeparator.expand(r, at)}
	if size := xpath.Number(n.groupingSize.expand(r, at)); size >= 1 && size <= math.MaxInt32 {
		style.groupSize = int(size)
	}
	if format := n.format.expand(r, at); r.spend(costOfNode + (1+len(numbers))*(1+len(format))*(1+len(style.separator))) {
		r.out.text(style.list(numbers, format))
	}
}

// tally is what one xsl:number has counted. It numbers all of a parent's children, or all of a
// document, in one pass, so that numbering every node takes linear time in any order.
type tally struct {
	*number
	r         *run
	variables []xpath.Value // what the patterns' variables were
	matcher   xpath.Matcher
	counted   map[xpath.Node]int
}

func (r *run) tally(n *number) *tally {
	variables := make([]xpath.Value, len(n.references))
	for i, ref := range n.references {
		variables[i] = r.read(ref)
	}
	if t := r.tallies[n]; t == nil || !slices.EqualFunc(t.variables, variables, sameValue) {
		put(&r.tallies, n, &tally{number: n, r: r, variables: variables, counted: map[xpath.Node]int{}})
	}
	return r.tallies[n]
}

func sameValue(a, b xpath.Value) bool {
	nodesA, isSetA := a.(xpath.NodeSet)
	nodesB, isSetB := b.(xpath.NodeSet)
	if isSetA && isSetB {
		return len(nodesA) == len(nodesB) && (len(nodesA) == 0 || &nodesA[0] == &nodesB[0] || slices.Equal(nodesA, nodesB))
	}
	return a == b
}

// class is the nodes that are counted together: without a count pattern, those of one kind and name.
type class struct {
	kind xpath.Kind
	name xmldoc.Name
}

func (t *tally) classOf(n xpath.Node) (c class, counts bool) {
	if t.count == nil {
		return class{n.Kind(), n.Resolve(&t.r.names)}, true
	}
	return class{}, t.r.matches(&t.matcher, t.count, n)
}

func (t *tally) startsOver(n xpath.Node) bool {
	return t.from != nil && t.r.matches(&t.matcher, t.from, n)
}

func isChild(n xpath.Node) bool { return n.Kind() == xpath.Element || n.Kind() >= xpath.Text }

func (t *tally) numbers(current xpath.Node) (numbers []int) {
	if t.level == "any" {
		return []int{t.inDocument(current)}
	}
	wanted, _ := t.classOf(current)
	for n, ok := current, true; ok && (n == current || !t.startsOver(n)); n, ok = n.Parent() {
		if c, counts := t.classOf(n); counts && c == wanted {
			if numbers = append(numbers, t.amongSiblings(n)); t.level == "single" {
				break
			}
		}
	}
	slices.Reverse(numbers)
	return numbers
}

// add counts n in totals, and notes its number.
func (t *tally) add(totals map[class]int, n xpath.Node) {
	c, counts := t.classOf(n)
	if counts {
		totals[c]++
	}
	if t.r.spend(costOfInstruction); counts || t.level == "any" {
		t.counted[n] = totals[c]
	}
}

func (t *tally) amongSiblings(n xpath.Node) int {
	if !isChild(n) {
		return 1
	}
	if _, known := t.counted[n]; !known {
		parent, _ := n.Parent()
		totals := map[class]int{}
		for i := 0; i < parent.ChildCount() && t.r.err == nil; i++ {
			t.add(totals, parent.Child(i))
		}
	}
	return t.counted[n]
}

func (t *tally) inDocument(n xpath.Node) (total int) {
	if n.Kind() == xpath.Attribute || n.Kind() == xpath.Namespace {
		if owner, _ := n.Parent(); t.count != nil && !t.startsOver(owner) {
			total = t.inDocument(owner)
		}
		if _, counts := t.classOf(n); counts {
			total++
		}
		return total
	}
	if _, known := t.counted[n]; !known {
		totals := map[class]int{}
		t.r.walk(xpath.RootNode(n.Element()), func(n xpath.Node) {
			if t.add(totals, n); t.startsOver(n) {
				totals = map[class]int{}
			}
		})
	}
	return t.counted[n]
}
