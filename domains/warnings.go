package domains

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weir-engine/weir/dehydration"
)

// Warnings tell of settings that are valid but strand work. With no nodes, the profiles are judged in their place.
func (v *View) Warnings(nodes []dehydration.Node) []string {
	var queues []*Queue // a domain with no threads is meant to stand still
	for _, domain := range slices.Sorted(maps.Keys(v.Shares)) {
		if v.Shares[domain] > 0 {
			queues = append(queues, v.Queues(domain)...)
		}
	}
	warnings := []string{}
	for _, node := range nodes {
		if v.profiles[node.Profile] == nil {
			warnings = append(warnings, fmt.Sprintf("node %s has profile %s, which is gone, so it takes no work; put the profile back, or restart the node with another", node.Name, node.Profile))
		}
	}
	names := slices.Sorted(maps.Keys(v.Settings.Profiles))
	if len(nodes) > 0 {
		warnings = append(warnings, v.queuesWithNoNode(queues, nodes)...)
	} else if len(names) > 0 {
		warnings = append(warnings, v.queuesWithNoProfile(queues, names)...)
	}
	return append(append(warnings, v.unknownQueues(names)...), v.unevenGroups(queues, names)...)
}

// queuesWithNoNode leaves out what passes by itself: a pause, and a wait for pickupItemsOlderThan.
func (v *View) queuesWithNoNode(queues []*Queue, nodes []dehydration.Node) (warnings []string) {
	tiers := v.tiersOf(nodes)
	for _, q := range queues {
		if least, nearest := v.nearest(q, nodes, tiers, time.Time{}); least < inPause {
			warnings = append(warnings, v.explain(least, q, nearest))
		}
	}
	return warnings
}

func (v *View) queuesWithNoProfile(queues []*Queue, profiles []string) (warnings []string) {
	for _, q := range queues {
		if !slices.ContainsFunc(profiles, func(name string) bool { return v.profiles[name].canRun(q) }) {
			warnings = append(warnings, fmt.Sprintf("no profile serves queue %s/%s with a thread; add it to one, or start a node with no profile", q.Domain, q.Name))
		}
	}
	return warnings
}

func (p *profile) canRun(q *Queue) bool { return p.serves(q) && p.shares[q.Domain] > 0 }

func (v *View) unknownQueues(profiles []string) (warnings []string) {
	for _, profile := range profiles {
		for _, queue := range v.profiles[profile].Queues {
			if domain, name, _ := strings.Cut(queue, "/"); name != everyQueue && v.queues[qualifiedName{domain, name}] == nil {
				warnings = append(warnings, fmt.Sprintf("profile %s names queue %s, which does not exist; make the queue, or mend the name", profile, queue))
			}
		}
	}
	return warnings
}

// unevenGroups compares each member of a failover group with the first.
func (v *View) unevenGroups(queues []*Queue, profiles []string) (warnings []string) {
	firsts := map[string]string{}
	for _, name := range profiles {
		p := v.profiles[name]
		group := p.Failover.Group
		first, seen := firsts[group]
		if !seen || group == "" {
			firsts[group] = name
			continue
		}
		var uneven []string
		for _, q := range queues {
			if p.canRun(q) != v.profiles[first].canRun(q) {
				uneven = append(uneven, q.Domain+"/"+q.Name)
			}
		}
		if uneven != nil {
			warnings = append(warnings, fmt.Sprintf("in failover group %s, profiles %s and %s serve different queues (%s), which a failover would strand; give both the same",
				group, first, name, listed(uneven)))
		}
	}
	return warnings
}
