package domains

import (
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	profilesMax = 100
	weightMax   = 10
	priorityMax = 1000
	checkMin    = Duration(10 * time.Millisecond)
	everyQueue  = "*"
)

// Deferral is which queues a node leaves to the others, for as long as one of them can take the work.
type Deferral string

// The deferrals. The empty one leaves nothing.
const (
	DeferAll       Deferral = "all"
	DeferUnordered Deferral = "unordered"
)

// ProfileSettings say what work a kind of node takes.
type ProfileSettings struct {
	ReceiverThreads      int           `json:"receiverThreads,omitempty"` // 0 is the cluster's
	Queues               []string      `json:"queues,omitzero"`           // domain/name or domain/*; nil is all
	PickupItemsOlderThan Duration      `json:"pickupItemsOlderThan,omitempty"`
	CheckWhenActive      Duration      `json:"checkWhenActive,omitempty"`
	CheckWhenInactive    Duration      `json:"checkWhenInactive,omitempty"`
	Weight               int           `json:"weight"`
	Defer                Deferral      `json:"defer,omitempty"`
	Failover             Failover      `json:"failover,omitzero"`
	Pause                []PauseWindow `json:"pause,omitempty"`
}

// Failover is a place in a group of which only the best live nodes work.
type Failover struct {
	Group    string `json:"group"`
	Priority int    `json:"priority"`        // 1 is the best
	Share    bool   `json:"share,omitempty"` // while it is the best, the next works too
}

// readProfiles needs the domains to have been read.
func readProfiles(s setting, into *Settings) {
	for i, profile := range s.members() {
		if i == 0 {
			into.Profiles = map[string]ProfileSettings{}
		} else if i == profilesMax {
			profile.report("bad_value", "there may be %d profiles; let nodes share one", profilesMax)
			break
		}
		profile.checkKeyNames("profile")
		into.Profiles[profile.key] = readProfile(profile, into.Domains)
	}
}

func readProfile(s setting, domains map[string]DomainSettings) ProfileSettings {
	p := ProfileSettings{Weight: 1}
	s.read(fields{
		"receiverThreads": func(s setting) {
			s.number(&p.ReceiverThreads, 1, threadsMax, "; for a node that runs nothing, write queues: []")
		},
		"queues":               func(s setting) { p.Queues = readServed(s, domains) },
		"pickupItemsOlderThan": func(s setting) { s.duration(&p.PickupItemsOlderThan, 0) },
		"checkWhenActive":      func(s setting) { s.duration(&p.CheckWhenActive, checkMin) },
		"checkWhenInactive":    func(s setting) { s.duration(&p.CheckWhenInactive, checkMin) },
		"weight":               func(s setting) { s.number(&p.Weight, 1, weightMax, "") },
		"defer":                func(s setting) { p.Defer = readDeferral(s) },
		"failover":             func(s setting) { p.Failover = readFailover(s) },
		"pause": func(s setting) {
			for _, window := range s.oneOrMore() {
				p.Pause = append(p.Pause, readPauseWindow(window))
			}
		},
	})
	return p
}

// readServed gives the queues in order and in one spelling, or nil for all of them.
func readServed(s setting, domains map[string]DomainSettings) []string {
	if s.value == nil {
		s.report("bad_value", "queues has no value; leave it out to serve every queue, or write [] to serve none")
	}
	served, all := []string{}, false
	for _, item := range s.oneOrMore() {
		text, ok := item.text()
		domain, name, qualified := strings.Cut(text, "/")
		if !qualified {
			name = everyQueue
		}
		switch _, known := domains[domain]; {
		case !ok:
		case domain == everyQueue && name == everyQueue:
			all = true
		case !known:
			item.report("unknown_domain", "there is no domain %q; write domain/queue, or domain/* for all of a domain's queues. The domains are: %s",
				domain, listed(slices.Sorted(maps.Keys(domains))))
		case name != everyQueue && !nameSyntax.MatchString(name):
			item.report("bad_name", "%q does not name a queue; write domain/queue, or domain/* for all of a domain's queues", text)
		default:
			served = append(served, domain+"/"+name)
		}
	}
	if all {
		return nil
	}
	slices.Sort(served)
	return slices.Compact(served)
}

func readDeferral(s setting) Deferral {
	text, ok := s.text()
	switch word := Deferral(strings.ToLower(text)); {
	case word == DeferAll || word == DeferUnordered:
		return word
	case ok && word != "none" && word != "false":
		s.report("bad_value", "defer is %q; it must be all, unordered or none", text)
	}
	return ""
}

func readFailover(s setting) (f Failover) {
	before := len(s.file.findings)
	s.read(fields{
		"group":    func(s setting) { f.Group = s.name("failover group") },
		"priority": func(s setting) { s.number(&f.Priority, 1, priorityMax, ", where 1 is the best") },
		"share":    func(s setting) { s.boolean(&f.Share) },
	})
	if len(s.file.findings) == before && (f.Group == "" || f.Priority == 0) {
		s.report("bad_value", "failover needs a group and a priority, as in {group: batch, priority: 1}")
	}
	return f
}
