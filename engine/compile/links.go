package compile

import (
	"slices"

	"github.com/weir-engine/weir/engine/model"
)

// link is a link with the places of its flow and its two ends.
type link struct {
	*model.Link
	declaration          *node
	flow, source, target *site
}

func (c *compiler) declareLinks(n *node, flow *model.Flow) {
	c.at.names = &names{}
	for _, declaration := range n.list("links", "link") {
		l := &link{
			Link:        &model.Link{Name: declaration.declaredName(), Flow: flow, Slot: len(flow.Links)},
			declaration: declaration, flow: c.at,
		}
		if linkKind.declare(declaration, l.Name, l) {
			flow.Links, c.links = append(flow.Links, l.Link), append(c.links, l)
		}
	}
}

// linkEnds reads the targets and sources of the open activity, before it declares anything itself.
func (c *compiler) linkEnds(n *node) {
	base := c.at.base()
	base.SuppressJoinFailure = c.at.suppressJoinFailure
	if targets := n.child("targets"); targets != nil {
		for _, target := range targets.all("target") {
			if l := c.linkEnd(target, "SA00069", func(l *link) **site { return &l.target }); l != nil {
				base.Targets = append(base.Targets, l.Link)
			}
		}
		base.Awaits = slices.Clone(base.Targets)
		if condition := targets.child("joinCondition"); condition != nil {
			base.Join = joinCondition(condition, base.Targets)
		}
	}
	for _, source := range n.list("sources", "source") {
		transition := c.expression(source.child("transitionCondition"))
		if l := c.linkEnd(source, "SA00068", func(l *link) **site { return &l.source }); l != nil {
			l.Source, l.Transition = base.ID, transition
			base.Sources = append(base.Sources, l.Link)
		}
	}
}

// linkEnd makes the open activity one end of the link that n names.
func (c *compiler) linkEnd(n *node, repeatedRule string, endOf func(*link) **site) *link {
	l := linkKind.resolve(n, c.at, n.required("linkName"))
	if l == nil {
		return nil
	}
	switch end := endOf(l); *end {
	case nil:
		*end = c.at
		return l
	case c.at:
		n.errorf(repeatedRule, "the activity names link %s as a %s twice; remove one", l.Name, n.name)
	default:
		n.errorf("SA00066", "link %s already has a %s, at line %d; declare another link", l.Name, n.name, (*end).base().Line)
	}
	return nil
}

func joinCondition(n *node, targets []*model.Link) *model.Expr {
	n.language("expressionLanguage")
	expr := n.contextFree(n.text())
	if n.c.arguments[expr] != nil {
		n.errorf("SA00028", "a join condition may call no bpel: function; move that test to a transition condition")
	}
	for _, name := range variableNames(n, expr) {
		if !slices.ContainsFunc(targets, func(l *model.Link) bool { return l.Name == name }) {
			n.errorf("SA00073", "$%s is not a link into this activity, and a join condition may read nothing else", name)
		}
	}
	return expr
}

// checkLinks checks each link, and gives the order that they and the structure put activities in.
func (c *compiler) checkLinks() *graph {
	joined := map[[2]*site]bool{}
	c.links = slices.DeleteFunc(c.links, func(l *link) bool {
		if l.source == nil || l.target == nil {
			l.declaration.errorf("SA00066", "link %s needs one <source> and one <target>; add what it lacks, or remove it", l.Name)
			return true
		}
		if joined[[2]*site{l.source, l.target}] {
			l.declaration.errorf("SA00067", "link %s joins the same two activities as another; combine their conditions in one", l.Name)
		}
		joined[[2]*site{l.source, l.target}] = true
		l.checkBoundaries()
		for s := l.source; s != l.flow; s = s.parent {
			s.base().Leaving = append(s.base().Leaving, l.Link)
		}
		return false
	})
	order := c.newGraph()
	if l := order.linkInCycle(); l != nil {
		l.declaration.errorf("SA00072", "link %s closes a cycle, so its activities would wait for each other for ever; remove or reverse a link", l.Name)
	}
	return order
}

// checkBoundaries is section 11.6.1.
func (l *link) checkBoundaries() {
	for _, end := range []*site{l.source, l.target} {
		for s := end; s != l.flow; s = s.parent {
			switch {
			case repeats(s.parent.activity) || s.role == roleEventHandler || s.role == roleCompensationHandler:
				l.declaration.errorf("SA00070",
					"link %s crosses into or out of a loop, an event handler or a compensation handler; declare it in a flow inside that", l.Name)
				return
			case s.role != roleBody && l.target.inside(s.parent):
				l.declaration.errorf("SA00071", "link %s may only leave a fault or termination handler, for an activity outside that handler's scope", l.Name)
				return
			}
		}
	}
}

func repeats(a model.Activity) bool {
	switch a.(type) {
	case *model.While, *model.RepeatUntil, *model.ForEach:
		return true
	}
	return false
}
