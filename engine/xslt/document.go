package xslt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

// spaceRules is what xsl:strip-space and xsl:preserve-space say, by name test: "*" stands for any
// local name or namespace (section 3.4).
type spaceRules map[xmldoc.Name]spaceRule

type spaceRule struct {
	strip      bool
	precedence int
}

func (c *compiler) spaceRule(d declaration) {
	for test := range strings.FieldsSeq(d.value("elements")) {
		name := xmldoc.Name{Space: "*", Local: "*"}
		if prefix, wild := strings.CutSuffix(test, ":*"); wild {
			name.Space = c.binding(d.element, prefix).uri
		} else if test != "*" {
			name = c.name(d.element, test)
		}
		put(&c.sheet.spaces, name, spaceRule{d.is("strip-space"), d.precedence})
	}
}

func (rules spaceRules) strips(name xmldoc.Name) bool {
	best := spaceRule{precedence: -1}
	for _, test := range [...]xmldoc.Name{name, {Space: name.Space, Local: "*"}, {Space: "*", Local: "*"}} {
		if rule, ok := rules[test]; ok && rule.precedence > best.precedence {
			best = rule
		}
	}
	return best.strip
}

// sourceTree gives the root node of a document whose element is e, stripped of white space.
func (r *run) sourceTree(e *etree.Element) xpath.Node {
	if e == nil {
		return xpath.RootNode(&etree.Element{})
	}
	if e.Parent() != nil || r.sheet.spaces != nil {
		e = xmldoc.Copy(e)
	}
	if r.sheet.spaces != nil {
		r.strip(e, false)
	}
	return xpath.RootNode(e)
}

func (r *run) strip(e *etree.Element, preserve bool) {
	if space, ok := xmldoc.Attr(e, xmldoc.XMLNamespace, "space"); ok {
		preserve = space == "preserve"
	}
	blank := func(t etree.Token) bool {
		data, ok := t.(*etree.CharData)
		return ok && xmldoc.TrimSpace(data.Data) == ""
	}
	if !preserve && slices.ContainsFunc(e.Child, blank) && r.sheet.spaces.strips(r.names.NameOf(e)) {
		e.Child = slices.DeleteFunc(e.Child, blank)
		e.ReindexChildren()
	}
	for child := range e.ChildElementsSeq() {
		r.strip(child, preserve)
	}
}

// find loads what a location in the file from names. An empty one in module names the module.
func (s *Stylesheet) find(module *xmldoc.Source, from, location string) (*xmldoc.Source, error) {
	switch {
	case location == "" && from == module.File:
		return module, nil
	case s.load == nil:
		return nil, fmt.Errorf("cannot read %q: the stylesheet has no files beside it", location)
	case location == "":
		location = from[strings.LastIndex(from, "/")+1:]
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	source, err := s.load(from, location)
	if err != nil {
		return nil, fmt.Errorf("cannot read %.200q: %w", location, err)
	}
	return source, nil
}

// document is the function of section 12.1. A location in the input, or in a result tree fragment,
// is relative to the stylesheet.
func document(c call) (xpath.Value, error) {
	r, module := c.run, c.written.source
	bases, fromNodes := c.args[0].(xpath.NodeSet)
	if len(c.args) == 2 {
		if bases, fromNodes = c.args[1].(xpath.NodeSet); !fromNodes || len(bases) == 0 {
			return nil, fmt.Errorf("the second argument of document() must select a node, and gives %.40q", xpath.String(c.args[1]))
		}
		bases = bases[:1]
	}
	var roots xpath.NodeSet
	for i, location := range r.strings(c.args[0]) {
		from := module.File
		if fromNodes {
			if file, loaded := r.files[xpath.RootNode(bases[min(i, len(bases)-1)].Element())]; loaded {
				from = file
			}
		}
		source, err := r.sheet.find(module, from, location)
		if r.spend(costOfNode + len(location)); err != nil {
			return nil, err
		}
		if _, loaded := r.documents[source]; !loaded {
			put(&r.documents, source, r.sourceTree(source.Root))
			put(&r.files, r.documents[source], source.File)
		}
		roots = append(roots, r.documents[source])
	}
	return r.order.Sort(roots), r.err
}
