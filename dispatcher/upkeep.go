package dispatcher

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/problem"
)

const (
	surveyEvery = 250 * time.Millisecond
	renewEvery  = 500 * time.Millisecond
)

func (d *Dispatcher) every(period time.Duration, work func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		work()
		select {
		case <-ticker.C:
		case <-d.life.Done():
			return
		}
	}
}

// keepLooking finds in the database whatever no signal told this node of: changed settings,
// scheduled messages, timers and replies.
func (d *Dispatcher) keepLooking() {
	d.every(surveyEvery, func() {
		err := d.survey()
		d.report("looking for work", err)
		if problem.Is(err, problem.Unavailable) {
			if d.unreachable.Swap(&err) == nil {
				slog.Error("Postgres is out of reach; calls get 503 until it is back", "error", err)
			}
		} else if d.unreachable.Swap(nil) != nil {
			slog.Info("Postgres is back")
		}
	})
}

func (d *Dispatcher) survey() error {
	d.report("reading the catalog", d.catalog.Refresh(d.life))
	found, err := d.store.Survey(d.life, d.nodeID(), slices.Collect(maps.Keys(d.catalog.Current().Shares)))
	if err != nil {
		return err
	}
	for _, news := range found.Scheduled {
		d.hear(news)
	}
	d.alarm.set(found.NextWake)
	return d.fetchReplies(d.life, d.callers.messages())
}

// keepMembership shows that this node lives, and frees the claims that nobody is working on.
func (d *Dispatcher) keepMembership() {
	var suspects map[dehydration.Holding]bool
	d.every(renewEvery, func() {
		err := d.renew()
		if err == nil {
			suspects, err = d.releaseOrphans(suspects)
		}
		d.report("watching the cluster", err)
	})
}

func (d *Dispatcher) renew() error {
	node, err := d.membership.Renew(d.life)
	if err != nil {
		return err
	}
	if d.node.Swap(int32(node)) != int32(node) {
		slog.Warn("this node was taken for dead, and has joined again")
	}
	dead, err := d.membership.RemoveDead(d.life)
	for _, name := range dead {
		slog.Warn("a node has died; its work will resume here or elsewhere", "node", name)
	}
	return err
}

// releaseOrphans frees dead nodes' claims, and those of this node that no run has: a commit whose
// outcome was lost leaves one. A claim just made has no run yet, so it must be seen twice.
func (d *Dispatcher) releaseOrphans(suspects map[dehydration.Holding]bool) (map[dehydration.Holding]bool, error) {
	node := d.nodeID()
	holdings, err := d.store.Holdings(d.life, node)
	var orphans []dehydration.Holding
	stillSuspect := map[dehydration.Holding]bool{}
	for _, h := range holdings {
		switch {
		case h.Owner == node && d.runs.find(h.ID) != nil:
		case h.Owner == node && !suspects[h]:
			stillSuspect[h] = true
		default:
			orphans = append(orphans, h)
		}
	}
	if len(orphans) > 0 {
		now := time.Now()
		err = d.store.Release(d.life, orphans, now)
		d.alarm.set(now)
	}
	return stillSuspect, err
}
