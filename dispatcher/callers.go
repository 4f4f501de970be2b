package dispatcher

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/problem"
)

// callers are the requests that wait on this node for a reply. They hold no thread.
type callers struct {
	mu      sync.Mutex
	waiting map[uuid.UUID][]chan outcome // by message; a repeated idempotency key makes several
}

type outcome struct {
	reply *engine.Reply
	err   error
}

func (c *callers) add(message uuid.UUID) chan outcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting = map[uuid.UUID][]chan outcome{}
	}
	caller := make(chan outcome, 1)
	c.waiting[message] = append(c.waiting[message], caller)
	return caller
}

func (c *callers) remove(message uuid.UUID, caller chan outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[message] = slices.DeleteFunc(c.waiting[message], func(other chan outcome) bool { return other == caller })
	if len(c.waiting[message]) == 0 {
		delete(c.waiting, message)
	}
}

// answer reports whether anyone was waiting.
func (c *callers) answer(message uuid.UUID, o outcome) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, caller := range c.waiting[message] {
		caller <- o
	}
	_, found := c.waiting[message]
	delete(c.waiting, message)
	return found
}

func (c *callers) messages() []uuid.UUID {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.waiting))
}

// await calls send, and then waits for the message's reply if its operation has one.
func (d *Dispatcher) await(ctx context.Context, message uuid.UUID, a *arrival, wait time.Duration, send func() error) (Receipt, error) {
	op := a.operation
	receipt := Receipt{MessageID: message, Process: a.version.Model, Operation: op}
	var caller chan outcome
	if op.Replies {
		caller = d.callers.add(message) // first, as the reply can come before send returns
		defer d.callers.remove(message, caller)
	}
	if err := send(); err != nil {
		return Receipt{}, err
	}
	if !op.Replies {
		return receipt, nil
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var o outcome
	select {
	case o = <-caller:
	case <-ctx.Done():
	case <-d.life.Done():
	}
	if len(caller) > 0 { // a reply that is there wins over the end of the wait
		o = <-caller
	}
	receipt.Reply = o.reply
	return receipt, o.err
}

// fetchReplies answers the callers whose replies were made on another node, or before they asked.
func (d *Dispatcher) fetchReplies(ctx context.Context, messages []uuid.UUID) error {
	if len(messages) == 0 {
		return nil
	}
	answered, err := d.store.Answered(ctx, messages)
	for _, m := range answered {
		var o outcome
		if m.Reply == nil {
			o.err = problem.New(problem.Conflict, "message_aborted", "message %s was aborted before it ran: %s", m.ID, m.Note)
		} else {
			o.reply, o.err = DecodeReply(m)
		}
		d.callers.answer(m.ID, o)
	}
	return err
}

// A stored reply begins with one of these.
const (
	replyMessage byte = 'm'
	replyFault   byte = 'f'
	replyEmpty   byte = 'e'
)

func encodeReply(reply engine.Reply) []byte {
	switch {
	case reply.Fault != nil:
		return append([]byte{replyFault}, reply.Fault.Encode()...)
	case reply.Message == nil:
		return []byte{replyEmpty}
	}
	return append([]byte{replyMessage}, reply.Message.Encode()...)
}

// DecodeReply reads the reply that is stored with a message.
func DecodeReply(m *dehydration.Message) (*engine.Reply, error) {
	reply := engine.Reply{Request: m.ID}
	var err error
	switch m.Reply[0] {
	case replyFault:
		reply.Fault, err = engine.DecodeFault(m.Reply[1:])
	case replyMessage:
		reply.Message, err = engine.DecodeMessage(uuid.Nil, m.Reply[1:])
	}
	if err != nil {
		return nil, fmt.Errorf("reading the reply to message %s: %w", m.ID, err)
	}
	return &reply, nil
}
