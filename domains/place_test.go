package domains

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-engine/weir/dehydration"
)

var saturdayNoon = time.Date(2027, time.March, 27, 12, 0, 0, 0, time.UTC)

// viewOf goes through the stored form.
func viewOf(t *testing.T, text string) *View {
	t.Helper()
	stored, err := json.Marshal(parse(t, text))
	must(t, err)
	v, err := newView(dehydration.Catalog{Settings: stored, QueueStates: []byte("{}")})
	must(t, err)
	return v
}

// nodesOf reads profile or profile:state for each node. A node's id is its place.
func nodesOf(text string) (nodes []dehydration.Node) {
	for i, word := range strings.Fields(text) {
		parts := strings.Split(word+":active", ":")
		nodes = append(nodes, dehydration.Node{ID: dehydration.NodeID(i), Name: parts[0], Profile: parts[0], State: dehydration.NodeState(parts[1])})
	}
	return nodes
}

const placing = `
domains: {big: {}, d: {dspMaxThreads: 6, queues: {Q: {}, Keyed: {ordered: true}}}, still: {dspMaxThreads: 0}}
profiles:
  any:
  heavy: {weight: 5}
  other: {queues: big}
  tiny: {receiverThreads: 1}
  late: {pickupItemsOlderThan: 30m, checkWhenActive: 5s}
  lazy: {defer: all}
  picky: {defer: unordered}
  first: {failover: {group: g, priority: 1}}
  second: {failover: {group: g, priority: 2}}
  resting: {failover: {group: g, priority: 1}, pause: {days: sat}}
  narrow: {failover: {group: g, priority: 1}, queues: [d/Keyed, d/Typo]}
`

func TestPlace(t *testing.T) {
	t.Parallel()
	v := viewOf(t, placing)
	for _, c := range []struct{ queue, nodes, takers, why, roles string }{
		{"Q", "", "[]", "no node is live", ""},
		{"Q", "any heavy other", "[{0 1 0s} {1 5 0s}]", "", "working working working"},
		{"Q", "other gone", "[]", "not in the profile", "working idle"},
		{"Q", "tiny", "[]", "raise the profile's receiverThreads", "working"},
		{"Q", "any:drained other", "[]", "node any is drained", "drained working"},
		{"Q", "late any:stopping", "[{0 1 30m0s}]", "only after 30m", "working stopping"},
		{"Q", "lazy picky any", "[{2 1 0s}]", "", "working working working"},
		{"Keyed", "lazy picky any", "[{1 1 0s} {2 1 0s}]", "", "working working working"},
		{"Q", "lazy late any:pressured", "[{0 1 0s} {1 1 30m0s}]", "", "working working pressured"},
		{"Q", "second first first", "[{1 1 0s} {2 1 0s}]", "", "standby working working"},
		{"Q", "second first:drained", "[{0 1 0s}]", "", "working drained"},
		{"Q", "second resting", "[]", "node resting is paused", "standby paused"},
		{"Q", "second narrow", "[]", "on standby in failover group g", "standby working"},
	} {
		nodes := nodesOf(c.nodes)
		got := v.Place(v.queues[qualifiedName{"d", c.queue}], nodes, saturdayNoon)
		if fmt.Sprint(got.Takers) != c.takers || !strings.Contains(got.Why, c.why) || (got.Obstacle == ObstacleNoNode) != (c.why != "") {
			t.Errorf("%+v gives %+v", c, got)
		}
		for i, role := range strings.Fields(c.roles) {
			equal(t, v.Role(nodes[i], nodes, saturdayNoon), role)
		}
	}
	equal(t, v.Place(v.Queues("still")[0], nodesOf("any"), saturdayNoon).Obstacle, ObstacleNoThreads)
	equal(t, v.Place(&Queue{Domain: "d", Status: QueueSuspended}, nodesOf("any"), saturdayNoon).Obstacle, ObstacleSuspended)
	equal(t, []time.Duration{v.CheckEvery("late", true), v.CheckEvery("late", false)}, []time.Duration{5 * time.Second, 0})
	must(t, v.CheckProfile(""))
	refusal(t, v.CheckProfile("gone"), "unknown_profile", "any, first")
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	says := func(warnings []string, phrases ...string) {
		t.Helper()
		if !slices.EqualFunc(warnings, phrases, strings.Contains) {
			t.Errorf("got %q, want %q", warnings, phrases)
		}
	}
	const typo, uneven = "d/Typo, which does not exist", "first and narrow serve different queues (big/SystemDefault, d/Q, d/SystemDefault)"
	v := viewOf(t, placing)
	says(v.Warnings(nodesOf("resting")), typo, uneven)
	says(v.Warnings(nodesOf("gone other narrow")), "profile gone, which is gone", "queue d/Q", "queue d/SystemDefault", typo, uneven)
	says(viewOf(t, "").Warnings(nil))

	c := openCatalog(t)
	file := []byte("domains: {a: {}, b: {}}\nprofiles: {p: {queues: a, pause: {days: sun}}}")
	for _, dryRun := range []bool{true, false} {
		changes, warnings, err := c.Apply(t.Context(), "w", file, dryRun)
		must(t, err)
		says(warnings, "no profile serves queue b/SystemDefault")
		equal(t, slices.Contains(changes, Change{"profiles.p.pause.1.days", "", "[sun]"}), true)
	}
	refusal(t, c.SetBudget(t.Context(), Budget{8, map[string]int{"b": 8}}), "domain_in_use", "profile p")
	must(t, c.SetBudget(t.Context(), Budget{8, map[string]int{"a": 8}}))
	must(t, c.Current().CheckProfile("p"))
}

