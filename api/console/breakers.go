package console

import (
	"cmp"
	"slices"

	"github.com/weir-engine/weir/api/client"
	"github.com/weir-engine/weir/dehydration"
)

func (c *console) addBreakers() {
	page(c, "/breakers", "breakers", loadBreakers)
	c.addOrders("/breakers/:id", func(v *visit) []string { return []string{"breakers", v.gin.Param("id")} }, map[string]string{
		"trip":  "The breaker is open on every node, and holds its calls until it is reset.",
		"reset": "The breaker is closed on every node, and the calls that it held go on.",
	})
}

// loadBreakers puts those that are not closed first.
func loadBreakers(v *visit) ([]dehydration.Breaker, error) {
	all, err := everything[dehydration.Breaker](v, client.Get("breakers"))
	slices.SortFunc(all, func(a, b dehydration.Breaker) int {
		switch {
		case isClosed(a) == isClosed(b):
			return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Process, b.Process), cmp.Compare(a.PartnerLink, b.PartnerLink), cmp.Compare(a.ID, b.ID))
		case isClosed(a):
			return 1
		}
		return -1
	})
	return all, err
}

func isClosed(b dehydration.Breaker) bool { return b.State == dehydration.BreakerClosed }
