package xslt

import (
	"slices"
	"strconv"

	"github.com/beevik/etree"

	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

// binding is a prefix with its namespace.
type binding struct{ prefix, uri string }

// qualified is an expanded name, with the prefix that it would like.
type qualified struct {
	binding
	local string
}

// writer builds a result tree from its nodes in document order, by xmldoc's rules: it declares
// the prefixes that names need, joins neighbouring text and drops empty text.
type writer struct {
	run  *run
	open []openElement // the nameless top first
	size int

	// Text is held back until something else follows: one piece as it is, several in joined.
	piece  string
	joined []byte
	spans  []span

	scope      map[string]declared
	shadowed   []declared // what each declaration in force replaced
	attributes map[xmldoc.Name]int
	generated  int // prefixes so far
}

type openElement struct {
	*etree.Element
	origin   any // stands for the namespace nodes that it was given
	shadowed int // the length of writer.shadowed outside it
}

type declared struct {
	binding
	on *etree.Element
}

func (r *run) newWriter() *writer {
	r.spend(2 * costOfNode)
	return &writer{run: r, open: []openElement{{Element: &etree.Element{}}}}
}

func (w *writer) current() *etree.Element { return w.open[len(w.open)-1].Element }

// grow accounts for output, and reports whether it may be made.
func (w *writer) grow(bytes, units int) bool {
	if w.size += bytes; w.size > OutputMax {
		w.run.failf("the result is larger than %d MiB, which is the limit: look for a loop or recursion that repeats too much", OutputMax>>20)
	}
	return w.run.spend(units)
}

func (w *writer) add(t etree.Token, bytes int) {
	w.flush()
	w.grow(bytes, 2*costOfNode)
	w.current().AddChild(t)
}

// start opens an element. It gives the origin of the one around it, whose namespace nodes this
// one inherits and need not be given again.
func (w *writer) start(name qualified, origin any) (outer any) {
	if len(w.open) > OutputDepthMax {
		w.run.failf("the result's elements are nested more than %d deep, which is the limit: look for a recursion that does not end", OutputDepthMax)
	}
	e := &etree.Element{Space: name.prefix, Tag: name.local}
	w.add(e, 2*(len(name.prefix)+len(name.local))+len("<></>"))
	outer = w.open[len(w.open)-1].origin
	w.open, w.attributes = append(w.open, openElement{e, origin, len(w.shadowed)}), nil
	if !w.bound(name.binding) {
		w.declare(name.binding)
	}
	return outer
}

func (w *writer) end() {
	w.flush()
	last := len(w.open) - 1
	for _, d := range slices.Backward(w.shadowed[w.open[last].shadowed:]) {
		w.scope[d.prefix] = d
	}
	w.shadowed, w.open = w.shadowed[:w.open[last].shadowed], w.open[:last]
}

// finish gives the tree's nameless top.
func (w *writer) finish() *etree.Element {
	w.flush()
	return w.open[0].Element
}

func (w *writer) bound(b binding) bool { return b.prefix == "xml" || w.scope[b.prefix].uri == b.uri }

func (w *writer) declare(b binding) {
	e, a := w.current(), etree.Attr{Space: "xmlns", Key: b.prefix, Value: b.uri}
	if b.prefix == "" {
		a.Space, a.Key = "", "xmlns"
	}
	w.grow(len(b.prefix)+len(b.uri)+len(` xmlns:=""`), costOfNode)
	before := w.scope[b.prefix]
	before.prefix = b.prefix
	e.Attr, w.shadowed = append(e.Attr, a), append(w.shadowed, before)
	put(&w.scope, b.prefix, declared{b, e})
}

// inStartTag reports whether attributes and namespaces can still be added. Those that come too
// late are ignored, as section 7.1.3 allows.
func (w *writer) inStartTag() bool {
	return len(w.open) > 1 && len(w.current().Child) == 0 && w.textLen() == 0
}

// namespace adds a namespace node, unless the element needs its prefix for something else.
func (w *writer) namespace(b binding) {
	if !w.run.spend(2) || !w.inStartTag() || w.bound(b) {
		return
	}
	e, before := w.current(), w.scope[b.prefix]
	if b.prefix == e.Space || before.on == e {
		return
	}
	uses := func(a etree.Attr) bool { return a.Space == b.prefix }
	if b.prefix == "" || before.uri == "" || w.run.spend(len(e.Attr)) && !slices.ContainsFunc(e.Attr, uses) {
		w.declare(b)
	}
}

// attribute adds an attribute, in place of any of the same name.
func (w *writer) attribute(name qualified, value string) {
	if !w.inStartTag() || !w.grow(len(name.prefix)+len(name.local)+len(value)+len(` =""`), costOfNode) {
		return
	}
	e, expanded := w.current(), xmldoc.Name{Space: name.uri, Local: name.local}
	if i, found := w.findAttribute(expanded); found {
		e.Attr[i].Value = value
		return
	}
	prefix := w.attributePrefix(name.binding)
	if w.attributes != nil {
		w.attributes[expanded] = len(e.Attr)
	}
	e.Attr = append(e.Attr, etree.Attr{Space: prefix, Key: name.local, Value: value})
}

// findAttribute searches a few attributes, and indexes many.
func (w *writer) findAttribute(name xmldoc.Name) (int, bool) {
	const few = 16
	all := w.current().Attr
	for i := 0; w.attributes == nil && i < len(all); i++ {
		if all[i].Key == name.Local && w.nameOf(&all[i]) == name {
			return i, true
		}
	}
	if w.attributes == nil && len(all) > few {
		for i := range all {
			put(&w.attributes, w.nameOf(&all[i]), i)
		}
	}
	i, found := w.attributes[name]
	return i, found
}

// nameOf is the name of one of the current element's attributes; the zero name for a declaration.
func (w *writer) nameOf(a *etree.Attr) xmldoc.Name {
	switch _, declares := xmldoc.DeclaredPrefix(a); {
	case declares:
		return xmldoc.Name{}
	case a.Space == "":
		return xmldoc.Name{Local: a.Key}
	case a.Space == "xml":
		return xmldoc.Name{Space: xmldoc.XMLNamespace, Local: a.Key}
	default:
		return xmldoc.Name{Space: w.scope[a.Space].uri, Local: a.Key}
	}
}

// attributePrefix finds or declares a prefix for b's namespace. It never changes what one means.
func (w *writer) attributePrefix(b binding) string {
	switch {
	case b.uri == "":
		return ""
	case b.prefix != "" && w.bound(b):
		return b.prefix
	}
	taken := func() bool { return b.prefix == "" || w.scope[b.prefix].uri != "" }
	if taken() && w.run.spend(len(w.shadowed)) {
		for _, d := range w.shadowed {
			if d.prefix != "" && w.scope[d.prefix].uri == b.uri {
				return d.prefix
			}
		}
	}
	for taken() {
		w.generated++
		b.prefix = "ns" + strconv.Itoa(w.generated)
	}
	w.declare(b)
	return b.prefix
}

func (w *writer) comment(s string) { w.add(etree.NewComment(s), len(s)+len("<!---->")) }

func (w *writer) processingInstruction(target, s string) {
	w.add(etree.NewProcInst(target, s), len(target)+len(s)+len("<? ?>"))
}

func (w *writer) textLen() int { return len(w.piece) + len(w.joined) }

func (w *writer) text(s string) {
	switch {
	case s == "" || !w.grow(len(s), 1):
	case w.textLen() == 0:
		w.piece = s
	case w.run.spend(len(w.piece) + len(s)):
		w.joined, w.piece = append(append(w.joined, w.piece...), s...), ""
	}
}

func (w *writer) unescapedText(s string) {
	start := w.textLen()
	if w.text(s); w.textLen() > start && w.run.spend(costOfInstruction) {
		w.spans = append(w.spans, span{start, w.textLen()})
	}
}

func (w *writer) flush() {
	if w.textLen() == 0 {
		return
	}
	if w.piece == "" {
		w.piece = string(w.joined)
	}
	parent := w.current()
	parent.AddChild(&etree.CharData{Data: w.piece})
	w.run.spend(costOfNode)
	if w.spans != nil {
		put(&w.run.unescaped, xpath.ElementNode(parent).Child(len(parent.Child)-1), w.spans)
	}
	w.piece, w.joined, w.spans = "", w.joined[:0], nil
}

// unescaped holds the parts of text nodes whose output escaping is disabled.
type unescaped map[xpath.Node][]span

type span struct{ start, end int }

// split hands each part of a text node to the function for its kind.
func (u unescaped) split(n xpath.Node, escaped, raw func(string)) {
	s, done := n.String(), 0
	for _, part := range u[n] {
		escaped(s[done:part.start])
		raw(s[part.start:part.end])
		done = part.end
	}
	escaped(s[done:])
}
