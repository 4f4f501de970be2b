package recovery

import (
	"context"
	"time"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/problem"
)

const (
	historyPointsMax = 120
	// historyLag gives the nodes time to store a step that has ended.
	historyLag = time.Second
)

// History is the cluster's recent traffic.
type History struct {
	StepSeconds int                 `json:"stepSeconds" doc:"How long each point lasts"`
	Points      []dehydration.Point `json:"points" doc:"Oldest first, with no gaps"`
	PeakThreads map[string]int      `json:"peakThreads" doc:"The most that each domain had in use on one node, in the last minute"`
}

// History covers the last span, in some domains or nil for all.
func (s *Service) History(ctx context.Context, domains []string, span time.Duration) (h History, err error) {
	if span < time.Minute || span > dehydration.HistoryFor {
		return h, problem.New(problem.Malformed, "bad_parameter", "span is %s; it must be from 1m to 24h, which is all that is kept", span)
	}
	step := roundUp(span/historyPointsMax, dehydration.HistoryStep)
	to := time.Now().Add(-historyLag).Truncate(dehydration.HistoryStep)
	h.StepSeconds = int(step / time.Second)
	if h.Points, err = s.store.History(ctx, domains, to.Add(-roundUp(span, step)), to, step); err != nil {
		return h, err
	}
	for i := range h.Points {
		h.Points[i].At = h.Points[i].At.UTC()
	}
	h.PeakThreads, err = s.store.PeakThreads(ctx, domains, to.Add(-time.Minute))
	return h, err
}

func roundUp(d, unit time.Duration) time.Duration { return (d + unit - 1).Truncate(unit) }

// LostNodes lists the nodes that have died in the last day, newest first.
func (s *Service) LostNodes(ctx context.Context) (Page[dehydration.LostNode], error) {
	lost, err := s.store.LostNodes(ctx)
	for i := range lost {
		lost[i].At = lost[i].At.UTC()
	}
	return Page[dehydration.LostNode]{Items: lost}, err
}
