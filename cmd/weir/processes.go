package main

import (
	"github.com/spf13/cobra"

	"github.com/weir-engine/weir/api/client"
	"github.com/weir-engine/weir/api/rest"
)

var processesTable = table[rest.Process]{
	head: "NAME DEPLOYMENT VERSION ACTIVE OPERATIONS",
	row: func(p rest.Process) []any {
		var operations []string
		for _, op := range p.Operations {
			operations = append(operations, op.Name)
		}
		return []any{p.Name, p.Deployment, p.Version, p.Active, operations}
	},
	empty: deploymentsTable.empty,
}

var operationsTable = table[rest.Operation]{
	head: "OPERATION LINK STARTS REPLIES EXAMPLE",
	row: func(op rest.Operation) []any {
		return []any{op.Name, op.PartnerLink, op.Starts, op.Replies, string(op.Example.JSON)}
	},
}

func newProcessesCommand(s *session) *cobra.Command {
	var domain string
	path := func(name []string) []string { return append([]string{"domains", domain, "processes"}, name...) }
	return domainFlag(group("processes", "See what can be invoked",
		listVerb(s, "list", "List a domain's processes", 0, query{}, path, processesTable),
		verb("show PROCESS", "Show a process's operations, with an example of each", 1, func(args []string) error {
			return show(s, client.Get(path(args)...), func(p rest.Process) { operationsTable.print(s.out, p.Operations) })
		}),
	), &domain)
}
