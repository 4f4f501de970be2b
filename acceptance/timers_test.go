package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir-engine/weir/dehydration/pgtest"
)

// stamped is a process that calls the partner before and after a wait.
func stamped(p *partner, seconds int) string {
	return process(fmt.Sprint("Wait", seconds), p.url, invoke("before", "first"), wait(seconds), invoke("after", "first"))
}

// wantOneWait checks that the partner saw one call on each side of a wait that was not cut short.
func wantOneWait(t *testing.T, p *partner, seconds int) {
	t.Helper()
	calls := p.seen()
	if len(calls) != 2 {
		t.Fatalf("the partner saw %d calls", len(calls))
	}
	late := calls[1].at.Sub(calls[0].at) - time.Duration(seconds)*time.Second
	t.Logf("the wait of %d s ended %v late", seconds, late)
	if late < 0 {
		t.Errorf("the wait of %d s ended %v early", seconds, -late)
	}
}

func TestWaitsFireOnce(t *testing.T) {
	t.Parallel()
	up, down := newNode(t, ""), newNode(t, "")
	partners := map[*node]map[int]*partner{up: {}, down: {}}
	for _, seconds := range []int{31, 1} {
		for _, n := range []*node{up, down} {
			p := newPartner(t, nil)
			partners[n][seconds] = p
			n.deploy("default", fmt.Sprint("wait", seconds), stamped(p, seconds))
			n.accept(fmt.Sprintf("default/Wait%d/start", seconds), withID(1))
		}
	}
	eventually(t, "both waits to begin", func() bool { return down.count("state=running") == 0 })
	down.kill()
	up.awaitCount("state=completed", 2)
	time.Sleep(time.Until(partners[down][31].seen()[0].at.Add(32 * time.Second)))

	down.start()
	down.awaitCount("state=completed", 2)
	for _, n := range []*node{up, down} {
		for seconds, p := range partners[n] {
			wantOneWait(t, p, seconds)
		}
	}
}

func TestCallerGetsItsReplyAfterAWaitThatHoldsNoThread(t *testing.T) {
	t.Parallel()
	n := newNode(t, oneThread)
	n.deploy("default", "p", process("P", "", wait(3), reply("first")))
	began := time.Now()
	inParallel(20, func(id int) {
		body := fmt.Sprintf(`{"id":%d,"tags":["a"],"ok":true}`, id)
		// On one thread, waits that held it would take a minute.
		if r := n.invoke("default/P/start", body, "Prefer", "wait=50"); r.status != 200 || r.body != body {
			t.Errorf("caller %d got %d: %s", id, r.status, r.body)
		}
	})
	if took := time.Since(began); took < 3*time.Second {
		t.Errorf("the replies came after %v", took)
	}
}

func TestMessageAcceptedInTimeBeatsTheTimeOutHoweverLateTheThread(t *testing.T) {
	t.Parallel()
	n := newNode(t, "receiverThreads: 1\ndomains:\n  default: {dspMaxThreads: 1}\n  other: {dspMaxThreads: 0}\n")
	p := newPartner(t, nil)
	n.deploy("default", "p", process("P", p.url, `<pick>
		<onMessage partnerLink="client" operation="approve" variable="later">`+correlated+invoke("approved", "first")+`</onMessage>
		<onAlarm><for>'PT10S'</for>`+invoke("expired", "first")+`</onAlarm></pick>`))
	n.flood("default/P/start", 2)
	n.awaitCount("state=waiting", 2)
	n.call("PUT", "/budget", `{"receiverThreads": 1, "domains": {"default": 0, "other": 1}}`).expect(t, 200)
	n.accept("default/P/approve", withID(1))
	n.awaitStuck("kind=activity&reason=timer-overdue", 2)
	n.accept("default/P/approve", withID(2))

	n.call("PUT", "/budget", `{"receiverThreads": 1, "domains": {"default": 1, "other": 0}}`).expect(t, 200)
	n.awaitCount("state=completed", 2)
	for _, call := range p.seen() {
		want(t, fmt.Sprint("order ", call.id), call.path, map[int]string{1: "/approved", 2: "/expired"}[call.id])
	}
}

func TestMessageAcceptedInTimeOnAnotherNodeBeatsTheTimeOut(t *testing.T) {
	t.Parallel()
	db := pgtest.Database(t)
	runner, other := nodeOn(t, db, ""), nodeOn(t, db, "")
	g := make(gate)
	slow, p := newPartner(t, g.hold), newPartner(t, nil)
	runner.deploy("default", "p", strings.Replace(process("P", p.url, `<flow>
		<invoke partnerLink="slow" operation="hold" inputVariable="first"/>
		<pick><onMessage partnerLink="client" operation="approve" variable="later">`+correlated+invoke("approved", "first")+`</onMessage>
		<onAlarm><until>$first/until</until>`+invoke("expired", "first")+`</onAlarm></pick></flow>`),
		"<partnerLinks>", `<partnerLinks><partnerLink name="slow" partnerRole="s" w:binding="rest" w:url="`+slow.url+`"/>`, 1))
	inTime := map[int]bool{}
	for id := range 5 {
		until := time.Now().Add(500 * time.Millisecond)
		runner.accept("default/P/start", fmt.Sprintf("<m><id>%d</id><until>%s</until></m>", id, until.Format(time.RFC3339Nano)))
		time.Sleep(time.Until(until) - 50*time.Millisecond)
		other.accept("default/P/approve", withID(id))
		inTime[id] = time.Now().Before(until)
	}
	eventually(t, "each pick", func() bool { return len(p.seen()) == 5 })
	for _, call := range p.seen() {
		if inTime[call.id] {
			want(t, fmt.Sprint("order ", call.id), call.path, "/approved")
		}
	}
}

func TestPartnersOutageParksTheOrder(t *testing.T) {
	t.Parallel()
	n := newNode(t, "")
	var status atomic.Int64
	status.Store(http.StatusServiceUnavailable)
	p := newPartner(t, func(partnerCall) int { return int(status.Load()) })
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.flood("default/P/start", 3)
	items := n.awaitStuck("kind=activity&reason=human-intervention", 3)
	want(t, "stuck", n.count("state=stuck"), 3)
	n.call("GET", "/recovery/"+items[0].ID, "").expect(t, 200, "503")

	status.Store(http.StatusOK)
	for i, action := range []string{"retry", "rethrow", "abort"} {
		n.call("POST", "/recovery/"+items[i].ID+"/"+action, "").expect(t, 200)
		n.call("POST", "/recovery/"+items[i].ID+"/"+action, "").expect(t, 409)
	}
	for _, state := range []string{"completed", "faulted", "terminated"} {
		n.awaitCount("state="+state, 1)
	}
	calls := p.seen()
	for _, call := range calls[:3] {
		want(t, "the retry has the key of its first attempt", call.key == calls[3].key, call.id == calls[3].id)
	}
}
