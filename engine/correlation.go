package engine

import (
	"cmp"
	"strings"

	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

// fieldSeparator joins the values of one set. XML cannot hold it, so no value does.
const fieldSeparator = "\x1f"

// setValue is the value of a correlation set as f sees it, or "" if it is not initiated.
func (f *frame) setValue(set *model.CorrelationSet) string {
	if state := f.stateOf(set.Scope); state != nil {
		return state.sets[set.Slot]
	}
	return ""
}

// correlationValues reads one value for each correlation from a message. None is empty.
func correlationValues(correlations []model.Correlation, m *Message) ([]string, *Fault) {
	values := make([]string, len(correlations))
	for i, c := range correlations {
		for n, field := range c.Fields {
			text, fault := fieldValue(c.Set, field, m)
			if fault != nil {
				return nil, fault
			}
			if n > 0 {
				text = values[i] + fieldSeparator + text
			}
			values[i] = text
		}
		values[i] = cmp.Or(values[i], fieldSeparator) // "" would be a set that is not initiated
	}
	return values, nil
}

func checkValues(correlations []model.Correlation, m *Message) *Fault {
	_, fault := correlationValues(correlations, m)
	return fault
}

// fieldValue reads one value. A property's may be empty, and is in its type's canonical form.
func fieldValue(set *model.CorrelationSet, field model.Field, m *Message) (string, *Fault) {
	found, fault := fieldNodes(field, m)
	if fault != nil {
		return "", fault
	}
	lack := "nothing"
	switch nodes, areNodes := found.(xpath.NodeSet); {
	case len(nodes) > 1:
		lack = "more than one value"
	case areNodes && len(nodes) == 0:
	case field.Type != nil:
		return field.Type.Canonical(xpath.String(found)), nil
	default:
		if text := xmldoc.TrimSpace(xpath.String(found)); text != "" {
			return text, nil
		}
	}
	if field.Type != nil {
		return "", newFault(selectionFailure, "correlation set %s needs one value of the property %s, and the message has %s there",
			set.Name, field.Property.Local, lack)
	}
	return "", newFault(selectionFailure, "correlation set %s needs one value at its w:key %q, and the message has %s there",
		set.Name, field.Query.Source, lack)
}

func fieldNodes(field model.Field, m *Message) (xpath.Value, *Fault) {
	switch doc := m.Part(field.Part); {
	case doc == nil:
		return xpath.NodeSet{}, nil
	case field.Query == nil:
		return xpath.NodeSet{xpath.ElementNode(doc.Root())}, nil
	default:
		return evaluate(field.Query, doc.Root(), nil)
	}
}

// compareSets says whether the values agree with the initiated sets that a message must match, and
// whether taking it would break an initiation constraint.
func (f *frame) compareSets(correlations []model.Correlation, values []string) (agrees, violates bool) {
	for i, c := range correlations {
		held := f.setValue(c.Set)
		if c.Initiate != model.InitiateYes && held != "" && held != values[i] {
			return false, true
		}
		violates = violates || violation(c, held, values[i]) != nil
	}
	return true, violates
}

// violation checks the initiation and consistency constraints of section 9.2.
func violation(c model.Correlation, held, value string) *Fault {
	switch {
	case held == "" && c.Initiate == model.InitiateNo:
		return newFault(correlationViolation, `correlation set %s is not initiated, and it is used with initiate="no"`, c.Set.Name)
	case held != "" && c.Initiate == model.InitiateYes:
		return newFault(correlationViolation, `correlation set %s is already initiated, and it is used with initiate="yes"`, c.Set.Name)
	case held != "" && held != value:
		return newFault(correlationViolation, "correlation set %s is %.100q, and the message has %.100q", c.Set.Name, showSet(held), showSet(value))
	}
	return nil
}

// correlate checks a message against its sets, and then initiates those that it is to.
func (r *run) correlate(f *frame, correlations []model.Correlation, m *Message) *Fault {
	values, fault := correlationValues(correlations, m)
	if fault != nil {
		return fault
	}
	for i, c := range correlations {
		held := f.setValue(c.Set)
		// A replay may initiate a set again, with the value that its earlier run gave it.
		if fault := violation(c, held, values[i]); fault != nil && (held != values[i] || !f.inReplay()) {
			return fault
		}
	}
	for i, c := range correlations {
		if held := &f.stateOf(c.Set.Scope).sets[c.Set.Slot]; *held == "" {
			*held = strings.Clone(values[i]) // a substring would keep the whole message in memory
			r.effects.Correlated = append(r.effects.Correlated, setFields(*held)...)
		}
	}
	return nil
}

// setFields are those of a set's values that are not empty.
func setFields(value string) []string {
	return strings.FieldsFunc(value, func(c rune) bool { return c == rune(fieldSeparator[0]) })
}

func showSet(value string) string { return strings.Join(setFields(value), ", ") }
