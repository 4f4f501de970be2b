package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
)

func TestOrderHoldsThroughTwoNodesAndADeath(t *testing.T) {
	t.Parallel()
	const keys, each = 50, 100
	c := newCluster(t, "domains: {default: {queues: {P: {ordered: true, maxConcurrent: 50, maxQueued: 5000}}}}")
	nodes := []*node{c.join(""), c.join("")}
	firstCalls, midway := make(gate), make(gate)
	var calls atomic.Int64
	p := newPartner(t, func(call partnerCall) int {
		if calls.Add(1) > keys*each/5 {
			return midway.hold(call)
		}
		return firstCalls.hold(call)
	})
	nodes[0].deployCaller("P", p)
	sendEach := func(from, to int) {
		inParallel(keys, func(key int) {
			for i := from; i < to; i++ {
				if r := nodes[(key+i)%2].invoke("default/P/start", withID(key*each+i), "Weir-Order-Key", strconv.Itoa(key)); r.status != 202 {
					t.Errorf("message %d of key %d got %d: %s", i, key, r.status, r.body)
				}
			}
		})
	}
	sendEach(0, 2)
	p.awaitInFlight(t, keys) // one of each key
	firstCalls.open()
	sendEach(2, each)
	eventually(t, "every key to be midway", func() bool { return calls.Load() >= keys*each/5+keys })
	if nodes[0].threadsInUse() < nodes[1].threadsInUse() {
		slices.Reverse(nodes)
	}
	nodes[0].kill()
	midway.open()
	nodes[1].awaitCount("state=completed", keys*each)

	arrived := map[int][]int{}
	for _, call := range p.seen() {
		arrived[call.id/each] = append(arrived[call.id/each], call.id%each)
	}
	for key := 1; key <= keys; key++ {
		// The call that was in flight at the death comes twice in a row.
		if got := slices.Compact(arrived[key]); len(got) != each || !slices.IsSorted(got) {
			t.Errorf("key %d arrived as %v", key, got)
		}
	}
}

func TestATroubledMessageBlocksOnlyItsOwnKey(t *testing.T) {
	t.Parallel()
	const faultsUnlessAnswered = `<scope><faultHandlers><catchAll><throw faultName="t:refused"/></catchAll></faultHandlers>%s</scope>`
	onInstance := func(action string) func(*node, string) {
		return func(n *node, instance string) { n.change("POST", "/instances/"+instance+"/"+action, "") }
	}
	onItem := func(filter, action string) func(*node, string) {
		return func(n *node, _ string) { n.act(n.stuck(filter)[0], action, "").expect(n.t, 200) }
	}
	for name, c := range map[string]struct {
		state   string
		remedy  func(n *node, instance string)
		arrives []int
	}{
		"stuck and retried":       {"stuck", onItem("kind=activity", "retry"), []int{1, 2, 3}},
		"stuck and terminated":    {"stuck", onInstance("terminate"), []int{2, 3}},
		"faulted and resubmitted": {"faulted", onInstance("resubmit"), []int{1, 2, 3}},
		"faulted and released":    {"faulted", onItem("reason=blocked-by-predecessor", "recover"), []int{2, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t, "domains: {default: {queues: {P: {ordered: true, orderKey: customer}}}}")
			var mended atomic.Bool
			p := newPartner(t, func(call partnerCall) int {
				if call.id == 1 && !mended.Load() {
					return http.StatusBadRequest
				}
				return http.StatusOK
			})
			call := invoke("work", "first")
			if c.state == "stuck" {
				n.bindToAll(policy("P", "<humanIntervention/>"))
			} else {
				call = fmt.Sprintf(faultsUnlessAnswered, call)
			}
			n.deploy("default", "p", process("P", p.url, call))
			var sent []string
			for i, customer := range []string{"a", "a", "a", "b", "b"} {
				sent = append(sent, n.accept("default/P/start", fmt.Sprintf("<m><id>%d</id><customer>%s</customer></m>", i+1, customer)))
			}
			n.awaitCount("state="+c.state, 1)
			n.awaitCount("state=completed", 2)
			n.awaitStuck("reason=blocked-by-predecessor", 2)
			want(t, "a blocked message", n.message(sent[1]).State, "scheduled")

			n.change("PUT", queuesPath+"P", `{"ordered": true, "orderKey": "customer", "maxConcurrent": 2, "maxQueued": 2}`)
			n.invoke("default/P/start", withID(6)).expect(t, 429) // a remedy must work in a full queue too

			before := len(p.seen())
			mended.Store(true)
			c.remedy(n, n.message(sent[0]).InstanceID)
			n.awaitCount("state=completed", 2+len(c.arrives))
			var arrived []int
			for _, call := range p.seen()[before:] {
				arrived = append(arrived, call.id)
			}
			want(t, "calls after the remedy", fmt.Sprint(arrived), fmt.Sprint(c.arrives))
		})
	}
}

func TestPurgingABusyOrderedQueueFreesEveryKey(t *testing.T) {
	t.Parallel()
	const keys, total = 20, 600
	n, g := newNode(t, "domains: {default: {queues: {P: {ordered: true, orderKey: id mod 20, maxQueued: 1000}}}}"), make(gate)
	p := newPartner(t, g.hold)
	n.deployCaller("P", p)
	n.flood("default/P/start", total)
	g.open()
	n.change("POST", queuesPath+"P/purge", "")
	for id := range keys {
		n.accept("default/P/start", withID(total+1+id))
	}
	eventually(t, "every key to move again", func() bool {
		return len(slices.DeleteFunc(p.seen(), func(call partnerCall) bool { return call.id <= total })) == keys
	})
}
