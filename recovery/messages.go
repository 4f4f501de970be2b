package recovery

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/dispatcher"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// Message says what became of an accepted message.
func (s *Service) Message(ctx context.Context, id string) (Message, error) {
	row, err := s.readMessage(ctx, id)
	if err != nil {
		return Message{}, err
	}
	if row == nil || row.Kind == dehydration.KindWake {
		return Message{}, unknown("message", id)
	}
	m := Message{
		ID: row.ID.String(), Domain: row.Domain, Process: s.processName(row.ProcessID), Operation: row.Operation,
		State: row.State, AcceptedAt: row.AcceptedAt, InstanceID: optional(row.InstanceID), Note: row.Note,
	}
	if row.Reply == nil {
		return m, nil
	}
	reply, err := dispatcher.DecodeReply(row)
	if err != nil {
		return Message{}, err
	}
	if f := reply.Fault; f != nil {
		m.Fault = &Fault{Name: f.Name.Local, Namespace: f.Name.Space, Detail: f.Detail, Data: value(f.Data, row.JSON)}
	}
	m.Reply = value(reply.Message, row.JSON)
	return m, nil
}

// readMessage gives nil if there is no such message.
func (s *Service) readMessage(ctx context.Context, id string) (*dehydration.Message, error) {
	parsed, err := parseID("message", id)
	if err != nil {
		return nil, err
	}
	rows, err := s.store.Messages(ctx, parsed)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], err
}

func (s *Service) processName(id int32) string {
	if p := s.catalog.Current().ProcessByID(id); p != nil {
		return p.Name
	}
	return ""
}

// value puts a message in a JSON document: as JSON itself, or as XML in a string.
func value(m *engine.Message, asJSON bool) json.RawMessage {
	if m == nil {
		return nil
	}
	if asJSON && len(m.Parts) == 1 {
		return json.RawMessage(text(m, true))
	}
	quoted, _ := json.Marshal(text(m, false)) // a string always encodes
	return quoted
}

// text shows a message's parts, one to a line.
func text(m *engine.Message, asJSON bool) string {
	if m == nil {
		return ""
	}
	lines := make([]string, len(m.Parts))
	for i, part := range m.Parts {
		if asJSON {
			lines[i] = string(xmldoc.ToJSON(part.Doc.Root()))
		} else {
			lines[i] = string(part.Doc.Unmarked())
		}
	}
	return strings.Join(lines, "\n")
}
