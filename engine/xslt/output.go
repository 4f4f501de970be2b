package xslt

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/beevik/etree"

	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

// output is what xsl:output says (section 16). A result is a tree or a string and not a file, so
// it has no encoding or XML declaration, and it is never indented.
type output struct {
	method                       string
	doctypePublic, doctypeSystem string
	mediaType                    string
	cdata                        map[xmldoc.Name]bool
}

func (c *compiler) output(e element) {
	o := &c.sheet.output
	if method, given := e.attr("method"); given {
		if o.method = xmldoc.TrimSpace(method); !listHas("xml html text", o.method) {
			c.unsupported(e, "%v", badChoice("method", method, []string{"xml", "html", "text"}))
		}
	}
	o.doctypePublic = cmp.Or(e.value("doctype-public"), o.doctypePublic)
	o.doctypeSystem = cmp.Or(e.value("doctype-system"), o.doctypeSystem)
	o.mediaType = cmp.Or(e.value("media-type"), o.mediaType)
	for qname := range strings.FieldsSeq(e.value("cdata-section-elements")) {
		name, err := xmldoc.ResolveQName(e.Element, qname)
		if put(&o.cdata, name, true); err != nil {
			c.invalid(e, "%v", err)
		}
	}
}

func (o *output) result(top *etree.Element, raw unescaped) Result {
	if o.method == "text" {
		return Result{Text: xmldoc.Text(top)}
	}
	p := printer{output: o, raw: raw, html: o.method == "html" || o.method == "" && startsAsHTML(top)}
	if elements := top.ChildElements(); len(elements) == 1 && !p.html {
		top.RemoveChild(elements[0])
		return Result{Element: elements[0]}
	}
	if p.html {
		p.doctype()
	}
	p.children(xpath.ElementNode(top), textEscaper.Replace)
	return Result{Text: p.String()}
}

func startsAsHTML(top *etree.Element) bool {
	for _, child := range top.Child {
		switch child := child.(type) {
		case *etree.Element:
			return htmlName(child) == "html"
		case *etree.CharData:
			if xmldoc.TrimSpace(child.Data) != "" {
				return false
			}
		}
	}
	return false
}

// htmlName is e's name in lower case, or "" if it is in a namespace.
func htmlName(e *etree.Element) string {
	if xmldoc.NameOf(e).Space != "" {
		return ""
	}
	return strings.ToLower(e.Tag)
}

// What HTML 4.0 treats specially.
const (
	htmlEmpty   = "area base basefont br col frame hr img input isindex link meta param"
	htmlBoolean = "checked compact declare defer disabled ismap multiple nohref noresize noshade nowrap readonly selected"
	htmlURI     = "action background cite classid codebase data href longdesc profile src usemap"
)

var (
	textEscaper      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	valueEscaper     = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\t", "&#9;", "\n", "&#10;", "\r", "&#13;")
	htmlValueEscaper = strings.NewReplacer("&{", "&{", "&", "&amp;", `"`, "&quot;")
)

// printer writes a result tree by the xml or the html method.
type printer struct {
	strings.Builder
	*output
	raw  unescaped
	html bool
}

func (p *printer) write(pieces ...string) {
	for _, s := range pieces {
		p.WriteString(s)
	}
}

func (p *printer) doctype() {
	switch {
	case p.doctypePublic != "" && p.doctypeSystem != "":
		p.write(`<!DOCTYPE html PUBLIC "`, p.doctypePublic, `" "`, p.doctypeSystem, "\">\n")
	case p.doctypePublic != "":
		p.write(`<!DOCTYPE html PUBLIC "`, p.doctypePublic, "\">\n")
	case p.doctypeSystem != "":
		p.write(`<!DOCTYPE html SYSTEM "`, p.doctypeSystem, "\">\n")
	}
}

func (p *printer) children(parent xpath.Node, escape func(string) string) {
	for i := range parent.ChildCount() {
		switch n := parent.Child(i); n.Kind() {
		case xpath.Element:
			p.element(n)
		case xpath.Text:
			p.raw.split(n, func(s string) { p.write(escape(s)) }, func(s string) { p.write(s) })
		case xpath.Comment:
			p.write("<!--", n.String(), "-->")
		default:
			if p.write("<?", strings.TrimSuffix(n.LocalName()+" "+n.String(), " ")); !p.html {
				p.write("?")
			}
			p.write(">")
		}
	}
}

func (p *printer) element(n xpath.Node) {
	e, html, escape := n.Element(), "", textEscaper.Replace
	if p.html {
		html = htmlName(e)
	}
	p.write("<", e.FullTag())
	for _, a := range e.Attr {
		if html != "" && a.Space == "" {
			p.htmlAttribute(a)
		} else {
			p.write(" ", a.FullKey(), `="`, valueEscaper.Replace(a.Value), `"`)
		}
	}
	if html == "" && len(e.Child) == 0 {
		p.write("/>")
		return
	}
	switch p.write(">"); {
	case html == "script" || html == "style":
		escape = func(s string) string { return s }
	case html == "head":
		p.write(`<meta http-equiv="Content-Type" content="`, valueEscaper.Replace(cmp.Or(p.mediaType, "text/html")), `; charset=UTF-8">`)
	case !p.html && len(p.cdata) > 0 && p.cdata[n.Name()]:
		escape = cdataSection
	}
	if p.children(n, escape); !listHas(htmlEmpty, html) {
		p.write("</", e.FullTag(), ">")
	}
}

func cdataSection(s string) string {
	if s == "" {
		return ""
	}
	return "<![CDATA[" + strings.ReplaceAll(s, "]]>", "]]]]><![CDATA[>") + "]]>"
}

func (p *printer) htmlAttribute(a etree.Attr) {
	name := strings.ToLower(a.Key)
	if p.write(" ", a.Key); listHas(htmlBoolean, name) && strings.EqualFold(a.Value, name) {
		return
	}
	p.write(`="`)
	isURI := listHas(htmlURI, name)
	for _, b := range []byte(htmlValueEscaper.Replace(a.Value)) {
		if isURI && b > '~' {
			fmt.Fprintf(p, "%%%02X", b)
		} else {
			p.WriteByte(b)
		}
	}
	p.write(`"`)
}
