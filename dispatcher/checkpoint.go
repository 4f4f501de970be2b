package dispatcher

import (
	"time"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/adapters"
	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/problem"
)

const (
	// checkpointsPerTurn is how long a loop of calls may keep a thread that other work waits for.
	checkpointsPerTurn = 100
	// shortTimer is the least that is worth a River job: its scheduler looks only every 5 s.
	shortTimer = 10 * time.Second
	// outagePause is the time between tries while Postgres is out of reach.
	outagePause = 250 * time.Millisecond
)

// ReasonEngineError is why an instance is parked when Weir itself has failed on it.
const ReasonEngineError = "engine-error"

// A draft is what has happened since the last checkpoint.
type draft struct {
	dehydration.Checkpoint
	revision int64 // of the catalog that chose a new instance's version
	trail    []engine.Entry
	replies  []engine.Reply
	keys     []uuid.UUID
	fresh    []uuid.UUID // messages that were new to the instance
}

func (d *draft) add(effects engine.Effects) {
	if d.trail == nil {
		d.trail = effects.Trail
	} else {
		d.trail = append(d.trail, effects.Trail...)
	}
	d.replies = append(d.replies, effects.Replies...)
	d.Values = append(d.Values, effects.Correlated...)
}

// checkpoint commits the draft. It outlasts an outage, so that no partner's answer is lost to one.
func (r *run) checkpoint() error {
	write, err := r.prepare(nil)
	if err != nil {
		return err
	}
	if err := r.persist(func() error { return r.d.store.Commit(write) }); err != nil {
		return err
	}
	r.committed(write.Checkpoint)
	return nil
}

// persist calls try until Postgres is there to answer it.
func (r *run) persist(try func() error) error {
	for {
		err := try()
		if !problem.Is(err, problem.Unavailable) || r.thread == nil {
			return err
		}
		select {
		case <-time.After(outagePause):
		case <-r.d.life.Done():
			return err
		}
	}
}

// prepare completes the draft. accepted is a message that is stored for the first time with it.
func (r *run) prepare(accepted *dehydration.Message) (write dehydration.Write, err error) {
	wanted, err := r.placeCalls()
	if err != nil {
		return write, err
	}
	c := &r.draft.Checkpoint
	c.Instance = r.nextRow()
	if c.Snapshot, c.Refs, err = r.inst.Encode(); err != nil {
		return write, err
	}
	if len(r.draft.trail) > 0 {
		c.Trail = engine.EncodeTrail(r.draft.trail, r.version.AuditPayloads)
	}
	for _, reply := range r.draft.replies {
		if accepted != nil && reply.Request == accepted.ID {
			accepted.Reply = encodeReply(reply)
		} else {
			c.Replies = append(c.Replies, dehydration.Reply{MessageID: reply.Request, Body: encodeReply(reply)})
		}
	}
	c.Held = without(r.draft.fresh, c.Handled)
	r.draft.keys = storedKeys(r.row.ProcessID, r.inst.Keys(r.version.Model))
	c.KeysAdded, c.KeysDropped = without(r.draft.keys, r.keys), without(r.keys, r.draft.keys)
	r.decideState(c, wanted)
	return dehydration.Write{Accept: accepted, Checkpoint: c, Revision: r.draft.revision}, nil
}

func (r *run) nextRow() dehydration.Instance {
	return dehydration.Instance{ID: r.row.ID, ProcessID: r.row.ProcessID, DeploymentID: r.row.DeploymentID, Version: r.row.Version + 1}
}

var closedStates = map[engine.Status]dehydration.InstanceState{
	engine.Completed:  dehydration.InstanceCompleted,
	engine.Faulted:    dehydration.InstanceFaulted,
	engine.Terminated: dehydration.InstanceTerminated,
}

// decideState settles whether the instance ends, keeps its thread or dehydrates.
func (r *run) decideState(c *dehydration.Checkpoint, wanted []adapters.Call) {
	if status := r.inst.Status(); status != engine.Open {
		c.State = closedStates[status]
		return
	}
	out := r.calls.plan(wanted)
	busy := len(wanted) > 0 || r.hasWork()
	yield := busy && r.mustYield()
	if yield {
		r.calls.due = nil
	}
	if out > 0 || busy && !yield {
		c.State, c.Owner = dehydration.InstanceRunning, r.d.nodeID()
		return
	}

	c.State = dehydration.InstanceWaiting
	for _, p := range r.inst.Parked(r.version.Model) {
		c.State = dehydration.InstanceStuck
		c.Parked = append(c.Parked, dehydration.Parked{
			ID: uint64(p.ID), Activity: p.Activity, Operation: p.Operation, Since: p.Since, Reason: p.Reason, Detail: p.Detail,
		})
	}
	if yield {
		c.WakeAt = time.Now()
	} else if due, ok := r.inst.NextTimer(); ok {
		// Postgres keeps microseconds, and must not round a timer to before it is due.
		c.WakeAt = due.Add(time.Microsecond)
		if time.Until(due) > shortTimer && !due.Equal(r.timer) {
			c.Timer = c.WakeAt
		}
	}
}

// mustYield reports whether an instance that could go on is to give back its thread and queue again.
func (r *run) mustYield() bool {
	if r.thread == nil || r.d.handingOver.Load() {
		return true
	}
	wanted, over := r.d.budget.pressure(r.thread)
	return over || wanted && (r.inst.Runnable() || r.checkpoints >= checkpointsPerTurn)
}

// committed lets out what had to wait for the commit. Calls follow in the run's own goroutine.
func (r *run) committed(c *dehydration.Checkpoint) {
	for i, reply := range r.draft.replies {
		r.d.callers.answer(reply.Request, outcome{reply: &r.draft.replies[i]})
	}
	if !c.State.Open() {
		r.d.metrics.closed.WithLabelValues(r.version.Domain, string(c.State)).Inc()
	}
	r.d.alarm.set(c.WakeAt)
	// A dropped key takes its messages with it.
	r.inbox.stale = r.inbox.stale || len(c.KeysDropped) > 0 && len(r.inbox.letters) > 0
	r.row, r.keys = c.Instance, r.draft.keys
	r.draft = draft{}
	r.checkpoints++
}

// park leaves the instance at its last checkpoint, for an operator.
func (r *run) park(cause error) error {
	c := dehydration.Checkpoint{Instance: r.nextRow(), Spent: []uuid.UUID{r.row.ID}}
	c.State = dehydration.InstanceStuck
	c.Parked = []dehydration.Parked{{Since: time.Now(), Reason: ReasonEngineError, Detail: cause.Error()}}
	return r.persist(func() error {
		// Its messages stay with it, but must stop calling for a thread.
		messages, err := r.d.store.Inbox(c.ID, false)
		if err != nil {
			return err
		}
		c.Held = nil
		for _, m := range messages {
			if m.Kind != dehydration.KindWake {
				c.Held = append(c.Held, m.ID)
			}
		}
		return r.d.store.Commit(dehydration.Write{Checkpoint: &c})
	})
}

// without returns the ids of a that are not in b, each once.
func without(a, b []uuid.UUID) (rest []uuid.UUID) {
	if len(a) == 0 {
		return nil
	}
	seen := make(map[uuid.UUID]bool, len(b))
	for _, key := range b {
		seen[key] = true
	}
	for _, key := range a {
		if !seen[key] {
			seen[key] = true
			rest = append(rest, key)
		}
	}
	return rest
}
