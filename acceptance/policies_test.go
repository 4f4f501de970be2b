package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// policy is a file of one policy, whose action for any fault is on line 3.
func policy(id, action string) string {
	return fmt.Sprintf(`<faultPolicy id=%q xmlns="http://schemas.oracle.com/bpel/faultpolicy">
		<Conditions><faultName><condition><action ref="a"/></condition></faultName></Conditions>
		<Actions><Action id="a">%s</Action></Actions></faultPolicy>`, id, action)
}

func folder(t *testing.T, namesAndContents ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(namesAndContents); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, namesAndContents[i]), []byte(namesAndContents[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// answering fails each call with the status that is its id, and takes any other.
func answering(t *testing.T) *partner {
	return newPartner(t, func(call partnerCall) int { return max(call.id, http.StatusOK) })
}

func TestRetriesBackOffAcrossARestartAndThenWaitForAnOperator(t *testing.T) {
	t.Parallel()
	n, p := newNode(t, ""), answering(t)
	n.weir("deploy", folder(t, "P.bpel", process("P", p.url, invoke("charge", "first")), "fault-bindings.xml", bindAll, "fault-policies.xml",
		policy("P", "<retry><retryCount>3</retryCount><retryInterval>1</retryInterval><exponentialBackoff/></retry>")), "--name", "p").expect(t, 0)
	sent := n.accept("default/P/start", withID(503))
	eventually(t, "the last delay to be stored", func() bool {
		return strings.Contains(n.call("GET", "/instances/"+n.message(sent).InstanceID+"/audit", "").body, "retry 3 of 3")
	})
	n.crash()

	parked := n.awaitStuck("reason=human-intervention", 1)[0]
	calls := p.seen()
	want(t, "calls", len(calls), 4)
	for i, call := range calls[1:] {
		gap, least := call.at.Sub(calls[i].at), time.Second<<i
		if t.Logf("gap %d: %s", i+1, gap); gap < least {
			t.Errorf("gap %d is under %s", i+1, least)
		}
		want(t, "the key", call.key, calls[0].key)
	}
	n.call("POST", "/recovery/"+parked.ID+"/retry", `{"payload": "<m><id>1</id></m>"}`).expect(t, 200)
	n.awaitCount("state=completed", 1)
	want(t, "the edited call has the old key", p.seen()[4].key == calls[0].key, false)
}

func TestADomainsPoliciesChangeWhileInstancesRun(t *testing.T) {
	t.Parallel()
	const policies, bindings = "/domains/default/fault-policies", "/domains/default/fault-bindings"
	n, p := newNode(t, ""), answering(t)
	source := process("P", p.url, invoke("charge", "first"))
	borrower := folder(t, "P.bpel", source, "fault-bindings.xml", bindAll)
	n.weir("deploy", borrower, "--name", "p").expect(t, 1, "fault-bindings.xml:1", `no policy "P"`)
	n.call("GET", policies, "").expect(t, 404)
	n.call("PUT", bindings, bindAll).expect(t, 422, "unknown_policy", `"line":1`)
	n.call("PUT", policies, policy("P", "<humanIntervention/>")).expect(t, 200)
	n.weir("deploy", borrower, "--name", "p").expect(t, 0)

	n.call("PUT", policies, policy("P", "<abort>")).expect(t, 422, "malformed_xml", `"line":3`)
	n.call("PUT", policies, policy("P", `<enqueue uri="q"/>`)).expect(t, 422, "not_supported", `"line":3`)
	n.call("PUT", policies, bindAll).expect(t, 422, "invalid_policy")
	n.call("PUT", policies, "<faultPolicies/>").expect(t, 422, "p/fault-bindings.xml")
	n.call("DELETE", policies, "").expect(t, 422, "unknown_policy")
	n.accept("default/P/start", withID(404))
	parked := n.awaitStuck("reason=human-intervention", 1)[0]
	n.call("POST", "/recovery/"+parked.ID+"/retry", `{"payload": "<m>"}`).expect(t, 422)
	want(t, "the item after a malformed edit", n.awaitStuck("reason=human-intervention", 1)[0].ID, parked.ID)

	n.call("PUT", policies, policy("P", "<abort/>")).expect(t, 200)
	n.call("POST", "/recovery/"+parked.ID+"/retry", "").expect(t, 200)
	n.awaitCount("state=terminated", 1)

	n.weir("deploy", folder(t, "P.bpel", source, "fault-bindings.xml", bindAll, "fault-policies.xml", policy("P", "<rethrowFault/>")), "--name", "p").expect(t, 0)
	n.call("PUT", bindings, bindAll).expect(t, 200)
	n.accept("default/P/start", withID(405))
	n.awaitCount("state=faulted", 1)
	n.call("PUT", bindings+"?override=true", bindAll).expect(t, 200)
	n.accept("default/P/start", withID(406))
	n.awaitCount("state=terminated", 2)

	n.call("PUT", policies, policy("Q", "<replayScope/>")).expect(t, 200, `["P","Q"]`)
	n.weir("policies", "show").expect(t, 0, "<abort/>", "<replayScope/>", "before the bundles' own")
	n.call("PUT", policies, "<faultPolicies/>").expect(t, 422, "unknown_policy")
	n.weir("policies", "delete").expect(t, 0)
	n.weir("policies", "show", "--bindings").expect(t, 1, "has no fault-bindings.xml")
}

func TestThePolicySampleIsExplainedAndRehearsed(t *testing.T) {
	t.Parallel()
	n := &node{t: t}
	explain := func(args ...string) response {
		return n.weir(append([]string{"policies", "explain", "samples/charge", "--process", "Charge", "--partner", "bank"}, args...)...)
	}
	t.Log(explain("--fault", "bpelx:remoteFault").expect(t, 0, "Patient", "partner link bank", "fault-policies.xml:5", "4s", "7s", "Then humanIntervention").body)
	explain("--fault", "bindingFault", "--code", "402").expect(t, 0, "fault-policies.xml:8", "tell")
	explain("--fault", "bindingFault", "--code", "404").expect(t, 0, "no condition matches")
	explain("--fault", "remoteFault", "--partner", "bnak").expect(t, 1, "--partner bank")
	n.weir("run", "samples/charge", "charge", "--mocks", "samples/charge/outage.yaml").expect(t, 0, "retry 2 of 3 in 2s", "R-1")
}

// These sets are not ours to copy, so the test needs them beside the repository.
func TestRealPolicySets(t *testing.T) {
	t.Parallel()
	sets, _ := filepath.Glob("../../shared/realworld/*/fault-policies-1[01]g")
	if len(sets) != 2 {
		t.Skip("the real policy sets are not at hand")
	}
	old, newer := strings.TrimPrefix(sets[0], "../"), strings.TrimPrefix(sets[1], "../")
	n, p := newNode(t, ""), answering(t)
	explain := func(set, fault string, args ...string) response {
		return n.weir(append([]string{"policies", "explain", set, "--process", "P", "--partner", "L", "--fault", fault}, args...)...)
	}
	const insert, tasks = "{http://xmlns.oracle.com/pcbpel/adapter/db/insert/}insert_plt", "{http://xmlns.oracle.com/bpel/workflow/taskQueryService}TaskQueryService_PL"
	explain(old, "remoteFault", "--port-type", insert).expect(t, 0, "DefaultPolicy", "4m16s", "Then abort")
	explain(old, "bindingFault", "--port-type", insert).expect(t, 0, "Then rethrowFault")
	explain(old, "bindingFault", "--port-type", tasks).expect(t, 0, "HWFAPIPolicy", "2s", "Then rethrowFault")
	explain(old, "remoteFault").expect(t, 0, "no condition matches")
	explain(newer, "bindingFault", "--code", "20001").expect(t, 0, "Then abort")

	n.deploy("default", "p", process("P", p.url, invoke("charge", "first")))
	n.weir("policies", "set", old).expect(t, 0, "CreditCardPolicy, DefaultPolicy, HWFAPIPolicy")
	n.call("PUT", "/domains/default/fault-bindings", strings.Replace(bindAll, `"P"`, `"HWFAPIPolicy"`, 1)).expect(t, 200)
	n.accept("default/P/start", withID(404))
	n.awaitCount("state=faulted", 1)
	want(t, "calls", len(p.seen()), 3)

	n.weir("policies", "delete").expect(t, 0)
	n.weir("policies", "set", newer).expect(t, 0, "POProcessingFaults", "runs no Java")
	n.accept("default/P/start", withID(503))
	n.awaitStuck("reason=human-intervention", 1)
	n.accept("default/P/start", withID(405))
	n.awaitCount("state=faulted", 2)
}
