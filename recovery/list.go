package recovery

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/problem"
)

// Filter selects stuck work. A zero field selects all.
type Filter struct {
	Kind    Kind
	Domains []string
	Process string
	Reason  Reason
	// OlderThan replaces the usual rule: work that may move by itself is listed after stuckAfter,
	// and the rest at once.
	OlderThan *time.Duration
}

func (f Filter) validate() error {
	if f.Kind != "" && !slices.Contains(Kinds, f.Kind) {
		return problem.New(problem.Malformed, "unknown_kind", "%q is not a kind of item; use one of %v", f.Kind, Kinds)
	}
	if f.Reason != "" && !slices.Contains(Reasons, f.Reason) {
		return problem.New(problem.Malformed, "unknown_reason", "%q is not a reason; use one of %v", f.Reason, Reasons)
	}
	return nil
}

// cutoff is the time from before which work is listed.
func (f Filter) cutoff(usualAge time.Duration) time.Time {
	if f.OlderThan != nil {
		usualAge = *f.OlderThan
	}
	if usualAge == 0 {
		return time.Now().AddDate(1, 0, 0) // all of it, whatever the database's clock says
	}
	return time.Now().Add(-usualAge)
}

// lines turns the filter into the lines of the message table that it selects, with their reasons.
func (s *Service) lines(f Filter) (lines []dehydration.Line, reasons []Reason) {
	view := s.catalog.Current()
	for domain, threads := range view.Shares {
		if f.Domains != nil && !slices.Contains(f.Domains, domain) {
			continue
		}
		for _, kind := range Kinds {
			for _, state := range stuckStates {
				d := diagnose(state, dehydration.Errand(kind), threads)
				if f.Kind != "" && f.Kind != kind || f.Reason != "" && f.Reason != d.reason {
					continue
				}
				var age time.Duration
				if d.mayMove {
					age = view.Recovery.StuckAfter
				}
				lines = append(lines, dehydration.Line{Domain: domain, State: state, Errand: dehydration.Errand(kind), AcceptedBefore: f.cutoff(age)})
				reasons = append(reasons, d.reason)
			}
		}
	}
	return lines, reasons
}

// List gives stuck messages in the order in which they would run, then parked activities. The
// cursor is a message's turn, or an activity's id.
func (s *Service) List(ctx context.Context, f Filter, p Paging) (Page[Item], error) {
	if err := f.validate(); err != nil {
		return Page[Item]{}, err
	}
	if err := s.catalog.Refresh(ctx); err != nil {
		return Page[Item]{}, err
	}
	processes := s.catalog.Current().ProcessIDs(f.Domains, f.Process)
	parked := dehydration.ParkedQuery{
		ProcessIDs: processes, Reason: string(f.Reason), ParkedBefore: f.cutoff(0), HeldBefore: f.cutoff(s.catalog.Current().Recovery.StuckAfter),
	}
	var items []Item
	var cursors []string
	var pastMessages bool
	if parked.AfterInstance, parked.AfterActivity, pastMessages = parseActivityID(p.After); !pastMessages {
		turn := int64(math.MinInt64)
		var err error
		if p.After != "" {
			if turn, err = strconv.ParseInt(p.After, 10, 64); err != nil {
				return Page[Item]{}, p.badCursor()
			}
		}
		lines, _ := s.lines(f)
		messages, err := s.store.Waiting(ctx, lines, processes, turn, p.limit()+1)
		if err != nil {
			return Page[Item]{}, err
		}
		for _, m := range messages {
			items, cursors = append(items, s.messageItem(m)), append(cursors, strconv.FormatInt(m.Turn, 10))
		}
	}
	if room := p.limit() + 1 - len(items); room > 0 && (f.Kind == "" || f.Kind == KindActivity) {
		activities, err := s.store.ParkedActivities(ctx, parked, room)
		if err != nil {
			return Page[Item]{}, err
		}
		for _, a := range activities {
			item := s.parkedItem(a)
			items, cursors = append(items, item), append(cursors, item.ID)
		}
	}
	return page(items, p, func(n int) string { return cursors[n] }), nil
}

// parseActivityID reads the id of a parked activity: its instance's, a dot and a number.
func parseActivityID(id string) (instance uuid.UUID, activity uint64, ok bool) {
	left, right, _ := strings.Cut(id, ".")
	instance, errInstance := uuid.Parse(left)
	activity, errActivity := strconv.ParseUint(right, 10, 63)
	if errInstance != nil || errActivity != nil {
		return uuid.Nil, 0, false
	}
	return instance, activity, true
}
