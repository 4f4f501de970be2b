package compile

import (
	"strings"

	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// builtinTypes has the types of XML Schema, by how they reach XPath.
var builtinTypes = func() map[string]model.Kind {
	types := map[string]model.Kind{}
	for kind, names := range map[model.Kind]string{
		model.KindElement: "anyType",
		model.KindBoolean: "boolean",
		model.KindNumber:  "float double int short byte unsignedInt unsignedShort unsignedByte",
		model.KindDecimal: "decimal integer long unsignedLong positiveInteger negativeInteger nonPositiveInteger nonNegativeInteger",
		model.KindString: `anySimpleType string normalizedString token language Name NCName ID IDREF IDREFS ENTITY ENTITIES
			NMTOKEN NMTOKENS anyURI QName NOTATION hexBinary base64Binary
			duration dateTime date time gYearMonth gYear gMonthDay gDay gMonth`,
	} {
		for name := range strings.FieldsSeq(names) {
			types[name] = kind
		}
	}
	return types
}()

const useAnyType = `write type="xsd:anyType", or a built-in simple type such as xsd:string`

func (c *compiler) declareVariable(n *node) {
	name := n.required("name")
	v := c.typedVariable(n, name)
	if from := n.child("from"); from != nil {
		// Before the name is declared: it may read earlier variables, but not itself.
		c.at.scope.Inits = append(c.at.scope.Inits, c.checkCopy(from, &model.Copy{Line: from.line, From: c.from(from), To: whole(v)}))
	}
	if implicit := c.at.names.implicit; implicit != nil && implicit.Name == name {
		n.errorf(c.at.names.implicitRule, "variable %s is already declared by the activity round this scope; remove this declaration", name)
	} else if variableKind.declare(n, name, v) {
		c.at.scope.Variables = append(c.at.scope.Variables, v)
	}
}

func (c *compiler) typedVariable(n *node, name string) *model.Variable {
	typeName, element, messageType := n.qname("type"), n.qname("element"), n.qname("messageType")
	kind, builtin := builtinTypes[typeName.Local]
	switch hasType, hasElement, hasMessage := typeName.Local != "", element.Local != "", messageType.Local != ""; {
	case hasMessage && !hasType && !hasElement:
		return c.messageVariable(n, name, messageType)
	case hasType == hasElement || hasMessage:
		n.errorf("SA00025", "variable %s needs exactly one of type, element and messageType; %s", name, useAnyType)
	case hasElement:
		n.errorf(codeUnsupported, "the attribute element is not supported: it needs XML Schema, which Weir does not read yet; %s", useAnyType)
	case !builtin || typeName.Space != model.NamespaceXSD:
		n.errorf("SA00010", "the type %s is not one of those built into %s; %s", n.attr("type"), model.NamespaceXSD, useAnyType)
	}
	return c.newVariable(n, name, model.Type{Kind: kind})
}

// declareImplicit declares the variable that the element n puts in the scope being read.
func (c *compiler) declareImplicit(n *node, name string, t model.Type, rule string) *model.Variable {
	v := c.newVariable(n, name, t)
	variableKind.declare(n, name, v)
	c.at.scope.Variables = append(c.at.scope.Variables, v)
	c.at.names.implicit, c.at.names.implicitRule = v, rule
	return v
}

func checkVariableName(n *node, name string) string {
	if strings.Contains(name, ".") {
		n.errorf("SA00024", "the variable name %s has a dot, which in an expression starts a part's name; remove it", name)
	}
	return n.ncName("name", name)
}

// newVariable makes a variable that is not a message. It has a place in the open scope, but no name there.
func (c *compiler) newVariable(n *node, name string, t model.Type) *model.Variable {
	v := &model.Variable{Name: checkVariableName(n, name)}
	c.addPart(v, "", t)
	return v
}

// messageVariable is newVariable for a message.
func (c *compiler) messageVariable(n *node, name string, messageType xmldoc.Name) *model.Variable {
	if messageType != model.RuntimeFaultMessage {
		n.errorf(codeUnsupported, `the message type %s is not supported: %sdeclare a variable with type="xsd:anyType", and a faultVariable with no type`,
			messageType.Local, withoutWSDL)
		v := c.newVariable(n, name, model.Type{})
		c.refused[v] = true
		return v
	}
	v := &model.Variable{Name: checkVariableName(n, name), MessageType: messageType}
	for _, part := range model.RuntimeFaultParts {
		c.addPart(v, part, model.Type{Kind: model.KindString})
	}
	return v
}

func (c *compiler) addPart(v *model.Variable, name string, t model.Type) {
	s := c.at.scope
	v.Parts = append(v.Parts, &model.Part{Name: name, Variable: v, Scope: s, Slot: s.Slots, Type: t})
	s.Slots++
}

// variable resolves a use of a variable. It is nil if that fails, or if name is empty.
func (c *compiler) variable(n *node, name string) *model.Variable {
	v := variableKind.resolve(n, c.at, name)
	if v != nil {
		c.at.isolation.uses(v)
	}
	return v
}

func (c *compiler) optionalVariable(n *node, attr string) *model.Variable {
	return c.variable(n, n.attr(attr))
}

// part resolves a part of a variable, which may be nil. One that is not a message has the part "".
func (c *compiler) part(n *node, v *model.Variable, name string) *model.Part {
	if v == nil {
		return nil
	}
	var known []string
	for _, part := range v.Parts {
		if part.Name == name {
			return part
		}
		known = append(known, "$"+part.String())
	}
	switch {
	case c.refused[v]:
	case v.IsMessage():
		n.errorf(codeUndeclared, "variable %s is a message; name one of its parts: %s", v.Name, strings.Join(known, ", "))
	default:
		n.errorf("SA00034", "variable %s is not a message, so it has no part %s; for a child element, write $%[1]s/%[2]s", v.Name, name)
	}
	return nil
}

// whole selects all of a variable.
func whole(v *model.Variable) model.Selection {
	if v.IsMessage() {
		return model.Selection{Message: v}
	}
	return model.Selection{Part: v.Parts[0]}
}
