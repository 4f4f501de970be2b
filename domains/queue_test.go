package domains

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/xmldoc"
)

func TestQueueDefaults(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, given          string
		concurrent, capacity int
		timeout              time.Duration
		limited              bool
	}{
		{"Q", "", 15, 300, 5 * time.Minute, true},
		{"Q", "maxQueued: 10, persistent: false", 15, 10, 5 * time.Minute, true},
		{"Q", "maxInMemory: 200, maxQueued: 1000", 15, 1000, 5 * time.Minute, true},
		{"Q", "maxInMemory: 200, maxQueued: 1000, persistent: false", 15, 200, 5 * time.Minute, true},
		{"Q", "maxConcurrent: 4, maxInMemory: 20, maxQueued: 10, timeout: 0", 4, 20, 0, true},
		{SystemDefault, "", 0, backlogMax, 0, false},
		{SystemDefault, "maxConcurrent: 2", 2, backlogMax, 0, true},
		{SystemDefault, "maxQueued: 9", 0, 9, 0, true},
	} {
		q, err := viewOf(t, fmt.Sprintf("domains: {d: {queues: {%s: {%s}}}}", c.name, c.given)).Queue("d", c.name)
		must(t, err)
		equal(t, []any{q.MaxConcurrent, q.Capacity(), time.Duration(q.Timeout), q.Limited()}, []any{c.concurrent, c.capacity, c.timeout, c.limited})
	}
}

func TestMistakesInQueuesAndProfiles(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"maxConcurrent: 0": "from 1 to", "maxQueued: 0": "refuse every message", "maxQueued: lots": "whole number", "timeout: 300": "a unit",
		"orderKey: 'o:id'": "no prefixes", "orderKey: $in/id": "has a variable", "orderKey: 'a['": "customer/id",
	} {
		_, err := ParseSettings("w", []byte("domains: {d: {queues: {Q: {"+given+"}}}}"))
		equal(t, len(refusal(t, err, "invalid_settings", want)), 1)
	}
	for given, want := range map[string]string{
		"weight: 11": "1 to 10", "receiverThreads: 0": "queues: []", "defer: true": "all, unordered or none", "checkWhenActive: 0": "at least",
		"queues: [Invoice]": "write domain/queue", "queues: [default/a*]": "does not name a queue", "queues: null": "leave it out",
		"failover: {group: g}": "a group and a priority", "failover: {group: g, priority: 0}": "1 is the best",
		"pause: [{}]": "needs days or times", "pause: {days: [s]}": "not a day", "pause: {days: []}": "every day", "pause: {from: 10pm}": "time of day",
		"pause: {from: '9:00', to: '09:00'}": "differ", "pause: {days: sat, zone: Local}": "Europe/Oslo", "pause: {days: sat, zone: Oslo}": "Europe/Oslo",
	} {
		_, err := ParseSettings("w", []byte("profiles: {p: {"+given+"}}"))
		equal(t, len(refusal(t, err, "invalid_settings", want)), 1)
	}
}

func TestOrderKeys(t *testing.T) {
	t.Parallel()
	const text = `<o:order xmlns:o="urn:o" xmlns="urn:c" o:region="north"><customer><id> 7 </id><o:id>8</o:id></customer></o:order>`
	doc, err := xmldoc.Parse([]byte(text), "")
	must(t, err)
	for source, want := range map[string]string{
		"": "", "missing": "", "customer/id": "7", "/order/customer/id[2]": "8", "//id": "7", "concat(@region, '-', customer/id[2])": "north-8",
		"*/*[local-name()='id' and namespace-uri()='urn:o']": "8",
	} {
		v := viewOf(t, fmt.Sprintf("domains: {d: {queues: {Q: {orderKey: %q}}}}", source))
		q := v.Queues("d")[0]
		key, err := q.KeyOf(engine.NewMessage(doc))
		must(t, err)
		equal(t, []any{key, q.Ordered}, []any{want, source != ""})
	}
	equal(t, doc.Root().FullTag(), "o:order")
}

