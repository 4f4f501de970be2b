package xpath

// Pattern is a match pattern of XSLT 1.0 (section 5.2). It is immutable, and safe for concurrent use.
type Pattern struct {
	// Expr gives the pattern's text, variables and calls. It selects nothing.
	*Expr
	Alternatives []*Alternative
}

// Alternative is one of the paths that "|" joins in a pattern.
type Alternative struct {
	source string
	steps  []patternStep
}

// patternStep is a step, or else the "/", id() or key() that a pattern starts from.
type patternStep struct {
	step
	origin   evaluator // the call of id() or key()
	anyDepth bool      // "//" comes before it
}

// CompilePattern parses a pattern. The function key, if it is used, must come from s.
func CompilePattern(source string, s Static) (*Pattern, error) {
	p := parser{lexer: lexer{source: source}, static: s, expr: &Expr{source: source, root: constantTerm(value{})}}
	pattern := &Pattern{Expr: p.expr}
	p.advance()
	for more := true; more; more = p.accept("|") {
		pattern.Alternatives = append(pattern.Alternatives, &Alternative{source, p.patternSteps()})
	}
	if p.token.kind != tokenEnd {
		p.unexpected(`"/", "|" or the end of the pattern`)
	}
	if p.err != nil {
		return nil, p.err
	}
	return pattern, nil
}

func (p *parser) patternSteps() (steps []patternStep) {
	root := patternStep{step: step{test: nodeTest{kind: Root}}}
	switch t := p.token; {
	case p.accept("/"):
		if steps = append(steps, root); p.atStep() {
			steps = append(steps, p.patternStep(false))
		}
	case p.at("//"):
		steps = append(steps, root)
	case t.kind == tokenCall && (t.text == "id" || t.text == "key"):
		steps = append(steps, patternStep{origin: p.nodes(p.call(), t.offset, "the start of a pattern")})
	default:
		steps = append(steps, p.patternStep(false))
	}
	for p.at("/") || p.at("//") {
		steps = append(steps, p.patternStep(p.advance().text == "//"))
	}
	return steps
}

func (p *parser) patternStep(anyDepth bool) patternStep {
	offset := p.token.offset
	s := p.step()
	if s.axis != axisChild && s.axis != axisAttribute {
		p.fail(offset, "a pattern's steps can name only children and attributes: move this one into a predicate")
	}
	return patternStep{step: s, anyDepth: anyDepth}
}

// Priority is the default priority of a template rule with this pattern (section 5.5).
func (a *Alternative) Priority() float64 {
	switch s := &a.steps[0]; {
	case len(a.steps) > 1 || s.origin != nil || s.test.kind == Root || len(s.conditions)+len(s.positional) > 0:
		return 0.5
	case s.test.byLocal:
		return 0
	case s.test.bySpace:
		return -0.25
	default:
		return -0.5
	}
}

// Target is what all matching nodes have in common: their kind, or else 0, and their local name,
// or else "".
func (a *Alternative) Target() (kind Kind, local string) {
	s := &a.steps[len(a.steps)-1]
	if s.test.byLocal {
		local = s.test.name.Local
	}
	return s.test.kind, local
}

// Matcher tries patterns on nodes. It remembers what a step that counts positions selects from
// each parent, so that trying every sibling takes linear time; trees and variables must therefore
// not change while it is used. The zero value is ready, for one goroutine.
type Matcher struct {
	selected map[selection]map[Node]bool
}

type selection struct {
	step *patternStep
	from Node
}

// Matches reports whether c.Node matches a. Errors are as those of Eval.
func (m *Matcher) Matches(a *Alternative, c Context) (bool, error) {
	ev := startEvaluation(a.source, c)
	defer ev.finish()
	matches, _ := m.path(ev, a.steps, c.Node)
	return matches, ev.err
}

// path matches steps from the right. hopeless says that no ancestor of n can match either, which
// keeps a pattern with many "//" from trying every combination.
func (m *Matcher) path(ev *evaluation, steps []patternStep, n Node) (matches, hopeless bool) {
	last, before := &steps[len(steps)-1], steps[:len(steps)-1]
	if !ev.spend(2) || !m.step(ev, last, n) {
		return false, ev.err != nil
	}
	if len(before) == 0 {
		return true, false
	}
	for above, ok := n.Parent(); ok; above, ok = above.Parent() {
		if matches, hopeless = m.path(ev, before, above); matches || hopeless || !last.anyDepth {
			return matches, hopeless
		}
	}
	return false, true
}

func (m *Matcher) step(ev *evaluation, s *patternStep, n Node) bool {
	if s.origin != nil {
		return m.selects(ev, selection{s, RootNode(n.element)})[n]
	}
	if n.kind == Root || s.test.kind == Root {
		return n.kind == s.test.kind
	}
	w := walker{ev: ev, step: &s.step}
	if n.kind == Namespace || (n.kind == Attribute) != (s.axis == axisAttribute) || !w.matches(n) {
		return false
	}
	if len(s.positional) > 0 {
		parent, _ := n.Parent()
		return m.selects(ev, selection{s, parent})[n]
	}
	w.visit(n)
	found := len(ev.stack) > 0
	ev.stack = ev.stack[:0]
	return found
}

func (m *Matcher) selects(ev *evaluation, s selection) map[Node]bool {
	if set, known := m.selected[s]; known {
		return set
	}
	var nodes NodeSet
	if s.step.origin != nil {
		nodes = s.step.origin.eval(ev, focus{node: s.from}).nodes
	} else {
		w := walker{ev: ev, step: &s.step.step}
		w.from(s.from)
		nodes = ev.stack
	}
	set := make(map[Node]bool, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	ev.stack = ev.stack[:0]
	if m.selected == nil {
		m.selected = map[selection]map[Node]bool{}
	}
	m.selected[s] = set
	return set
}
