package dehydration

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// A Claim is one thread's work: a start message, or else an instance that has messages or a timer.
type Claim struct {
	Start      *Message
	InstanceID uuid.UUID
}

// A message for an instance is not claimed itself: the instance is, and its run reads the inbox.
// One for a suspended instance is only put out of the way.
const claimWork = `
	with picked as (
		select id, instance_id from message m
		where state = 'scheduled' and domain = $1 and (instance_id is null or exists (
			select from instance i where i.id = m.instance_id and i.state::text in ('waiting', 'stuck', 'suspended') and i.owner is null
			for update skip locked))
		order by turn limit $2
		for update skip locked),
	resumed as (
		update instance set state = 'running', owner = $3, version = version + 1, wake_at = null
		where id = any(array(select instance_id from picked)) and state::text <> 'suspended'
		returning id),
	moved as (
		update message set state = case when instance_id is null then 'active' else 'unmatched' end::message_state,
			owner = case when instance_id is null then $3 end
		where id = any(array(select id from picked where instance_id is null or instance_id <> all(array(select id from resumed)))))
	select ` + messageHead + `, case when m.instance_id is null then m.payload end, null::bytea,
		coalesce(m.instance_id = any(array(select id from resumed)), false)
	from picked, lateral (select * from message where id = picked.id offset 0) m`

// Claim takes up to limit of a domain's scheduled work, in its turn. more is whether the limit
// cut it short.
func (s *Store) Claim(ctx context.Context, node NodeID, domain string, limit int) (claims []Claim, more bool, err error) {
	picked, seen := 0, map[uuid.UUID]bool{}
	var batch pgx.Batch
	batch.Queue(claimWork, domain, limit, node).Query(func(rows pgx.Rows) error {
		for ; rows.Next(); picked++ {
			var resumed bool
			switch m, err := scanMessage(rows, &resumed); {
			case err != nil:
				return err
			case m.InstanceID == uuid.Nil:
				claims = append(claims, Claim{Start: m})
			case resumed && !seen[m.InstanceID]:
				seen[m.InstanceID] = true
				claims = append(claims, Claim{InstanceID: m.InstanceID})
			}
		}
		return rows.Err()
	})
	if err := s.send(ctx, &batch); err != nil {
		return nil, false, failed("claiming work", err)
	}
	return claims, picked == limit, nil
}

// CountAttempt counts one for a claimed instance or start message, ahead of making it.
func (s *Store) CountAttempt(ctx context.Context, id uuid.UUID) error {
	_, err := s.pool.Exec(ctx, `
		with counted as (update instance set attempts = attempts + 1 where id = $1)
		update message set attempts = attempts + 1 where id = $1`, pgUUID(id))
	return failed("counting an attempt", err)
}

// Fail parks a claimed start message that cannot be run, for an operator.
func (s *Store) Fail(ctx context.Context, id uuid.UUID, claimant NodeID, why string) error {
	_, err := s.pool.Exec(ctx, `update message set state = 'failed', owner = null, note = $3 where id = $1 and owner = $2`,
		pgUUID(id), claimant, storable(why))
	return failed("parking a message", err)
}

// Survey is the work that a node might not have heard of.
type Survey struct {
	Scheduled []Scheduled // domains with work, and the node's own running instances with new messages
	NextWake  time.Time
}

// Survey looks for work in the given domains, so that a lost signal only delays it.
func (s *Store) Survey(ctx context.Context, node NodeID, domains []string) (survey Survey, err error) {
	var batch pgx.Batch
	collect(batch.Queue(`
		select name, null::uuid from unnest($1::text[]) name,
			lateral (select from message where state = 'scheduled' and domain = name order by turn limit 1) work
		union all
		select domain, id from instance i,
			lateral (select domain from message where pending_for = i.id and held_lane is null and state::text = 'scheduled' limit 1) mail
		where owner = $2`, domains, node), &survey.Scheduled, rowToScheduled)
	queueNextWake(&batch, &survey.NextWake)
	err = s.send(ctx, &batch)
	return survey, failed("looking for work", err)
}

// Holding is a claim that a node has on a running instance or an active message.
type Holding struct {
	ID      uuid.UUID
	Version int32 // 0 for a message
	Owner   NodeID
}

// Holdings lists the claims of one node, and those of nodes that are gone.
func (s *Store) Holdings(ctx context.Context, node NodeID) (holdings []Holding, err error) {
	var batch pgx.Batch
	collect(batch.Queue(`
		select * from (
			select id, version, owner from instance where owner is not null
			union all
			select id, 0, owner from message where state = 'active') held
		where owner = $1 or owner <> all(array(select id from node))`, node),
		&holdings, func(row pgx.CollectableRow) (h Holding, err error) {
			err = row.Scan((*scanID)(&h.ID), &h.Version, (*int32)(&h.Owner))
			return h, err
		})
	err = s.send(ctx, &batch)
	return holdings, failed("reading claims", err)
}

// Release frees claims that are still as Holdings saw them. An instance is made due at once.
// Each has an attempt counted, unless it has countUpTo already.
func (s *Store) Release(ctx context.Context, holdings []Holding, now time.Time, countUpTo int) error {
	ids := pluck(holdings, func(h Holding) [16]byte { return h.ID })
	var g group
	g.batch.Queue(`
		update instance set owner = null, version = u.version + 1, attempts = attempts + (attempts < $4)::int,
			state = case when state = 'suspended' then state else 'waiting' end, wake_at = case when state <> 'suspended' then $3::timestamptz end
		from `+located("instance", `unnest($1::uuid[], $2::int[]) u(id, version)`, "id = u.id")+` and instance.version = u.version`,
		ids, pluck(holdings, func(h Holding) int32 { return h.Version }), now, countUpTo)
	collect(g.batch.Queue(`
		with matched as (
			update message set state = 'scheduled', owner = null, attempts = attempts + (attempts < $3)::int
			from `+located("message", `unnest($1::uuid[], $2::int[]) u(id, owner)`, "id = u.id")+` and message.owner = u.owner`+thenScheduled,
		ids, pluck(holdings, func(h Holding) int32 { return int32(h.Owner) }), countUpTo), &g.scheduled, rowToScheduled)
	return s.sendAndAnnounce(ctx, "releasing claims", &g)
}
