package domains

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/weir-engine/weir/dehydration"
)

func deploy(t *testing.T, c *Catalog, name string, upload Upload) Deployed {
	t.Helper()
	deployed, err := c.Deploy(t.Context(), DefaultDomain, name, upload)
	must(t, err)
	return deployed
}

func process(t *testing.T, c *Catalog, name string) *Process {
	t.Helper()
	found, err := c.Process(t.Context(), DefaultDomain, name)
	must(t, err)
	return found
}

func TestLifeOfADeployment(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), openCatalog(t)
	other := otherNode(t, c)
	first := zipped(t, "Order.bpel", source("Order", addressed), "Old.bpel", source("Old", addressed))
	_, err := c.Deploy(ctx, DefaultDomain, "", first)
	refusal(t, err, "name_required")
	equal(t, deploy(t, c, "shop", first).Processes, []string{"Old", "Order"})
	v1 := process(t, other, "Order").Active // a miss refreshes

	equal(t, deploy(t, c, "shop", single("Order")).Version, 2)
	must(t, other.Refresh(ctx))
	if order := process(t, other, "Order"); order.Active.Number != 2 || order.Versions[1] != v1 || process(t, other, "Old").Active != nil {
		t.Fatalf("after the second version: %+v", order)
	}
	_, err = c.Deploy(ctx, DefaultDomain, "", single("Old"))
	refusal(t, err, "process_name_taken", "Old belongs to deployment shop")

	must(t, c.Activate(ctx, DefaultDomain, "shop", 1))
	must(t, c.Retire(ctx, DefaultDomain, "shop"))
	equal(t, process(t, c, "Order").Active, nil)
	must(t, c.Activate(ctx, DefaultDomain, "shop", 0))
	equal(t, process(t, c, "Order").Active.Number, 1)
	refusal(t, c.Activate(ctx, DefaultDomain, "shop", 3), "unknown_version", "2, 1")
	sent, err := c.Bundle(ctx, DefaultDomain, "shop", 0)
	must(t, err)
	equal(t, sent, first)

	must(t, c.Delete(ctx, DefaultDomain, "shop"))
	_, err = c.Process(ctx, DefaultDomain, "Order")
	refusal(t, err, "unknown_process", "none")
	equal(t, c.Current().ProcessIDs(nil, "Order"), []int32{v1.ProcessID})
	kept, err := otherNode(t, c).Version(ctx, v1.ProcessID, v1.DeploymentID)
	must(t, err)
	equal(t, kept.Model.Name, "Order")
	_, err = c.Version(ctx, v1.ProcessID, 99)
	refusal(t, err, "unknown_version")
	equal(t, deploy(t, c, "", single("Old")).Name, "Old")
	equal(t, deploy(t, c, "shop", single("Order")).Version, 3)
}

func TestConcurrentDeploys(t *testing.T) {
	t.Parallel()
	c := openCatalog(t)
	nodes := []*Catalog{c, otherNode(t, c)}
	var revisions []int64
	c.OnChange(func(v *View) { revisions = append(revisions, v.Revision) })
	versions, rivals := make([]int, 8), make([]error, 8)
	var group sync.WaitGroup
	for i := range versions {
		group.Go(func() {
			deployed, _ := nodes[i%2].Deploy(t.Context(), DefaultDomain, "", single("Same"))
			versions[i] = deployed.Version
			_, rivals[i] = nodes[i%2].Deploy(t.Context(), DefaultDomain, fmt.Sprint("rival", i), single("Wanted"))
		})
	}
	group.Wait()
	slices.Sort(versions)
	equal(t, versions, []int{1, 2, 3, 4, 5, 6, 7, 8})
	losers := slices.DeleteFunc(rivals, func(err error) bool { return err == nil })
	equal(t, len(losers), 7)
	refusal(t, losers[0], "process_name_taken")
	if len(revisions) < 2 || !slices.IsSorted(revisions) {
		t.Errorf("listeners saw the revisions %v", revisions)
	}
}

