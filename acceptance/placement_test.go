package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// awaitRole waits until n lists a node with the name and the role.
func (n *node) awaitRole(name, role string) {
	n.t.Helper()
	type member struct{ Name, Role string }
	eventually(n.t, fmt.Sprintf("node %s to be %s", name, role), func() bool {
		return slices.Contains(get[list[member]](n, "/nodes").Items, member{name, role})
	})
}

// placed starts a node for each profile, under the profile's name, and deploys P.
func placed(t *testing.T, settings string, p *partner, profiles ...string) (nodes []*node) {
	t.Helper()
	c := newCluster(t, settings)
	for _, profile := range profiles {
		nodes = append(nodes, c.join(profile, "--profile", profile))
	}
	nodes[0].deploySigned("P", p, invoke("work", "first"))
	for _, n := range nodes {
		n.queue("SystemDefault") // which has it look at who else is there
	}
	return nodes
}

func TestWeightsShareTheWork(t *testing.T) {
	t.Parallel()
	p := newPartner(t, nil)
	light := placed(t, "profiles: {light: {weight: 1}, heavy: {weight: 5}}", p, "light", "heavy")[0]
	light.flood("default/P/start", 600)
	light.awaitCount("state=completed", 600)
	if got := p.callsUnder("/light/"); got < 60 || got > 140 {
		t.Errorf("the node of weight 1 ran %d of 600, want about 100", got)
	}
}

func TestAHelperTakesNothingYoungerThanItsAge(t *testing.T) {
	t.Parallel()
	p := newPartner(t, nil)
	n := placed(t, "profiles: {portal: {pickupItemsOlderThan: 2s, checkWhenActive: 100ms, checkWhenInactive: 300ms}}", p, "portal")[0]
	var sentAt []time.Time
	for id := range 3 {
		sentAt = append(sentAt, time.Now())
		n.accept("default/P/start", withID(id))
		time.Sleep(400 * time.Millisecond) // so that the first comes of age while the others have not
	}
	n.awaitCount("state=completed", 3)
	for _, call := range p.seen() {
		if age := call.at.Sub(sentAt[call.id]); age < 2*time.Second {
			t.Errorf("message %d ran at the age of %v", call.id, age)
		}
	}
}

func TestAProfileHasItsOwnBudgetAndQueues(t *testing.T) {
	t.Parallel()
	const settings = "domains: {default: {queues: {P: {}, Unserved: {}}}}\nprofiles: {portal: {receiverThreads: 3, queues: [default/P]}}"
	g := make(gate)
	p := newPartner(t, g.hold)
	n := placed(t, settings, p, "portal")[0]
	n.deployCaller("Unserved", p)
	n.flood("default/Unserved/start", 2)
	n.flood("default/P/start", 10)
	p.awaitInFlight(t, 3)
	n.awaitStuck("reason=threads-busy", 7)
	g.open()
	n.awaitCount("state=completed", 10)
	_, peak := p.load()
	want(t, "most calls at once", peak, 3)

	n.awaitStuck("reason=no-node&process=Unserved", 2)
	n.weir("nodes", "list").expect(t, 0, "default/Unserved")
	n.weir("apply", "-f", writeFile(t, "weir.yaml", settings+"\nreceiverThreads: 9")).expect(t, 0, "default/Unserved")
	n.weir("apply", "-f", writeFile(t, "weir.yaml", strings.Replace(settings, "default/P", "default/Unserved", 1))).expect(t, 0)
	n.awaitCount("state=completed", 12)
}

func TestASecondChoiceWorksOnlyWhileTheFirstIsAway(t *testing.T) {
	t.Parallel()
	for name, profiles := range map[string]string{
		"standby": "{first: {failover: {group: g, priority: 1}}, second: {failover: {group: g, priority: 2}}}",
		"defer":   "{first: {}, second: {defer: all}}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPartner(t, nil)
			nodes := placed(t, "profiles: "+profiles, p, "first", "second")
			first, second := nodes[0], nodes[1]
			runs := func(onFirst, onSecond int) {
				t.Helper()
				second.flood("default/P/start", 20)
				second.awaitCount("state=completed", onFirst+onSecond)
				want(t, "runs on each node", [2]int{p.callsUnder("/first/"), p.callsUnder("/second/")}, [2]int{onFirst, onSecond})
			}
			runs(20, 0)
			first.kill()
			began := time.Now()
			runs(20, 20)
			t.Logf("the second node had done the work after %v", time.Since(began))
			first.start()
			second.queue("SystemDefault")
			runs(40, 20)
		})
	}
}

func TestDeferUnorderedKeepsTheOrderedQueues(t *testing.T) {
	t.Parallel()
	p := newPartner(t, nil)
	nodes := placed(t, `
domains: {default: {queues: {P: {}, Ordered: {ordered: true, maxConcurrent: 1}}}}
profiles: {choosy: {defer: unordered}, other: {defer: all}, plain: {queues: [default/P]}}`, p, "choosy", "other", "plain")
	nodes[0].deploySigned("Ordered", p, invoke("ordered", "first"))
	nodes[0].flood("default/P/start", 10)
	nodes[1].flood("default/Ordered/start", 10)
	nodes[0].awaitCount("state=completed", 20)
	want(t, "runs in their places", [2]int{p.callsUnder("/plain/work"), p.callsUnder("/choosy/ordered")}, [2]int{10, 10})
}

func TestAPauseWindowHoldsDispatch(t *testing.T) {
	t.Parallel()
	window := func(from, to time.Duration) string {
		now := time.Now().UTC()
		return fmt.Sprintf(`profiles: {night: {pause: [{days: [%s], from: "%s", to: "%s", zone: UTC}]}}`,
			strings.ToLower(now.Add(from).Format("Mon")), now.Add(from).Format("15:04"), now.Add(to).Format("15:04"))
	}
	n := placed(t, window(-time.Hour, time.Hour), newPartner(t, nil), "night")[0]
	n.awaitRole("night", "paused")
	n.flood("default/P/start", 3)
	n.awaitStuck("reason=no-node", 3)
	n.weir("apply", "-f", writeFile(t, "weir.yaml", window(time.Hour, 2*time.Hour))).expect(t, 0)
	n.awaitCount("state=completed", 3)
}
