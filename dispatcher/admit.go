package dispatcher

import (
	"errors"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/domains"
)

// admit stores the message, if its queue has room: with the step that consumes it if that can run
// now, and otherwise for a claim.
func (d *Dispatcher) admit(a *arrival) error {
	if err := a.route(); err != nil {
		return err
	}
	queue := d.catalog.Current().QueueOf(a.row.ProcessID)
	refusable, err := d.refusable(a, queue)
	if err == nil {
		err = a.takePlace(queue)
	}
	if err != nil {
		return err
	}
	write := dehydration.Write{Accept: &a.row, Idempotency: a.idempotency, Revision: a.revision}
	counted := dehydration.Figures{Domain: queue.Domain, Queue: queue.Name}
	switch {
	case refusable && queue.Limited():
		write.Admit = storedQueue(queue) // its commit counts it too
		err = d.store.Commit(write)
	case refusable && (*d.overflowing.Load())[queue.Domain]:
		err, counted.Rejected = dehydration.ErrFull, 1
	default:
		if err = d.deliverNow(a, queue); errors.Is(err, errMustQueue) {
			err = d.store.Commit(write)
		}
		if refusable && err == nil {
			counted.Consumed = 1
		}
	}
	if counted.Consumed+counted.Rejected > 0 {
		d.tally.add(counted)
	}
	if errors.Is(err, dehydration.ErrFull) {
		return queueFull(queue)
	}
	if err == nil {
		d.metrics.accepted.WithLabelValues(a.row.Domain).Inc()
	}
	return err
}

// refusable reports whether the message would start an instance. Any other is never refused, since
// an open instance must be able to end. Nor is one that is resubmitted to mend an order key, whose
// blocked messages may be what fills the queue.
func (d *Dispatcher) refusable(a *arrival, queue *domains.Queue) (bool, error) {
	if a.row.Kind != dehydration.KindStart || a.row.OrderKey != uuid.Nil {
		return false, nil
	}
	if len(a.row.Keys) == 0 || !queue.Limited() {
		return true, nil
	}
	holder, err := d.store.FindHolder(a.row.Keys)
	return holder.Instance == nil, err
}
