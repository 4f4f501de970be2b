// Package dispatcher moves work: it accepts messages, gives them threads within the budget, steps
// their instances, commits, and only then lets calls and replies leave.
//
// The message table is the only queue. Every signal in memory here just saves a wait for the
// next survey.
package dispatcher

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/adapters"
	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/problem"
)

// Config is what a Dispatcher works with.
type Config struct {
	Node     string // the node's name, for people
	URL      string // where partners reach the node, or the balancer in front of it
	Store    *dehydration.Store
	Catalog  *domains.Catalog
	Partners *adapters.Set
}

// Dispatcher is one node's share of the cluster's work.
type Dispatcher struct {
	store    *dehydration.Store
	catalog  *domains.Catalog
	partners *adapters.Set
	url      string
	mark     uuid.UUID
	origins  ownOrigins

	membership *dehydration.Membership
	node       atomic.Int32
	budget     budget
	runs       registry
	callers    callers
	alarm      alarm
	breakers   sharedBreakers
	trial      sync.Mutex // held by the one suspect that may run
	metrics    metrics

	unreachable atomic.Pointer[error] // why the last survey failed, if it did
	handingOver atomic.Bool           // runs are to dehydrate at their next checkpoint
	life        context.Context       // ends when the node gives up whatever it still runs
	halt        context.CancelFunc
	loops       sync.WaitGroup
}

// Start joins the cluster and begins to take work.
func Start(ctx context.Context, config Config) (*Dispatcher, error) {
	d := &Dispatcher{
		store: config.Store, catalog: config.Catalog, partners: config.Partners,
		url: config.URL, mark: uuid.New(),
		alarm:   newAlarm(),
		metrics: newMetrics(),
	}
	d.membership = d.store.Membership(config.Node, d.mark)
	node, err := d.membership.Renew(ctx)
	if err != nil {
		return nil, err
	}
	d.node.Store(int32(node))
	if err := d.shareBreakers(ctx); err != nil { // one that an operator has tripped must let no call through
		return nil, err
	}
	d.life, d.halt = context.WithCancel(context.WithoutCancel(ctx))
	d.store.OnScheduled(d.hear)
	d.catalog.OnChange(func(view *domains.View) {
		d.partners.Retune(view)
		for _, added := range d.budget.rebalance(view.ReceiverThreads, view.Shares) {
			d.loops.Go(func() { d.claimFor(added) })
		}
	})
	d.loops.Go(d.keepTime)
	d.loops.Go(d.keepReleasing)
	d.loops.Go(d.keepLooking)
	d.loops.Go(d.keepMembership)
	return d, nil
}

// Mark is what this node answers to Partners.MarkAt.
func (d *Dispatcher) Mark() uuid.UUID { return d.mark }

func (d *Dispatcher) nodeID() dehydration.NodeID { return dehydration.NodeID(d.node.Load()) }

// hear passes news of a scheduled message to the instance's run, or else to the domain's claimer.
func (d *Dispatcher) hear(news dehydration.Scheduled) {
	if news.InstanceID == uuid.Nil || !d.runs.poke(news.InstanceID) {
		d.budget.announce(news.Domain)
	}
}

var errDraining = problem.New(problem.Unavailable, "node_draining", "this node is shutting down; send the call again, to another node or after the restart")

// Ready says why the node cannot accept messages, or nil if it can.
func (d *Dispatcher) Ready() error {
	if d.budget.isClosed() {
		return errDraining
	}
	if err := d.unreachable.Load(); err != nil {
		return *err
	}
	return nil
}

// finishGrace is how long a draining node lets runs go on to their own next wait, so that a caller
// in the middle of a chain of calls still gets its reply.
const finishGrace = 5 * time.Second

// Drain refuses new messages, lets calls in flight finish, dehydrates every instance and leaves the
// cluster. Runs that outlast ctx are dropped as in a crash, and another node resumes them.
func (d *Dispatcher) Drain(ctx context.Context) {
	idle := d.budget.close()
	handOver := time.AfterFunc(finishGrace, func() { d.handingOver.Store(true) })
	defer handOver.Stop()
	select {
	case <-idle:
	case <-ctx.Done():
		slog.Warn("the drain ran out of time; calls still in flight will be repeated")
	}
	d.halt()
	<-idle
	d.loops.Wait()
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := d.membership.Leave(leaving); err != nil {
		slog.Warn("could not sign off; the other nodes will notice by themselves", "error", err)
	}
}

// signal leaves a note in a channel of one place, unless one is there already.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// signalled takes the note that signal left, if there is one.
func signalled(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
