package recovery

import (
	"context"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/dispatcher"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/payload"
)

// Message says what became of an accepted message.
func (s *Service) Message(ctx context.Context, id string) (Message, error) {
	row, err := s.readMessage(ctx, id)
	if err != nil {
		return Message{}, err
	}
	if row == nil || row.Kind.Own() {
		return Message{}, unknown("message", id)
	}
	m := Message{
		ID: row.ID.String(), Domain: row.Domain, Process: s.processName(row.ProcessID), Operation: row.Operation,
		State: row.State, AcceptedAt: row.AcceptedAt, InstanceID: optional(row.InstanceID), Note: row.Note,
	}
	if m.State == dehydration.MessageBlocked {
		m.State = dehydration.MessageScheduled
	}
	if row.Reply == nil {
		return m, nil
	}
	reply, err := dispatcher.DecodeReply(row)
	if err != nil {
		return Message{}, err
	}
	signature, format, err := s.signature(ctx, row)
	if f := reply.Fault; f != nil {
		m.Fault = &Fault{Name: f.Name.Local, Namespace: f.Name.Space, Detail: f.Detail, Data: signature.Fault(f.Name).Value(f.Data, format)}
	}
	m.Reply = signature.Response().Value(reply.Message, format)
	return m, err
}

// signature says how a message and its reply are shown: in the format that it came in.
func (s *Service) signature(ctx context.Context, row *dehydration.Message) (signature payload.Signature, format model.Format, err error) {
	version, err := s.catalog.Version(ctx, row.ProcessID, row.DeploymentID)
	if err == nil {
		signature = payload.Inbound(version.Model, version.Model.Operation(row.PartnerLink, row.Operation))
	}
	if row.JSON {
		return signature, model.JSON, err
	}
	return signature, model.XML, err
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
