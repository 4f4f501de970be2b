package dispatcher

import (
	"errors"
	"time"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/problem"
)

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
