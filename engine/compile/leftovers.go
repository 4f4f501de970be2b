package compile

import (
	"slices"

	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
)

const withoutWSDL = `it needs WSDL, which Weir does not read yet; `

// unsupported is the part of WS-BPEL 2.0 that Weir does not run, with what to do instead.
// Attributes start with @.
var unsupported = map[string]string{
	"import":                   withoutWSDL + `remove it, and give each partner link w:binding="rest"`,
	"toParts":                  withoutWSDL + "name a variable instead",
	"fromParts":                withoutWSDL + "name a variable instead",
	"validate":                 "it needs XML Schema, which Weir does not read yet; remove it",
	"extensionActivity":        "Weir has no extension activities; remove it",
	"extensionAssignOperation": "Weir has no extension operations; use <copy>",
	"@partnerLinkType":         withoutWSDL + `write w:binding="rest" instead`,
	"@portType":                withoutWSDL + "remove it",
	"@properties":              withoutWSDL + `write w:key="path/to/the/value" instead`,
	"@property":                withoutWSDL + "select the value with an expression",
	"@endpointReference":       "a partner's address is its w:url, or comes from the descriptor",
}

func (n *node) refuseUnsupported() {
	n.refuse(codeUnsupported, "<%s> is not supported: %s", n.name, unsupported[n.name])
}

// reportLeftovers refuses all in and under n that the compiler has not read.
func (n *node) reportLeftovers() {
	if n.opaque {
		return
	}
	n.reportAttributes()
	if text := xmldoc.TrimSpace(ownText(n.element)); text != "" && !n.hasText {
		n.errorf(codeInvalid, "<%s> may not hold text, and it holds %.40q", n.name, text)
	}
	for e := range n.element.ChildElementsSeq() {
		if name := xmldoc.NameOf(e); name.Space != model.NamespaceBPEL {
			n.c.reportForeign(n.c.source.Line(e), "<"+e.FullTag()+">", name.Space, true)
		}
	}
	for _, child := range n.children {
		switch {
		case child.taken:
			child.reportLeftovers()
		case unsupported[child.name] != "":
			child.refuseUnsupported()
		default:
			child.errorf(codeInvalid, "<%s> is not allowed in <%s>; check its spelling and its place", child.name, n.name)
		}
	}
}

func (n *node) reportAttributes() {
	for i := range n.element.Attr {
		a := &n.element.Attr[i]
		name := xmldoc.AttrName(n.element, a)
		_, declaration := xmldoc.DeclaredPrefix(a)
		switch remedy, known := unsupported["@"+a.FullKey()]; {
		case declaration, slices.Contains(n.asked, name), name.Space == xmldoc.XMLNamespace, name.Space == xmldoc.XSINamespace:
		case known:
			n.errorf(codeUnsupported, "the attribute %s is not supported: %s", a.FullKey(), remedy)
		case name.Space == "" || name.Space == model.NamespaceWeir || name.Space == model.NamespaceBPEL:
			n.errorf(codeInvalid, "<%s> has no attribute %s; check its spelling and its place", n.name, a.FullKey())
		default:
			n.c.reportForeign(n.line, "the attribute "+a.FullKey(), name.Space, false)
		}
	}
}

// reportForeign deals with an element or attribute of another namespace (section 14). An attribute
// is mostly an editor's note, but an element may be work, so it is ignored only if the process says so.
func (c *compiler) reportForeign(line int, what, namespace string, isElement bool) {
	switch {
	case namespace == "" || namespace == model.NamespaceWeir:
		c.errorAt(line, codeInvalid, "%s is not a WS-BPEL element; those are in the namespace %s", what, model.NamespaceBPEL)
	case isElement && !slices.Contains(c.optionalExtensions, namespace):
		c.errorAt(line, codeUnsupported,
			`%s is not supported; remove it or, if it is safe to ignore, declare <extension namespace=%q mustUnderstand="no"/>`, what, namespace)
	default:
		c.warnAt(line, "extension_ignored", "%s is an extension that Weir does not know, and is ignored", what)
	}
}

func (c *compiler) extensions(process *node) {
	for _, n := range process.list("extensions", "extension") {
		namespace := n.required("namespace")
		n.required("mustUnderstand")
		if !n.flag("mustUnderstand", false) {
			c.optionalExtensions = append(c.optionalExtensions, namespace)
		} else if namespace != model.NamespaceWeir {
			n.errorf("SA00009", `the extension %s must be understood, and Weir does not support it; remove it, or write mustUnderstand="no"`, namespace)
		}
	}
}
