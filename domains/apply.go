package domains

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/problem"
)

// errRollBack ends a change that has nothing to commit.
var errRollBack = errors.New("nothing to commit")

// Apply replaces the cluster's settings with a weir.yaml's, all or nothing, and gives the difference.
// A dry run is refused for the same reasons, and changes nothing.
func (c *Catalog) Apply(ctx context.Context, file string, data []byte, dryRun bool) ([]Change, error) {
	settings, err := ParseSettings(file, data)
	if err != nil {
		return nil, err
	}
	var changes []Change
	err = c.Change(ctx, func(tx *dehydration.CatalogChange) error {
		if changes, err = replaceSettings(ctx, tx, settings, nil); err == nil && dryRun {
			return errRollBack
		}
		return err
	})
	return changes, err
}

// ApplyIfChanged is Apply for a node's start. It does nothing if this is the file that it applied
// last, so that a restart does not undo what an operator has changed since.
func (c *Catalog) ApplyIfChanged(ctx context.Context, file string, data []byte) ([]Change, error) {
	settings, err := ParseSettings(file, data)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(data)
	var changes []Change
	err = c.Change(ctx, func(tx *dehydration.CatalogChange) error {
		if bytes.Equal(tx.ConfigDigest, digest[:]) {
			return errRollBack
		}
		changes, err = replaceSettings(ctx, tx, settings, digest[:])
		return err
	})
	return changes, err
}

// SetBudget makes the budget's domains the cluster's, in one change. Those that stay keep their other settings.
func (c *Catalog) SetBudget(ctx context.Context, budget Budget) error {
	if err := budget.check(); err != nil {
		return err
	}
	return c.Change(ctx, func(tx *dehydration.CatalogChange) error {
		settings, err := storedSettings(tx.Settings)
		if err != nil {
			return err
		}
		domains := map[string]DomainSettings{}
		for name, share := range budget.Domains {
			domain := settings.Domains[name]
			domain.DspMaxThreads = &share
			domains[name] = domain
		}
		settings.ReceiverThreads, settings.Domains = budget.ReceiverThreads, domains
		_, err = replaceSettings(ctx, tx, settings, nil)
		return err
	})
}

// replaceSettings is the only writer of the settings, so the stored shares always sum to the budget.
func replaceSettings(ctx context.Context, tx *dehydration.CatalogChange, next Settings, digest []byte) ([]Change, error) {
	if _, refusal := next.shares(); refusal != nil {
		return nil, refusal
	}
	stranded, err := tx.DeploymentsOutside(ctx, slices.Collect(maps.Keys(next.Domains)))
	if err != nil {
		return nil, err
	}
	if len(stranded) > 0 {
		return nil, problem.New(problem.Conflict, "domain_in_use",
			"this leaves out a domain that still has deployments (%s); keep the domain, with 0 threads if you like, or delete them first", listed(stranded))
	}
	previous, err := storedSettings(tx.Settings)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(next)
	if err != nil {
		return nil, err
	}
	return difference(previous, next), tx.SaveSettings(ctx, encoded, digest)
}

// credential matches the settings whose values often are one. Differences end up in logs.
var credential = regexp.MustCompile(`\.headers\.|\.password$|^alerts\.webhooks\.`)

// flatValue is one setting's value.
type flatValue struct {
	text   string
	hidden bool
}

func (v flatValue) String() string {
	if v.hidden {
		return "(hidden)"
	}
	return v.text
}

func difference(previous, next Settings) []Change {
	from, to := previous.flatten(), next.flatten()
	either := maps.Clone(from)
	maps.Copy(either, to)
	changes := []Change{}
	for _, path := range slices.Sorted(maps.Keys(either)) {
		if from[path] != to[path] {
			changes = append(changes, Change{Setting: path, From: from[path].String(), To: to[path].String()})
		}
	}
	return changes
}

// flatten goes by the stored form, so that no setting can be left out of a difference.
func (s Settings) flatten() map[string]flatValue {
	var tree any
	encoded, _ := json.Marshal(s) // strings and numbers always encode, and decode again
	_ = json.Unmarshal(encoded, &tree)
	flat := map[string]flatValue{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		members, nested := value.(map[string]any)
		for key, member := range members {
			walk(strings.TrimPrefix(path+"."+key, "."), member)
		}
		if !nested {
			flat[path] = flatValue{text: fmt.Sprint(value), hidden: credential.MatchString(path)}
		}
	}
	walk("", tree)
	shares, _ := s.shares()
	for name, domain := range s.Domains {
		if domain.DspMaxThreads == nil {
			flat["domains."+name+".dspMaxThreads"] = flatValue{text: fmt.Sprintf("%s (%d)", auto, shares[name])}
		}
	}
	return flat
}
