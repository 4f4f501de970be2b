package dispatcher

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/engine"
)

// An inbox is a run's copy of the stored messages that wait for its instance, in their turn.
type inbox struct {
	letters []*letter
	answers []*dehydration.Message // from other processes; the next turn takes them all
	lanes   map[string]*lane
	pass    int
	stale   bool // it must be read whole
}

type letter struct {
	*dehydration.Message
	decoded *engine.Message
	lane    *lane
}

// A lane is the messages of one operation with the same keys. If the instance is not ready for the
// first, it is not ready for the rest, so a long inbox costs few offers.
type lane struct{ offeredInPass int }

// readMail brings the inbox up to date, if there is reason to.
func (r *run) readMail() error {
	if !signalled(r.mail) && !r.inbox.stale {
		return nil
	}
	var messages []*dehydration.Message
	err := r.persist(func() (err error) {
		messages, err = r.d.store.Inbox(r.row.ID, !r.inbox.stale)
		return err
	})
	if err != nil {
		return err
	}
	if r.inbox.stale {
		r.inbox = inbox{}
	}
	for _, m := range messages {
		if m.Kind == dehydration.KindAnswer {
			r.inbox.answers = append(r.inbox.answers, m)
		}
		if m.Kind.Own() {
			r.draft.Spent = append(r.draft.Spent, m.ID)
		} else if err := r.inbox.add(m); err != nil {
			return err
		}
	}
	return nil
}

func (in *inbox) add(m *dehydration.Message) error {
	var name strings.Builder
	name.WriteString(m.PartnerLink + " " + m.Operation + " ")
	for _, key := range m.Keys {
		name.Write(key[:])
	}
	if in.lanes == nil {
		in.lanes = map[string]*lane{}
	}
	if in.lanes[name.String()] == nil {
		in.lanes[name.String()] = &lane{}
	}
	l := &letter{Message: m, lane: in.lanes[name.String()]}
	// A message that waited for its key is older than some that are here already.
	at := len(in.letters)
	for at > 0 && in.letters[at-1].Turn > m.Turn {
		at--
	}
	in.letters = slices.Insert(in.letters, at, l)
	var err error
	if l.decoded, err = engine.DecodeMessage(m.ID, m.Payload); err != nil {
		return fmt.Errorf("reading message %s: %w", m.ID, err)
	}
	return nil
}

// candidates yields the first message of each lane, oldest first.
func (in *inbox) candidates() iter.Seq[*letter] {
	return func(yield func(*letter) bool) {
		in.pass++
		offered := 0
		for _, l := range in.letters {
			if l.lane.offeredInPass == in.pass {
				continue
			}
			l.lane.offeredInPass = in.pass
			if offered++; !yield(l) || offered == len(in.lanes) {
				return
			}
		}
	}
}

func (in *inbox) remove(l *letter) {
	at := slices.Index(in.letters, l)
	in.letters = slices.Delete(in.letters, at, at+1)
}

// hold marks the new messages as seen, and returns their ids.
func (in *inbox) hold() (ids []uuid.UUID) {
	for _, l := range in.letters {
		if l.State == dehydration.MessageScheduled {
			l.State = dehydration.MessageUnmatched
			ids = append(ids, l.ID)
		}
	}
	return ids
}
