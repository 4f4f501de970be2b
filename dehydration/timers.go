package dehydration

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// TimerArgs is the River job that wakes a dehydrated instance.
type TimerArgs struct {
	InstanceID uuid.UUID `json:"instanceId"`
}

// Kind is the job's name in River.
func (TimerArgs) Kind() string { return "timer" }

func timerJob(instance uuid.UUID, due time.Time) river.InsertManyParams {
	return river.InsertManyParams{Args: TimerArgs{instance}, InsertOpts: &river.InsertOpts{ScheduledAt: due}}
}

const wakesPerStatement = 1000

// The version moves too, or a run that read the instance earlier could end it and strand the wake.
const wakeDue = `
	with due as (
		update instance set wake_at = null, version = version + 1
		where id = any(array(
			select id from instance where wake_at <= $1 order by wake_at limit $2 for update skip locked))
		returning id, process_id, deployment_id),` + queueWakes

// queueWakes ends a statement that has chosen instances as due. A wake that a suspended instance
// left behind calls for a thread again.
const queueWakes = `
	queued as (
		insert into message (id, instance_id, process_id, deployment_id, kind, state, turn, domain)
		select id, id, process_id, deployment_id, 'wake', 'scheduled', nextval('message_turn'),
			(select domain from process where id = process_id)
		from due
		on conflict (id) do update set state = 'scheduled', accepted_at = now() where message.state <> 'scheduled'
		returning process_id, instance_id)
	select process_id, instance_id, false from queued`

// WakeDue queues, for a thread, instances that are due at now. It returns when the next one is
// due, which is in the past if there were too many for one call, and zero if there is none.
func (s *Store) WakeDue(ctx context.Context, now time.Time) (next time.Time, err error) {
	var g group
	collect(g.batch.Queue(wakeDue, now, wakesPerStatement), &g.scheduled, rowToScheduled)
	queueNextWake(&g.batch, &next)
	err = s.sendAndAnnounce(ctx, "waking instances", &g)
	return next, err
}

func queueNextWake(batch *pgx.Batch, next *time.Time) {
	batch.Queue(`select (select wake_at from instance where wake_at is not null order by wake_at limit 1)`).
		QueryRow(func(row pgx.Row) error { return row.Scan((*scanTime)(next)) })
}
