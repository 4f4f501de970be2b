package compile

import (
	"slices"

	"github.com/weir-engine/weir/engine/model"
)

// site is an activity's place in the process: what the compiler knows of it beyond the model.
type site struct {
	activity model.Activity
	parent   *site
	children []*site
	role     role
	names    *names // nil unless it declares something
	// Inherited from the parent.
	scope               *model.Scope // the innermost, which may be itself
	suppressJoinFailure bool
	isolation           *isolation

	// next is the role of the children that are being read now.
	next role
}

// role is what an activity is to the one that it is in.
type role uint8

const (
	roleBody role = iota
	roleFaultHandler
	roleCompensationHandler
	roleTerminationHandler
	roleEventHandler
)

// undoes reports whether it is one of the handlers that may compensate.
func (r role) undoes() bool { return r != roleBody && r != roleEventHandler }

func (s *site) base() *model.Base { return s.activity.Common() }

// inside reports whether s is outer, or is somewhere in it.
func (s *site) inside(outer *site) bool {
	for s != nil && s != outer {
		s = s.parent
	}
	return s != nil
}

// register gives an activity its ID.
func (c *compiler) register(a model.Activity, element string, line int) {
	base := a.Common()
	base.ID, base.Element, base.Line = model.ID(len(c.p.Activities)), element, line
	c.p.Activities = append(c.p.Activities, a)
}

// open makes a the activity being read, until close.
func (c *compiler) open(n *node, a model.Activity) {
	c.register(a, n.name, n.line)
	s := &site{activity: a, parent: c.at}
	if n.name != "onEvent" && n.name != "onAlarm" {
		a.Common().Name = n.attr("name")
	}
	if outer := c.at; outer != nil {
		s.role, s.scope, s.suppressJoinFailure, s.isolation = outer.next, outer.scope, outer.suppressJoinFailure, outer.isolation
		outer.children = append(outer.children, s)
	} else {
		n.ncName("name", a.Common().Name) // the process's is part of its URL
	}
	c.at, c.sites = s, append(c.sites, s)
}

func (c *compiler) close() { c.at = c.at.parent }

// build reads an activity: its standard attributes and elements, and then the rest through fill.
func build[T any, A interface {
	*T
	model.Activity
}](c *compiler, n *node, fill func(*node, A)) A {
	a := A(new(T))
	c.open(n, a)
	defer c.close()
	c.at.suppressJoinFailure = n.flag("suppressJoinFailure", c.at.suppressJoinFailure)
	c.linkEnds(n)
	fill(n, a)
	return a
}

var activityNames = []string{
	"assign", "compensate", "compensateScope", "empty", "exit", "extensionActivity", "flow", "forEach", "if",
	"invoke", "pick", "receive", "repeatUntil", "reply", "rethrow", "scope", "sequence", "throw", "validate",
	"wait", "while",
}

func (c *compiler) activity(n *node) model.Activity {
	n.taken = true
	switch n.name {
	case "assign":
		return build(c, n, c.assign)
	case "compensate", "compensateScope":
		return build(c, n, c.compensate)
	case "empty":
		return build(c, n, func(*node, *model.Empty) {})
	case "exit":
		return build(c, n, func(*node, *model.Exit) {})
	case "flow":
		return build(c, n, c.flow)
	case "forEach":
		return build(c, n, c.forEach)
	case "if":
		return build(c, n, c.ifElse)
	case "invoke":
		return c.invokeWithHandlers(n)
	case "pick":
		return build(c, n, c.pick)
	case "receive":
		return build(c, n, c.receive)
	case "repeatUntil":
		return build(c, n, c.repeatUntil)
	case "reply":
		return build(c, n, c.reply)
	case "rethrow":
		return build(c, n, c.rethrow)
	case "scope":
		return c.scope(n, nil)
	case "sequence":
		return build(c, n, c.sequence)
	case "throw":
		return build(c, n, c.throw)
	case "wait":
		return build(c, n, c.wait)
	case "while":
		return build(c, n, c.while)
	}
	n.refuse(codeUnsupported, "<%s> is not supported: %s", n.name, unsupported[n.name])
	return build(c, n, func(*node, *model.Empty) {})
}

// activities reads the activities directly in n. If there is none, it gives a stand-in.
func (c *compiler) activities(n *node) []model.Activity {
	var found []model.Activity
	for _, child := range n.children {
		if slices.Contains(activityNames, child.name) {
			found = append(found, c.activity(child))
		}
	}
	if len(found) == 0 {
		n.errorf(codeInvalid, "<%s> needs an activity; write <empty/> if there is nothing to do", n.name)
		return []model.Activity{&model.Empty{}}
	}
	return found
}

// body reads the one activity directly in n.
func (c *compiler) body(n *node) model.Activity {
	found := c.activities(n)
	if len(found) > 1 {
		c.errorAt(found[1].Common().Line, codeInvalid, "<%s> may hold only one activity; put them in a <sequence>", n.name)
	}
	return found[0]
}
