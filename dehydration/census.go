package dehydration

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// OpenCount is how many instances of one version of a process are open.
type OpenCount struct {
	ProcessID, DeploymentID int32
	Open, Stuck             int64
}

// CountOpen counts the open instances of the given processes, by version. It reads no closed ones.
func (s *Store) CountOpen(ctx context.Context, processIDs []int32) ([]OpenCount, error) {
	rows, _ := s.pool.Query(ctx, `
		select process_id, deployment_id, count(*), count(*) filter (where state = 'stuck')
		from instance where process_id = any($1) and state = any($2::text[]::instance_state[]) group by 1, 2`,
		processIDs, pluck(OpenStates, func(s InstanceState) string { return string(s) }))
	counts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[OpenCount])
	return counts, failed("counting open instances", err)
}
