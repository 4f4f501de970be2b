package dispatcher

import (
	"errors"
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
	d.report("sharing breakers", d.shareBreakers(d.life))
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
	var unattended map[dehydration.Holding]bool
	d.every(renewEvery, func() {
		err := d.renew()
		if err == nil {
			unattended, err = d.releaseOrphans(unattended)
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
		d.report("raising an alert", d.store.RaiseAlerts(d.life, dehydration.NodeLostAlert(name)))
	}
	return err
}

// releaseOrphans frees dead nodes' claims, and those of this node that no run has: a commit whose
// outcome was lost leaves one. A claim just made has no run yet, so it must be seen twice.
func (d *Dispatcher) releaseOrphans(unattended map[dehydration.Holding]bool) (map[dehydration.Holding]bool, error) {
	node := d.nodeID()
	holdings, err := d.store.Holdings(d.life, node)
	var dropped, bereaved []dehydration.Holding
	still := map[dehydration.Holding]bool{}
	for _, h := range holdings {
		switch {
		case h.Owner != node:
			bereaved = append(bereaved, h)
		case d.runs.find(h.ID) != nil:
		case unattended[h]:
			dropped = append(dropped, h)
		default:
			still[h] = true
		}
	}
	// The last attempt is counted by its own trial, and a claim that was only dropped has spent none.
	countUpTo := max(1, d.catalog.Current().Recovery.MaxAttempts-1)
	return still, errors.Join(err, d.release(bereaved, countUpTo), d.release(dropped, 0))
}

func (d *Dispatcher) release(holdings []dehydration.Holding, countUpTo int) error {
	if len(holdings) == 0 {
		return nil
	}
	now := time.Now()
	defer d.alarm.set(now)
	return d.store.Release(d.life, holdings, now, countUpTo)
}
