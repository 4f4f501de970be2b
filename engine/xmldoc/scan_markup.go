package xmldoc

import (
	"strings"

	"github.com/beevik/etree"
)

// declaration reads the XML declaration, if there is one, and gives the encoding that it names.
func (s *scanner) declaration() (encoding string, err error) {
	if !s.skip("<?") || s.ncname() != "xml" {
		s.pos = 0
		return "", nil
	}
	version, _ := s.pseudoAttribute("version")
	minor, wellFormed := strings.CutPrefix(version, "1.")
	wellFormed = wellFormed && minor != "" && strings.Trim(minor, "0123456789") == ""
	encoding, found := s.pseudoAttribute("encoding")
	if found {
		wellFormed = wellFormed && IsNCName(encoding)
	}
	if standalone, found := s.pseudoAttribute("standalone"); found {
		wellFormed = wellFormed && (standalone == "yes" || standalone == "no")
	}
	if s.space(); !wellFormed || !s.skip("?>") {
		return "", s.fail(`the XML declaration is malformed: write it as <?xml version="1.0" encoding="UTF-8"?>`)
	}
	return encoding, nil
}

func (s *scanner) pseudoAttribute(name string) (value string, found bool) {
	start := s.pos
	if s.space() && s.skip(name) && s.equals() && (s.at(`"`) || s.at("'")) {
		quote := s.take(1)
		if value = s.run(namePart); s.skip(quote) {
			return value, true
		}
	}
	s.pos = start
	return "", false
}

// misc reads what may stand before and after the root element.
func (s *scanner) misc() error {
	for s.space(); s.at("<!") || s.at("<?"); s.space() {
		if err := s.markup(); err != nil {
			return err
		}
	}
	return nil
}

// markup reads what starts with "<!" or "<?", other than CDATA in an element.
func (s *scanner) markup() error {
	s.buffer = s.buffer[:0]
	switch {
	case s.skip("<?"):
		return s.instruction()
	case s.skip("<!--"):
		return s.comment()
	case s.at("<!DOCTYPE") || s.at("<!doctype"):
		return s.fail("a DOCTYPE is not accepted, since its entities can read files and exhaust memory: remove it")
	default:
		return s.fail("<! starts neither a comment nor a CDATA section inside an element")
	}
}

func (s *scanner) comment() error {
	if err := s.until("--", "the comment"); err != nil {
		return err
	}
	if !s.skip(">") {
		return s.fail("a comment may not hold --: put a space between the hyphens")
	}
	s.tree.add(etree.NewComment(string(s.buffer)))
	return nil
}

func (s *scanner) instruction() error {
	target := s.ncname()
	switch {
	case target == "":
		return s.unexpected("the target of a processing instruction")
	case strings.EqualFold(target, "xml"):
		return s.fail("an XML declaration must be in lower case and come first: remove what is before it, even white space")
	case !s.space() && !s.at("?>"):
		return s.unexpected(`a space or "?>" after <?` + clip(target))
	}
	if err := s.until("?>", "the processing instruction"); err != nil {
		return err
	}
	s.tree.add(etree.NewProcInst(target, string(s.buffer)))
	return nil
}
