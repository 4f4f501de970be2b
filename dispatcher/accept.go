package dispatcher

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/domains"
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

// admit stores the message: with the step that consumes it if that can run now, else in the queue.
func (d *Dispatcher) admit(a *arrival) error {
	if err := a.route(); err != nil {
		return err
	}
	queue := d.catalog.Current().QueueOf(a.row.ProcessID)
	resubmitted := a.row.OrderKey != uuid.Nil
	if err := a.takePlace(queue); err != nil {
		return err
	}
	write := dehydration.Write{Accept: &a.row, Idempotency: a.idempotency, Revision: a.revision}
	// Only what would start an instance is ever refused: an open one must be able to end.
	// Nor is what mends an order key, whose blocked messages may be what fills the queue.
	starts := a.row.Kind == dehydration.KindStart && !resubmitted
	if starts && queue.Limited() {
		var holder dehydration.Holder
		if len(a.row.Keys) > 0 {
			holder, _ = d.store.FindHolder(a.row.Keys) // if this fails, so does the commit
		}
		if starts = holder.Instance == nil; starts {
			write.Admit = storedQueue(queue)
		}
	}
	counted := dehydration.Figures{Domain: queue.Domain, Queue: queue.Name}
	err := dehydration.ErrFull
	if !starts || queue.Limited() || !(*d.overflowing.Load())[queue.Domain] {
		if err = d.deliverNow(a, queue); errors.Is(err, errMustQueue) {
			err = d.store.Commit(write)
		}
	}
	switch {
	case errors.Is(err, dehydration.ErrFull):
		counted.Rejected, err = 1, queueFull(queue)
	case err != nil:
		return err
	default:
		counted.Consumed = 1
		d.metrics.accepted.WithLabelValues(a.row.Domain).Inc()
	}
	if starts && write.Admit == nil { // an admission is counted in its own commit
		d.tally.add(counted)
	}
	return err
}

var errMustQueue = errors.New("the message cannot run now")

// deliverNow is the fast path. The engine is pure, so it can step before anything is stored, and
// then message and instance are each written once.
func (d *Dispatcher) deliverNow(a *arrival, queue *domains.Queue) error {
	// The plan follows the catalog by a moment, in which it may not know of the queue's limits.
	if s := d.plan.Load().byProcess[a.row.ProcessID]; s == nil || s.Queue != queue || !s.direct || d.pressured.Load() {
		return errMustQueue
	}
	thread := d.budget.take(a.row.Domain)
	if thread == nil {
		return errMustQueue
	}
	r := d.newRun(thread)
	r.process = a.row.ProcessID
	err := guarded(func() error { return r.deliverFirst(a) })
	if err == nil && r.row.Owner != 0 {
		go r.drive(func() error { return nil })
		return nil
	}
	r.end()
	if err == nil || problem.Is(err, problem.Unavailable) || errors.Is(err, dehydration.ErrRepeated) {
		return err
	}
	// A race was lost, the instance is not ready, or the step failed: the queue deals with each.
	return errMustQueue
}

func (r *run) deliverFirst(a *arrival) error {
	var holder dehydration.Holder
	var err error
	if len(a.row.Keys) > 0 {
		if holder, err = r.d.store.FindHolder(a.row.Keys); err != nil {
			return err
		}
	}
	switch {
	case holder.Instance == nil && a.row.Kind == dehydration.KindStart:
		r.create(a.process.Active, &a.row)
	case holder.Instance == nil || !holder.State.Dehydrated() || holder.Halted || holder.Attempts > 0 || holder.HasMail || isDue(holder.WakeAt):
		return errMustQueue
	case !r.register(holder.ID, false):
		return errMustQueue
	default:
		if err := r.hydrate(holder.Instance); err != nil {
			return err
		}
	}
	if err := r.deliver(&a.row, a.message); err != nil {
		return err
	}
	handled := a.row
	handled.InstanceID, handled.DeploymentID, handled.Keys = r.row.ID, r.row.DeploymentID, nil
	write, err := r.prepare(&handled)
	if err != nil {
		return err
	}
	write.Idempotency, write.Revision = a.idempotency, a.revision
	if err := r.d.store.Commit(write); err != nil {
		return err
	}
	r.committed(write.Checkpoint)
	return nil
}

func isDue(t time.Time) bool { return !t.IsZero() && !t.After(time.Now()) }
