package engine

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/engine/model"
)

// A call's MessageID names its instance, and the instance of the scope that declares its link. So a
// callback's RelatesTo finds its receive, and nothing is kept for each call.

const messageIDPrefix = "urn:weir:call:"

// MessageID is the call's wsa:MessageID. A message whose RelatesTo is this finds the instance.
func (c Call) MessageID() string {
	if c.conversation == 0 {
		return messageIDPrefix + c.Key
	}
	return messageIDPrefix + c.Key + ":" + strconv.FormatUint(c.conversation, 10)
}

// relation is what a RelatesTo says. It is zero unless that is the MessageID of a Call.
type relation struct {
	instance     uuid.UUID
	conversation uint64
}

func (m *Message) relation() relation {
	if m.Addressing == nil {
		return relation{}
	}
	rest, ours := strings.CutPrefix(m.Addressing.RelatesTo, messageIDPrefix)
	key, number, _ := strings.Cut(rest, ":")
	instance, idErr := uuid.Parse(key[:max(0, strings.LastIndexByte(key, '-'))])
	conversation, numberErr := strconv.ParseUint(cmp.Or(number, "0"), 10, 64)
	if !ours || idErr != nil || numberErr != nil {
		return relation{}
	}
	return relation{instance, conversation}
}

func (rel relation) exists() bool { return rel != relation{} }

func relationKey(p *model.Process, instance uuid.UUID) Key {
	return Key(p.Routing + "@" + instance.String())
}

// conversation tells the instance of a link that f sees from others. It is 0 for a link on which no
// call can be called back.
func (f *frame) conversation(link *model.PartnerLink) uint64 {
	if !link.CallsBack {
		return 0
	}
	if state := f.stateOf(link.Scope); state != nil {
		return state.conversation
	}
	return 0
}

// admits reports whether what a message relates to lets the activity in, waiting in f, take it.
// A callback for another instance needs a correlation set to vouch for it.
func (r *run) admits(rel relation, f *frame, in *model.Inbound) bool {
	switch {
	case !rel.exists():
		return true
	case rel.instance == r.id:
		conversation := f.conversation(in.Link)
		return conversation == 0 || conversation == rel.conversation
	}
	for _, c := range in.Correlations {
		if c.Initiate != model.InitiateYes && f.setValue(c.Set) != "" {
			return true
		}
	}
	return false
}

// followReplyTo points a link's partner role at the address that a message on it asks for.
func (f *frame) followReplyTo(link *model.PartnerLink, a *Addressing) {
	if a != nil && link.Endpoint != nil && a.ReplyTo != "" && !namesNoEndpoint(a.ReplyTo) {
		*f.slot(link.Endpoint) = a.reference()
	}
}

// namesNoEndpoint reports whether an address is WS-Addressing's anonymous or none.
func namesNoEndpoint(address string) bool {
	for _, namespace := range model.AddressingNamespaces {
		if rest, ok := strings.CutPrefix(address, namespace); ok {
			return rest == "/anonymous" || rest == "/role/anonymous" || rest == "/none"
		}
	}
	return false
}
