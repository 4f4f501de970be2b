package engine

import (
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

// relation is what a message's RelatesTo says, if that has the form of a Call's MessageID.
type relation struct {
	exists       bool
	instance     uuid.UUID
	conversation uint64
}

func (m *Message) relation() relation {
	if m.Addressing == nil {
		return relation{}
	}
	rest, ours := strings.CutPrefix(m.Addressing.RelatesTo, messageIDPrefix)
	if !ours {
		return relation{}
	}
	// What does not parse is zero, and relates to no instance.
	key, number, _ := strings.Cut(rest, ":")
	instance, _ := uuid.Parse(key[:max(0, strings.LastIndexByte(key, '-'))])
	conversation, _ := strconv.ParseUint(number, 10, 64)
	return relation{true, instance, conversation}
}

// Asker is the instance that made the call with this wsa:MessageID, or zero if it is not one of ours.
func Asker(messageID string) uuid.UUID {
	return (&Message{Addressing: &Addressing{RelatesTo: messageID}}).relation().instance
}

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
func (r *run) admits(rel relation, f *frame, in *model.Inbound) bool {
	if !rel.exists {
		return true
	}
	conversation := f.conversation(in.Link)
	return rel.instance == r.id && (conversation == 0 || conversation == rel.conversation)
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
