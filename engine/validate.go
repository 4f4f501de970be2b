package engine

import (
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/schema"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// validate is section 8.1.
type validate model.Validate

func (a *validate) run(r *run, f *frame) outcome {
	for _, part := range a.Parts {
		if _, fault := f.load(part); fault != nil {
			return endedBy(fault)
		}
	}
	if fault := r.checkValid(f, a.Parts); fault != nil {
		return endedBy(fault)
	}
	r.record(EntryDone, &a.Base, "", nil)
	return completed
}

// checkValid checks those of the parts that have a value against their types.
func (r *run) checkValid(f *frame, parts []*model.Part) *Fault {
	for _, part := range parts {
		if err := validateValue(r.process.Schemas, *f.slot(part), part.Type); err != nil {
			return newFault(invalidVariables, "$%s is not valid: %v", part, err)
		}
	}
	return nil
}

func validateValue(schemas *schema.Set, v value, t model.Type) error {
	switch {
	case t.Schema == nil || !v.initialised():
		return nil
	case v.simple:
		return t.Schema.ValidateText(v.text)
	case t.Declaration == nil:
		return schemas.ValidateContent(v.doc.Root(), t.Schema)
	}
	declaration := t.Declaration
	if name := xmldoc.NameOf(v.doc.Root()); t.Admits(schemas, name) {
		declaration = schemas.Element(name)
	}
	return schemas.ValidateElement(v.doc.Root(), declaration)
}
