package compile

import "github.com/weir-engine/weir/engine/model"

// exchangeKey is what pairs a request with its reply (section 10.4.1).
type exchangeKey struct {
	partnerLink *model.PartnerLink
	operation   string
	declaredIn  *model.Scope
	name        string
}

type exchange struct {
	model.Exchange
	opened bool // some activity receives on it
}

type replySite struct {
	node     *node
	reply    *model.Reply
	exchange *exchange
}

func (c *compiler) declareExchange(n *node) {
	exchangeKind.declare(n, n.requiredName("name"), c.at.scope)
}

func (c *compiler) declareDefaultExchange() { exchangeKind.put(c.at, "", c.at.scope) }

// served reads the partner link, operation and message exchange of an inbound activity or a reply.
// Both results are nil if they do not resolve.
func (c *compiler) served(n *node) (*model.Operation, *exchange) {
	key := exchangeKey{partnerLink: c.partnerLink(n, "myRole"), operation: n.requiredName("operation"), name: n.attr("messageExchange")}
	if key.declaredIn = exchangeKind.resolve(n, c.at, key.name); key.name == "" {
		key.declaredIn = exchangeKind.find(c.at, "")
	}
	if key.partnerLink == nil || key.declaredIn == nil {
		return nil, nil
	}
	if c.exchanges[key] == nil {
		c.exchanges[key] = &exchange{Exchange: model.Exchange{
			Scope: innermost(key.declaredIn, key.partnerLink.Scope), Number: len(c.exchanges) + 1,
		}}
	}
	name := [2]string{key.partnerLink.Name, key.operation}
	if c.operations[name] == nil {
		c.operations[name] = &model.Operation{PartnerLink: name[0], Name: name[1], Link: key.partnerLink}
	}
	return c.operations[name], c.exchanges[key]
}

// innermost chooses between two scopes, one of which is inside the other or is the other.
func innermost(a, b *model.Scope) *model.Scope {
	if b.Depth > a.Depth {
		return b
	}
	return a
}

// inbound reads a receive, an onMessage or an onEvent, which belongs to the activity a.
func (c *compiler) inbound(n *node, a model.Activity, starts bool) *model.Inbound {
	in := &model.Inbound{Activity: a.Common().ID, Line: n.line, Starts: starts, Variable: c.messageTarget(n, "variable")}
	for _, use := range n.list("correlations", "correlation") {
		in.Correlations = c.addCorrelation(in.Correlations, use)
	}
	op, exchange := c.served(n)
	if op == nil {
		return in
	}
	in.Operation, in.Exchange, exchange.opened = op, exchange.Exchange, true
	if len(op.Inbounds) == 0 {
		c.p.Operations = append(c.p.Operations, op)
	}
	op.Inbounds, op.Starts = append(op.Inbounds, in), op.Starts || starts
	return in
}

// messageTarget reads an attribute that names the variable for a message that comes in.
func (c *compiler) messageTarget(n *node, attr string) *model.Variable {
	v := c.optionalVariable(n, attr)
	if v != nil && v.IsMessage() {
		n.errorf(codeInvalid, "variable %s has a message type, and a link without WSDL carries one element; %s", v.Name, useAnyType)
	}
	return v
}

func (c *compiler) receive(n *node, a *model.Receive) {
	a.Inbound = c.inbound(n, a, n.flag("createInstance", false))
}

func (c *compiler) reply(n *node, a *model.Reply) {
	a.Variable, a.Fault = c.optionalVariable(n, "variable"), n.qname("faultName")
	for _, use := range n.list("correlations", "correlation") {
		needMessage(use, n, "variable")
		a.Correlations = c.addCorrelation(a.Correlations, use)
	}
	if op, exchange := c.served(n); op != nil {
		a.Operation, a.Exchange, op.Replies = op, exchange.Exchange, true
		c.replies = append(c.replies, replySite{n, a, exchange})
	}
}

// needMessage checks that the activity n has the message that a correlation is to read.
func needMessage(correlation, n *node, attr string) {
	if n.attr(attr) == "" {
		correlation.errorf(codeInvalid, "the correlation has no message to read; give the <%s> the attribute %s", n.name, attr)
	}
}

func (c *compiler) checkReplies() {
	for _, site := range c.replies {
		switch op := site.reply.Operation; {
		case len(op.Inbounds) == 0:
			site.node.errorf("SA00061", "nothing receives operation %s on partner link %s, so there is no request to reply to; "+
				"give the reply the partnerLink and operation of its receive", op.Name, op.PartnerLink)
		case !site.exchange.opened:
			site.node.errorf("SA00061", "operation %s is received in another message exchange than this reply's; "+
				"declare a <messageExchange> round both, and name it on each", op.Name)
		}
	}
}