func TestQueueLifeCycle(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), openCatalog(t)
	apply := func(queues string) []Change {
		changes, _, err := c.Apply(ctx, "w", []byte("domains: {d: {queues: {"+queues+"}}}"), false)
		must(t, err)
		return changes
	}
	expect := func(want ...string) {
		t.Helper()
		var got []string
		for _, q := range otherNode(t, c).Current().Queues("d") {
			got = append(got, fmt.Sprintf("%s %s %d", q.Name, q.Status, q.MaxConcurrent))
			equal(t, q.DeleteSince.IsZero(), q.Status != QueuePendingDelete)
		}
		equal(t, got, want)
	}
	apply("A: {}")
	must(t, c.PutQueue(ctx, "d", "B", QueueInput{MaxConcurrent: new(2)}))
	for _, name := range []string{"A", "B", SystemDefault} {
		must(t, c.SuspendQueue(ctx, "d", name, true))
	}
	must(t, c.SetBudget(ctx, Budget{8, map[string]int{"d": 8}}))
	expect("A suspended 15", "B suspended 2", "SystemDefault suspended 0")

	changes := apply("A: {maxQueued: 2000000}")
	equal(t, slices.Contains(changes, Change{"domains.d.queues.A.maxQueued", "300", "2000000"}), true)
	must(t, c.SuspendQueue(ctx, "d", SystemDefault, false))
	must(t, c.RemoveQueue(ctx, "d", "A"))
	expect("A suspended 15", "B pending-delete 2", "SystemDefault active 0")

	refusal(t, c.SuspendQueue(ctx, "d", "B", true), "queue_pending_delete")
	refusal(t, c.DeleteQueue(ctx, "d", SystemDefault), "queue_required")
	refusal(t, c.DeleteQueue(ctx, "d", "C"), "unknown_queue", "A, B, SystemDefault")
	refusal(t, c.PutQueue(ctx, "e", "A", QueueInput{}), "unknown_domain")
	refusal(t, c.PutQueue(ctx, "d", "A", QueueInput{MaxQueued: new(-1)}), "bad_queue", "maxQueued is -1")

	apply("A: {}, B: {}")
	must(t, c.DeleteQueue(ctx, "d", "A"))
	expect("A pending-delete 15", "B active 15", "SystemDefault active 0")
	must(t, c.RemoveQueue(ctx, "d", "A"))
	expect("B active 15", "SystemDefault active 0")
}

func TestEveryProcessHasOneQueue(t *testing.T) {
	t.Parallel()
	c, random := openCatalog(t), rand.New(rand.NewPCG(5, 6))
	groups := map[string]string{"A": "sales", "B": "sales", "C": "A", "D": "other"}
	for name, group := range groups {
		deploy(t, c, "", zipped(t, name+".bpel", source(name, addressed), descriptorFile, fmt.Sprintf("processes: {%s: {group: %s}}", name, group)))
	}
	for range 20 {
		file, chosen := "domains:\n default:\n  queues:\n", map[string]bool{SystemDefault: true}
		for _, name := range []string{"A", "B", "C", "sales"} {
			if chosen[name] = random.IntN(2) == 0; chosen[name] {
				file += "   " + name + ":\n"
			} else if _, err := c.Current().Queue(DefaultDomain, name); err == nil {
				must(t, c.DeleteQueue(t.Context(), DefaultDomain, name))
				must(t, c.RemoveQueue(t.Context(), DefaultDomain, name))
			}
		}
		_, _, err := c.Apply(t.Context(), "w", []byte(file), false)
		must(t, err)
		v, all := c.Current(), []int32{}
		for _, q := range v.Queues(DefaultDomain) {
			all = append(all, q.ProcessIDs...)
			for _, id := range q.ProcessIDs {
				name := v.ProcessByID(id).Name
				order := []string{name, groups[name], SystemDefault}
				equal(t, q.Name, order[slices.IndexFunc(order, func(queue string) bool { return chosen[queue] })])
				equal(t, v.QueueOf(id), q)
			}
		}
		slices.Sort(all)
		equal(t, all, v.ProcessIDs(nil, ""))
	}
	equal(t, c.Current().QueueOf(-1).Name, SystemDefault)
}
