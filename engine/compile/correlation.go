package compile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// setUse is what the compiler knows of a correlation set.
type setUse struct {
	key       *model.Expr // nil if each correlation gives its own
	initiated bool        // by some activity
}

func (c *compiler) declareSet(n *node) {
	s := c.at.scope
	set := &model.CorrelationSet{Name: n.requiredName("name"), Scope: s, Slot: len(s.Sets)}
	use := &setUse{key: c.key(n)}
	if _, refused := xmldoc.Attr(n.element, "", "properties"); refused {
		use.key = &model.Expr{} // a stand-in, so that its uses are not reported too
	}
	if !setKind.declare(n, set.Name, set) {
		return
	}
	set.Label = set.Name
	if c.setsNamed[set.Name]++; c.setsNamed[set.Name] > 1 {
		set.Label += "#" + strconv.Itoa(c.setsNamed[set.Name])
	}
	s.Sets, c.sets[set] = append(s.Sets, set), use
}

// key reads a w:key, or gives nil if n has none.
func (c *compiler) key(n *node) *model.Expr {
	source := n.attr("w:key")
	if source == "" {
		return nil
	}
	key := n.parse(source)
	if len(variableNames(n, key)) > 0 {
		n.errorf(codeExpression, "w:key=%q uses a variable; write a path from the message's root element, such as id", source)
	}
	// The same text is another key if its prefixes mean something else.
	meaning, namespaces := []string{source}, xmldoc.Namespaces(n.element)
	for _, prefix := range slices.Sorted(maps.Keys(namespaces)) {
		if prefix != "" && strings.Contains(source, prefix+":") {
			meaning = append(meaning, prefix, namespaces[prefix])
		}
	}
	c.keyMeanings[key] = strings.Join(meaning, " ")
	return key
}

// addCorrelation reads one correlation into those of a message.
func (c *compiler) addCorrelation(correlations []model.Correlation, n *node) []model.Correlation {
	set, key := setKind.resolve(n, c.at, n.required("set")), c.key(n)
	initiate := model.Initiate(n.oneOf("initiate", "no", "yes", "join", "no"))
	if set == nil {
		return correlations
	}
	use := c.sets[set]
	use.initiated = use.initiated || initiate != model.InitiateNo
	if key == nil {
		key = use.key
	}
	switch {
	case key == nil:
		n.errorf(codeInvalid, `nothing says where the message has the value of correlation set %s; add w:key="path/to/it" here or to the set`, set.Name)
	case slices.ContainsFunc(correlations, func(other model.Correlation) bool { return other.Set == set }):
		n.errorf(codeDuplicate, "correlation set %s is used twice for one message; remove one", set.Name)
	default:
		return append(correlations, model.Correlation{Set: set, Initiate: initiate, Fields: []model.Field{{Query: key}}})
	}
	return correlations
}
