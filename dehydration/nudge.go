package dehydration

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Nudge tells the other nodes that there is something new to survey. It may be lost.
func (s *Store) Nudge(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `select pg_notify('weir', $1)`, s.mark.String())
	return failed("nudging the other nodes", err)
}

// AwaitNudges calls hear for each of the other nodes' nudges, until ctx ends or the connection fails.
func (s *Store) AwaitNudges(ctx context.Context, hear func()) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return failed("listening", err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	for _, err = conn.Exec(ctx, `listen weir`); err == nil; {
		nudge, waitErr := conn.WaitForNotification(ctx)
		if err = waitErr; err == nil && nudge.Payload != s.mark.String() {
			hear()
		}
	}
	return failed("listening", err)
}
