package alerts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/dehydration"
)

// summaryMax keeps a subject within what mail allows, however long a process's names are.
const summaryMax = 200

func headline(alert dehydration.FoldedAlert) string {
	text := fmt.Sprintf("%.*s", summaryMax, oneLine(alert.Summary))
	if alert.Count > 1 {
		text += fmt.Sprintf(" (%d times)", alert.Count)
	}
	return text
}

// oneLine keeps a user's or a partner's words from starting a line of their own.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), " ")
}

type fact struct{ name, value string }

// facts are what the notice has to say, in the order that a person wants it.
func (n notice) facts() []fact {
	var instance string
	if n.InstanceID != uuid.Nil {
		instance = n.InstanceID.String()
	}
	return slices.DeleteFunc([]fact{
		{"kind", string(n.Kind)}, {"count", strconv.FormatInt(n.Count, 10)}, {"at", n.At.Format(time.RFC3339)},
		{"domain", n.Domain}, {"process", n.Process}, {"instanceId", instance}, {"activity", n.Activity},
		{"partnerLink", n.PartnerLink}, {"endpoint", n.Endpoint}, {"fault", n.Fault}, {"policy", n.Policy}, {"alert", n.Name},
		{"node", n.Node}, {"detail", n.Detail}, {"id", n.ID.String()},
	}, func(f fact) bool { return f.value == "" })
}

func (n notice) attributes() []any {
	attributes := []any{"summary", n.Text}
	for _, f := range n.facts() {
		attributes = append(attributes, f.name, f.value)
	}
	return attributes
}

func (n notice) letter() string {
	var text strings.Builder
	text.WriteString(n.Text + "\n\n")
	for _, f := range n.facts() {
		fmt.Fprintf(&text, "%s: %s\n", f.name, oneLine(f.value))
	}
	return text.String()
}
