package rest

import (
	"time"

	"github.com/weir-engine/weir/api/auth"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/problem"
	"github.com/weir-engine/weir/recovery"
)

// Done says that an operator's action is committed.
type Done struct {
	ID     string `json:"id"`
	Action string `json:"action"`
}

type recoveryListInput struct {
	Kind      recovery.Kind   `query:"kind" doc:"invoke, callback or activity"`
	Domain    string          `query:"domain"`
	Process   string          `query:"process"`
	Reason    recovery.Reason `query:"reason"`
	OlderThan string          `query:"olderThan" doc:"Such as 5m. By default, work that may move by itself is listed after stuckAfter; 0s shows it all."`
	PageQuery
}

type actionInput struct {
	IDPath
	Action recovery.Action `path:"action" doc:"One of the item's actions"`
	Body   *Remark
}

func (s *server) addRecoveryRoutes() {
	add(s, route{id: "listRecovery", pattern: "GET /recovery", need: auth.Inspect,
		summary: "List what is stuck, and why"}, s.listRecovery)
	add(s, route{id: "getRecoveryItem", pattern: "GET /recovery/{id}", need: auth.Inspect,
		summary: "Show a stuck item, with its payload"}, s.getItem)
	add(s, route{id: "act", pattern: "POST /recovery/{id}/{action}", need: auth.Operate,
		summary: "Act on a stuck item"}, s.act)
}

func (s *server) listRecovery(c call, in *recoveryListInput) (page recovery.Page[recovery.Item], err error) {
	filter := recovery.Filter{Kind: in.Kind, Process: in.Process, Reason: in.Reason}
	if filter.Domains, err = c.narrow(in.Domain); err != nil {
		return page, err
	}
	if in.OlderThan != "" {
		var age domains.Duration
		if err := age.UnmarshalText([]byte(in.OlderThan)); err != nil {
			return page, problem.New(problem.Malformed, "bad_parameter", "olderThan: %v", err)
		}
		filter.OlderThan = new(time.Duration(age))
	}
	return s.Recovery.List(c, filter, in.paging())
}

func (s *server) getItem(c call, in *IDPath) (recovery.ItemDetail, error) {
	if err := s.conceal(c, "item", in.ID); err != nil {
		return recovery.ItemDetail{}, err
	}
	return s.Recovery.Item(c, in.ID)
}

func (s *server) act(c call, in *actionInput) (Done, error) {
	if err := s.conceal(c, "item", in.ID); err != nil {
		return Done{}, err
	}
	return Done{ID: in.ID, Action: string(in.Action)}, s.Recovery.Act(c, in.ID, in.Action, in.Body.note())
}
