package compile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir-engine/weir/engine/model"
)

// joinsMax bounds the sets that one activity may join. Each may be initiated or not, so its
// messages have a key for every combination.
const joinsMax = 6

// routingPlan gathers, without repeats, how messages find instances.
type routingPlan struct {
	lookups map[string]bool // each written out in full
	routes  map[string]bool
}

// planRouting works out the keys of every operation, for messages and for instances.
func (c *compiler) planRouting() {
	plan := routingPlan{lookups: map[string]bool{}, routes: map[string]bool{}}
	for _, op := range c.p.Operations {
		slices.SortStableFunc(op.Inbounds, func(a, b *model.Inbound) int { return cmp.Compare(a.Line, b.Line) })
		for _, in := range op.Inbounds {
			c.planInbound(plan, in)
		}
		slices.SortStableFunc(op.Lookups, func(a, b model.Lookup) int {
			return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(c.describe(op, a), c.describe(op, b)))
		})
		op.Reads = c.readsOf(op)
	}
	slices.SortStableFunc(c.p.Operations, func(a, b *model.Operation) int { return cmp.Compare(a.Inbounds[0].Line, b.Inbounds[0].Line) })
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(maps.Keys(plan.lookups)), "\n")))
	c.p.Routing = hex.EncodeToString(sum[:8])
}

func (c *compiler) planInbound(plan routingPlan, in *model.Inbound) {
	var required, joined model.Lookup
	for _, correlation := range in.Correlations {
		switch {
		case correlation.Initiate == model.InitiateJoin:
			joined = append(joined, correlation)
		case correlation.Initiate == model.InitiateYes:
		case c.sets[correlation.Set].initiated:
			required = append(required, correlation)
		default:
			c.atLine(in.Line).warnf("set_never_initiated", `nothing initiates correlation set %s, so a message here raises correlationViolation; `+
				`write initiate="yes" where its value first appears`, correlation.Set.Name)
		}
	}
	if len(joined) > joinsMax {
		c.atLine(in.Line).errorf(codeUnsupported, "an activity may join at most %d correlation sets; combine some, with concat() in a w:key", joinsMax)
		return
	}
	for initiated := range 1 << len(joined) {
		lookup, route := slices.Clone(required), model.Route{Operation: in.Operation}
		for i, correlation := range joined {
			if initiated>>i&1 == 1 {
				lookup = append(lookup, correlation)
			} else {
				route.Unless = append(route.Unless, correlation.Set)
			}
		}
		// With no set to go by, a message for a start activity makes a new instance.
		if len(lookup) > 0 || !in.Starts {
			c.addRoute(plan, lookup, route)
		}
	}
}

func (c *compiler) addRoute(plan routingPlan, lookup model.Lookup, route model.Route) {
	slices.SortFunc(lookup, func(a, b model.Correlation) int { return cmp.Compare(a.Set.Label, b.Set.Label) })
	op, holder := route.Operation, c.p.Root
	if text := c.describe(op, lookup); !plan.lookups[text] {
		plan.lookups[text] = true
		op.Lookups = append(op.Lookups, lookup)
	}
	for _, correlation := range lookup {
		route.Sets, holder = append(route.Sets, correlation.Set), innermost(holder, correlation.Set.Scope)
	}
	text := fmt.Sprint(labels(route.Sets), labels(route.Unless))
	if len(lookup) == 0 {
		text += c.describe(op, nil)
	}
	if !plan.routes[text] {
		plan.routes[text] = true
		holder.Routes = append(holder.Routes, route)
	}
}

func labels(sets []*model.CorrelationSet) (labels []string) {
	for _, set := range sets {
		labels = append(labels, set.Label)
	}
	return labels
}

// describe writes out all that decides the key that a lookup gives a message.
func (c *compiler) describe(op *model.Operation, lookup model.Lookup) string {
	words := []string{op.PartnerLink, op.Name}
	for _, correlation := range lookup {
		for _, field := range correlation.Fields {
			words = append(words, correlation.Set.Label, field.Part, c.keyMeanings[field.Query])
			if field.Type != nil {
				words = append(words, field.Type.Builtin()) // which decides the canonical form
			}
		}
	}
	return fmt.Sprintf("%q", words)
}
