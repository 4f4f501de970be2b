package dispatcher

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/problem"
)

// Terminate ends an open instance, wherever it runs. No handlers run.
func (d *Dispatcher) Terminate(ctx context.Context, id uuid.UUID, note string) error {
	stopRun := func() error {
		if r := d.runs.find(id); r != nil {
			defer signal(r.stop)
		}
		return d.store.Fence(ctx, id)
	}
	return d.operate(ctx, id, stopRun, func(r *run) error {
		if !r.row.State.Open() {
			return problem.New(problem.Conflict, "instance_closed", "instance %s has already ended as %s", id, r.row.State)
		}
		return r.step(engine.Terminate{Note: note})
	})
}

// ErrNotStuck refuses an action on work that has moved on.
var ErrNotStuck = problem.New(problem.Conflict, "not_stuck",
	"the item is no longer stuck: it has moved by itself, or someone else has acted on it")

// Repair acts on a parked activity. Activity 0 is an instance on which the engine has failed.
func (d *Dispatcher) Repair(ctx context.Context, id uuid.UUID, repair engine.Repair) error {
	return d.operate(ctx, id, func() error { return nil }, func(r *run) error {
		if !slices.ContainsFunc(r.row.Parked, func(p dehydration.Parked) bool { return p.ID == uint64(repair.Activity) }) ||
			r.row.State != dehydration.InstanceStuck {
			return ErrNotStuck
		}
		var err error
		switch {
		case repair.Activity != 0:
			err = r.step(repair)
		case repair.Action == engine.RepairAbort:
			err = r.step(engine.Terminate{Note: repair.Note})
		}
		r.unfinished = true // so that it queues for a thread, and reads its messages
		return err
	})
}

// operate applies an operator's action to the stored instance, again if it loses a race. It takes
// no thread, so it works in a domain that has none; what follows from the action queues for one.
func (d *Dispatcher) operate(ctx context.Context, id uuid.UUID, before func() error, act func(*run) error) error {
	for {
		if err := before(); err != nil {
			return err
		}
		row, err := d.store.Instance(ctx, id)
		if err != nil {
			return err
		}
		r := d.newRun(nil)
		err = guarded(func() error {
			if err := r.hydrate(row); err != nil {
				return err
			}
			if err := act(r); err != nil {
				return err
			}
			return r.checkpoint()
		})
		if !errors.Is(err, dehydration.ErrStale) {
			return err
		}
	}
}
