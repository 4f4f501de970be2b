package domains

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/problem"
)

// queueStates has the queues that are not active, by domain and name. It is stored as this JSON,
// beside the settings, which say nothing of status.
type queueStates map[string]map[string]queueState

type queueState struct {
	Status      QueueStatus   `json:"status"`
	DeleteSince time.Time     `json:"deleteSince,omitzero"`
	Settings    QueueSettings `json:"settings,omitzero"` // of a queue that has left the settings, and drains
}

func storedQueueStates(stored []byte) (states queueStates, err error) {
	if err := json.Unmarshal(stored, &states); err != nil {
		return nil, fmt.Errorf("reading the queues' stored status: %w", err)
	}
	return states, nil
}

func (s queueStates) of(domain string) map[string]queueState {
	if s[domain] == nil {
		s[domain] = map[string]queueState{}
	}
	return s[domain]
}

// follow starts to delete the queues that next leaves out, and takes back those that it names again.
func (s queueStates) follow(previous, next Settings) {
	for name, domain := range previous.Domains {
		kept, stays := next.Domains[name]
		if !stays {
			delete(s, name)
			continue
		}
		for queue, settings := range domain.Queues {
			if _, named := kept.Queues[queue]; !named && queue != SystemDefault {
				s.of(name)[queue] = queueState{QueuePendingDelete, time.Now().UTC(), settings}
			}
		}
		maps.DeleteFunc(s[name], func(queue string, state queueState) bool {
			_, named := kept.Queues[queue]
			return named && state.Status == QueuePendingDelete
		})
	}
}

// PutQueue makes a queue, or replaces its settings. One that was being deleted is active again.
func (c *Catalog) PutQueue(ctx context.Context, domain, name string, given QueueInput) error {
	if err := CheckName("queue", name); err != nil {
		return err
	}
	var mistakes []string
	queue := given.resolve(name, func(_, why string) { mistakes = append(mistakes, why) })
	if mistakes != nil {
		return problem.New(problem.Invalid, "bad_queue", "%s", strings.Join(mistakes, ". "))
	}
	return c.changeQueues(ctx, domain, func(_ *View, queues map[string]QueueSettings, _ map[string]queueState) error {
		if queues[name] = queue; len(queues) > queuesMax {
			return problem.New(problem.Conflict, "too_many_queues", "a domain may have %d queues; delete one first", queuesMax)
		}
		return nil
	})
}

// SuspendQueue stops a queue's messages from running, or lets them run again. It accepts them either way.
func (c *Catalog) SuspendQueue(ctx context.Context, domain, name string, suspended bool) error {
	return c.changeQueues(ctx, domain, func(v *View, _ map[string]QueueSettings, states map[string]queueState) error {
		q, err := v.Queue(domain, name)
		switch {
		case err != nil:
			return err
		case suspended == (q.Status == QueueSuspended):
			return errRollBack
		case q.Status == QueuePendingDelete:
			return problem.New(problem.Conflict, "queue_pending_delete",
				"queue %s/%s is being deleted, and has to drain; purge it, or give it settings again to keep it", domain, name)
		case suspended:
			states[name] = queueState{Status: QueueSuspended}
		default:
			delete(states, name)
		}
		return nil
	})
}

// DeleteQueue takes a queue out of the settings. It stays, pending-delete and resumed, until RemoveQueue.
func (c *Catalog) DeleteQueue(ctx context.Context, domain, name string) error {
	return c.changeQueues(ctx, domain, func(v *View, queues map[string]QueueSettings, _ map[string]queueState) error {
		if name == SystemDefault {
			return problem.New(problem.Conflict, "queue_required", "%s takes the processes that have no other queue, so it cannot be deleted; change its limits instead", name)
		}
		delete(queues, name)
		_, err := v.Queue(domain, name)
		return err
	})
}

// RemoveQueue ends the deletion of a queue that has drained. It does nothing unless that is still pending-delete.
func (c *Catalog) RemoveQueue(ctx context.Context, domain, name string) error {
	return c.changeQueues(ctx, domain, func(_ *View, _ map[string]QueueSettings, states map[string]queueState) error {
		if states[name].Status != QueuePendingDelete {
			return errRollBack
		}
		delete(states, name)
		return nil
	})
}

// changeQueues lets change edit one domain's queues and their states, given a view of the stored settings.
func (c *Catalog) changeQueues(ctx context.Context, domain string, change func(*View, map[string]QueueSettings, map[string]queueState) error) error {
	return c.Change(ctx, func(tx *dehydration.CatalogChange) error {
		view, err := settingsView(tx)
		if err != nil {
			return err
		}
		if err := view.CheckDomain(domain); err != nil {
			return err
		}
		states, err := storedQueueStates(tx.QueueStates)
		if err != nil {
			return err
		}
		edited := view.Settings.Domains[domain]
		if edited.Queues == nil {
			edited.Queues = map[string]QueueSettings{}
			view.Settings.Domains[domain] = edited
		}
		if err := change(view, edited.Queues, states.of(domain)); err != nil {
			return err
		}
		if tx.QueueStates, err = json.Marshal(states); err != nil {
			return err
		}
		_, err = replaceSettings(ctx, tx, view.Settings, nil)
		return err
	})
}
