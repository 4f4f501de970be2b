package console

import (
	"slices"

	"github.com/weir-engine/weir/api/client"
	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/recovery"
)

type nodesPage struct {
	recovery.Cluster
	Lost []dehydration.LostNode
}

func (c *console) addNodes() {
	page(c, "/nodes", "nodes", loadNodes)
	c.addOrders("/nodes/:name", func(v *visit) []string { return []string{"nodes", v.gin.Param("name")} }, map[string]string{
		"drain":    "The node takes no more work, and hands over what it runs.",
		"activate": "The node takes work again.",
		"release":  "The node's claims are free. If it is alive, it joins again.",
	})
}

func loadNodes(v *visit) (p nodesPage, err error) {
	if p.Cluster, err = call[recovery.Cluster](v, client.Get("nodes")); err != nil {
		return p, err
	}
	lost, err := call[recovery.Page[dehydration.LostNode]](v, client.Get("lost-nodes"))
	p.Lost = lost.Items
	return p, err
}

// Lives reports whether a node of that name is in the cluster.
func (p nodesPage) Lives(name string) bool {
	return slices.ContainsFunc(p.Nodes, func(n recovery.Node) bool { return n.Name == name })
}
