package dehydration

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// BreakerState is closed while calls go through.
type BreakerState string

// The states of a breaker.
const (
	BreakerClosed   BreakerState = "closed"
	BreakerOpen     BreakerState = "open"
	BreakerHalfOpen BreakerState = "half-open"
)

// BreakerName says which endpoint of which partner link a breaker is for.
type BreakerName struct {
	ID          string `json:"id"`
	Domain      string `json:"domain"`
	Process     string `json:"process"`
	PartnerLink string `json:"partnerLink"`
	Endpoint    string `json:"endpoint"`
}

// Breaker is a breaker as the node that last saw it change has it. Each node has its own.
type Breaker struct {
	BreakerName
	State   BreakerState `json:"state" enum:"closed,open,half-open"`
	Since   time.Time    `json:"since"`
	Tripped bool         `json:"tripped" doc:"An operator keeps it open, until it is reset."`
	Parked  int64        `json:"parked" doc:"Calls that it holds."`
}

// BreakerOrder is what operators have told a breaker, on every node.
type BreakerOrder struct {
	Tripped bool
	Number  int32 // of orders so far
}

// SyncBreakers stores the breakers that have changed on this node, and reads the operators' orders.
func (s *Store) SyncBreakers(ctx context.Context, changed []Breaker) (map[string]BreakerOrder, error) {
	var batch pgx.Batch
	for _, b := range changed {
		batch.Queue(`
			insert into breaker (id, domain, process, partner_link, endpoint, state) values ($1, $2, $3, $4, $5, $6)
			on conflict (id) do update set state = $6, since = now() where breaker.state <> $6 and not breaker.tripped`,
			b.ID, b.Domain, b.Process, b.PartnerLink, storable(b.Endpoint), b.State)
	}
	orders := map[string]BreakerOrder{}
	batch.Queue(`select id, tripped, orders from breaker where orders > 0`).Query(func(rows pgx.Rows) error {
		var id string
		var order BreakerOrder
		_, err := pgx.ForEachRow(rows, []any{&id, &order.Tripped, &order.Number}, func() error {
			orders[id] = order
			return nil
		})
		return err
	})
	return orders, failed("sharing breakers", s.pool.SendBatch(ctx, &batch).Close())
}

// Breakers lists, by id, those of the processes that are deployed.
func (s *Store) Breakers(ctx context.Context) ([]Breaker, error) {
	rows, _ := s.pool.Query(ctx, `
		select b.id, b.domain, b.process, partner_link, endpoint, b.state, since, tripped, (select count(*) from parked where gate = b.id)
		from breaker b
		where exists (select from process p join deployment d on p.id = any(d.process_ids)
			where p.domain = b.domain and p.name = b.process and d.state <> 'deleted')
		order by b.id collate "C"`)
	breakers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Breaker])
	return breakers, failed("listing breakers", err)
}

// OrderBreaker opens a breaker until further orders, or closes it.
func (s *Store) OrderBreaker(ctx context.Context, id string, trip bool) error {
	_, err := s.pool.Exec(ctx, `
		update breaker set tripped = $2, orders = orders + 1, since = now(), state = case when $2 then 'open' else 'closed' end
		where id = $1`, id, trip)
	return failed("ordering a breaker", err)
}
