package dehydration

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// NodeID names one life of one node. A node that was taken for dead comes back under a new one.
type NodeID int32

// lease is how long a node may be silent, with its connection still open, before it counts as dead.
const lease = 15 * time.Second

// Membership is a node's place in the cluster. It is not safe for concurrent use.
type Membership struct {
	store *Store
	name  string
	mark  uuid.UUID
	id    NodeID
	conn  *pgx.Conn // holds the node's lock; nil while Postgres is out of reach
	since time.Time // when conn was opened
}

// Membership prepares a node's membership, which its first Renew begins.
func (s *Store) Membership(name string, mark uuid.UUID) *Membership {
	return &Membership{store: s, name: name, mark: mark}
}

// IsMember reports whether a node of this cluster has the mark.
func (s *Store) IsMember(ctx context.Context, mark uuid.UUID) (member bool, err error) {
	err = s.pool.QueryRow(ctx, `select exists (select from node where mark = $1)`, pgUUID(mark)).Scan(&member)
	return member, failed("looking for a node", err)
}

// Renew shows that the node lives, reconnecting or joining anew if it must, and returns its id.
func (m *Membership) Renew(ctx context.Context) (NodeID, error) {
	// Giving up closes the connection, which others take for a crash, so it waits out the lease.
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	if err := m.renew(ctx); err != nil {
		m.disconnect(ctx)
		return m.id, failed("renewing the node's lease", err)
	}
	return m.id, nil
}

func (m *Membership) renew(ctx context.Context) (err error) {
	if m.conn == nil {
		if m.conn, err = pgx.ConnectConfig(ctx, m.store.pool.Config().ConnConfig); err != nil {
			return err
		}
		m.since = time.Now()
		var locked bool
		if err := m.conn.QueryRow(ctx, `select pg_try_advisory_lock($1, $2)`, lockNode, m.id).Scan(&locked); err != nil {
			return err
		}
		if !locked { // the old session lingers; its lease will run out
			m.id = 0
		}
	}
	tag, err := m.conn.Exec(ctx, `update node set seen_at = now() where id = $1`, m.id)
	if err != nil || tag.RowsAffected() == 1 {
		return err
	}
	return m.conn.QueryRow(ctx, `
		with joined as (insert into node (name, mark) values ($1, $3) returning id)
		select id from joined, pg_advisory_lock($2, id)`, m.name, lockNode, pgUUID(m.mark)).Scan((*int32)(&m.id))
}

// rejoinGrace is how long the others get to reconnect after Postgres itself was away.
const rejoinGrace = time.Second

// RemoveDead removes the nodes that have crashed or frozen, and returns their names.
func (m *Membership) RemoveDead(ctx context.Context) (names []string, err error) {
	if m.conn == nil || time.Since(m.since) < rejoinGrace {
		return nil, nil
	}
	var batch pgx.Batch
	collect(batch.Queue(`
		delete from node where id <> $1 and (seen_at < now() - $2::interval or pg_try_advisory_xact_lock($3, id))
		returning name`, m.id, lease, lockNode), &names, pgx.RowTo[string])
	err = m.store.send(ctx, &batch)
	return names, failed("looking for dead nodes", err)
}

// Leave ends the membership. Any claims that the node still has are then free to release.
func (m *Membership) Leave(ctx context.Context) error {
	defer m.disconnect(ctx)
	_, err := m.store.pool.Exec(ctx, `delete from node where id = $1`, m.id)
	return failed("leaving the cluster", err)
}

func (m *Membership) disconnect(ctx context.Context) {
	if m.conn != nil {
		m.conn.Close(ctx)
		m.conn = nil
	}
}
