package xslt

import (
	"cmp"
	"math"
	"slices"

	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

type template struct {
	level
	params    []*local
	body      sequence
	frameSize int
}

// rule is one alternative of a template's pattern (section 5.5).
type rule struct {
	*template
	mode        *mode
	pattern     *pattern
	alternative *xpath.Alternative
	priority    float64
	rank        int // among the mode's rules: of those that match, the lowest wins
}

// mode holds rules by what they can match, so that a node is tried against few. Each list is by rank.
type mode struct {
	rules   []*rule
	byName  [kinds]map[string][]*rule
	unnamed [kinds][]*rule
}

const kinds = xpath.ProcessingInstruction + 1

func (c *compiler) mode(name xmldoc.Name) *mode {
	if c.modes[name] == nil {
		put(&c.modes, name, &mode{})
	}
	return c.modes[name]
}

func (c *compiler) template(d declaration) func() {
	t, e := &template{level: d.level}, d.element
	_, matches := e.attr("match")
	if qname, named := e.attr("name"); named {
		name := c.name(e, qname)
		if other := c.templates[name]; other != nil && other.precedence == t.precedence {
			c.invalid(e, "there are two templates named %s: rename or remove one", qname)
		}
		put(&c.templates, name, t)
	} else if !matches {
		c.invalid(e, "<%s> needs the attribute match or name: add one", e.FullTag())
	}
	if _, hasMode := e.attr("mode"); hasMode && !matches {
		c.invalid(e, "a template with no match cannot have a mode: remove the mode")
	}
	return func() {
		if p := c.pattern(e, "match"); p != nil {
			c.addRules(e, t, p)
		}
		params, content := leading(c.children(e), "param")
		for _, param := range params {
			c.wellFormed(param)
			t.params = append(t.params, c.local(param))
		}
		t.body = c.sequence(e, content)
		t.frameSize = c.locals.size
	}
}

// simplified compiles a literal result element that is a whole stylesheet (section 2.3).
func (c *compiler) simplified(d declaration) func() {
	return func() {
		t := &template{level: d.level, body: c.sequence(d.element, []child{{element: d.element}})}
		t.frameSize = c.locals.size
		root, _ := xpath.CompilePattern("/", xpath.Static{})
		m, p := c.sheet.defaultMode, &pattern{c.link(d.element, root.Expr), root.Alternatives}
		m.rules = append(m.rules, &rule{template: t, mode: m, pattern: p, alternative: p.alternatives[0], priority: 0.5})
	}
}

func (c *compiler) addRules(e element, t *template, p *pattern) {
	m := c.mode(c.optionalName(e, "mode"))
	written, given := e.attr("priority")
	priority := xpath.Number(written)
	if given && math.IsNaN(priority) {
		c.invalid(e, "the priority %q is not a number: write it as in 2 or -0.5", written)
	}
	for _, a := range p.alternatives {
		if !given {
			priority = a.Priority()
		}
		m.rules = append(m.rules, &rule{template: t, mode: m, pattern: p, alternative: a, priority: priority})
	}
}

// rankRules indexes each mode's rules. Of two that tie, the later one wins, as section 5.5 allows.
func (c *compiler) rankRules() {
	for _, m := range c.modes {
		slices.Reverse(m.rules)
		slices.SortStableFunc(m.rules, func(a, b *rule) int {
			return cmp.Or(cmp.Compare(b.precedence, a.precedence), cmp.Compare(b.priority, a.priority))
		})
		for rank, r := range m.rules {
			r.rank = rank
			target, local := r.alternative.Target()
			if local != "" {
				put(&m.byName[target], local, append(m.byName[target][local], r))
				continue
			}
			for kind := range kinds {
				if target == 0 || target == kind {
					m.unnamed[kind] = append(m.unnamed[kind], r)
				}
			}
		}
	}
}

// allLevels is the level that imports every other.
var allLevels = level{0, math.MaxInt}

// findRule gives the best rule for n among those that a level imports; nil if none matches.
func (r *run) findRule(m *mode, n xpath.Node, within level) *rule {
	first, second := m.byName[n.Kind()][n.LocalName()], m.unnamed[n.Kind()]
	for len(first)+len(second) > 0 && r.spend(1) {
		if len(first) == 0 || len(second) > 0 && second[0].rank < first[0].rank {
			first, second = second, first
		}
		next := first[0]
		if next.precedence >= within.lowest && next.precedence < within.precedence &&
			r.matchesAlternative(&r.matcher, next.pattern, next.alternative, n) {
			return next
		}
		first = first[1:]
	}
	return nil
}

// applyRules processes one node with its best rule, or else with the built-in one (section 5.8).
func (r *run) applyRules(m *mode, at focus, arguments []argument, within level) {
	if found := r.findRule(m, at.node, within); found != nil {
		outer := r.rule
		r.rule = found
		found.call(r, at, arguments)
		r.rule = outer
		return
	}
	switch at.node.Kind() {
	case xpath.Root, xpath.Element:
		r.applyToChildren(m, at.node, nil)
	case xpath.Text, xpath.Attribute:
		r.out.text(at.node.String())
	default:
	}
}

func (r *run) applyToChildren(m *mode, parent xpath.Node, arguments []argument) {
	r.descend(1)
	for i, size := 0, parent.ChildCount(); i < size && r.spend(costOfInstruction); i++ {
		r.applyRules(m, focus{parent.Child(i), i + 1, size}, arguments, allLevels)
	}
	r.depth--
}

func (t *template) call(r *run, at focus, arguments []argument) {
	outer := r.pushFrame(t.frameSize)
	r.descend(1)
	for _, param := range t.params {
		if !r.spend(1 + len(arguments)) {
			break
		}
		if i := slices.IndexFunc(arguments, func(a argument) bool { return a.name == param.name }); i >= 0 {
			r.locals[r.frame+param.slot] = arguments[i].value
		} else {
			param.run(r, at)
		}
	}
	r.depth--
	t.body.run(r, at)
	r.popFrame(outer)
}

// argument is the value of an xsl:with-param.
type argument struct {
	name  xmldoc.Name
	value xpath.Value
}

// withArguments evaluates params, for as long as use runs.
func (r *run) withArguments(params []definition, at focus, use func([]argument)) {
	base := len(r.arguments)
	for i := range params {
		v := params[i].value(r, at)
		r.arguments = append(r.arguments, argument{params[i].name, v})
	}
	use(r.arguments[base:])
	r.arguments = r.arguments[:base]
}

// callContent compiles what xsl:apply-templates and xsl:call-template hold.
func (c *compiler) callContent(e element) (params []definition, keys []sortKey) {
	passed := map[xmldoc.Name]bool{}
	for _, inner := range c.elements(e) {
		switch {
		case inner.is("sort") && e.is("apply-templates"):
			keys = append(keys, c.sortKey(inner))
		case !inner.is("with-param"):
			c.misplaced(inner, e)
		case c.wellFormed(inner):
			param := c.definition(inner)
			if passed[param.name] {
				c.invalid(inner, "the parameter %s is passed twice: remove one", inner.value("name"))
			}
			params, passed[param.name] = append(params, param), true
		}
	}
	return params, keys
}

type applyTemplates struct {
	selected *expression // nil for the children, as they come
	mode     *mode
	params   []definition
	keys     []sortKey
}

func (c *compiler) applyTemplates(e element) instruction {
	a := &applyTemplates{selected: c.expression(e, "select"), mode: c.mode(c.optionalName(e, "mode"))}
	if a.params, a.keys = c.callContent(e); a.selected == nil && a.keys != nil {
		a.selected = c.parse(e, "node()")
	}
	return a
}

func (a *applyTemplates) run(r *run, at focus) {
	r.withArguments(a.params, at, func(arguments []argument) {
		if a.selected == nil {
			r.applyToChildren(a.mode, at.node, arguments)
			return
		}
		nodes := r.sorted(r.nodes(a.selected, at), a.keys, at)
		for i := 0; i < len(nodes) && r.spend(costOfInstruction); i++ {
			r.applyRules(a.mode, focus{nodes[i], i + 1, len(nodes)}, arguments, allLevels)
		}
	})
}

type callTemplate struct {
	template *template
	params   []definition
}

func (c *compiler) callTemplate(e element) instruction {
	call := &callTemplate{template: c.templates[c.optionalName(e, "name")]}
	if call.params, _ = c.callContent(e); call.template == nil {
		c.invalid(e, "there is no template named %s: declare it, or import the stylesheet that does", e.value("name"))
	}
	return call
}

func (c *callTemplate) run(r *run, at focus) {
	r.withArguments(c.params, at, func(arguments []argument) { c.template.call(r, at, arguments) })
}

type applyImports struct{}

func (applyImports) run(r *run, at focus) {
	if r.rule == nil {
		r.failf("xsl:apply-imports has no current template rule here: move it out of the xsl:for-each or top-level variable")
		return
	}
	r.applyRules(r.rule.mode, at, nil, r.rule.level)
}