func TestVersionThatNoLongerCompiles(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), openCatalog(t)
	deploy(t, c, "", single("Sound"))
	must(t, c.Change(ctx, func(tx *dehydration.CatalogChange) error {
		_, err := tx.AddDeployment(ctx, DefaultDomain, "Rotten", []string{"Rotten"}, Upload{File: "r.bpel", Data: []byte("<process")})
		return err
	}))
	restarted := otherNode(t, c)
	equal(t, process(t, restarted, "Sound").Active.Number, 1)
	_, err := restarted.Process(ctx, DefaultDomain, "Rotten")
	refusal(t, err, "version_unloadable", "r.bpel:1")
	equal(t, deploy(t, restarted, "", single("Rotten")).Version, 2)
	refusal(t, restarted.Activate(ctx, DefaultDomain, "Rotten", 1), "version_unloadable")
}

func TestEndpointLayers(t *testing.T) {
	t.Parallel()
	c := openCatalog(t)
	endpoint := func() Endpoint {
		version := process(t, c, "Order").Active
		return c.Current().Endpoint(version, version.Model.PartnerLinks[1])
	}
	deploy(t, c, "", single("Order"))
	equal(t, endpoint(), Endpoint{URL: "http://127.0.0.1:1/own"})

	deploy(t, c, "", zipped(t, "o.bpel", source("Order", addressed), descriptorFile,
		"processes: {Order: {audit: minimal, partners: {stock: {url: 'http://127.0.0.1:1/bundle', timeout: 5s, headers: {a: '1', b: '2'}}}}}"))
	equal(t, process(t, c, "Order").Active.AuditPayloads, false)
	changes, _, err := c.Apply(t.Context(), "w", []byte("domains: {default: {partners: {Order/stock: {url: 'http://127.0.0.1:1/site', headers: {B: '3'}}}}}"), false)
	must(t, err)
	equal(t, changes[0].String(), "domains.default.partners.Order/stock.headers.B: (none) -> (hidden)")
	equal(t, endpoint(), Endpoint{URL: "http://127.0.0.1:1/site", ByAdmin: true, Timeout: 5 * time.Second, Headers: map[string]string{"A": "1", "B": "3"}})

	must(t, c.SetBudget(t.Context(), Budget{8, map[string]int{"default": 8}}))
	equal(t, len(deploy(t, c, "", Upload{File: "o.bpel", Data: []byte(source("Order", ""))}).Warnings), 0)
	equal(t, endpoint().URL, "http://127.0.0.1:1/site")
}

func TestApplyAndBudget(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), openCatalog(t)
	file := []byte("receiverThreads: 40\ndomains: {default: {}, orders: {dspMaxThreads: 30}}\n")
	changes, _, err := c.Apply(ctx, "w", file, true)
	must(t, err)
	equal(t, changes, []Change{
		{"domains.default.dspMaxThreads", "auto (256)", "auto (10)"}, {"domains.orders.dspMaxThreads", "", "30"}, {"receiverThreads", "256", "40"},
	})
	equal(t, c.Current().Budget(), Budget{256, map[string]int{"default": 256}})

	start := func(file []byte) map[string]int {
		node := otherNode(t, c)
		_, err := node.ApplyIfChanged(ctx, "w", file)
		must(t, err)
		return node.Current().Shares
	}
	equal(t, start(file), map[string]int{"default": 10, "orders": 30})
	operators := map[string]int{"default": 0, "fresh": 8}
	must(t, c.SetBudget(ctx, Budget{8, operators}))
	equal(t, start(file), operators)
	equal(t, start(append(file, "recovery: {stuckAfter: 1m}\n"...)), map[string]int{"default": 10, "orders": 30})

	deploy(t, c, "", single("Order"))
	before := c.Current()
	refusal(t, c.SetBudget(ctx, Budget{8, map[string]int{"orders": 8}}), "domain_in_use", "default/Order")
	_, _, err = c.Apply(ctx, "w", []byte("domains: {orders: {}}"), true)
	refusal(t, err, "domain_in_use")
	refusal(t, c.SetBudget(ctx, Budget{8, map[string]int{"default": 9}}), "budget_mismatch")
	refusal(t, c.SetBudget(ctx, Budget{8, map[string]int{"default": 9, "x": -1}}), "bad_budget")
	refusal(t, c.SetBudget(ctx, Budget{8, nil}), "bad_budget")
	must(t, c.Refresh(ctx))
	if c.Current() != before {
		t.Error("a refused change made a new view")
	}
}
