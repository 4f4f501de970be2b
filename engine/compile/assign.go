package compile

import (
	"strings"

	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
)

func (c *compiler) assign(n *node, a *model.Assign) {
	if n.flag("validate", false) {
		n.errorf(codeUnsupported, `validate="yes" is not supported: %s`, unsupported["validate"])
	}
	copies := n.all("copy")
	if len(copies) == 0 {
		n.errorf(codeInvalid, "<assign> needs a <copy>")
	}
	for _, n := range copies {
		operation := &model.Copy{
			Line:                  n.line,
			KeepSrcElementName:    n.flag("keepSrcElementName", false),
			IgnoreMissingFromData: n.flag("ignoreMissingFromData", false),
		}
		if from := n.need("from"); from != nil {
			operation.From = c.from(from)
		}
		if to := n.need("to"); to != nil {
			operation.To = c.to(to)
		}
		a.Copies = append(a.Copies, c.checkCopy(n, operation))
	}
}

// checkCopy refuses a copy between a whole message and anything but a message of its type.
func (c *compiler) checkCopy(n *node, operation *model.Copy) *model.Copy {
	from, to := operation.From.Message, operation.To.Message
	unresolved := operation.From == model.From{} || operation.To == model.Selection{}
	switch {
	case unresolved || from == nil && to == nil:
	case from == nil || to == nil || from.MessageType != to.MessageType:
		n.errorf("SA00043", "a whole message can only be copied to a variable of the same message type; copy one part at a time")
	case operation.KeepSrcElementName:
		n.errorf("SA00042", "keepSrcElementName needs an element on both sides, and these are messages; remove it")
	}
	return operation
}

func (c *compiler) from(n *node) model.From {
	literal := n.child("literal")
	if literal == nil {
		return model.From{Selection: c.selection(n)}
	}
	if n.attr("variable") != "" || xmldoc.TrimSpace(n.text()) != "" {
		n.errorf("SA00032", "<from> may have only one of a variable, an expression and a <literal>")
	}
	return model.From{Literal: literalOf(literal)}
}

func (c *compiler) to(n *node) model.Selection {
	to := c.selection(n)
	if to.Expr == nil || to.Expr.XPath == nil {
		return to
	}
	name, ok := to.Expr.XPath.LeadingVariable()
	if !ok {
		n.errorf("SA00033", "%.120q is no place to copy to; start it with a variable, as in $order/id", to.Expr.Source)
	}
	to.Part = to.Expr.Parts[name.Local]
	checkHasNodes(n, to.Part)
	return to
}

// selection reads the variable form or the expression form of a from-spec or a to-spec.
func (c *compiler) selection(n *node) model.Selection {
	name, text := n.attr("variable"), xmldoc.TrimSpace(n.text())
	switch {
	case n.attr("partnerLink") != "":
		n.refuse(codeUnsupported, "copying a partner link is not supported: %s", unsupported["@endpointReference"])
		return model.Selection{}
	case name != "" && text != "":
		n.errorf("SA00032", "<%s> may have a variable or an expression, but not both; put a path from the variable in a <query>", n.name)
	case name == "" && text == "":
		n.errorf("SA00032", "<%s> is empty; give it a variable or an expression", n.name)
		return model.Selection{}
	case name == "":
		return c.expressionForm(n)
	}
	v, partName, query := c.variable(n, name), n.attr("part"), n.child("query")
	if v != nil && partName == "" && query == nil {
		return whole(v)
	}
	selection := model.Selection{Part: c.part(n, v, partName)}
	if query == nil {
		return selection
	}
	query.language("queryLanguage")
	// A query of "." is the whole part, which may be simple, or have no value yet.
	if source := query.text(); xmldoc.TrimSpace(source) != "." {
		selection.Query = c.bind(query, query.parse(source))
		checkHasNodes(query, selection.Part)
		if v != nil {
			c.reads[v] = addPaths(c.reads[v], pathOf(selection.Query)...)
		}
	}
	return selection
}

// expressionForm treats a bare $variable as the variable form, which shares the value unparsed.
func (c *compiler) expressionForm(n *node) model.Selection {
	expr := c.expression(n)
	if name, ok := strings.CutPrefix(expr.Source, "$"); ok && xmldoc.IsNCName(name) {
		return model.Selection{Part: expr.Parts[name]}
	}
	return model.Selection{Expr: expr}
}

func checkHasNodes(n *node, part *model.Part) {
	if part != nil && part.Type.Kind != model.KindElement {
		n.errorf(codeExpression, "$%s has a simple type, so there is nothing inside it to select; use the whole of it", part)
	}
}
