package main

import (
	"github.com/spf13/cobra"

	"github.com/weir-engine/weir/api/client"
	"github.com/weir-engine/weir/api/rest"
	"github.com/weir-engine/weir/recovery"
)

var recoveryTable = table[recovery.Item]{
	head: "ID KIND DOMAIN PROCESS OPERATION AGE REASON ACTIONS",
	row: func(i recovery.Item) []any {
		return []any{i.ID, i.Kind, i.Domain, i.Process, i.Operation, age(i.Since), i.Reason, actionsOf(i)}
	},
	empty: "Nothing is stuck.",
}

var actionHelp = map[recovery.Action]string{
	recovery.Recover: "Run a message next",
	recovery.Retry:   "Make an activity's call again",
	recovery.Rethrow: "Hand an activity's fault to the process",
	recovery.Abort:   "Give up a message, or terminate an activity's instance",
}

func newRecoveryCommand(s *session) *cobra.Command {
	q := query{}
	list := listVerb(s, "list", "List what is stuck, and why", 0, q, at("recovery"), recoveryTable)
	q.flag(list, "kind", "kind", "invoke, callback or activity")
	q.flag(list, "domain", "domain", "only this domain's")
	q.flag(list, "process", "process", "only this process's")
	q.flag(list, "reason", "reason", "only for this reason")
	q.flag(list, "older-than", "olderThan", "as in 5m; 0s also shows young work that may still move by itself")

	verbs := []*cobra.Command{list, verb("show ID", "Show why an item is stuck, with its payload", 1, func(args []string) error {
		return show(s, client.Get("recovery", args[0]), func(i recovery.ItemDetail) {
			printFields(s.out, "Item", i.ID, "Kind", i.Kind, "Process", i.Domain+"/"+i.Process, "Operation", i.Operation,
				"Activity", i.Activity, "Instance", i.InstanceID, "Since", i.Since, "Reason", i.Reason, "Detail", i.Detail,
				"Actions", actionsOf(i.Item), "Payload", i.Payload)
		})
	})}
	var remark rest.Remark
	for _, action := range recovery.Actions {
		verbs = append(verbs, noteFlag(verb(string(action)+" ID", actionHelp[action], 1, func(args []string) error {
			return s.do(client.Post(remark, "recovery", args[0], string(action)), "Done: %s %s.", action, args[0])
		}), &remark))
	}
	return group("recovery", "See what is stuck and why, and mend it", verbs...)
}

func actionsOf(i recovery.Item) (names []string) {
	for _, action := range i.Actions {
		names = append(names, string(action))
	}
	return names
}
