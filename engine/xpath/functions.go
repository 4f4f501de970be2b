package xpath

import (
	"math"
	"strings"

	"github.com/weir-engine/weir/engine/xmldoc"
)

// coreFunction is one of section 4. If its one argument is optional and left out, it is given the
// context node. One that needs the node gets it after its own arguments.
type coreFunction struct {
	minArgs, maxArgs int
	takes            takes
	result           valueType
	needs            needs
	body             func(ev *evaluation, at focus, args []value) value
}

// takes is what a function's arguments must be, or are converted to.
type takes uint8

const (
	takesAny takes = iota
	takesNodes
	takesBoolean
)

var core = map[string]coreFunction{
	"last":          ofFocus(func(at focus) int { return at.size }),
	"position":      ofFocus(func(at focus) int { return at.position }),
	"count":         pure(1, 1, takesNodes, typeNumber, func(a []value) value { return ofNumber(float64(len(a[0].nodes))) }),
	"id":            {minArgs: 1, maxArgs: 1, result: typeNodes, needs: needsNode, body: id},
	"local-name":    ofFirstNode(func(_ *evaluation, n Node) string { return n.LocalName() }),
	"namespace-uri": ofFirstNode(func(ev *evaluation, n Node) string { return n.Resolve(&ev.names).Space }),
	"name":          ofFirstNode(func(_ *evaluation, n Node) string { return n.QName() }),

	"string":           pure(0, 1, takesAny, typeString, func(a []value) value { return ofString(a[0].string()) }),
	"concat":           pure(2, -1, takesAny, typeString, concat),
	"starts-with":      ofTwoStrings(typeBoolean, func(s, t string) value { return ofBoolean(strings.HasPrefix(s, t)) }),
	"contains":         ofTwoStrings(typeBoolean, func(s, t string) value { return ofBoolean(strings.Contains(s, t)) }),
	"substring-before": ofTwoStrings(typeString, substringBefore),
	"substring-after":  ofTwoStrings(typeString, substringAfter),
	"substring":        pure(2, 3, takesAny, typeString, substring),
	"string-length":    pure(0, 1, takesAny, typeNumber, stringLength),
	"normalize-space":  pure(0, 1, takesAny, typeString, normalizeSpace),
	"translate":        pure(3, 3, takesAny, typeString, translate),

	"boolean": pure(1, 1, takesBoolean, typeBoolean, func(a []value) value { return ofBoolean(a[0].boolean()) }),
	"not":     pure(1, 1, takesBoolean, typeBoolean, func(a []value) value { return ofBoolean(!a[0].boolean()) }),
	"true":    pure(0, 0, takesAny, typeBoolean, func([]value) value { return ofBoolean(true) }),
	"false":   pure(0, 0, takesAny, typeBoolean, func([]value) value { return ofBoolean(false) }),
	"lang":    {minArgs: 1, maxArgs: 1, result: typeBoolean, needs: needsNode, body: lang},

	"number":  pure(0, 1, takesAny, typeNumber, func(a []value) value { return ofNumber(a[0].number()) }),
	"sum":     pure(1, 1, takesNodes, typeNumber, sum),
	"floor":   ofOneNumber(math.Floor),
	"ceiling": ofOneNumber(math.Ceil),
	"round":   ofOneNumber(round),
}

// IsCore reports whether XPath itself has a function of this name.
func IsCore(name string) bool { return core[name].body != nil }

// pure is a function of its arguments alone.
func pure(minArgs, maxArgs int, takes takes, result valueType, f func(args []value) value) coreFunction {
	body := func(_ *evaluation, _ focus, args []value) value { return f(args) }
	return coreFunction{minArgs: minArgs, maxArgs: maxArgs, takes: takes, result: result, body: body}
}

func ofFocus(f func(focus) int) coreFunction {
	body := func(_ *evaluation, at focus, _ []value) value { return ofNumber(float64(f(at))) }
	return coreFunction{result: typeNumber, needs: needsPosition, body: body}
}

func ofFirstNode(f func(*evaluation, Node) string) coreFunction {
	body := func(ev *evaluation, _ focus, args []value) value {
		if len(args[0].nodes) == 0 {
			return ofString("")
		}
		return ofString(f(ev, args[0].nodes[0]))
	}
	return coreFunction{maxArgs: 1, takes: takesNodes, result: typeString, body: body}
}

func ofTwoStrings(result valueType, f func(s, t string) value) coreFunction {
	return pure(2, 2, takesAny, result, func(a []value) value { return f(a[0].string(), a[1].string()) })
}

func ofOneNumber(f func(float64) float64) coreFunction {
	return pure(1, 1, takesAny, typeNumber, func(a []value) value { return ofNumber(f(a[0].number())) })
}

// id finds elements by xml:id, the only ID that a document without a DTD has.
func id(ev *evaluation, _ focus, args []value) value {
	wanted := map[string]bool{}
	add := func(list string) {
		for id := range strings.FieldsFuncSeq(list, xmldoc.IsSpace) {
			wanted[id] = true
		}
	}
	add(args[0].string())
	for _, n := range args[0].nodes {
		add(n.String())
	}
	if ev.err != nil {
		return value{}
	}
	base := len(ev.stack)
	all := walker{ev: ev, step: &step{axis: axisDescendant, test: nodeTest{kind: Element}}}
	all.from(RootNode(args[1].nodes[0].element))
	found := ev.stack[base:base]
	for _, n := range ev.stack[base:] {
		id, _ := xmldoc.Attr(n.element, xmldoc.XMLNamespace, "id")
		if id = xmldoc.TrimSpace(id); wanted[id] {
			found = append(found, n)
			delete(wanted, id)
		}
	}
	return ofNodes(ev.settle(base, found))
}

func lang(ev *evaluation, _ focus, args []value) value {
	if ev.err != nil || args[1].nodes[0].kind == Root {
		return ofBoolean(false)
	}
	wanted := strings.ToLower(args[0].string())
	for e := args[1].nodes[0].element; e != nil; e = e.Parent() {
		if language, ok := xmldoc.Attr(e, xmldoc.XMLNamespace, "lang"); ok {
			return ofBoolean(strings.HasPrefix(strings.ToLower(language)+"-", wanted+"-"))
		}
	}
	return ofBoolean(false)
}

func sum(args []value) value {
	total := 0.0
	for _, n := range args[0].nodes {
		total += parseNumber(n.String())
	}
	return ofNumber(total)
}

// round takes a half upwards, and keeps the sign of a zero. floor(f + 0.5) would be wrong
// wherever the sum is itself rounded.
func round(f float64) float64 {
	whole := math.Floor(f)
	if f-whole >= 0.5 {
		whole++
	}
	return math.Copysign(whole, f)
}
