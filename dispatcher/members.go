package dispatcher

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/problem"
)

const renewEvery = 500 * time.Millisecond

// SetPressured says whether the node is over its memory watermark, and so is to take no work.
func (d *Dispatcher) SetPressured(pressured bool) {
	d.pressured.Store(pressured)
	signal(d.renewNow)
}

// StopClaiming is the first step of Drain: the node takes no more work, and tells the others so.
func (d *Dispatcher) StopClaiming() (idle <-chan struct{}) {
	defer signal(d.renewNow)
	return d.budget.close()
}

func (d *Dispatcher) state() dehydration.NodeState {
	switch {
	case d.budget.isClosed():
		return dehydration.NodeStopping
	case d.pressured.Load():
		return dehydration.NodePressured
	}
	return dehydration.NodeActive
}

// HasPeers reports whether another node could take this one's work.
func (d *Dispatcher) HasPeers() bool {
	return slices.ContainsFunc(d.plan.Load().nodes, func(n dehydration.Node) bool { return n.ID != d.nodeID() && n.State == dehydration.NodeActive })
}

// DrainNode makes the nodes with a name stop taking work and hand over what they run, or undoes that.
func (d *Dispatcher) DrainNode(ctx context.Context, name string, drained bool) error {
	found, err := d.store.DrainNodes(ctx, name, drained)
	return d.afterOrder(ctx, name, found, err)
}

// ReleaseNode frees the claims of the nodes with a name now, as if they had died.
func (d *Dispatcher) ReleaseNode(ctx context.Context, name string) error {
	found, err := d.store.ReleaseNodes(ctx, name)
	signal(d.renewNow)
	return d.afterOrder(ctx, name, found, err)
}

func (d *Dispatcher) afterOrder(ctx context.Context, name string, found bool, err error) error {
	if err != nil {
		return err
	}
	if !found {
		return problem.New(problem.NotFound, "unknown_node", "no live node is named %q", name)
	}
	signal(d.nudgeOut)
	return d.refreshPlan(ctx)
}

// keepMembership shows that this node lives, and removes those that do not.
func (d *Dispatcher) keepMembership() {
	for {
		d.report("watching the cluster", d.renew())
		select {
		case <-time.After(renewEvery):
		case <-d.renewNow:
		case <-d.life.Done():
			return
		}
	}
}

func (d *Dispatcher) renew() error {
	node, err := d.membership.Renew(d.life, d.state())
	if err != nil {
		return err
	}
	if d.node.Swap(int32(node)) != int32(node) {
		slog.Warn("this node was taken for dead, and has joined again")
	}
	dead, err := d.membership.RemoveDead(d.life)
	for _, name := range dead {
		slog.Warn("a node has died; its work will resume here or elsewhere", "node", name)
		d.report("noting a lost node", d.store.RememberLost(d.life, name))
		if view := d.catalog.Current(); !view.AlertsPaused(d.profileOf(name), time.Now()) {
			d.report("raising an alert", d.store.RaiseAlerts(d.life, dehydration.NodeLostAlert(name)))
		}
	}
	return err
}

func (d *Dispatcher) profileOf(name string) string {
	for _, n := range d.plan.Load().nodes {
		if n.Name == name {
			return n.Profile
		}
	}
	return ""
}

// keepReleasingOrphans frees the claims that nobody is working on. It is apart from the lease, which
// must be renewed even while this waits for a lock.
func (d *Dispatcher) keepReleasingOrphans() {
	var unattended map[dehydration.Holding]bool
	d.every(renewEvery, func() {
		var err error
		unattended, err = d.releaseOrphans(unattended)
		d.report("releasing claims", err)
	})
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
