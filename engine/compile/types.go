package compile

import (
	"strings"

	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/schema"
	"github.com/weir-engine/weir/engine/wsdl"
	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/problem"
)

var anyType = xmldoc.Name{Space: model.NamespaceXSD, Local: "anyType"}

// simpleKinds has the built-in types that do not reach XPath as strings (section 8.2.2).
var simpleKinds = func() map[string]model.Kind {
	kinds := map[string]model.Kind{}
	for kind, names := range map[model.Kind]string{
		model.KindBoolean: "boolean",
		model.KindNumber:  "float double int short byte unsignedInt unsignedShort unsignedByte",
		model.KindDecimal: "decimal integer long unsignedLong positiveInteger negativeInteger nonPositiveInteger nonNegativeInteger",
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

// typeOf resolves the element or, if that is zero, the type that n names.
func (c *compiler) typeOf(n *node, typeName, element xmldoc.Name) model.Type {
	if element.Local != "" {
		t := model.Type{Element: element, Declaration: c.p.Schemas.Element(element)}
		if t.Declaration == nil {
			n.undefined("element", element)
		} else {
			t.Schema = t.Declaration.Type
		}
		return t
	}
	t := model.Type{Name: typeName}
	if typeName == anyType || typeName.Local == "" {
		return t
	}
	switch t.Schema = c.p.Schemas.Type(typeName); {
	case t.Schema == nil:
		n.undefined("type", typeName)
	case t.Schema.Simple():
		t.Kind = max(model.KindString, simpleKinds[t.Schema.Builtin()])
	}
	return t
}

// partType is the type of a variable that can hold a part of m.
func (c *compiler) partType(m *wsdl.Message, part *wsdl.Part) model.Type {
	return c.typeOf(c.nodeOf(m.Definition), part.Type, part.Element)
}

// flawsOf is what is broken in a type, or in any that it reaches.
func (c *compiler) flawsOf(t *schema.Type) []problem.Finding {
	if _, known := c.flaws[t]; !known && t != nil {
		c.flaws[t] = c.p.Schemas.Check(t)
	}
	return c.flaws[t]
}

// validated lists the parts of variables that are to be validated, whose types must then be whole.
func (c *compiler) validated(variables []*model.Variable) (parts []*model.Part) {
	seen := map[*model.Variable]bool{nil: true}
	for _, v := range variables {
		if seen[v] {
			continue
		}
		seen[v], parts = true, append(parts, v.Parts...)
		for _, part := range v.Parts {
			c.reportAll(c.flawsOf(part.Type.Schema))
		}
	}
	return parts
}

func (c *compiler) validate(n *node, a *model.Validate) {
	var variables []*model.Variable
	for name := range strings.FieldsSeq(n.required("variables")) {
		variables = append(variables, c.variable(n, name))
	}
	a.Parts = c.validated(variables)
}
