package acceptance

import (
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir-engine/weir/dehydration/pgtest"
)

func TestKillAfterThePartnerHasActed(t *testing.T) {
	t.Parallel()
	n := tuned(t, "idempotent: false")
	g := make(gate)
	once, repeatable := newPartner(t, g.hold), newPartner(t, g.hold)
	n.retryEverythingTwice()
	n.deploy("default", "p", process("P", once.url, invoke("charge", "first")))
	n.deploy("default", "q", process("Q", repeatable.url, invoke("charge", "first")))
	n.accept("default/P/start", withID(1))
	n.accept("default/Q/start", withID(1))
	once.awaitInFlight(t, 1)
	repeatable.awaitInFlight(t, 1)
	n.kill()
	g.open()
	n.start()

	n.awaitCount("process=Q&state=completed", 1)
	calls := repeatable.seen()
	if len(calls) != 2 || calls[0].key != calls[1].key || calls[0].key == "" {
		t.Errorf("the idempotent partner saw %v", calls)
	}
	doubtful := n.awaitStuck("reason=in-doubt&process=P", 1)[0]
	n.call("POST", "/recovery/"+doubtful.ID+"/continue", `{"payload": "<charged/>"}`).expect(t, 200)
	n.awaitCount("process=P&state=completed", 1)
	want(t, "calls that must not be repeated", len(once.seen()), 1)
}

func TestOnlyAnUnknownOutcomeIsInDoubt(t *testing.T) {
	t.Parallel()
	n := tuned(t, "idempotent: false, timeout: 2s")
	var refused atomic.Bool
	p := newPartner(t, func(call partnerCall) int {
		switch {
		case call.id == 1:
			<-call.gone
		case call.id == 2:
			panic(http.ErrAbortHandler) // breaks the connection
		case call.id == 3 && !refused.Swap(true):
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	n.retryEverythingTwice()
	n.deploy("default", "p", process("P", p.url, invoke("charge", "first")))
	n.accept("default/P/start", withID(4)) // leaves a connection for net/http to reuse, and so to resend on
	n.awaitCount("state=completed", 1)
	for _, id := range []int{2, 1, 3} {
		n.accept("default/P/start", withID(id))
	}
	n.awaitStuck("reason=in-doubt", 2)
	n.awaitCount("state=completed", 2)
	var calls [5]int
	for _, call := range p.seen() {
		calls[call.id]++
	}
	want(t, "calls by order", calls, [5]int{0, 1, 1, 2, 1})
}

func TestUnreadableSuccessIsInDoubt(t *testing.T) {
	t.Parallel()
	n := tuned(t, "idempotent: false")
	url, _ := newRecorder(t, http.StatusOK, "charged")
	n.deploy("default", "p", process("P", url, invoke("charge", "first")))
	n.accept("default/P/start", withID(1))
	n.awaitStuck("reason=in-doubt", 1)
}

func TestInstanceThatCannotBeReadIsParkedAndCanBeAborted(t *testing.T) {
	t.Parallel()
	db := pgtest.Database(t)
	n := nodeOn(t, db, "")
	n.deploy("default", "p", process("P", "", receive("go")))
	n.flood("default/P/start", 1)
	conn, err := pgx.Connect(t.Context(), db)
	if err == nil {
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), `update instance set snapshot = 'damaged'`)
	}
	if err != nil {
		t.Fatal(err)
	}
	n.flood("default/P/go", 1)
	n.call("POST", "/recovery/"+n.awaitStuck("reason=engine-error", 1)[0].ID+"/abort", "").expect(t, 200)
	n.flood("default/P/start", 1) // the callback has been let go, for this one
	n.awaitCount("state=completed", 1)
	want(t, "terminated, and left in recovery", [2]int{n.count("state=terminated"), len(n.stuck(""))}, [2]int{1, 0})
}

func TestPoisonIsParkedAndItsNeighboursAreNot(t *testing.T) {
	t.Parallel()
	const neighbours, poison = 8, 99
	n := newNode(t, "")
	var deaths atomic.Int64
	var cured atomic.Bool
	die := make(chan struct{}, 10)

	p := newPartner(t, func(call partnerCall) int {
		switch {
		case call.id == poison && !cured.Load():
			die <- struct{}{}
			<-call.gone
		case deaths.Load() < 2: // the neighbours are in flight at the first two deaths
			<-call.gone
		}
		return http.StatusOK
	})
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.flood("default/P/start", neighbours)
	n.accept("default/P/start", withID(poison))
	for death := range 3 {
		<-die
		if death < 2 {
			p.awaitInFlight(t, neighbours+1)
		}
		n.signal(syscall.SIGKILL)
		p.awaitInFlight(t, 0)
		deaths.Add(1)
		n.crash()
	}
	parked := n.awaitStuck("reason=attempts-exhausted", 1)[0]
	n.awaitCount("state=completed", neighbours)
	want(t, "a fourth attempt", len(die), 0)

	cured.Store(true)
	n.call("POST", "/recovery/"+parked.ID+"/retry", "").expect(t, 200)
	n.awaitCount("state=completed", neighbours+1)
	want(t, "left in recovery", len(n.stuck("")), 0)
}

func TestSuspendKeepsTheAnswerOfACallInFlight(t *testing.T) {
	t.Parallel()
	n := tuned(t, "idempotent: false")
	g := make(gate)
	p := newPartner(t, g.hold)
	n.deploy("default", "p", process("P", p.url, invoke("one", "first"), invoke("two", "first"), receive("go"), wait(1)))
	instance := "/instances/" + n.message(n.accept("default/P/start", withID(1))).InstanceID
	p.awaitInFlight(t, 1)
	for _, action := range []string{"/suspend", "/resume", "/suspend"} {
		n.call("POST", instance+action, "").expect(t, 200)
		n.call("POST", instance+action, "").expect(t, 409)
	}
	g.open()
	n.awaitIdle()
	n.accept("default/P/go", withID(1))
	n.awaitStuck("reason=no-matching-instance", 1)
	n.crash()
	want(t, "suspended, and its calls", [2]int{n.count("state=suspended"), len(p.seen())}, [2]int{1, 1})

	n.call("POST", instance+"/resume", "").expect(t, 200)
	n.awaitCount("state=completed", 1)
	want(t, "calls", len(p.seen()), 2)
}
