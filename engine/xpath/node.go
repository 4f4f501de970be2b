package xpath

import (
	"iter"

	"github.com/beevik/etree"

	"github.com/weir-engine/weir/engine/xmldoc"
)

// Kind is the type of a node. The zero Node has none of these.
type Kind uint8

// The kinds of node. The first four are in document order for nodes that belong to one element.
const (
	Root Kind = iota + 1
	Element
	Namespace
	Attribute
	Text
	Comment
	ProcessingInstruction
)

// Node is a node of a tree. Two are equal if they are the same node, so they serve as map keys.
// One that is not an element is good until its element's attributes or children change.
//
// A tree needs no etree.Document. If its top is an element with no name, as a Document's is, that
// is its root node, which may then have any children.
type Node struct {
	element *etree.Element // itself, its owner or parent, or for a root node the top
	index   int32          // in element's Attr or Child; implicitXML for that namespace node
	up      uint16         // for a namespace node: how far above element it is declared
	kind    Kind
}

// implicitXML is the index of the namespace node that every element has.
const implicitXML = -1

// ElementNode is e as a node.
func ElementNode(e *etree.Element) Node {
	if e.Tag == "" {
		return Node{element: e, kind: Root}
	}
	return Node{element: e, kind: Element}
}

// RootNode is the root node of the tree that e is in.
func RootNode(e *etree.Element) Node {
	for e.Parent() != nil {
		e = e.Parent()
	}
	return Node{element: e, kind: Root}
}

// childNode is parent's child number i.
func childNode(parent *etree.Element, i int) Node {
	n := Node{element: parent, index: int32(i)}
	switch child := parent.Child[i].(type) {
	case *etree.Element:
		return Node{element: child, kind: Element}
	case *etree.CharData:
		n.kind = Text
	case *etree.ProcInst:
		n.kind = ProcessingInstruction
	case *etree.Comment:
		n.kind = Comment
	}
	return n
}

// Kind is the node's type.
func (n Node) Kind() Kind { return n.kind }

// Element is the element itself, or the one that the node belongs to; for a root node, the top one.
func (n Node) Element() *etree.Element { return n.element }

// Parent is the node's parent, which only a root node lacks.
func (n Node) Parent() (Node, bool) {
	switch {
	case n.kind == Root:
		return Node{}, false
	case n.kind != Element:
		return ElementNode(n.element), true
	case n.element.Parent() == nil:
		return RootNode(n.element), true
	default:
		return ElementNode(n.element.Parent()), true
	}
}

// ChildCount is how many children the node has.
func (n Node) ChildCount() int {
	switch {
	case n.kind == Root && n.element.Tag != "":
		return 1
	case n.kind == Root, n.kind == Element:
		return len(n.element.Child)
	default:
		return 0
	}
}

// Child is the node's child number i, from 0.
func (n Node) Child(i int) Node {
	if n.kind == Root && n.element.Tag != "" {
		return ElementNode(n.element)
	}
	return childNode(n.element, i)
}

// Attributes yields an element's attributes, which its namespace declarations are not.
func (n Node) Attributes() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := 0; n.kind == Element && i < len(n.element.Attr); i++ {
			_, declaration := xmldoc.DeclaredPrefix(&n.element.Attr[i])
			if !declaration && !yield(Node{element: n.element, index: int32(i), kind: Attribute}) {
				return
			}
		}
	}
}

// Name is the node's expanded name, which is empty for a root, text or comment node.
func (n Node) Name() xmldoc.Name { return n.Resolve(nil) }

// Resolve is Name, with an index for many look-ups.
func (n Node) Resolve(names *xmldoc.Resolver) xmldoc.Name {
	switch n.kind {
	case Element:
		return names.NameOf(n.element)
	case Attribute:
		return names.AttrName(n.element, n.attr())
	default:
		return xmldoc.Name{Local: n.LocalName()}
	}
}

// LocalName is the local part of the node's name.
func (n Node) LocalName() string {
	switch n.kind {
	case Element:
		return n.element.Tag
	case Attribute:
		return n.attr().Key
	case Namespace:
		prefix, _ := xmldoc.DeclaredPrefix(n.attr())
		return prefix
	case ProcessingInstruction:
		return n.element.Child[n.index].(*etree.ProcInst).Target
	default:
		return ""
	}
}

// QName is the node's name as it is written, with its prefix.
func (n Node) QName() string {
	switch n.kind {
	case Element:
		return n.element.FullTag()
	case Attribute:
		return n.attr().FullKey()
	default:
		return n.LocalName()
	}
}

// String is the node's string-value.
func (n Node) String() string {
	switch n.kind {
	case Root, Element:
		return xmldoc.Text(n.element)
	case Attribute, Namespace:
		return n.attr().Value
	case Text, Comment, ProcessingInstruction:
		return *n.data()
	default:
		return ""
	}
}

// SetText makes s the node's string-value. A text node that is made empty leaves the tree.
// A namespace node cannot be changed, and stays as it is.
func (n Node) SetText(s string) {
	switch {
	case n.kind == Root, n.kind == Element, n.kind == Text && len(n.element.Child) == 1:
		xmldoc.SetText(n.element, s)
	case n.kind == Attribute:
		n.attr().Value = s
	case n.kind == Text && s == "":
		n.element.RemoveChildAt(int(n.index))
	case n.kind != Namespace:
		*n.data() = s
	}
}

var xmlDeclaration = etree.Attr{Space: "xmlns", Key: "xml", Value: xmldoc.XMLNamespace}

// attr is an attribute, or the declaration behind a namespace node.
func (n Node) attr() *etree.Attr {
	if n.index == implicitXML {
		return &xmlDeclaration
	}
	e := n.element
	for range n.up {
		e = e.Parent()
	}
	return &e.Attr[n.index]
}

// data is the content of a text, comment or processing instruction node.
func (n Node) data() *string {
	switch child := n.element.Child[n.index].(type) {
	case *etree.CharData:
		return &child.Data
	case *etree.Comment:
		return &child.Data
	default:
		return &child.(*etree.ProcInst).Inst
	}
}

// place is the element that has n among its children, and where; nil if there is none.
func (n Node) place() (parent *etree.Element, index int) {
	switch n.kind {
	case Element:
		return n.element.Parent(), n.element.Index()
	case Text, Comment, ProcessingInstruction:
		return n.element, int(n.index)
	default:
		return nil, 0
	}
}

// Prefix is that of an element's or attribute's name as it is written.
func (n Node) Prefix() string {
	switch n.kind {
	case Element:
		return n.element.Space
	case Attribute:
		return n.attr().Space
	default:
		return ""
	}
}
