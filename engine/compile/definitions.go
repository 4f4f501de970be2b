package compile

import (
	"fmt"

	"github.com/weir-engine/weir/engine/wsdl"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// checkDefinitions applies the rules that concern the imported documents themselves.
func (c *compiler) checkDefinitions() {
	for _, pair := range c.wsdl.Repeats {
		c.reportRepeat(c.nodeOf(pair[0]), c.nodeOf(pair[1]), pair[1].Element.Tag, pair[1].Name)
	}
	for _, repeat := range c.p.Schemas.Repeats() {
		first, second := c.nodeIn(repeat.First.Source, repeat.First.Element), c.nodeIn(repeat.Second.Source, repeat.Second.Element)
		c.reportRepeat(first, second, repeat.Kind, repeat.Name)
	}
	for _, t := range c.wsdl.PortTypes {
		seen := map[string]bool{}
		for _, op := range t.Operations {
			if seen[op.Name] {
				c.nodeIn(t.Source, op.Element).errorf("SA00002", "port type %s has two operations named %s; rename one", t.Name.Local, op.Name)
			}
			seen[op.Name] = true
		}
	}
	for _, p := range c.wsdl.Properties {
		if (p.Type.Local == "") == (p.ElementName.Local == "") {
			c.nodeOf(p.Definition).errorf("SA00019", "property %s needs either type or element; give it exactly one", p.Name.Local)
		}
	}
	for _, a := range c.wsdl.Aliases {
		c.declareAlias(a)
	}
	for _, port := range c.wsdl.Ports {
		c.noteAddress(port.Address)
	}
}

func (c *compiler) reportRepeat(first, second *node, kind string, name xmldoc.Name) {
	second.errorf("SA00014", "%s %s is also defined at %s:%d; keep one definition, and import it where it is needed",
		kind, name.Local, first.file, first.line)
}

func (c *compiler) nodeOf(d wsdl.Definition) *node { return c.nodeIn(d.Source, d.Element) }

// defined finds what an attribute of n names among the imported definitions. If that fails, it is nil.
func defined[T any](n *node, what string, name xmldoc.Name, among map[xmldoc.Name]*T) *T {
	found := among[name]
	if found == nil {
		n.undefined(what, name)
	}
	return found
}

func (n *node) undefined(what string, name xmldoc.Name) {
	n.errorf("SA00010", "%s %s is not defined; check its name, or <import> the document that defines it", what, showName(name))
}

func showName(name xmldoc.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return fmt.Sprintf("{%s}%s", name.Space, name.Local)
}
