package domains

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weir-engine/weir/problem"
)

// profile is ProfileSettings, parsed, with its own split of threads.
type profile struct {
	ProfileSettings
	served  map[qualifiedName]bool // nil is every queue
	threads int
	shares  map[string]int // every domain is a key
	pauses  []weeklyWindow
}

// addProfiles also makes the one named "", for nodes with none, and the one for nodes whose own is gone.
func (v *View) addProfiles() (err error) {
	all := map[string]ProfileSettings{"": {Weight: 1}}
	maps.Copy(all, v.Settings.Profiles)
	for name, settings := range all {
		if v.profiles[name], err = v.newProfile(settings); err != nil {
			return fmt.Errorf("reading profile %s: %w", name, err)
		}
	}
	v.removedProfile, err = v.newProfile(ProfileSettings{Queues: []string{}})
	return err
}

func (v *View) newProfile(settings ProfileSettings) (*profile, error) {
	p := &profile{ProfileSettings: settings, threads: cmp.Or(settings.ReceiverThreads, v.ReceiverThreads), shares: map[string]int{}}
	if settings.Queues != nil {
		p.served = map[qualifiedName]bool{}
	}
	named := map[string]bool{}
	for _, queue := range settings.Queues {
		domain, name, _ := strings.Cut(queue, "/")
		p.served[qualifiedName{domain, name}], named[domain] = true, true
	}
	weights := map[string]int{}
	for domain, share := range v.Shares {
		if p.shares[domain] = 0; share > 0 && (p.served == nil || named[domain]) {
			weights[domain] = share
		}
	}
	maps.Copy(p.shares, apportion(p.threads, weights))
	for _, pause := range settings.Pause {
		window, err := pause.parse()
		if err != nil {
			return nil, err
		}
		p.pauses = append(p.pauses, window)
	}
	return p, nil
}

func (v *View) profile(name string) *profile { return cmp.Or(v.profiles[name], v.removedProfile) }

func (p *profile) serves(q *Queue) bool {
	return p.served == nil || p.served[qualifiedName{q.Domain, everyQueue}] || p.served[qualifiedName{q.Domain, q.Name}]
}

func (p *profile) defers(q *Queue) bool {
	return p.Defer == DeferAll || p.Defer == DeferUnordered && !q.Ordered
}

func (p *profile) paused(now time.Time) bool {
	return slices.ContainsFunc(p.pauses, func(w weeklyWindow) bool { return w.holds(now) })
}

// CheckProfile is nil if the profile exists. So is "", which has the cluster's budget, every queue, and weight 1.
func (v *View) CheckProfile(name string) error {
	if v.profiles[name] != nil {
		return nil
	}
	return problem.New(problem.NotFound, "unknown_profile", "there is no profile %q; the profiles are: %s. One is made under profiles in weir.yaml",
		name, listed(slices.Sorted(maps.Keys(v.Settings.Profiles))))
}

// SharesOf is a profile's budget, and each domain's part of it. They sum to it, unless the profile
// is gone or serves no domain that has a share. The map is shared.
func (v *View) SharesOf(profile string) (total int, shares map[string]int) {
	p := v.profile(profile)
	return p.threads, p.shares
}

// CheckEvery is how often a node looks for work. It is 0 if the profile does not say.
func (v *View) CheckEvery(profile string, busy bool) time.Duration {
	if busy {
		return time.Duration(v.profile(profile).CheckWhenActive)
	}
	return time.Duration(v.profile(profile).CheckWhenInactive)
}

// AlertsPaused reports whether now is in one of the profile's pause windows.
func (v *View) AlertsPaused(profile string, now time.Time) bool {
	return v.profile(profile).paused(now)
}
