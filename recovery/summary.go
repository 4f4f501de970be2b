package recovery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weir-engine/weir/dehydration"
)

// Cause counts the items of one kind that are stuck in one process for one reason.
type Cause struct {
	Kind    Kind      `json:"kind" enum:"invoke,callback,activity"`
	Reason  Reason    `json:"reason"`
	Domain  string    `json:"domain"`
	Process string    `json:"process"`
	Count   int64     `json:"count"`
	Oldest  time.Time `json:"oldest" doc:"Since when the oldest of them has waited"`
}

// Summary counts what List would give, by cause, the oldest first.
func (s *Service) Summary(ctx context.Context, f Filter) ([]Cause, error) {
	v, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	lines, reasons := v.lines(f)
	waiting, err := s.store.CountWaiting(ctx, lines)
	if err != nil {
		return nil, err
	}
	parked, err := s.store.CountParked(ctx, v.parkedQuery(f))
	if err != nil {
		return nil, err
	}
	causes, places := []Cause{}, map[Cause]int{}
	add := func(kind Kind, reason Reason, process int32, tally dehydration.Tally) {
		p := v.view.ProcessByID(process)
		key := Cause{Kind: kind, Reason: reason, Domain: p.Domain, Process: p.Name}
		if _, known := places[key]; !known {
			places[key], causes = len(causes), append(causes, key)
		}
		c := &causes[places[key]]
		if c.Count == 0 || tally.Oldest.Before(c.Oldest) {
			c.Oldest = tally.Oldest.UTC()
		}
		c.Count += tally.Count
	}
	for i, tally := range waiting {
		if tally.Count > 0 {
			add(Kind(lines[i].Errand), reasons[i], lines[i].ProcessID, tally)
		}
	}
	for _, p := range parked {
		add(KindActivity, Reason(p.Reason), p.ProcessID, p.Tally)
	}
	slices.SortFunc(causes, func(a, b Cause) int {
		return cmp.Or(a.Oldest.Compare(b.Oldest), cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Process, b.Process), cmp.Compare(a.Reason, b.Reason))
	})
	return causes, nil
}
