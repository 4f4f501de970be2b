package dispatcher

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/problem"
)

// Request is a message as any way in hands it over.
type Request struct {
	Domain, Process string
	PartnerLink     string // needed only if two links share the operation's name
	Operation       string
	// Decode turns the body into a message, once the operation is known. Its error is returned as it is.
	Decode         func(*model.Process, *model.Operation) (*engine.Message, error)
	JSON           bool // the body is JSON, and so people are shown JSON
	IdempotencyKey string
	OrderKey       string        // for an ordered queue; if empty, the queue's own orderKey gives it
	order          uuid.UUID     // in place of OrderKey, for a message that is sent again
	Wait           time.Duration // for the reply, if the operation has one
}

// Receipt says that a message is stored.
type Receipt struct {
	MessageID uuid.UUID
	Process   *model.Process
	Operation *model.Operation
	Reply     *engine.Reply // nil if the operation is one-way, or no reply came in time
}

// Accept stores a message, and waits for its reply if the operation has one.
func (d *Dispatcher) Accept(ctx context.Context, request Request) (Receipt, error) {
	for {
		revision := d.catalog.Current().Revision
		receipt, err := d.acceptOnce(ctx, request, revision)
		if errors.Is(err, dehydration.ErrRepeated) {
			continue
		}
		if err == nil || receipt.MessageID != uuid.Nil || problem.Is(err, problem.Unavailable) {
			return receipt, err
		}
		// Any refusal may be only that this node has yet to hear of a deployment.
		if err := d.catalog.Refresh(ctx); err != nil {
			return Receipt{}, err
		}
		if d.catalog.Current().Revision == revision {
			return Receipt{}, err
		}
	}
}

func (d *Dispatcher) acceptOnce(ctx context.Context, request Request, revision int64) (Receipt, error) {
	a, err := d.read(ctx, request)
	if err != nil {
		return Receipt{}, err
	}
	a.revision = revision
	if a.idempotency != nil {
		first, err := d.store.FindIdempotency(ctx, a.idempotency.Key)
		if err != nil {
			return Receipt{}, err
		}
		if first != nil {
			return d.repeat(ctx, a, first, request.Wait)
		}
	}
	return d.await(ctx, a.row.ID, a, request.Wait, func() error { return d.admit(a) })
}

func (d *Dispatcher) read(ctx context.Context, request Request) (*arrival, error) {
	process, err := d.catalog.Process(ctx, request.Domain, request.Process)
	if err != nil {
		return nil, err
	}
	version, op, err := findOperation(process, request.PartnerLink, request.Operation)
	if err != nil {
		return nil, err
	}
	decoded, err := request.Decode(version.Model, op)
	if err != nil {
		return nil, err
	}
	message := &engine.Message{ID: newID(), Parts: decoded.Parts, Addressing: decoded.Addressing}
	a := &arrival{process: process, version: version, operation: op, message: message, row: dehydration.Message{
		ID: message.ID, ProcessID: process.ID, DeploymentID: version.DeploymentID, Domain: process.Domain,
		PartnerLink: op.PartnerLink, Operation: op.Name, JSON: request.JSON, Payload: message.Encode(),
	}}
	a.orderKey, a.row.OrderKey = request.OrderKey, request.order
	if request.IdempotencyKey != "" {
		a.idempotency = &dehydration.Idempotency{
			Key: dehydration.Digest(process.Domain, process.Name, op.PartnerLink, op.Name, request.IdempotencyKey),
			// Without its WS-Addressing, as a stack gives each attempt a MessageID of its own.
			Body:      dehydration.Digest(message.String()),
			MessageID: message.ID,
		}
	}
	return a, nil
}

// newID cannot fail: since Go 1.24, reading random bytes does not.
func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// repeat gives the caller of a known idempotency key the first message's answer.
func (d *Dispatcher) repeat(ctx context.Context, a *arrival, first *dehydration.Idempotency, wait time.Duration) (Receipt, error) {
	if first.Body != a.idempotency.Body {
		return Receipt{}, problem.New(problem.Invalid, "idempotency_key_reused",
			"this Idempotency-Key came with another body, in message %s; use a new key for a new message", first.MessageID)
	}
	return d.await(ctx, first.MessageID, a, wait, func() error {
		if !a.operation.Replies {
			return nil
		}
		return d.fetchReplies(ctx, []uuid.UUID{first.MessageID})
	})
}
