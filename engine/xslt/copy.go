package xslt

import (
	"github.com/beevik/etree"

	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

// shallowCopy is xsl:copy (section 7.5).
type shallowCopy struct {
	sets attributeSets
	body sequence
}

func (c *shallowCopy) run(r *run, at focus) {
	switch at.node.Kind() {
	case xpath.Root:
		c.body.run(r, at)
	case xpath.Element:
		r.startCopy(at.node.Element())
		c.sets.run(r, at)
		c.body.run(r, at)
		r.out.end()
	default:
		r.copyNode(at.node)
	}
}

// copyOf is xsl:copy-of (section 11.3).
type copyOf struct{ selected *expression }

func (c *copyOf) run(r *run, at focus) {
	v := r.eval(c.selected, at)
	nodes, ok := v.(xpath.NodeSet)
	if !ok {
		r.out.text(xpath.String(v))
	}
	for i := 0; i < len(nodes) && r.spend(1); i++ {
		r.copyNode(nodes[i])
	}
}

// startCopy starts an element with e's name and namespace nodes.
func (r *run) startCopy(e *etree.Element) {
	outer := r.out.start(qualified{binding{e.Space, r.names.NameOf(e).Space}, e.Tag}, e)
	if outer != e.Parent() {
		for prefix, uri := range xmldoc.InScope(e) {
			r.out.namespace(binding{prefix, uri})
		}
		return
	}
	for i := range e.Attr {
		if prefix, declares := xmldoc.DeclaredPrefix(&e.Attr[i]); declares {
			r.out.namespace(binding{prefix, e.Attr[i].Value})
		}
	}
}

func (r *run) copyNode(n xpath.Node) {
	switch n.Kind() {
	case xpath.Root:
		r.copyChildren(n)
	case xpath.Element:
		r.startCopy(n.Element())
		for a := range n.Attributes() {
			r.copyNode(a)
		}
		r.copyChildren(n)
		r.out.end()
	case xpath.Attribute:
		name := n.Resolve(&r.names)
		r.out.attribute(qualified{binding{n.Prefix(), name.Space}, name.Local}, n.String())
	case xpath.Namespace:
		r.out.namespace(binding{n.LocalName(), n.String()})
	case xpath.Text:
		r.unescaped.split(n, r.out.text, r.out.unescapedText) // a fragment keeps them apart (section 16.4)
	case xpath.Comment:
		r.out.comment(n.String())
	case xpath.ProcessingInstruction:
		r.out.processingInstruction(n.LocalName(), n.String())
	}
}

func (r *run) copyChildren(n xpath.Node) {
	for i := 0; i < n.ChildCount() && r.err == nil; i++ {
		r.copyNode(n.Child(i))
	}
}
