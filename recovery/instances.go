package recovery

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
)

// InstanceFilter selects instances. A zero field selects all.
type InstanceFilter struct {
	Domains      []string
	Process      string
	State        dehydration.InstanceState
	Key          string // a correlation value
	Parent       uuid.UUID
	Since, Until time.Time
}

func (s *Service) query(ctx context.Context, f InstanceFilter) (dehydration.InstanceQuery, error) {
	err := s.catalog.Refresh(ctx) // or a process just deployed on another node would count as having none
	q := dehydration.InstanceQuery{
		ProcessIDs: s.catalog.Current().ProcessIDs(f.Domains, f.Process), Value: f.Key, Parent: f.Parent, Since: f.Since, Until: f.Until,
	}
	if f.State != "" {
		q.States = []dehydration.InstanceState{f.State}
	}
	return q, err
}

// Instances lists instances, newest first.
func (s *Service) Instances(ctx context.Context, f InstanceFilter, p Paging) (Page[Instance], error) {
	q, err := s.query(ctx, f)
	if err != nil {
		return Page[Instance]{}, err
	}
	if p.After != "" {
		if q.Before, err = uuid.Parse(p.After); err != nil {
			return Page[Instance]{}, p.badCursor()
		}
	}
	rows, err := s.store.Instances(ctx, q, p.limit()+1)
	if err != nil {
		return Page[Instance]{}, err
	}
	items := make([]Instance, len(rows))
	for i, row := range rows {
		if items[i], err = s.describe(ctx, row); err != nil {
			return Page[Instance]{}, err
		}
	}
	return page(items, p, func(n int) string { return items[n].ID }), nil
}

// CountInstances counts exactly.
func (s *Service) CountInstances(ctx context.Context, f InstanceFilter) (int64, error) {
	q, err := s.query(ctx, f)
	if err != nil {
		return 0, err
	}
	return s.store.CountInstances(ctx, q)
}

func (s *Service) describe(ctx context.Context, row *dehydration.Instance) (Instance, error) {
	version, err := s.catalog.Version(ctx, row.ProcessID, row.DeploymentID)
	if err != nil {
		return Instance{}, fmt.Errorf("finding the version of instance %s: %w", row.ID, err)
	}
	return Instance{
		ID: row.ID.String(), Domain: version.Domain, Process: version.Model.Name,
		Deployment: version.Deployment, Version: version.Number,
		State: row.State, StartedAt: dehydration.StartOf(row.ID), UpdatedAt: row.UpdatedAt,
	}, nil
}

func (s *Service) readInstance(ctx context.Context, id string) (*dehydration.Instance, error) {
	parsed, err := parseID("instance", id)
	if err != nil {
		return nil, err
	}
	return s.store.Instance(ctx, parsed)
}

// Instance shows one instance as of its last checkpoint.
func (s *Service) Instance(ctx context.Context, id string) (InstanceDetail, error) {
	row, err := s.readInstance(ctx, id)
	if err != nil {
		return InstanceDetail{}, err
	}
	version, inst, err := s.dispatcher.Decode(ctx, row)
	if err != nil {
		return InstanceDetail{}, err
	}
	detail := InstanceDetail{View: inst.View(version.Model)}
	if detail.Instance, err = s.describe(ctx, row); err != nil {
		return detail, err
	}
	parent, err := s.store.Parent(ctx, row.ID)
	if parent != nil {
		detail.Parent = new(Instance)
		*detail.Parent, err = s.describe(ctx, parent)
	}
	return detail, err
}

// Terminate ends an open instance. No handlers run.
func (s *Service) Terminate(ctx context.Context, id, note string) error {
	return onInstance(id, func(id uuid.UUID) error { return s.dispatcher.Terminate(ctx, id, note) })
}

// Suspend stops an open instance from going on.
func (s *Service) Suspend(ctx context.Context, id string) error {
	return onInstance(id, func(id uuid.UUID) error { return s.dispatcher.Suspend(ctx, id) })
}

// Resume lets a suspended instance go on.
func (s *Service) Resume(ctx context.Context, id string) error {
	return onInstance(id, func(id uuid.UUID) error { return s.dispatcher.Resume(ctx, id) })
}

// Resubmit sends a closed instance's first message again, and gives the new message's id.
func (s *Service) Resubmit(ctx context.Context, id string) (messageID string, err error) {
	err = onInstance(id, func(id uuid.UUID) error {
		sent, err := s.dispatcher.Resubmit(ctx, id)
		messageID = optional(sent)
		return err
	})
	return messageID, err
}

func onInstance(id string, act func(uuid.UUID) error) error {
	parsed, err := parseID("instance", id)
	if err != nil {
		return err
	}
	return act(parsed)
}
