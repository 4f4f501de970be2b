package xslt

import (
	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

const circularVariable = "the value of $%s depends on itself: break the circle"

// definition is how a variable or parameter gets its value (section 11.2).
type definition struct {
	name     xmldoc.Name
	selected *expression
	body     sequence
}

func (c *compiler) definition(e element) definition {
	content := c.children(e)
	d := definition{c.optionalName(e, "name"), c.expression(e, "select"), c.sequence(e, content)}
	if d.selected != nil && len(d.body) > 0 && !e.keepSpace {
		c.invalid(e, "<%s> has both select and content: remove one of them", e.FullTag())
	}
	return d
}

// value gives a result tree fragment as a set of its root node, on which paths work too.
func (d *definition) value(r *run, at focus) xpath.Value {
	switch {
	case d.selected != nil:
		return r.eval(d.selected, at)
	case len(d.body) == 0:
		return ""
	default:
		return xpath.NodeSet{xpath.ElementNode(r.fragment(d.body, at))}
	}
}

// local is a variable or parameter inside a template.
type local struct {
	definition
	slot int // in the template's frame
}

func (l *local) run(r *run, at focus) {
	v := l.value(r, at) // first, since it may move the stack
	r.locals[r.frame+l.slot] = v
}

// locals is what the compiler knows of the template that it is in.
type locals struct {
	visible map[xmldoc.Name]int // their slots
	shadows []shadow            // one for each slot in use
	size    int                 // the most slots at once
	uses    []*global
}

// shadow is what a name meant before a local took it.
type shadow struct {
	name    xmldoc.Name
	slot    int
	visible bool
}

func (c *compiler) local(e element) *local {
	l, scope := &local{definition: c.definition(e)}, &c.locals
	hidden, visible := scope.visible[l.name]
	if visible && !e.forwards {
		c.invalid(e, "$%s is already bound in this template: give this one another name", e.value("name"))
	}
	l.slot = len(scope.shadows)
	scope.shadows = append(scope.shadows, shadow{l.name, hidden, visible})
	scope.size = max(scope.size, len(scope.shadows))
	put(&scope.visible, l.name, l.slot)
	return l
}

// release ends the scope of all but the first count locals.
func (l *locals) release(count int) {
	for ; len(l.shadows) > count; l.shadows = l.shadows[:len(l.shadows)-1] {
		if last := l.shadows[len(l.shadows)-1]; last.visible {
			l.visible[last.name] = last.slot
		} else {
			delete(l.visible, last.name)
		}
	}
}

// pushFrame makes room for a template's locals, and gives what popFrame needs.
func (r *run) pushFrame(size int) (outer int) {
	outer, r.frame = r.frame, len(r.locals)
	r.spend(costOfInstruction + 4*size)
	r.locals = append(r.locals, make([]xpath.Value, size)...)
	return outer
}

func (r *run) popFrame(outer int) {
	clear(r.locals[r.frame:])
	r.locals, r.frame = r.locals[:r.frame], outer
}

// global is a top-level variable or parameter.
type global struct {
	definition
	declared   element
	precedence int
	index      int
	frameSize  int
	uses       []*global
}

type globalValue struct {
	value   xpath.Value
	started bool
}

func (c *compiler) global(d declaration) func() {
	name := c.optionalName(d.element, "name")
	g := c.globals[name]
	if g == nil {
		g = &global{index: len(c.sheet.globals)}
		c.sheet.globals = append(c.sheet.globals, g)
		put(&c.globals, name, g)
	} else if g.precedence == d.precedence {
		c.invalid(d.element, "$%s is declared twice at the top level: rename or remove one", d.value("name"))
	}
	g.declared, g.precedence = d.element, d.precedence
	// Of those with one name, the last to be compiled has the highest precedence, and stays.
	return func() {
		g.definition = c.definition(d.element)
		g.frameSize, g.uses = c.locals.size, c.locals.uses
	}
}

// global evaluates g when it is first needed, so that their order does not matter.
func (r *run) global(g *global) xpath.Value {
	state := &r.globals[g.index]
	if state.value != nil {
		return state.value
	}
	if given := r.in.Params[g.name]; given != nil && g.declared.is("param") {
		state.value = given
		return given
	}
	if state.started {
		r.failf(circularVariable, g.name.Local)
	}
	state.started = true
	v := xpath.Value("")
	r.detour(g.declared.place(), func() {
		outer := r.pushFrame(g.frameSize)
		v = g.value(r, focus{r.root, 1, 1})
		r.popFrame(outer)
	})
	state.value = v
	return v
}

// detour runs work that an expression needs done, and then lets the expression go on.
func (r *run) detour(to place, work func()) {
	at, references, rule := r.at, r.references, r.rule
	r.at, r.rule = to, nil
	if r.descend(depthOfDetour); r.err == nil {
		work()
	}
	r.depth -= depthOfDetour
	r.at, r.references, r.rule = at, references, rule
}

// reference is where an expression finds a variable: it is global, or else in a slot.
type reference struct {
	name   xmldoc.Name
	global *global
	slot   int
}

func (c *compiler) reference(e element, name xmldoc.Name) reference {
	if slot, ok := c.locals.visible[name]; ok {
		return reference{name: name, slot: slot}
	}
	g := c.globals[name]
	if g == nil {
		c.invalid(e, "there is no variable $%s here: declare it earlier in the template, or at the top level", name.Local)
	} else {
		c.locals.uses = append(c.locals.uses, g)
	}
	return reference{name: name, global: g}
}

func (r *run) read(ref reference) xpath.Value {
	if ref.global != nil {
		return r.global(ref.global)
	}
	return r.locals[r.frame+ref.slot]
}

// Variable makes a run the xpath.Env of its expressions.
func (r *run) Variable(name xmldoc.Name) (xpath.Value, error) {
	for i := range r.references {
		if r.references[i].name == name {
			return r.read(r.references[i]), r.err
		}
	}
	r.failf("the expression does not use a variable $%s", name.Local)
	return nil, r.err
}
