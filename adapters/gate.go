package adapters

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/engine/model"
)

const (
	// concurrentDefault is half of the default budget: a partner that hangs leaves the rest to others.
	concurrentDefault = 128
	failuresDefault   = 5
	openForDefault    = 30 * time.Second
	// slotPatience is how long a call keeps its thread while it waits for a slot.
	slotPatience = 50 * time.Millisecond
)

// A gate stands before one endpoint of one partner link: a limit on calls at once, and a breaker.
type gate struct {
	dehydration.BreakerName
	tuning  tuning
	version *domains.Version // with link, to see whether the tuning still holds
	link    *model.PartnerLink
	slots   chan struct{}

	mu      sync.Mutex
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]
	order   dehydration.BreakerOrder // the operator's last that has been obeyed
	used    time.Time
	ended   int // calls, since room was last asked for
}

type tuning struct {
	url        string // as configured
	concurrent int
	failures   uint32
	openFor    time.Duration
}

func tuningOf(e domains.Endpoint) tuning {
	return tuning{
		url: e.URL, concurrent: cmp.Or(e.MaxConcurrent, concurrentDefault),
		failures: uint32(cmp.Or(e.Breaker.Failures, failuresDefault)), openFor: cmp.Or(time.Duration(e.Breaker.OpenFor), openForDefault),
	}
}

var (
	errFailed    = errors.New("the partner failed")
	errAbandoned = errors.New("the call was abandoned") // which says nothing about the partner
)

func (t tuning) newBreaker() *gobreaker.TwoStepCircuitBreaker[struct{}] {
	return gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     t.openFor,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= t.failures },
		IsExcluded:  func(err error) bool { return errors.Is(err, errAbandoned) },
	})
}

// obey carries out an operator's order, once.
func (g *gate) obey(order dehydration.BreakerOrder) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if order != g.order {
		g.order, g.breaker = order, g.tuning.newBreaker()
	}
}

// current is the breaker, or nil while an operator keeps it open.
func (g *gate) current() *gobreaker.TwoStepCircuitBreaker[struct{}] {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.order.Tripped {
		return nil
	}
	return g.breaker
}

func (g *gate) state() gobreaker.State {
	if breaker := g.current(); breaker != nil {
		return breaker.State()
	}
	return gobreaker.StateOpen
}

func (g *gate) enter(ctx context.Context) bool {
	select {
	case g.slots <- struct{}{}:
		return true
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, slotPatience)
	defer cancel()
	select {
	case g.slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (g *gate) leave() {
	<-g.slots
	g.mu.Lock()
	defer g.mu.Unlock()
	g.used = time.Now()
	g.ended++
}

// room is how many held calls could get through before it is next asked.
func (g *gate) room() int {
	g.mu.Lock()
	ended := g.ended
	g.ended = 0
	g.mu.Unlock()
	switch g.state() {
	case gobreaker.StateOpen:
		return 0
	case gobreaker.StateHalfOpen:
		return max(0, 1-len(g.slots))
	default:
		// As many again are likely to end, and their slots should not stand empty.
		return cap(g.slots) - len(g.slots) + ended
	}
}

func (g *gate) idleFor(d time.Duration) bool {
	g.mu.Lock()
	used := g.used
	g.mu.Unlock()
	return time.Since(used) > d && len(g.slots) == 0
}
