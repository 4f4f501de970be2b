package payload

import (
	"fmt"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// Validate checks a message that Read gave against its schema. Without WSDL every message is valid.
func (s Shape) Validate(m *engine.Message) error {
	if s.Type == nil {
		return nil
	}
	for _, declared := range s.Type.Parts {
		doc := m.Part(declared.Name)
		if doc == nil {
			continue
		}
		var err error
		if s.Schemas.Element(declared.Element) != nil {
			// Read has seen to it that the root is that element, or stands in for it.
			err = s.Schemas.ValidateElement(doc.Root(), s.Schemas.Element(xmldoc.NameOf(doc.Root())))
		} else if typ := s.Schemas.Type(declared.Type); typ != nil {
			err = s.Schemas.ValidateContent(doc.Root(), typ)
		}
		if err != nil {
			return fmt.Errorf("part %s: %w", declared.Name, err)
		}
	}
	return nil
}
