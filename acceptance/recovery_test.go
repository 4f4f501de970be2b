package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// noBreaker keeps every failed call a matter for an operator.
const noBreaker = "breaker: {failures: 1000000}"

func (n *node) act(i item, action, body string) response {
	return n.call("POST", "/recovery/"+i.ID+"/"+action, body)
}

// as makes a token, and gives the header that uses it.
func (n *node) as(name, role, domain string) []string {
	n.t.Helper()
	made := n.call("POST", "/tokens", fmt.Sprintf(`{"name": %q, "role": %q, "domains": [%q]}`, name, role, domain)).expect(n.t, 201)
	return []string{"Authorization", "Bearer " + decode[struct{ Token string }](n.t, made).Token}
}

func TestEachActionOnAnActivity(t *testing.T) {
	t.Parallel()
	n := tuned(t, noBreaker)
	var p *partner
	p = newPartner(t, func(call partnerCall) int {
		again := slices.ContainsFunc(p.seen(), func(c partnerCall) bool { return c.path == call.path && c.id == call.id && c.at.Before(call.at) })
		if call.path == "/charge" && call.id < 10 && !again {
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	n.deploy("default", "p", process("P", p.url,
		`<scope><sequence>`+invoke("check", "first")+invoke("charge", "first")+`</sequence></scope>`, invoke("tell", "answer"), invoke("end", "first")))
	for i, c := range []struct{ action, body, state, calls string }{
		{"retry", ``, "completed", "/charge 1 /tell 1 /end 1"},
		{"retry", `{"payload": "{\"id\": 20}"}`, "completed", "/charge 20 /tell 20 /end 2"},
		{"continue", `{"payload": "<m><id>30</id></m>", "variables": {"first": {"id": 31}}}`, "completed", "/tell 30 /end 31"},
		{"replay", `{"variables": {"first": "<m><id>40</id></m>"}}`, "completed", "/check 40 /charge 40 /tell 40 /end 40"},
		{"rethrow", ``, "faulted", ""},
		{"abort", `{"note": "a test order"}`, "terminated", ""},
	} {
		n.accept("default/P/start", withID(i+1))
		parked := n.awaitStuck("reason=human-intervention", 1)[0]
		for _, bad := range [][3]string{
			{"retry", `{"payload": "<m>"}`, "invalid_payload"},
			{"continue", `{"payload": "{"}`, "invalid_payload"},
			{"rethrow", `{"payload": "<m/>"}`, "payload_unused"},
			{"abort", `{"variables": {"first": 1}}`, "variables_unused"},
			{"retry", `{"variables": {"nowhere": 1}}`, "nowhere"},
		} {
			n.act(parked, bad[0], bad[1]).expect(t, 422, bad[2])
		}
		n.act(parked, "recover", "").expect(t, 409, "action_not_possible")
		n.weir("recovery", "show", parked.ID).expect(t, 0, withID(i+1), "A retry is safe", "Failed:")

		before := len(p.seen())
		n.act(parked, c.action, c.body).expect(t, 200)
		n.awaitCount(fmt.Sprintf("key=%d&state=%s", i+1, c.state), 1)
		var calls []string
		for _, call := range p.seen()[before:] {
			calls = append(calls, fmt.Sprint(call.path, " ", call.id))
		}
		want(t, "calls after "+c.action+c.body, strings.Join(calls, " "), c.calls)
	}
}

func TestRecoverACallbackAndResubmit(t *testing.T) {
	t.Parallel()
	n := newNode(t, "")
	n.deploy("default", "p", process("P", "", receive("go")))
	n.accept("default/P/start", withID(1))
	n.accept("default/P/go", `{"id": 7}`)
	stray := n.awaitStuck("reason=no-matching-instance", 1)[0]
	n.act(stray, "recover", `{"payload": "<m"}`).expect(t, 422)
	n.act(stray, "recover", "").expect(t, 409, "still_unmatched")
	want(t, "its payload", get[item](n, "/recovery/"+stray.ID).Payload, `{"id":7}`)
	n.act(stray, "recover", `{"payload": "{\"id\": 8}"}`).expect(t, 200, "still matches nothing")
	latin1 := writeFile(t, "edit.xml", "<?xml version='1.0' encoding='ISO-8859-1'?><m><id>1</id><by>Ren\xe9</by></m>")
	n.weir("recovery", "recover", stray.ID, "--payload", "@"+latin1, "--note", "a typo").expect(t, 0)
	n.awaitCount("state=completed", 1)
	instance := n.message(stray.ID).InstanceID
	n.weir("instances", "show", instance).expect(t, 0, "René")

	type deed struct{ Action, Note, OldPayload string }
	want(t, "the last change", get[list[deed]](n, "/operator-log").Items[0], deed{"recover", "a typo", `{"id":8}`})
	n.weir("instances", "resubmit", instance).expect(t, 0, "as message")
	n.awaitCount("key=1&state=waiting", 1)
}

func TestUnderLoadOnlyStuckWorkIsListedAndOneOperatorWins(t *testing.T) {
	t.Parallel()
	const stuck, load = 20, 1500
	n := newNode(t, "receiverThreads: 8\nrecovery: {stuckAfter: 5m}\ndomains: {default: {partners: {P/partner: {"+noBreaker+"}}}}")
	down, up := flaky(t)
	n.deploy("default", "p", process("P", down.url, invoke("charge", "first")))
	n.deploy("default", "q", process("Q", newPartner(t, nil).url, invoke("one", "first"), invoke("two", "first")))
	n.flood("default/P/start", stuck)
	parked := n.awaitStuck("reason=human-intervention", stuck)
	up.Store(true)

	flooded := make(chan struct{})
	go func() {
		n.flood("default/Q/start", load)
		close(flooded)
	}()
	defer func() { <-flooded }()
	for i, one := range parked {
		want(t, "items listed", len(get[list[item]](n, "/recovery").Items), stuck-i)
		var statuses [2]int
		inParallel(2, func(operator int) { statuses[operator-1] = n.act(one, "retry", "").status })
		slices.Sort(statuses[:])
		want(t, "the operators' answers", statuses, [2]int{200, 409})
	}
	n.awaitCount("state=completed", stuck+load)
	want(t, "calls", len(down.seen()), 2*stuck)
}

func TestTheOperatorLogAndBulkJobsKeepToDomains(t *testing.T) {
	t.Parallel()
	n := newNode(t, "domains: {default: {dspMaxThreads: auto}, away: {dspMaxThreads: auto}}")
	for _, domain := range []string{"default", "away"} {
		n.deploy(domain, "p", process("P", "", receive("go")))
		n.accept(domain+"/P/go", withID(1))
	}
	here, away := n.as("here", "operator", "default"), n.as("away", "operator", "away")
	n.call("POST", "/recovery/bulk", `{"action": "abort", "filter": {"domain": "default"}}`, away...).expect(t, 403)
	n.call("POST", "/recovery/bulk", `{"action": "abort", "filter": {"olderThan": "0s"}}`, away...).expect(t, 422, "filter_required")
	id := n.startBulk(`{"action": "abort", "filter": {"olderThan": "0s"}, "all": true, "note": "strays"}`, away...)
	want(t, "the job", n.awaitBulk(id), bulkJob{State: "completed", Total: 1, Done: 1})
	want(t, "what is left", n.awaitStuck("", 1)[0].Domain, "default")
	for _, request := range [][2]string{{"GET", ""}, {"GET", "/items"}, {"DELETE", ""}} {
		n.call(request[0], "/recovery/bulk/"+id+request[1], "", here...).expect(t, 404)
	}
	n.call("GET", "/recovery/bulk", "", here...).expect(t, 200, `{"items":[]}`)
	n.call("GET", "/recovery/bulk", "", away...).expect(t, 200, id)

	type deed struct{ Who, Action, Note string }
	seen := func(headers []string) string {
		return fmt.Sprint(decode[list[deed]](t, n.call("GET", "/operator-log", "", headers...)).Items[0])
	}
	n.call("POST", "/domains/default/deployments/p/retire", "", "Weir-Note", "old").expect(t, 200)
	want(t, "away's last change", seen(away), "{away startBulk strays}")
	want(t, "the other's", seen(here), seen(nil))
	all := n.weir("operator-log").expect(t, 0, "retire", "old", "createToken", "here, as operator of default", "p, version 1")
	want(t, "a secret in the log", strings.Contains(all.body, strings.TrimPrefix(here[1], "Bearer ")), false)
}

func TestAnEditThatBreaksItsSchemaIsRefused(t *testing.T) {
	t.Parallel()
	n := newDesk(t, "")
	n.accept("default/Boss/done", `<result xmlns="urn:desk">5</result>`)
	stray := n.awaitStuck("reason=no-matching-instance", 1)[0]
	for _, bad := range []string{`<result xmlns='urn:desk'>five</result>`, `<job xmlns='urn:desk'>5</job>`} {
		n.act(stray, "recover", `{"payload": "`+bad+`"}`).expect(t, 422, "invalid_payload")
	}
	n.call("GET", "/recovery/"+stray.ID, "").expect(t, 200, ">5</result>")
}
