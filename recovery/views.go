package recovery

import (
	"encoding/json"
	"time"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/engine"
)

// Instance is an instance in a list.
type Instance struct {
	ID         string                    `json:"id"`
	Domain     string                    `json:"domain"`
	Process    string                    `json:"process"`
	Deployment string                    `json:"deployment"`
	Version    int                       `json:"version" doc:"The version of the deployment that it started on, and will end on."`
	State      dehydration.InstanceState `json:"state" enum:"running,waiting,stuck,suspended,completed,faulted,terminated"`
	StartedAt  time.Time                 `json:"startedAt"`
	UpdatedAt  time.Time                 `json:"updatedAt"`
}

// InstanceDetail is an instance with its variables, and what it waits for.
type InstanceDetail struct {
	Instance
	engine.View
	Parent *Instance `json:"parent,omitempty" doc:"The instance that started it, if one did"`
}

// AuditEntry is one line of an instance's trail.
type AuditEntry struct {
	engine.Entry
	MessageID string `json:"messageId,omitempty"`
	Payload   string `json:"payload,omitempty" doc:"As XML. Absent if the process's audit is minimal."`
}

// Message is what became of an accepted message.
type Message struct {
	ID         string                   `json:"id"`
	Domain     string                   `json:"domain"`
	Process    string                   `json:"process"`
	Operation  string                   `json:"operation"`
	State      dehydration.MessageState `json:"state" enum:"scheduled,unmatched,active,handled,failed,aborted"`
	AcceptedAt time.Time                `json:"acceptedAt"`
	InstanceID string                   `json:"instanceId,omitempty"`
	Note       string                   `json:"note,omitempty" doc:"Why it failed or was aborted."`
	Reply      json.RawMessage          `json:"reply,omitempty" doc:"The reply's body, in the request's format; XML is a string."`
	Fault      *Fault                   `json:"fault,omitempty" doc:"The fault that it got in place of a reply."`
}

// Fault is a fault that answered a message.
type Fault struct {
	Name      string          `json:"name"`
	Namespace string          `json:"namespace,omitempty"`
	Detail    string          `json:"detail,omitempty"`
	Data      json.RawMessage `json:"data,omitempty"`
}

// Item is a piece of work that is stuck.
type Item struct {
	ID         string    `json:"id"`
	Kind       Kind      `json:"kind" enum:"invoke,callback,activity"`
	Domain     string    `json:"domain"`
	Process    string    `json:"process"`
	Operation  string    `json:"operation,omitempty"`
	Activity   string    `json:"activity,omitempty"`
	MessageID  string    `json:"messageId,omitempty"`
	InstanceID string    `json:"instanceId,omitempty"`
	Since      time.Time `json:"since"`
	Reason     Reason    `json:"reason"`
	Detail     string    `json:"detail" doc:"The cause and the remedy, in words."`
	Actions    []Action  `json:"actions"`
}

// ItemDetail is an item with what an operator needs to judge it.
type ItemDetail struct {
	Item
	Payload   string    `json:"payload,omitempty" doc:"The message as it came, or the call's request in its link's format."`
	Attempts  int       `json:"attempts"`
	History   []Attempt `json:"history,omitempty" doc:"A call's last 20 failures, oldest first."`
	RetrySafe bool      `json:"retrySafe"`
	Advice    string    `json:"advice" doc:"Whether a retry is safe, in words."`
}

// Attempt is one failure of a call.
type Attempt struct {
	At    time.Time `json:"at"`
	Fault string    `json:"fault"`
}
