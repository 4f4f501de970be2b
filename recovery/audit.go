package recovery

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/payload"
)

// A place is where an entry stands in a trail: in which checkpoint, and where in it.
type place struct {
	version int32
	index   int
}

// Audit reads an instance's trail, oldest entry first.
func (s *Service) Audit(ctx context.Context, id string, p Paging) (Page[AuditEntry], error) {
	row, err := s.readInstance(ctx, id)
	if err != nil {
		return Page[AuditEntry]{}, err
	}
	version, err := s.catalog.Version(ctx, row.ProcessID, row.DeploymentID)
	if err != nil {
		return Page[AuditEntry]{}, err
	}
	var after place
	if p.After != "" {
		if _, err := fmt.Sscanf(p.After, "%d.%d", &after.version, &after.index); err != nil {
			return Page[AuditEntry]{}, p.badCursor()
		}
	}
	entries, places, err := s.readTrail(ctx, row.ID, after, p.limit()+1)
	if err != nil {
		return Page[AuditEntry]{}, err
	}
	found := page(entries, p, func(n int) string { return fmt.Sprintf("%d.%d", places[n].version, places[n].index) })
	if version.AuditPayloads {
		err = s.addPayloads(ctx, found.Items)
	}
	return found, err
}

func (s *Service) readTrail(ctx context.Context, instance uuid.UUID, after place, limit int) (entries []AuditEntry, places []place, err error) {
	// Every row has an entry, but the first may have none past the cursor.
	trails, err := s.store.Trails(ctx, instance, after.version, limit+1)
	if err != nil {
		return nil, nil, err
	}
	for _, trail := range trails {
		decoded, err := engine.DecodeTrail(trail.Entries)
		if err != nil {
			return nil, nil, fmt.Errorf("reading the trail of instance %s: %w", instance, err)
		}
		for i, entry := range decoded {
			if trail.Version == after.version && i <= after.index {
				continue
			}
			shown := AuditEntry{Entry: entry}
			if entry.Message != nil {
				shown.MessageID = optional(entry.Message.ID)
			}
			if entries, places = append(entries, shown), append(places, place{trail.Version, i}); len(entries) == limit {
				return entries, places, nil
			}
		}
	}
	return entries, places, nil
}

// addPayloads fills in each entry's payload: from the trail, or from the message that it names.
func (s *Service) addPayloads(ctx context.Context, entries []AuditEntry) error {
	var ids []uuid.UUID
	for _, entry := range entries {
		if entry.MessageID != "" {
			ids = append(ids, entry.Message.ID)
		}
	}
	rows, err := s.store.Messages(ctx, ids...)
	if err != nil {
		return err
	}
	stored := map[uuid.UUID]*engine.Message{}
	for _, row := range rows {
		if stored[row.ID], err = engine.DecodeMessage(row.ID, row.Payload); err != nil {
			return err
		}
	}
	for i, entry := range entries {
		message := entry.Message
		if entry.MessageID != "" {
			message = stored[message.ID]
		}
		entries[i].Payload = payload.XML(message)
	}
	return nil
}
