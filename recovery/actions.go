package recovery

import (
	"cmp"
	"context"
	"slices"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/dispatcher"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/payload"
	"github.com/weir-engine/weir/problem"
)

// stuck is an item, with the stored thing that it stands for.
type stuck struct {
	Item
	message  *dehydration.Message // nil for a parked activity
	instance *dehydration.Instance
	activity engine.ParkedID
}

// find gives dispatcher.ErrNotStuck for work that exists and has moved on.
func (s *Service) find(ctx context.Context, id string) (stuck, error) {
	if instanceID, activity, ok := parseActivityID(id); ok {
		row, err := s.store.Instance(ctx, instanceID)
		if err != nil {
			return stuck{}, err
		}
		parked, err := s.store.Parked(ctx, instanceID, activity)
		if err != nil || parked == nil {
			return stuck{}, cmp.Or[error](err, dispatcher.ErrNotStuck)
		}
		item := s.parkedItem(*parked)
		return stuck{Item: item, instance: row, activity: engine.ParkedID(activity)}, nil
	}
	m, err := s.readMessage(ctx, id)
	if m == nil && err == nil {
		_, err = s.readInstance(ctx, id) // a wake has its instance's id, and is gone once it has run
	}
	switch {
	case problem.Is(err, problem.NotFound):
		return stuck{}, unknown("item", id)
	case err != nil:
		return stuck{}, err
	case m == nil || !slices.Contains(stuckStates, m.State):
		return stuck{}, dispatcher.ErrNotStuck
	}
	return stuck{Item: s.messageItem(m), message: m}, nil
}

// Item shows one item, however young it is.
func (s *Service) Item(ctx context.Context, id string) (ItemDetail, error) {
	found, err := s.find(ctx, id)
	if err != nil {
		return ItemDetail{}, err
	}
	detail := ItemDetail{Item: found.Item}
	switch m := found.message; {
	case m != nil && m.Payload != nil:
		message, err := engine.DecodeMessage(m.ID, m.Payload)
		if err != nil {
			return ItemDetail{}, err
		}
		signature, format, err := s.signature(ctx, m)
		if err != nil {
			return ItemDetail{}, err
		}
		detail.Payload = string(signature.Request().Write(message, format))
	case found.activity != 0:
		version, inst, err := s.dispatcher.Decode(ctx, found.instance)
		if err != nil {
			return ItemDetail{}, err
		}
		for _, parked := range inst.Parked(version.Model) {
			if parked.ID == found.activity {
				detail.Payload, detail.Attempts = payload.XML(parked.Request), parked.Attempts
			}
		}
	}
	return detail, nil
}

// Act carries out an operator's action. Of two that meet on one item, one succeeds and the other
// gets a conflict.
func (s *Service) Act(ctx context.Context, id string, action Action, note string) error {
	if !slices.Contains(Actions, action) {
		return problem.New(problem.NotFound, "unknown_action", "%q is not an action; use one of %v", action, Actions)
	}
	found, err := s.find(ctx, id)
	if err != nil {
		return err
	}
	if !slices.Contains(found.Actions, action) {
		return problem.New(problem.Conflict, "action_not_possible", "cannot %s this item, only %v: %s", action, found.Actions, found.Detail)
	}
	if found.message == nil {
		return s.dispatcher.Repair(ctx, found.instance.ID, engine.Repair{Activity: found.activity, Action: engine.RepairAction(action), Note: note})
	}
	return s.actOnMessage(ctx, found.message, action, note)
}

func (s *Service) actOnMessage(ctx context.Context, m *dehydration.Message, action Action, note string) (err error) {
	var done bool
	switch {
	case action == Abort && m.Kind.Own():
		return s.dispatcher.Terminate(ctx, m.InstanceID, note)
	case action == Abort:
		done, err = s.store.Abort(ctx, m.ID, cmp.Or(note, "an operator aborted it"))
	case s.catalog.Current().Shares[m.Domain] == 0:
		return problem.New(problem.Conflict, "no_threads", "recovery never goes past the budget: %s", noThreads(m.Domain))
	default:
		done, err = s.store.Recover(ctx, m.ID)
	}
	if err == nil && !done {
		return dispatcher.ErrNotStuck
	}
	return err
}
