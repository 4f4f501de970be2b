package xslt

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/weir-engine/weir/engine/xpath"
)

// costOfCollator is that of setting up the order of a language.
const costOfCollator = 2000

// sortKey is an xsl:sort (section 10).
type sortKey struct {
	selected                   *expression
	lang                       valueTemplate
	dataType, order, caseOrder option
}

// option is an attribute value template whose value is one of a few.
type option struct {
	attribute string
	allowed   []string
	value     valueTemplate
}

func (c *compiler) option(e element, attribute string, allowed ...string) option {
	o := option{attribute, allowed, c.valueTemplate(e, attribute)}
	if value, fixed := o.value.fixed(); fixed && c.choice(e, attribute, allowed...) != value {
		o.value = nil
	}
	return o
}

// eval gives "" for an absent attribute.
func (o *option) eval(r *run, at focus) string {
	value := o.value.expand(r, at)
	if o.value != nil && !slices.Contains(o.allowed, value) {
		r.fail(badChoice(o.attribute, value, o.allowed))
	}
	return value
}

func (c *compiler) sortKey(e element) sortKey {
	c.wellFormed(e)
	return sortKey{
		selected:  c.parse(e, cmp.Or(e.value("select"), ".")),
		lang:      c.valueTemplate(e, "lang"),
		dataType:  c.option(e, "data-type", "text", "number"),
		order:     c.option(e, "order", "ascending", "descending"),
		caseOrder: c.option(e, "case-order", "lower-first", "upper-first"),
	}
}

// comparison orders two nodes by their positions in the unsorted list.
type comparison func(i, j int) int

// sorted gives nodes in the order of keys. Those that tie stay in document order.
func (r *run) sorted(nodes xpath.NodeSet, keys []sortKey, at focus) []xpath.Node {
	if len(keys) == 0 || len(nodes) < 2 || !r.spend(len(keys)*len(nodes)*2*bits.Len(uint(len(nodes)))) {
		return nodes
	}
	comparisons := make([]comparison, len(keys))
	for i := range keys {
		comparisons[i] = keys[i].comparison(r, nodes, at)
	}
	positions := make([]int, len(nodes))
	for i := range positions {
		positions[i] = i
	}
	slices.SortFunc(positions, func(i, j int) int {
		for _, compare := range comparisons {
			if c := compare(i, j); c != 0 {
				return c
			}
		}
		return i - j
	})
	ordered := make([]xpath.Node, len(nodes))
	for i, position := range positions {
		ordered[i] = nodes[position]
	}
	return ordered
}

// comparison evaluates the key once for each node. Text is in the order of code points, unless
// lang or case-order asks for that of a language.
func (k *sortKey) comparison(r *run, nodes xpath.NodeSet, at focus) comparison {
	texts := make([]string, len(nodes))
	for i := 0; i < len(nodes) && r.err == nil; i++ {
		texts[i] = r.string(k.selected, focus{nodes[i], i + 1, len(nodes)})
		r.spend(len(texts[i]))
	}
	ascending := func(i, j int) int { return strings.Compare(texts[i], texts[j]) }
	lang, caseOrder := k.lang.expand(r, at), k.caseOrder.eval(r, at)
	if k.dataType.eval(r, at) == "number" {
		numbers := make([]float64, len(texts))
		for i, s := range texts {
			numbers[i] = xpath.Number(s)
		}
		ascending = func(i, j int) int { return cmp.Compare(numbers[i], numbers[j]) } // NaN comes first
	} else if (lang != "" || caseOrder != "") && r.spend(costOfCollator+costOfNode*len(texts)) {
		ascending = collated(texts, lang, caseOrder == "upper-first")
	}
	if k.order.eval(r, at) == "descending" {
		return func(i, j int) int { return ascending(j, i) }
	}
	return ascending
}

func collated(texts []string, lang string, upperFirst bool) comparison {
	collator, keys := collate.New(language.Make(lang), collate.IgnoreCase), make([][]byte, len(texts))
	var buffer collate.Buffer
	for i, s := range texts {
		keys[i] = collator.KeyFromString(&buffer, s)
	}
	return func(i, j int) int {
		if c := slices.Compare(keys[i], keys[j]); c != 0 {
			return c
		}
		if upperFirst {
			return strings.Compare(texts[i], texts[j])
		}
		return strings.Compare(texts[j], texts[i])
	}
}
