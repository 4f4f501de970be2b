package auth

import (
	"slices"
	"strings"

	"github.com/weir-engine/weir/problem"
)

// Role is what a token may do, in the domains that it is for.
type Role string

// The roles.
const (
	Admin    Role = "admin"
	Operator Role = "operator"
	Invoker  Role = "invoker"
	Viewer   Role = "viewer"
)

// Permission is what a call needs. Every way in asks for the same ones.
type Permission uint8

// The permissions.
const (
	Discover     Permission = iota // see processes and their operations, and follow a message
	Invoke                         // send messages
	Inspect                        // see deployments, domains, queues, instances and recovery
	Operate                        // act on instances, on queues and on what is stuck
	Deploy                         // change deployments and queues, and read bundles
	WatchCluster                   // see the budget, the nodes and the metrics
	Administer                     // change the budget; act on nodes; see and change settings and tokens
)

var grants = [...]struct {
	roles      []Role
	allDomains bool // it concerns the whole cluster, so a token for some domains never has it
}{
	Discover:     {roles: []Role{Admin, Operator, Invoker, Viewer}},
	Invoke:       {roles: []Role{Admin, Operator, Invoker}},
	Inspect:      {roles: []Role{Admin, Operator, Viewer}},
	Operate:      {roles: []Role{Admin, Operator}},
	Deploy:       {roles: []Role{Admin}},
	WatchCluster: {roles: []Role{Admin, Operator, Viewer}, allDomains: true},
	Administer:   {roles: []Role{Admin}, allDomains: true},
}

// String names who has the permission.
func (p Permission) String() string {
	names := make([]string, len(grants[p].roles))
	for i, role := range grants[p].roles {
		names[i] = string(role)
	}
	if grants[p].allDomains {
		return "the role " + strings.Join(names, " or ") + ", for all domains"
	}
	return "the role " + strings.Join(names, " or ")
}

// Principal is who is calling. It is shared, and must not be changed.
type Principal struct {
	Name    string
	Role    Role
	Domains []string // nil for all
}

// Can is nil if the principal has the permission, in the domains that it is for.
func (p *Principal) Can(need Permission) error {
	if !slices.Contains(grants[need].roles, p.Role) {
		return problem.New(problem.Forbidden, "role_forbidden", "token %q has the role %s; this needs a token with %s", p.Name, p.Role, need)
	}
	if grants[need].allDomains && p.Domains != nil {
		return problem.New(problem.Forbidden, "domain_forbidden",
			"token %q is only for %s; this concerns the whole cluster, and needs a token for all domains", p.Name, strings.Join(p.Domains, ", "))
	}
	return nil
}

// Sees reports whether the principal is for the domain.
func (p *Principal) Sees(domain string) bool {
	return p.Domains == nil || slices.Contains(p.Domains, domain)
}

// Enter is nil if the principal is for the domain. Its refusal does not show whether the domain exists.
func (p *Principal) Enter(domain string) error {
	if p.Sees(domain) {
		return nil
	}
	return problem.New(problem.Forbidden, "domain_forbidden",
		"token %q is only for %s; use a token for domain %q", p.Name, strings.Join(p.Domains, ", "), domain)
}
