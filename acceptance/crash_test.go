package acceptance

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/weir-engine/weir/dehydration/pgtest"
)

func TestTenThousandAcceptedSurviveAKill(t *testing.T) {
	t.Parallel()
	const total, beforeKill, threads = 10_000, 3_000, 256
	n := tuned(t, "maxConcurrent: 256")
	g := make(gate)
	var answered atomic.Int64
	p := newPartner(t, func(call partnerCall) int {
		if answered.Add(1) > beforeKill {
			return g.hold(call)
		}
		return http.StatusOK
	})
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.flood("default/P/start", total)
	p.awaitInFlight(t, threads)
	g.open() // so that the kill lands among commits, not in a lull
	eventually(t, "the run to go on", func() bool { return answered.Load() > beforeKill+1000 })
	n.kill()
	if answered.Load() >= total {
		t.Fatal("the kill came too late to show anything")
	}

	n.start()
	n.awaitCount("state=completed", total)
	want(t, "instances", n.count(""), total)
	keys := map[int]string{}
	calls := p.seen()
	for _, call := range calls {
		if key, repeat := keys[call.id]; repeat && key != call.key && call.id != 0 {
			t.Errorf("order %d was sent with keys %s and %s", call.id, key, call.key)
		}
		keys[call.id] = call.key
	}
	delete(keys, 0) // a body that the kill cut short
	want(t, "orders that the partner saw", len(keys), total)
	if repeats := len(calls) - total; repeats > threads {
		t.Errorf("%d calls were repeated, but no more than %d can have been in flight", repeats, threads)
	}
}

func TestOwnPostgresKeepsWorkAcrossAKill(t *testing.T) {
	t.Parallel()
	n := nodeOn(t, "", "")
	n.deploy("default", "p", process("P", "", receive("approve")))
	n.flood("default/P/start", 20)
	n.crash()
	n.flood("default/P/approve", 20)
	n.awaitCount("state=completed", 20)
	n.signal(syscall.SIGTERM)
	n.awaitExit()
	want(t, "exit status", n.cmd.ProcessState.ExitCode(), 0)
}

func TestPostgresOutageGives503AndLosesNoAnswer(t *testing.T) {
	t.Parallel()
	db := pgtest.Server(t)
	n := nodeOn(t, db.URL(), "")
	g := make(gate)
	p := newPartner(t, g.hold)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.flood("default/P/start", 10)
	p.awaitInFlight(t, 10)

	db.Crash()
	g.open() // the answers come while there is nowhere to store them
	for range 5 {
		n.invoke("default/P/start", withID(99)).expect(t, 503, "database_unavailable")
	}
	n.call("GET", "/instances", "").expect(t, 503)
	eventually(t, "the node to be unready", func() bool { return send("GET", n.url+"/readyz", "").status == 503 })
	send("GET", n.url+"/healthz", "").expect(t, 200)

	db.Restart()
	eventually(t, "the node to be ready", func() bool { return send("GET", n.url+"/readyz", "").status == 200 })
	n.accept("default/P/start", withID(11))
	n.awaitCount("state=completed", 11)
	want(t, "instances", n.count(""), 11)
	want(t, "calls", len(p.seen()), 11)
}

func TestDrainFinishesCallsInFlight(t *testing.T) {
	t.Parallel()
	n := newNode(t, twoAndSix)
	g := make(gate)
	p := newPartner(t, g.hold)
	n.deploy("large", "p", process("P", p.url, invoke("one", "first"), invoke("two", "first")))
	n.flood("large/P/start", 20)
	p.awaitInFlight(t, 6)
	n.signal(syscall.SIGTERM)
	eventually(t, "the node to be unready", func() bool { return send("GET", n.url+"/readyz", "").status != 200 })
	g.open()
	n.awaitExit()
	want(t, "exit status", n.cmd.ProcessState.ExitCode(), 0)

	n.start()
	n.awaitCount("state=completed", 20)
	want(t, "calls, none repeated", len(p.seen()), 40)
}

func TestIdempotencyKeyStartsOneInstance(t *testing.T) {
	t.Parallel()
	n := newNode(t, "")
	p := newPartner(t, nil)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first"), reply("answer")))
	inParallel(100, func(i int) {
		id := i % 5
		if r := n.invoke("default/P/start", withID(id), "Idempotency-Key", strconv.Itoa(id)); r.status != 200 || !idInBody.MatchString(r.body) ||
			idInBody.FindStringSubmatch(r.body)[1] != strconv.Itoa(id) {
			t.Errorf("key %d got %d: %s", id, r.status, r.body)
		}
	})
	n.crash()
	n.invoke("default/P/start", withID(1), "Idempotency-Key", "1").expect(t, 200, withID(1))
	n.invoke("default/P/start", withID(2), "Idempotency-Key", "1").expect(t, 422, "idempotency_key_reused")
	want(t, "instances", n.count(""), 5)
	want(t, "calls", len(p.seen()), 5)
}
