package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-engine/weir/dehydration/pgtest"
)

// link is one level of a chain: it calls the next process, and replies with its answer.
func link(name, url string) string {
	return process(name, url, invoke("start", "first"), reply("answer"))
}

func operationsOf(base, domain, process string) string {
	return fmt.Sprintf("%s/api/v1/domains/%s/processes/%s/operations", base, domain, process)
}

func askAll(t *testing.T, n *node, target string) {
	t.Helper()
	answers := make(chan [2]string, 100)
	for id := range cap(answers) {
		go func() { answers <- [2]string{n.invoke(target, withID(id), "Prefer", "wait=100").body, withID(id)} }()
	}
	for range cap(answers) {
		answer := <-answers
		want(t, "the reply", answer[0], answer[1])
	}
}

func TestChainsOfCallsCannotDeadlockOnOneThread(t *testing.T) {
	t.Parallel()
	n := newNode(t, `
receiverThreads: 2
domains:
  a:
    dspMaxThreads: 1
    partners: {P0/partner: {process: P1}, P1/partner: {process: P2}, P2/partner: {process: P3}}
  b: {dspMaxThreads: 1}
`)
	for level := range 3 {
		n.deploy("a", fmt.Sprint("p", level), link(fmt.Sprint("P", level), ""))
	}
	n.deploy("a", "p3", process("P3", "", reply("first")))
	askAll(t, n, "a/P0/start")
	n.awaitCount("state=completed", 400)

	// Across domains and back, by address, with another name for the node, and with no token.
	alias := strings.Replace(n.url, "127.0.0.1", "localhost", 1)
	n.deploy("a", "q0", link("Q0", operationsOf(n.url, "b", "Q1")))
	n.deploy("b", "q1", link("Q1", operationsOf(alias, "a", "Q2")))
	n.deploy("a", "q2", link("Q2", operationsOf(alias, "b", "Q3")))
	n.deploy("b", "q3", process("Q3", "", reply("first")))
	askAll(t, n, "a/Q0/start")
	n.awaitCount("state=completed", 800)
	want(t, "left in recovery", len(n.stuck("")), 0)
}

func TestLocalCallIsSentOnceAndOutlivesACrash(t *testing.T) {
	t.Parallel()
	n := nodeOn(t, pgtest.Database(t), "domains: {default: {partners: {Parent/partner: {process: Child}}}}")
	n.deploy("default", "parent", process("Parent", "", invoke("start", "first")))
	n.deploy("default", "child", process("Child", "", receive("go"), reply("first")))
	n.flood("default/Parent/start", 200)
	n.crash()
	n.flood("default/Child/go", 200)
	n.awaitCount("process=Parent&state=completed", 200)
	want(t, "children", n.count("process=Child"), 200)
}

func TestCallerHearsOfWhateverStopsItsLocalCall(t *testing.T) {
	t.Parallel()
	n := newNode(t, `
domains:
  default:
    partners: {Hasty/partner: {process: idle/Child, timeout: 100ms}, Parent/partner: {process: idle/Child}}
  idle: {dspMaxThreads: 0}
`)
	n.deploy("default", "parent", link("Parent", ""))
	n.deploy("default", "hasty", link("Hasty", ""))
	n.invoke("default/Parent/start", withID(1)).expect(t, 500, "remoteFault", "no process")

	n.deploy("idle", "child", process("Child", "", reply("first")))
	n.invoke("default/Hasty/start", withID(1)).expect(t, 500, "remoteFault", "in time")
	caller := make(chan response)
	go func() { caller <- n.invoke("default/Parent/start", withID(2)) }()
	for _, stuck := range n.awaitStuck("reason=no-threads", 2) {
		n.call("POST", "/recovery/"+stuck.ID+"/abort", `{"note": "not today"}`).expect(t, 200)
	}
	(<-caller).expect(t, 500, "remoteFault", "not today")
	want(t, "left in recovery", len(n.stuck("")), 0)
}

func TestRetryAfterATimeOutWaitsForTheSameCallee(t *testing.T) {
	t.Parallel()
	n := newNode(t, "domains: {default: {partners: {Parent/partner: {process: Child, timeout: 2s}}}}")
	n.deploy("default", "parent", process("Parent", "", invoke("start", "first")))
	n.deploy("default", "child", process("Child", "", receive("go"), reply("first")))
	n.flood("default/Parent/start", 2)
	parked := n.awaitStuck("reason=human-intervention", 2)
	n.accept("default/Child/go", withID(1)) // one replies before the retry, and one after it
	n.awaitCount("process=Child&state=completed", 1)
	for _, stuck := range parked {
		n.call("POST", "/recovery/"+stuck.ID+"/retry", "").expect(t, 200)
	}
	n.accept("default/Child/go", withID(2))
	eventually(t, "both parents", func() bool {
		for _, stuck := range n.stuck("reason=human-intervention") { // on a slow machine it may time out again
			n.call("POST", "/recovery/"+stuck.ID+"/retry", "")
		}
		return n.count("process=Parent&state=completed") == 2
	})
	want(t, "children", n.count("process=Child"), 2)
}

func TestCallbackCrossesDomainsOnlyIfItWasAskedFor(t *testing.T) {
	t.Parallel()
	n := newNode(t, "domains: {default: {partners: {Boss/worker: {process: other/Worker}}}, other: {}}")
	for _, domain := range []string{"default", "other"} {
		n.weir("deploy", "acceptance/testdata/desk", "--domain", domain).expect(t, 0)
	}
	askToDouble(t, n)
	n.soap("other/Worker/boss", envelope(soap11, `<MessageID xmlns="http://www.w3.org/2005/08/addressing">urn:weir:call:x</MessageID>
		<ReplyTo xmlns="http://www.w3.org/2005/08/addressing"><Address>weir://local/soap/default/Boss/worker</Address></ReplyTo>`,
		`<job xmlns="urn:desk">1</job>`)).expect(t, 202)
	want(t, "where the forged one is stuck", n.awaitStuck("kind=activity&reason=human-intervention", 1)[0].Domain, "other")
	want(t, "messages that reached the other domain", len(n.stuck("domain=default")), 0)
}

func TestDeploymentReachesOnlyItsTokensDomains(t *testing.T) {
	t.Parallel()
	n := newNode(t, twoAndSix)
	n.deploy("large", "child", process("Child", "", reply("first")))
	tenant := decode[struct{ Token string }](t, n.call("POST", "/tokens", `{"name": "t", "role": "admin", "domains": ["small"]}`)).Token
	n.call("POST", "/domains/small/deployments", link("Parent", operationsOf(n.url, "large", "Child")), "Authorization", "Bearer "+tenant).expect(t, 201)
	n.invoke("small/Parent/start", withID(1)).expect(t, 500, "is not for domain large")
	want(t, "children", n.count("domain=large"), 0)
}

func TestLocalCallsWithWSDL(t *testing.T) {
	t.Parallel()
	n := newDesk(t, "partners: {Relay/next: {process: Adder}, Boss/worker: {process: Worker}}")
	n.invoke("default/Relay/add", `{"a": 1, "b": 2, "trace": "t"}`).expect(t, 200, `{"sum":3,"trace":"t"}`)
	n.invoke("default/Relay/add", `{"a": 99, "b": 2, "trace": "t"}`).expect(t, 200, `{"sum":100,"trace":"capped"}`)
	askToDouble(t, n)
}
