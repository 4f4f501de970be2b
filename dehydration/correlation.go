package dehydration

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/google/uuid"
)

// keyLocks is how many locks the keys share. It keeps a commit well inside Postgres's lock table.
const keyLocks = 1024

// lockKeys makes a transaction that stores a message and one that adds or drops its key take
// turns. Whichever goes second sees the other, so no message misses its instance.
func (g *group) lockKeys(accepted []*Message, checkpoints []numbered) {
	var keys []uuid.UUID
	for _, m := range accepted {
		keys = append(append(keys, m.Keys...), m.OrderKey)
	}
	for _, c := range checkpoints {
		keys = append(append(append(keys, c.Vacant...), c.KeysAdded...), c.KeysDropped...)
		if !c.State.Open() {
			keys = append(keys, c.OrderKey)
		}
	}
	if keys = slices.DeleteFunc(keys, func(key uuid.UUID) bool { return key == uuid.Nil }); len(keys) == 0 {
		return
	}
	locks := pluck(keys, func(key uuid.UUID) int32 { return int32(binary.BigEndian.Uint16(key[:]) % keyLocks) })
	slices.Sort(locks) // one order for all nodes, so that they cannot deadlock
	g.batch.Queue(`select count(pg_advisory_xact_lock($1, n)) from unnest($2::int[]) n`, lockKey, slices.Compact(locks))
}

// rematch begins a statement that matches messages afresh; its condition and thenScheduled follow.
const (
	rematch = `
	with matched as (
		update message m set owner = null, (instance_id, state) = (
			select holder, case when holder is not null or m.kind = 'start' then 'scheduled' else 'unmatched' end::message_state
			from correlated(m.keys) holder)
		where `
	thenScheduled = `
		returning process_id, instance_id, state, turn)
	select distinct process_id, instance_id, turn < 0 from matched where state = 'scheduled'`

	lostItsKey = `m.keys is not null and not exists (
		select from correlation c where c.key = any(m.keys) and c.instance_id = m.instance_id offset 0)`
)

func (g *group) saveKeys(checkpoints []numbered) {
	if p := pairsOf(checkpoints, func(c numbered) []uuid.UUID { return c.Vacant }); p.ids != nil {
		g.batch.Queue(`
			select refuse_stale(array(select n from unnest($1::int[], $2::uuid[]) u(n, key) where correlated(array[key]) is not null))`,
			p.writes, p.ids)
	}
	added := pairsOf(checkpoints, func(c numbered) []uuid.UUID { return c.KeysAdded })
	if added.ids != nil {
		g.batch.Queue(`insert into correlation select * from unnest($1::uuid[], $2::uuid[])`, added.ids, added.instances)
	}
	if p := pairsOf(checkpoints, func(c numbered) []uuid.UUID { return c.KeysDropped }); p.ids != nil {
		g.batch.Queue(`delete from correlation using `+located("correlation", `unnest($1::uuid[], $2::uuid[]) u(key, instance_id)`,
			"key = u.key and instance_id = u.instance_id"), p.ids, p.instances)
		// What the instance left unread goes to the next holder, starts an instance, or waits.
		collect(g.batch.Queue(rematch+`m.pending_for = any($1) and `+lostItsKey+thenScheduled, p.instances),
			&g.scheduled, rowToScheduled)
	}
	if added.ids != nil {
		collect(g.batch.Queue(rematch+`m.seeking && $1::uuid[]`+thenScheduled, added.ids), &g.scheduled, rowToScheduled)
	}
	digests := func(c numbered) []uuid.UUID { return pluck(c.Values, func(v string) uuid.UUID { return Digest(v) }) }
	if p := pairsOf(checkpoints, digests); p.ids != nil {
		g.batch.Queue(`insert into instance_value select * from unnest($1::uuid[], $2::uuid[]) on conflict do nothing`,
			p.ids, p.instances)
	}
}

// Requeue gives back a claimed start message, and matches it afresh.
func (s *Store) Requeue(ctx context.Context, m *Message, claimant NodeID) error {
	var g group
	g.lockKeys([]*Message{m}, nil)
	collect(g.batch.Queue(rematch+`m.id = $1 and m.owner = $2`+thenScheduled, pgUUID(m.ID), claimant), &g.scheduled, rowToScheduled)
	return s.sendAndAnnounce(ctx, "giving back a message", &g)
}

// Rematch is the net under lockKeys, which locks only the key that changes: a message with
// several keys can miss an instance that takes one just as another instance drops another.
func (s *Store) Rematch(ctx context.Context) error {
	var g group
	collect(g.batch.Queue(rematch+`m.state = 'unmatched' and m.instance_id is null and correlated(m.keys) is not null`+thenScheduled),
		&g.scheduled, rowToScheduled)
	collect(g.batch.Queue(rematch+`m.pending_for is not null and `+lostItsKey+thenScheduled), &g.scheduled, rowToScheduled)
	return s.sendAndAnnounce(ctx, "matching messages afresh", &g)
}

func (s *Store) sendAndAnnounce(ctx context.Context, doing string, g *group) error {
	if err := s.send(ctx, &g.batch); err != nil {
		return failed(doing, err)
	}
	s.announce(g.scheduled)
	return nil
}
