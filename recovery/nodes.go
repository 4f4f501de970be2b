package recovery

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weir-engine/weir/dehydration"
)

// Node is a live member of the cluster.
type Node struct {
	Name    string                `json:"name"`
	Profile string                `json:"profile,omitempty"`
	State   dehydration.NodeState `json:"state" enum:"active,drained,pressured,stopping"`
	Role    string                `json:"role" doc:"For people: working, standby, paused and so on"`
	Budget  int                   `json:"budget" doc:"Its threads"`
	Runs    int                   `json:"runs" doc:"Instances that it is running"`
	Since   time.Time             `json:"since"`
}

// Cluster is the live nodes, and what is amiss in how they share the work.
type Cluster struct {
	Nodes    []Node   `json:"items"`
	Warnings []string `json:"warnings"`
}

// Cluster lists the nodes, by name.
func (s *Service) Cluster(ctx context.Context) (Cluster, error) {
	if err := s.catalog.Refresh(ctx); err != nil {
		return Cluster{}, err
	}
	members, err := s.store.Nodes(ctx)
	if err != nil {
		return Cluster{}, err
	}
	runs, err := s.store.CountRuns(ctx)
	view, now := s.catalog.Current(), time.Now()
	cluster := Cluster{Nodes: make([]Node, len(members)), Warnings: view.Warnings(members)}
	for i, n := range members {
		budget, _ := view.SharesOf(n.Profile)
		cluster.Nodes[i] = Node{
			Name: n.Name, Profile: n.Profile, State: n.State, Role: view.Role(n, members, now), Budget: budget, Runs: runs[n.ID], Since: n.StartedAt.UTC(),
		}
	}
	slices.SortStableFunc(cluster.Nodes, func(a, b Node) int { return strings.Compare(a.Name, b.Name) })
	return cluster, err
}

// DrainNode makes the nodes with a name take no work, and hand over what they run.
func (s *Service) DrainNode(ctx context.Context, name string) error {
	return s.dispatcher.DrainNode(ctx, name, true)
}

// ActivateNode undoes DrainNode.
func (s *Service) ActivateNode(ctx context.Context, name string) error {
	return s.dispatcher.DrainNode(ctx, name, false)
}

// ReleaseNode frees the claims of the nodes with a name now, as if they had died.
func (s *Service) ReleaseNode(ctx context.Context, name string) error {
	return s.dispatcher.ReleaseNode(ctx, name)
}