// Oslo's clocks go forward on the Sunday.
func TestPauseWindows(t *testing.T) {
	t.Parallel()
	v := viewOf(t, `profiles: {p: {pause: [{days: [sat, sun], from: "22:00", to: "06:00", zone: Europe/Oslo}, {days: wed-thurs}]}}`)
	for at, want := range map[string]bool{
		"03-27 02:00": false, "03-27 20:59": false, "03-27 21:00": true, "03-28 03:59": true, "03-28 04:00": false, "03-28 20:00": true,
		"03-29 03:59": true, "03-29 21:00": false, "03-30 23:59": false, "03-31 00:00": true, "04-01 23:59": true, "04-02 00:00": false,
	} {
		now, err := time.Parse(time.DateTime, "2027-"+at+":00")
		must(t, err)
		if v.AlertsPaused("p", now) != want {
			t.Errorf("at %s UTC, paused should be %v", at, want)
		}
	}
}

func TestAProfilesSharesSumToItsBudget(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		served, budget := []string{"a"}, 1+random.IntN(500)
		for _, domain := range []string{"b", "c"} {
			if random.IntN(2) == 0 {
				served = append(served, domain)
			}
		}
		v := viewOf(t, fmt.Sprintf("domains: {a: {}, b: {dspMaxThreads: %d}, c: {dspMaxThreads: %d}}\nprofiles: {p: {receiverThreads: %d, queues: [%s]}}",
			random.IntN(3), random.IntN(250), budget, strings.Join(served, ", ")))
		threads, shares := v.SharesOf("p")
		equal(t, []int{threads, total(shares), len(shares)}, []int{budget, budget, 3})
		for domain, share := range shares {
			equal(t, share > 0 && (!slices.Contains(served, domain) || v.Shares[domain] == 0), false)
		}
		_, shares = v.SharesOf("")
		equal(t, shares, v.Shares)
	}
}

func TestOneFailoverTierWorksOrTwoIfItShares(t *testing.T) {
	t.Parallel()
	file := []byte("profiles:\n")
	for i := range 8 {
		file = fmt.Appendf(file, " p%d: {failover: {group: g, priority: %d, share: %v}}\n", i, 1+i/2, i%2 == 1)
	}
	v, random := viewOf(t, string(file)), rand.New(rand.NewPCG(9, 10))
	for range 1000 {
		var words []byte
		for range random.IntN(7) {
			words = fmt.Appendf(words, " p%d:%s", random.IntN(8), []string{"active", "active", "drained"}[random.IntN(3)])
		}
		nodes := nodesOf(string(words))
		byPriority, sharing := make([][]Taker, 5), make([]bool, 5)
		for _, node := range nodes {
			if f := v.Settings.Profiles[node.Profile].Failover; node.State == dehydration.NodeActive {
				byPriority[f.Priority] = append(byPriority[f.Priority], Taker{Node: node.ID, Weight: 1})
				sharing[f.Priority] = sharing[f.Priority] || f.Share
			}
		}
		var want []Taker
		for priority, tier := range byPriority {
			second := want != nil
			if want = append(want, tier...); tier != nil && (second || !sharing[priority]) {
				break
			}
		}
		slices.SortFunc(want, func(a, b Taker) int { return int(a.Node - b.Node) })
		equal(t, v.Place(v.Queues(DefaultDomain)[0], nodes, saturdayNoon).Takers, want)
	}
}
