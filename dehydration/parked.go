package dehydration

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Parked is an activity that waits for an operator, or that a gate holds. It stands beside the
// snapshot so that the recovery list needs to decode none.
type Parked struct {
	ID        uint64 // 0 for the instance as a whole
	Activity  string
	Operation string
	Since     time.Time
	Reason    string
	Detail    string
	Gate      string // what holds it, if it may move by itself
}

// ParkedActivity is one parked activity, with its instance.
type ParkedActivity struct {
	Parked
	InstanceID uuid.UUID
	ProcessID  int32
}

func (g *group) saveParked(checkpoints []numbered) {
	var added, dropped []ParkedActivity
	for _, c := range checkpoints {
		for _, id := range c.Unparked {
			dropped = append(dropped, ParkedActivity{Parked: Parked{ID: id}, InstanceID: c.ID})
		}
		for _, p := range c.Parked {
			added = append(added, ParkedActivity{p, c.ID, c.ProcessID})
		}
	}
	instance := func(a ParkedActivity) [16]byte { return a.InstanceID }
	id := func(a ParkedActivity) int64 { return int64(a.ID) }
	if dropped != nil {
		g.batch.Queue(`delete from parked using `+located("parked", `unnest($1::uuid[], $2::bigint[]) u(instance_id, id)`,
			"instance_id = u.instance_id and id = u.id"), pluck(dropped, instance), pluck(dropped, id))
	}
	if added != nil {
		g.batch.Queue(`
			insert into parked (instance_id, id, process_id, since, activity, operation, reason, detail, gate)
			select a, b, c, d, e, f, g, h, nullif(i, '')
			from unnest($1::uuid[], $2::bigint[], $3::int[], $4::timestamptz[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[])
				u(a, b, c, d, e, f, g, h, i)`,
			pluck(added, instance), pluck(added, id),
			pluck(added, func(a ParkedActivity) int32 { return a.ProcessID }),
			pluck(added, func(a ParkedActivity) time.Time { return a.Since }),
			pluck(added, func(a ParkedActivity) string { return a.Activity }),
			pluck(added, func(a ParkedActivity) string { return a.Operation }),
			pluck(added, func(a ParkedActivity) string { return a.Reason }),
			pluck(added, func(a ParkedActivity) string { return storable(a.Detail) }),
			pluck(added, func(a ParkedActivity) string { return a.Gate }))
	}
}

const selectParked = `select id, activity, operation, since, reason, detail, coalesce(gate, ''), instance_id, process_id from parked `

func rowToParked(row pgx.CollectableRow) (a ParkedActivity, err error) {
	err = row.Scan(&a.ID, &a.Activity, &a.Operation, (*scanTime)(&a.Since), &a.Reason, &a.Detail, &a.Gate, (*scanID)(&a.InstanceID), &a.ProcessID)
	return a, err
}

// Parked reads one parked activity. It is nil if the activity is not parked.
func (s *Store) Parked(ctx context.Context, instance uuid.UUID, activity uint64) (*ParkedActivity, error) {
	rows, _ := s.pool.Query(ctx, selectParked+`where instance_id = $1 and id = $2`, pgUUID(instance), activity)
	found, err := pgx.CollectRows(rows, rowToParked)
	if len(found) == 0 {
		return nil, failed("reading a parked activity", err)
	}
	return &found[0], nil
}

// ParkedIn lists an instance's parked activities.
func (s *Store) ParkedIn(ctx context.Context, instance uuid.UUID, limit int) ([]ParkedActivity, error) {
	rows, _ := s.pool.Query(ctx, selectParked+`where instance_id = $1 order by id limit $2`, pgUUID(instance), limit)
	parked, err := pgx.CollectRows(rows, rowToParked)
	return parked, failed("listing an instance's parked activities", err)
}

// ParkedQuery selects parked activities.
type ParkedQuery struct {
	ProcessIDs               []int32
	Reason                   string // or any
	ParkedBefore, HeldBefore time.Time
	AfterInstance            uuid.UUID
	AfterActivity            uint64
}

// where selects the query's activities, whatever its cursor, with parameters numbered from first.
func (q ParkedQuery) where(first int) (condition string, args []any) {
	return fmt.Sprintf(` process_id = any($%d) and $%d in ('', reason)
		and since <= case when gate is null then $%d::timestamptz else $%d::timestamptz end `, first, first+1, first+2, first+3),
		[]any{q.ProcessIDs, q.Reason, q.ParkedBefore, q.HeldBefore}
}

// ParkedActivities lists them in the order of their instances' start.
func (s *Store) ParkedActivities(ctx context.Context, q ParkedQuery, limit int) ([]ParkedActivity, error) {
	selected, args := q.where(1)
	rows, _ := s.pool.Query(ctx, selectParked+`where`+selected+`and (instance_id, id) > ($5, $6) order by instance_id, id limit $7`,
		append(args, [16]byte(q.AfterInstance), q.AfterActivity, limit)...)
	parked, err := pgx.CollectRows(rows, rowToParked)
	return parked, failed("listing parked activities", err)
}

// ParkedCount is how many activities of a process are parked for one reason.
type ParkedCount struct {
	ProcessID int32
	Reason    string
	Tally
}

// CountParked counts the query's activities by process and reason.
func (s *Store) CountParked(ctx context.Context, q ParkedQuery) ([]ParkedCount, error) {
	selected, args := q.where(1)
	rows, _ := s.pool.Query(ctx, `select process_id, reason, count(*), min(since) from parked where`+selected+`group by 1, 2`, args...)
	counts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ParkedCount])
	return counts, failed("counting parked activities", err)
}

// HoldingGates lists the gates that hold calls which have not been released.
func (s *Store) HoldingGates(ctx context.Context) (gates []string, err error) {
	var batch pgx.Batch
	collect(batch.Queue(`
		with recursive gates(gate) as (
			select ''::text
			union all
			select (select gate from parked where gate > gates.gate order by gate limit 1) from gates where gate is not null)
		select gate from gates where exists (select from parked where gate = gates.gate and released = false offset 0)`), &gates, pgx.RowTo[string])
	err = s.send(ctx, &batch)
	return gates, failed("looking for held calls", err)
}

// ReleaseHeld queues, for a thread, the instances of up to limit of the calls that a gate holds:
// those that have waited longest since they were last turned away.
func (s *Store) ReleaseHeld(ctx context.Context, gate string, limit int) error {
	var g group
	collect(g.batch.Queue(`
		with freed as (
			update parked set released = true where ctid = any(array(
				select ctid from parked where gate = $1 and released = false order by held_at limit $2 for update skip locked))
			returning instance_id),
		due as (
			select i.* from (select distinct instance_id from freed) f,
				lateral (select id, process_id, deployment_id from instance where id = f.instance_id offset 0) i),`+queueWakes,
		gate, limit), &g.scheduled, rowToScheduled)
	return s.sendAndAnnounce(ctx, "releasing held calls", &g)
}
