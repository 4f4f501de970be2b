package dehydration

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Errand is what an open message would do if it ran now.
type Errand string

// The errands.
const (
	ErrandInvoke   Errand = "invoke"   // start an instance
	ErrandCallback Errand = "callback" // go to an instance
	ErrandWake     Errand = "activity" // go on with an instance that is due
)

// Errand classifies the message as errandOf does in SQL.
func (m *Message) Errand() Errand {
	switch {
	case m.Kind.Own():
		return ErrandWake
	case m.Kind == KindStart && m.InstanceID == uuid.Nil:
		return ErrandInvoke
	}
	return ErrandCallback
}

const (
	errandOf = `case when ` + ownKind + ` then 'activity'
		when m.kind = 'start' and m.instance_id is null then 'invoke' else 'callback' end`
	// A running instance reads its own messages, so they are not stuck.
	notRunning = `(select owner from instance where id = m.instance_id) is null`
)

// Line selects open messages of one state in one domain.
type Line struct {
	Domain         string
	State          MessageState
	Errand         Errand
	AcceptedBefore time.Time
}

func lineArgs(lines []Line, processIDs []int32) []any {
	return []any{
		pluck(lines, func(l Line) string { return l.Domain }),
		pluck(lines, func(l Line) string { return string(l.State) }),
		pluck(lines, func(l Line) string { return string(l.Errand) }),
		pluck(lines, func(l Line) time.Time { return l.AcceptedBefore }),
		processIDs,
	}
}

const (
	lineRows = `unnest($1::text[], $2::text[]::message_state[], $3::text[], $4::timestamptz[])
		with ordinality l(domain, state, errand, before, n)`
	inLine = `m.state in ('scheduled', 'unmatched', 'active', 'failed') and m.state = l.state and m.domain = l.domain
		and ` + errandOf + ` = l.errand and m.accepted_at <= l.before and m.process_id = any($5) and ` + notRunning
)

// Waiting lists, in their turn and without payloads, the messages of the lines whose turn is past after.
func (s *Store) Waiting(ctx context.Context, lines []Line, processIDs []int32, after int64, limit int) ([]*Message, error) {
	rows, _ := s.pool.Query(ctx, `
		select `+messageBodiless+` from `+lineRows+`,
		lateral (select * from message m where `+inLine+` and m.turn > $6 order by m.turn limit $7) m
		order by m.turn limit $7`, append(lineArgs(lines, processIDs), after, limit)...)
	messages, err := pgx.CollectRows(rows, rowToMessage)
	return messages, failed("listing stuck messages", err)
}

// CountWaiting counts the messages of each line.
func (s *Store) CountWaiting(ctx context.Context, lines []Line, processIDs []int32) ([]int64, error) {
	rows, _ := s.pool.Query(ctx, `select (select count(*) from message m where `+inLine+`) from `+lineRows+` order by n`,
		lineArgs(lines, processIDs)...)
	counts, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	return counts, failed("counting stuck messages", err)
}

// CountScheduled counts, by domain, the work that waits for a thread.
func (s *Store) CountScheduled(ctx context.Context) (map[string]int64, error) {
	rows, _ := s.pool.Query(ctx, `select domain, count(*) from message where state = 'scheduled' group by domain`)
	counts := map[string]int64{}
	var domain string
	var count int64
	_, err := pgx.ForEachRow(rows, []any{&domain, &count}, func() error {
		counts[domain] = count
		return nil
	})
	return counts, failed("counting scheduled messages", err)
}

// Recover moves a message to the front of its domain's queue, and reports whether it was there to
// move. Recovered messages keep their order among themselves.
func (s *Store) Recover(ctx context.Context, id uuid.UUID) (bool, error) {
	var g group
	collect(g.batch.Queue(`
		update message m set state = 'scheduled', note = null, attempts = 0, turn = `+toTheFront("turn")+`
		where id = $1 and (state::text = 'failed' or state::text = 'scheduled' and turn > 0) and `+notRunning+`
		returning domain, instance_id`, pgUUID(id)), &g.scheduled, rowToScheduled)
	err := s.sendAndAnnounce(ctx, "recovering a message", &g)
	return len(g.scheduled) > 0, err
}

const abortMessages = `
	update message m set state = 'aborted', note = $1
	where m.state in ('scheduled', 'unmatched', 'failed') and not ` + ownKind + ` and `

// Abort gives up a message that is not running, and reports whether it was still open.
func (s *Store) Abort(ctx context.Context, id uuid.UUID, note string) (bool, error) {
	tag, err := s.pool.Exec(ctx, abortMessages+`m.id = $2 and `+notRunning, storable(note), pgUUID(id))
	return tag.RowsAffected() > 0, failed("aborting a message", err)
}

// AbortAllOf gives up the open messages of some deployments.
func (s *Store) AbortAllOf(ctx context.Context, deploymentIDs []int32, note string) error {
	_, err := s.pool.Exec(ctx, abortMessages+`m.deployment_id = any($2)`, note, deploymentIDs)
	return failed("aborting messages", err)
}

// CountUnstarted counts the accepted messages of some deployments that have yet to start their instances.
func (s *Store) CountUnstarted(ctx context.Context, deploymentIDs []int32) (count int64, err error) {
	err = s.pool.QueryRow(ctx, `
		select count(*) from message
		where state in ('scheduled', 'active', 'failed') and kind = 'start' and deployment_id = any($1)`, deploymentIDs).Scan(&count)
	return count, failed("counting messages", err)
}

// DeleteStrayAnswers deletes the answers and wakes that were stored just as their instances ended.
func (s *Store) DeleteStrayAnswers(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `
		delete from message m where pending_for is not null and `+ownKind+`
			and (select state from instance where id = m.pending_for) in ('completed', 'faulted', 'terminated')`)
	return failed("deleting stray answers", err)
}

// Expire aborts the messages that no instance has wanted for unmatchedFor, and forgets
// idempotency keys older than keysFor. It returns how many messages it aborted.
func (s *Store) Expire(ctx context.Context, unmatchedFor, keysFor time.Duration) (int64, error) {
	tag, err := s.pool.Exec(ctx, abortMessages+`m.state = 'unmatched' and m.instance_id is null and m.accepted_at < now() - $2::interval`,
		"no instance wanted it within recovery.unmatchedFor", unmatchedFor)
	if err == nil {
		_, err = s.pool.Exec(ctx, `delete from idempotency where created_at < now() - $1::interval`, keysFor)
	}
	return tag.RowsAffected(), failed("expiring messages", err)
}
