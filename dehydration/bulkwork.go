package dehydration

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// BulkLease is how long a bulk job stays with a worker that has gone silent.
const BulkLease = 4 * time.Second

// LeaseBulk takes an open job that no worker has. It is nil otherwise.
func (s *Store) LeaseBulk(ctx context.Context, id uuid.UUID) (*Bulk, error) {
	return s.oneBulk(ctx, "taking a bulk job", `
		update bulk set run = run + 1, leased_until = now() + $2::interval
		where id = $1 and finished_at is null and leased_until <= now() returning`+bulkColumns, pgUUID(id), BulkLease)
}

// HoldBulk makes a run's lease end after length, which is 0 to give the job up.
func (s *Store) HoldBulk(ctx context.Context, id uuid.UUID, run int, length time.Duration) error {
	_, err := s.pool.Exec(ctx, `update bulk set leased_until = now() + $3::interval, queued_at = now() where id = $1 and run = $2`,
		pgUUID(id), run, length)
	return failed("renewing a bulk job's lease", err)
}

// QueueLapsedBulks inserts a River job for each open bulk job that has lost its worker.
func (s *Store) QueueLapsedBulks(ctx context.Context) error {
	rows, _ := s.pool.Query(ctx, `
		update bulk set queued_at = now()
		where finished_at is null and leased_until <= now() and queued_at <= now() - $1::interval returning id`, BulkLease)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[scanID])
	for i := 0; err == nil && i < len(ids); i++ {
		_, err = s.jobs.Insert(ctx, BulkArgs{uuid.UUID(ids[i])}, nil)
	}
	return failed("resuming bulk jobs", err)
}

// BeginBatch gives the items that an earlier run left in flight, or else up to size new ones, and
// notes that they may be acted on. It gives none if the job is no longer b's run's to go on with.
func (s *Store) BeginBatch(ctx context.Context, b *Bulk, size int) ([]BulkItem, error) {
	rows, _ := s.pool.Query(ctx, `
		with job as (
			update bulk set begun = case when begun > settled then begun else least(settled + $3, total) end
			where id = $1 and run = $2 and finished_at is null returning settled, begun)
		select n, item, stamp, lane, '', '' from bulk_item
		where bulk_id = $1 and n > (select settled from job) and n <= (select begun from job) order by n`, pgUUID(b.ID), b.Run, size)
	items, err := pgx.CollectRows(rows, rowToBulkItem)
	return items, failed("beginning a batch", err)
}

// SettleBatch stores a batch's outcomes with b's Counts, and gives the job as it then is: nil if
// another run has taken it.
func (s *Store) SettleBatch(ctx context.Context, b *Bulk, items []BulkItem) (*Bulk, error) {
	return s.oneBulk(ctx, "storing a batch's outcomes", `
		with job as (
			update bulk set settled = settled + cardinality($4::int[]), counts = $3,
				state = case when state = 'cancelling' then 'cancelled' when begun = total then 'completed' else state end,
				finished_at = case when state = 'cancelling' or begun = total then now() end
			where id = $1 and run = $2 and finished_at is null returning *),
		items as (
			update bulk_item set outcome = u.outcome, detail = nullif(u.detail, '')
			from `+located("bulk_item", `unnest($4::int[], $5::text[], $6::text[]) u(n, outcome, detail)`, "bulk_id = $1 and n = u.n")+`
				and exists (select from job))
		select`+bulkColumns+`from job`, pgUUID(b.ID), b.Run, b.Counts,
		pluck(items, func(i BulkItem) int { return i.N }),
		pluck(items, func(i BulkItem) string { return i.Outcome }),
		pluck(items, func(i BulkItem) string { return storable(i.Detail) }))
}
