package acceptance

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

// retryTwice is a domain's policy that parks a call after its third attempt.
const (
	retryTwice = `<faultPolicies xmlns="http://schemas.oracle.com/bpel/faultpolicy" xmlns:x="http://schemas.oracle.com/bpel/extension">
		<faultPolicy id="P"><Conditions><faultName name="x:remoteFault"><condition><action ref="again"/></condition></faultName></Conditions>
		<Actions><Action id="again"><retry><retryCount>2</retryCount><retryInterval>1</retryInterval></retry></Action></Actions>
		</faultPolicy></faultPolicies>`
	bindAll = `<faultPolicyBindings xmlns="http://schemas.oracle.com/bpel/faultpolicy"><composite faultPolicy="P"/></faultPolicyBindings>`
)

func (n *node) retryEverythingTwice() {
	n.t.Helper()
	n.bindToAll(retryTwice)
}

// bindToAll makes the policy P of a file the default domain's.
func (n *node) bindToAll(policies string) {
	n.t.Helper()
	for _, file := range [][2]string{{"fault-policies", policies}, {"fault-bindings", bindAll}} {
		if r := n.call("PUT", "/domains/default/"+file[0], file[1]); r.status/100 != 2 {
			n.t.Fatalf("%s: %d %s", file[0], r.status, r.body)
		}
	}
}

// tuned starts a node on which the partner link of process P has the settings.
func tuned(t *testing.T, settings string) *node {
	t.Helper()
	return newNode(t, "domains: {default: {partners: {P/partner: {"+settings+"}}}}")
}

type breaker struct {
	ID, Endpoint, State string
	Parked              int
}

func (n *node) breakerOf(p *partner) breaker {
	n.t.Helper()
	for _, b := range get[list[breaker]](n, "/breakers").Items {
		if b.Endpoint == p.url {
			return b
		}
	}
	return breaker{}
}

func (n *node) awaitIdle() {
	n.t.Helper()
	eventually(n.t, "every thread to come back", func() bool { return get[list[struct{ Active int }]](n, "/domains").Items[0].Active == 0 })
}

// flaky is a partner that is down until it is told otherwise.
func flaky(t *testing.T) (p *partner, up *atomic.Bool) {
	up = new(atomic.Bool)
	return newPartner(t, func(partnerCall) int {
		if up.Load() {
			return http.StatusOK
		}
		return http.StatusServiceUnavailable
	}), up
}

func TestOutageHoldsFiveThousandAndDrainsByItself(t *testing.T) {
	t.Parallel()
	const total = 5000
	n := tuned(t, "breaker: {openFor: 1s}")
	p, up := flaky(t)
	healthy := newPartner(t, nil)
	n.retryEverythingTwice()
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.deploy("default", "other", process("Other", healthy.url, invoke("work", "first")))
	n.flood("default/P/start", total)
	eventually(t, "all but a probe to be held", func() bool { return n.breakerOf(p).Parked >= total-1 })
	n.awaitIdle()

	// Longer than the policy's retries would have lasted.
	before, began := len(p.seen()), time.Now()
	n.flood("default/Other/start", 500)
	n.awaitCount("process=Other&state=completed", 500)
	eventually(t, "three probes", func() bool { return len(p.seen()) >= before+3 })
	probes, seconds := len(p.seen())-before, time.Since(began).Seconds()
	t.Logf("%d calls before the breaker held the rest, then %d in %.1f s", before, probes, seconds)
	if float64(probes) > seconds+2 {
		t.Errorf("%d calls in %.1f s is more than a probe a second", probes, seconds)
	}
	want(t, "listed before stuckAfter, or left to an operator", len(n.stuck("reason=human-intervention"))+n.count("state=stuck"), 0)
	want(t, "the first page of held calls", len(n.stuck("reason=breaker-open")), 1000)

	n.crash()
	up.Store(true)
	n.awaitCount("process=P&state=completed", total)
	want(t, "the breaker", n.breakerOf(p).State, "closed")
	want(t, "left in recovery", len(n.stuck("")), 0)
}

func TestHeldCallKeepsItsIdAndAgeAcrossProbes(t *testing.T) {
	t.Parallel()
	n := newNode(t, "recovery: {stuckAfter: 2s}\ndomains: {default: {partners: {P/partner: {breaker: {failures: 1, openFor: 300ms}}}}}")
	p, _ := flaky(t)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.accept("default/P/start", withID(1))
	n.awaitStuck("reason=human-intervention", 1)
	n.accept("default/P/start", withID(2))
	held := n.awaitStuck("reason=breaker-open", 1)[0]
	eventually(t, "it to be listed by its age", func() bool {
		listed := get[list[item]](n, "/recovery?reason=breaker-open").Items
		return len(listed) == 1 && listed[0].ID == held.ID
	})
}

func TestOpenBreakerFaultsAtOnceForACallerOrAHandler(t *testing.T) {
	t.Parallel()
	n := tuned(t, "breaker: {failures: 2, openFor: 1h}")
	p, _ := flaky(t)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first"), reply("answer")))
	for _, says := range []string{"503", "503", "breaker", "breaker"} {
		n.invoke("default/P/start", withID(1)).expect(t, 500, "remoteFault", says)
	}
	n.deploy("default", "p", process("P", p.url, `<invoke partnerLink="partner" operation="work"><catchAll><empty/></catchAll></invoke>`))
	n.accept("default/P/start", withID(1))
	n.awaitCount("state=completed", 1)
	want(t, "calls", len(p.seen()), 2)
}

func TestOperatorTripsAndResetsABreakerOrMendsTheAddress(t *testing.T) {
	t.Parallel()
	n := tuned(t, "breaker: {openFor: 10ms}")
	p, mended := newPartner(t, nil), newPartner(t, nil)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.accept("default/P/start", withID(0))
	n.awaitCount("state=completed", 1)
	id := n.breakerOf(p).ID
	for round, mend := range []func(){
		func() { n.weir("breakers", "reset", id).expect(t, 0) },
		func() {
			n.weir("apply", "-f", writeFile(t, "w.yaml", fmt.Sprintf("domains: {default: {partners: {P/partner: {url: %q}}}}", mended.url))).expect(t, 0)
		},
	} {
		n.weir("breakers", "trip", id).expect(t, 0)
		n.crash()
		n.flood("default/P/start", 10)
		n.awaitStuck("reason=breaker-open", 10)
		n.weir("breakers").expect(t, 0, "open (tripped)")
		want(t, "calls while it is tripped", len(p.seen()), 1+10*round)
		mend()
		n.awaitCount("state=completed", 11+10*round)
	}
	want(t, "calls to the mended address", len(mended.seen()), 10)
}

func TestPartnersLimitHoldsCallsWithoutTheirThreads(t *testing.T) {
	t.Parallel()
	n := newNode(t, "receiverThreads: 5\ndomains: {default: {partners: {P/partner: {maxConcurrent: 3}}}}")
	g := make(gate)
	p := newPartner(t, g.hold)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.deploy("default", "other", process("Other", ""))
	n.flood("default/P/start", 40)
	n.flood("default/Other/start", 20)
	n.awaitCount("process=Other&state=completed", 20)
	n.awaitStuck("reason=partner-busy", 37)
	g.open()
	n.awaitCount("process=P&state=completed", 40)
	_, peak := p.load()
	want(t, "calls, and the most at once", [2]int{len(p.seen()), peak}, [2]int{40, 3})
}
