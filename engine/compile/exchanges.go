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
	exchangeKey
	inbounds []*model.Inbound
	replies  []*node
}

func (c *compiler) declareExchange(n *node) {
	exchangeKind.declare(n, n.declaredName(), c.at.scope)
}

func (c *compiler) declareDefaultExchange() { exchangeKind.put(c.at, "", c.at.scope) }

// exchange resolves the message exchange of an inbound activity or a reply. If that fails, it is nil.
func (c *compiler) exchange(n *node, p port) *exchange {
	key := exchangeKey{partnerLink: p.link, operation: p.operation, name: n.attr("messageExchange")}
	if key.declaredIn = exchangeKind.resolve(n, c.at, key.name); key.name == "" {
		key.declaredIn = exchangeKind.find(c.at, "")
	}
	if key.partnerLink == nil || key.declaredIn == nil {
		return nil
	}
	if c.exchanges[key] == nil {
		c.exchanges[key] = &exchange{exchangeKey: key, Exchange: model.Exchange{
			Scope: innermost(key.declaredIn, key.partnerLink.Scope), Number: len(c.exchanges) + 1,
		}}
	}
	return c.exchanges[key]
}

// innermost chooses between two scopes, one of which is inside the other or is the other.
func innermost(a, b *model.Scope) *model.Scope {
	if b.Depth > a.Depth {
		return b
	}
	return a
}

// checkExchanges checks that requests and replies can pair up.
func (c *compiler) checkExchanges() {
	for _, x := range c.exchanges {
		op := c.operations[[2]string{x.partnerLink.Name, x.operation}]
		switch {
		case len(op.Inbounds) == 0:
			for _, reply := range x.replies {
				reply.errorf("SA00061", "nothing receives operation %s on partner link %s, so there is no request to reply to; "+
					"give the reply the partnerLink and operation of its receive", op.Name, op.PartnerLink)
			}
		case len(x.inbounds) == 0:
			for _, reply := range x.replies {
				reply.errorf("SA00061", "operation %s is received in another message exchange than this reply's; "+
					"declare a <messageExchange> round both, and name it on each", op.Name)
			}
		case !op.Replies:
		case len(x.replies) == 0 && x.name != "":
			c.atLine(x.inbounds[0].Line).errorf("SA00061", "no reply to %s names the message exchange %s; name it on the reply too", op.Name, x.name)
		default:
			c.checkOverlap(x)
		}
	}
}

// checkOverlap looks for requests of one exchange in branches of a flow that no link can order.
func (c *compiler) checkOverlap(x *exchange) {
	takers := map[*site]*site{} // of each flow, the branch that takes a request
	for _, in := range x.inbounds {
		for s := c.sites[in.Activity]; s.parent != nil; s = s.parent {
			flow, ok := s.parent.activity.(*model.Flow)
			if !ok || len(flow.Links) > 0 {
				continue
			}
			if other := takers[s.parent]; other != nil && other != s {
				c.atLine(in.Line).errorf("SA00060", "another branch may have a request for %s open at the same time, which raises "+
					"conflictingRequest; give each branch its own messageExchange", x.operation)
			}
			takers[s.parent] = s
		}
	}
}
