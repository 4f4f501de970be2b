package dispatcher

import (
	"context"
	"slices"

	"github.com/weir-engine/weir/adapters"
	"github.com/weir-engine/weir/engine"
)

// parallelCallsMax is how many calls the branches of one instance may have in flight on its one thread.
const parallelCallsMax = 32

// calls is a run's traffic with partners.
type calls struct {
	due      []adapters.Call // committed, and to be sent next
	inFlight map[engine.CallID]context.CancelFunc
	answers  chan engine.Answer // has room for every call in flight, so no sender outlives the run
	arrived  []engine.Answer
}

// plan compares what the instance waits for with what is in flight. It cancels the calls of
// activities that have ended, and returns how many of the wanted calls are out.
func (c *calls) plan(wanted []adapters.Call) (out int) {
	c.due = c.due[:0]
	var kept []engine.CallID
	for _, call := range wanted {
		if c.inFlight[call.ID] != nil {
			kept = append(kept, call.ID)
		} else if len(c.due)+len(c.inFlight) < parallelCallsMax {
			c.due = append(c.due, call)
		}
	}
	for id, cancel := range c.inFlight {
		if !slices.Contains(kept, id) {
			cancel()
		}
	}
	return len(kept)
}

func (r *run) sendCalls() {
	c := &r.calls
	if c.inFlight == nil && len(c.due) > 0 {
		c.inFlight, c.answers = map[engine.CallID]context.CancelFunc{}, make(chan engine.Answer, parallelCallsMax)
	}
	for _, call := range c.due {
		ctx, cancel := context.WithCancel(context.Background())
		c.inFlight[call.ID] = cancel
		go func() {
			answer := engine.Answer{Call: call.ID}
			err := guarded(func() error {
				answer.Message, answer.Fault = r.d.partners.Call(ctx, call)
				return nil
			})
			if err != nil {
				answer.Fault = engine.RemoteFault("", "the adapter failed", err.Error())
			}
			c.answers <- answer
		}()
	}
}

// collect takes the answers that have come.
func (c *calls) collect() []engine.Answer {
	for len(c.answers) > 0 {
		c.arrived = append(c.arrived, <-c.answers)
	}
	answers := c.arrived
	c.arrived = c.arrived[:0]
	for _, answer := range answers {
		c.inFlight[answer.Call]()
		delete(c.inFlight, answer.Call)
	}
	return answers
}

func (c *calls) cancelAll() {
	for _, cancel := range c.inFlight {
		cancel()
	}
}
