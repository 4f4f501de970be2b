package acceptance

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

type bulkJob struct {
	State                                                                     string
	Total, Pending, Done, Possible, NoLongerStuck, Refused, Failed, Cancelled int
}

func (n *node) startBulk(body string, headers ...string) string {
	n.t.Helper()
	return decode[struct{ ID string }](n.t, n.call("POST", "/recovery/bulk", body, headers...).expect(n.t, 202)).ID
}

func (n *node) awaitBulk(id string) (job bulkJob) {
	n.t.Helper()
	eventually(n.t, "the bulk job to end", func() bool {
		job = get[bulkJob](n, "/recovery/bulk/"+id)
		return job.State == "completed" || job.State == "cancelled"
	})
	return job
}

// outage leaves count instances parked at a partner that is down.
func outage(t *testing.T, count int) (n *node, p *partner, up *atomic.Bool) {
	t.Helper()
	n = tuned(t, noBreaker+", maxConcurrent: 1000")
	p, up = flaky(t)
	n.deploy("default", "p", process("P", p.url, invoke("charge", "first")))
	n.flood("default/P/start", count)
	n.awaitCount("state=stuck", count)
	return n, p, up
}

func TestBulkRetrySurvivesAKill(t *testing.T) {
	t.Parallel()
	const count = 2000
	n, p, up := outage(t, count)
	up.Store(true)
	id := n.startBulk(`{"action": "retry", "filter": {"reason": "human-intervention"}, "rate": 1000}`)
	eventually(t, "some retries", func() bool { return len(p.seen()) > count+150 })
	n.crash()
	want(t, "the job", n.awaitBulk(id), bulkJob{State: "completed", Total: count, Done: count})
	n.awaitCount("state=completed", count)
}

func TestBulkDryRunRateAndCancel(t *testing.T) {
	t.Parallel()
	const count = 30
	n, p, up := outage(t, count)
	n.call("POST", "/recovery/bulk", `{"action": "retry", "rate": -1}`).expect(t, 422, "bad_rate")
	n.call("POST", "/recovery/bulk", `{"action": "mend"}`).expect(t, 422, "unknown_action")
	n.weir("recovery", "bulk", "retry", "--reason", "queue-at-limit").expect(t, 0, "none match")
	n.weir("recovery", "bulk", "abort", "--dry-run").expect(t, 0, "30 possible")
	n.weir("recovery", "bulk", "recover").expect(t, 1, "30 refused")
	want(t, "calls so far", len(p.seen()), count)

	began := time.Now()
	n.weir("recovery", "bulk", "retry", "--rate", "19").expect(t, 0, "30 done")
	want(t, "it kept to its rate", time.Since(began) > (count-1)*time.Second/19, true)
	eventually(t, "the retries", func() bool { return len(p.seen()) == 2*count })
	parked := n.awaitStuck("reason=human-intervention", count)

	up.Store(true)
	id := n.startBulk(`{"action": "retry", "rate": 0.1}`)
	n.awaitCount("state=completed", 1)
	n.weir("recovery", "bulk", "cancel", id).expect(t, 0)
	job := n.awaitBulk(id)
	want(t, "the job", job, bulkJob{State: "cancelled", Total: count, Done: job.Done, Cancelled: count - job.Done})
	n.call("DELETE", "/recovery/bulk/"+id, "").expect(t, 409)
	n.awaitCount("state=stuck", job.Cancelled)
	page := get[list[item]](n, fmt.Sprintf("/recovery/bulk/%s/items?outcome=cancelled&limit=%d", id, job.Cancelled-1))
	want(t, "the last page", get[list[item]](n, "/recovery/bulk/"+id+"/items?after="+page.Next).Items[0].ID, parked[count-1].ID)
}

func TestBulkRepeatsCallsInDoubtOnlyWhenTheyAreNamed(t *testing.T) {
	t.Parallel()
	n := tuned(t, "idempotent: false")
	var mended atomic.Bool
	p := newPartner(t, func(partnerCall) int {
		if !mended.Swap(true) {
			panic(http.ErrAbortHandler)
		}
		return http.StatusOK
	})
	n.deploy("default", "p", process("P", p.url, invoke("charge", "first")))
	n.accept("default/P/start", withID(1))
	doubtful := n.awaitStuck("reason=in-doubt", 1)[0]
	n.call("GET", "/recovery/"+doubtful.ID, "").expect(t, 200, `"retrySafe":false`, "not safe")
	want(t, "the job", n.awaitBulk(n.startBulk(`{"action": "retry"}`)), bulkJob{State: "completed", Total: 1, Refused: 1})
	n.weir("recovery", "bulk", "retry", "--reason", "in-doubt").expect(t, 0, "1 done")
	n.awaitCount("state=completed", 1)
}
