package recovery

import (
	"context"
	"log/slog"
	"math"
	"strconv"

	"github.com/weir-engine/weir/dehydration"
)

// Deed is an entry of the operator log.
type Deed = dehydration.Deed

// Record logs a change that has been made. The change stands whatever happens here, so a caller who
// has hung up does not stop the entry, and one that Postgres cannot take goes to the node's log.
func (s *Service) Record(ctx context.Context, d Deed) {
	if err := s.store.LogDeed(context.WithoutCancel(ctx), d); err != nil {
		slog.Error("a change is missing from the operator log", "who", d.Who, "action", d.Action, "target", d.Target, "note", d.Note, "error", err)
	}
}

// OperatorLog lists what was done within some domains, or nil for all, newest first.
func (s *Service) OperatorLog(ctx context.Context, domains []string, p Paging) (_ Page[Deed], err error) {
	before := int64(math.MaxInt64)
	if p.After != "" {
		if before, err = strconv.ParseInt(p.After, 10, 64); err != nil {
			return Page[Deed]{}, p.badCursor()
		}
	}
	deeds, err := s.store.Deeds(ctx, domains, before, p.limit()+1)
	return page(deeds, p, func(n int) string { return deeds[n].ID }), err
}
