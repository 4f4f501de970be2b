package compile

import (
	"net/url"

	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
)

func (c *compiler) declarePartnerLink(n *node) {
	link := &model.PartnerLink{
		Name: n.requiredName("name"), Line: n.line, Scope: c.at.scope,
		MyRole: n.attr("myRole"), PartnerRole: n.attr("partnerRole"),
		Binding: model.Binding(n.oneOf("w:binding", "", string(model.REST))),
		Format:  model.Format(n.oneOf("w:format", string(model.JSON), string(model.JSON), string(model.XML))),
		URL:     n.attr("w:url"),
	}
	if _, hasWSDL := xmldoc.Attr(n.element, "", "partnerLinkType"); !hasWSDL && n.attr("w:binding") == "" {
		n.errorf(codeInvalid, `partner link %s needs w:binding="rest", with xmlns:w=%q on the process`, link.Name, model.NamespaceWeir)
	}
	if link.MyRole == "" && link.PartnerRole == "" {
		n.errorf("SA00016", "partner link %s needs a myRole if it is received on, or a partnerRole if it is invoked", link.Name)
	}
	// An address is fixed at deployment, so there is nothing for either value to change.
	if n.oneOf("initializePartnerRole", "", "yes", "no") != "" && link.PartnerRole == "" {
		n.errorf("SA00017", "partner link %s has no partnerRole to initialise; remove initializePartnerRole", link.Name)
	}
	if link.URL != "" {
		checkURL(n, link)
	}
	if partnerLinkKind.declare(n, link.Name, link) {
		c.p.PartnerLinks = append(c.p.PartnerLinks, link)
	}
}

func checkURL(n *node, link *model.PartnerLink) {
	if link.PartnerRole == "" {
		n.errorf(codeInvalid, "partner link %s has a w:url and no partnerRole, so it cannot be invoked; add the one or remove the other", link.Name)
	}
	address, err := url.Parse(link.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		n.errorf("invalid_url", "w:url=%q is not an http or https address; write one such as https://stock.example.com/v1", link.URL)
	}
}

// partnerLink resolves an activity's partner link, which must have a role.
func (c *compiler) partnerLink(n *node, role string) *model.PartnerLink {
	link := partnerLinkKind.resolve(n, c.at, n.required("partnerLink"))
	if link != nil && (role == "myRole" && link.MyRole == "" || role == "partnerRole" && link.PartnerRole == "") {
		n.errorf(codeInvalid, `<%s> needs a partner link with a %s; add %[2]s="service" to partner link %s`, n.name, role, link.Name)
	}
	return link
}
