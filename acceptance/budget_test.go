package acceptance

import (
	"slices"
	"testing"
)

const twoAndSix = `
receiverThreads: 8
domains:
  small: {dspMaxThreads: 2}
  large: {dspMaxThreads: 6}
`

func TestPartnersSeeExactlyEachDomainsShare(t *testing.T) {
	t.Parallel()
	n := newNode(t, twoAndSix)
	smallGate, largeGate := make(gate), make(gate)
	small, large := newPartner(t, smallGate.hold), newPartner(t, largeGate.hold)
	n.deploy("small", "p", process("P", small.url, invoke("work", "first")))
	n.deploy("large", "p", process("P", large.url, invoke("work", "first")))

	n.flood("small/P/start", 500)
	n.flood("large/P/start", 60)
	small.awaitInFlight(t, 2)
	large.awaitInFlight(t, 6)

	// The flooded domain has not finished one instance by the time the other has finished all.
	largeGate.open()
	n.awaitCount("domain=large&state=completed", 60)
	want(t, "completed in the flooded domain", n.count("domain=small&state=completed"), 0)
	n.call("GET", "/domains", "").expect(t, 200, `"name":"small","dspMaxThreads":2,"active":2,"scheduled":498`)

	smallGate.open()
	n.awaitCount("domain=small&state=completed", 500)
	_, smallPeak := small.load()
	_, largePeak := large.load()
	want(t, "most calls at once", [2]int{smallPeak, largePeak}, [2]int{2, 6})
}

func TestGrowingShareWaitsForTheShrinkingOne(t *testing.T) {
	t.Parallel()
	n := newNode(t, twoAndSix)
	g := make(gate)
	p := newPartner(t, g.hold)
	for _, domain := range []string{"small", "large"} {
		n.deploy(domain, "p", process("P", p.url, invoke(domain, "first")))
		n.flood(domain+"/P/start", 40)
	}
	p.awaitInFlight(t, 8)
	n.call("PUT", "/budget", `{"receiverThreads": 8, "domains": {"small": 8, "large": 0}}`).expect(t, 200)
	n.awaitStuck("reason=no-threads", 34)
	g.open()
	n.awaitCount("domain=small&state=completed", 40)
	n.awaitCount("domain=large&state=completed", 6)
	_, peak := p.load()
	want(t, "most calls at once", peak, 8)
}

func TestNoThreadsIsListedAndRunsAfterARebalance(t *testing.T) {
	t.Parallel()
	n := newNode(t, "receiverThreads: 4\ndomains:\n  default: {dspMaxThreads: 4}\n  idle: {dspMaxThreads: 0}\n")
	n.deploy("idle", "p", process("P", ""))
	n.flood("idle/P/start", 5)

	items := n.awaitStuck("kind=invoke&reason=no-threads", 5)
	want(t, "listed with no olderThan", len(get[list[item]](n, "/recovery").Items), 5)
	send("GET", n.url+"/metrics", "").expect(t, 200, `weir_recovery_items{domain="idle",reason="no-threads"} 5`)
	n.call("POST", "/recovery/"+items[0].ID+"/recover", "").expect(t, 409, "dspMaxThreads 0", "budget")
	n.call("POST", "/recovery/"+items[0].ID+"/abort", `{"note": "a test order"}`).expect(t, 200)
	n.call("POST", "/recovery/"+items[0].ID+"/abort", "").expect(t, 409)

	n.call("PUT", "/budget", `{"receiverThreads": 4, "domains": {"default": 3, "idle": 1}}`).expect(t, 200)
	n.awaitCount("state=completed", 4)
	want(t, "still listed", len(n.stuck("")), 0)
	want(t, "the aborted message", n.message(items[0].MessageID).State, "aborted")
}

const oneThread = "receiverThreads: 1\ndomains:\n  default: {dspMaxThreads: 1}\n"

func TestRecoveredTwiceAtOnceRunsNextAndOnce(t *testing.T) {
	t.Parallel()
	n := newNode(t, oneThread)
	g := make(gate)
	p := newPartner(t, g.hold)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.accept("default/P/start", withID(1))
	p.awaitInFlight(t, 1)
	var last string
	for id := 2; id <= 5; id++ {
		last = n.accept("default/P/start", withID(id))
	}
	items := n.awaitStuck("reason=threads-busy", 4)
	want(t, "the last in the list", items[3].MessageID, last)
	want(t, "listed before stuckAfter", len(get[list[item]](n, "/recovery").Items), 0)
	want(t, "its payload", get[item](n, "/recovery/"+items[3].ID).Payload, withID(5))

	statuses := make([]int, 2)
	inParallel(2, func(i int) { statuses[i-1] = n.call("POST", "/recovery/"+items[3].ID+"/recover", "").status })
	slices.Sort(statuses)
	want(t, "the operators' answers", [2]int(statuses), [2]int{200, 409})

	g.open()
	n.awaitCount("state=completed", 5)
	var order []int
	for _, call := range p.seen() {
		order = append(order, call.id)
	}
	if !slices.Equal(order, []int{1, 5, 2, 3, 4}) {
		t.Errorf("the partner saw %v", order)
	}
	want(t, "instances", n.count(""), 5)
}

func TestEndlessLoopsShareTheirThreadAndCanBeTerminated(t *testing.T) {
	t.Parallel()
	n := newNode(t, oneThread)
	p := newPartner(t, nil)
	n.deploy("default", "spin", process("Spin", "", forever("<empty/>")))
	n.deploy("default", "poll", process("Poll", p.url, forever(invoke("poll", "first"))))
	n.deploy("default", "quick", process("Quick", ""))
	loops := []string{n.accept("default/Spin/start", withID(1)), n.accept("default/Poll/start", withID(1))}
	n.flood("default/Quick/start", 5)
	n.awaitCount("process=Quick&state=completed", 5)
	for _, id := range loops {
		n.call("POST", "/instances/"+n.message(id).InstanceID+"/terminate", "").expect(t, 200)
	}
	n.awaitCount("state=terminated", 2)
	eventually(t, "the thread to come back", func() bool {
		return get[list[struct{ Active, Scheduled int }]](n, "/domains").Items[0] == struct{ Active, Scheduled int }{}
	})
}
