package schema

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir-engine/weir/engine/xmldoc"
)

const (
	goRepeatMax   = 1000 // the largest count that Go's regexp takes
	repeatMax     = 100 * goRepeatMax
	translatedMax = 4 << 20
)

// compilePattern translates a regular expression of XML Schema (Datatypes, appendix F) to Go's.
// Every class is written out as ranges, since the two differ on what the short ones mean.
func compilePattern(source string) (*regexp.Regexp, error) {
	p := patternReader{rest: source}
	translated := p.alternatives()
	if p.rest != "" {
		p.fail("a ) closes nothing")
	}
	if p.err != nil {
		return nil, p.err
	}
	compiled, err := regexp.Compile(`\A(?:` + translated + `)\z`)
	if refusal, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s; counts inside one another may multiply to at most %d", refusal.Code, goRepeatMax)
	}
	return compiled, err
}

type patternReader struct {
	rest  string
	depth int
	err   error
}

// fail keeps the first error, and ends the reading.
func (p *patternReader) fail(format string, args ...any) {
	if p.rest = ""; p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *patternReader) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *patternReader) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

// nest counts a level of brackets, until the function that it returns is called.
func (p *patternReader) nest() func() {
	if p.depth++; p.depth > xmldoc.DepthMax {
		p.fail("brackets are nested more than %d deep", xmldoc.DepthMax)
	}
	return func() { p.depth-- }
}

func (p *patternReader) alternatives() string {
	defer p.nest()()
	var out strings.Builder
	for p.rest != "" && p.rest[0] != ')' {
		if p.skip("|") {
			out.WriteByte('|')
		} else if out.WriteString(p.quantified(p.atom())); out.Len() > translatedMax {
			p.fail("it is too large")
		}
	}
	return out.String()
}

func (p *patternReader) atom() string {
	switch r := p.next(); r {
	case '(':
		inner := p.alternatives()
		if !p.skip(")") {
			p.fail("a ( is not closed")
		}
		return "(?:" + inner + ")"
	case '[':
		return p.class().String()
	case '\\':
		return p.escape().String()
	case '.':
		return `[^\n\r]`
	case '?', '*', '+':
		p.fail("a %c repeats nothing; XML Schema has no lazy quantifiers and no (?...)", r)
		return ""
	default:
		return regexp.QuoteMeta(string(r))
	}
}

var countPattern = regexp.MustCompile(`^\{(\d+)(,(\d*))?\}`)

func (p *patternReader) quantified(atom string) string {
	if p.rest != "" && strings.IndexByte("?*+", p.rest[0]) >= 0 {
		return atom + string(p.next())
	}
	count := countPattern.FindStringSubmatch(p.rest)
	if count == nil {
		if p.skip("{") {
			p.fail(`a count is written {n}, {n,} or {n,m}, and a brace \{`)
		}
		return atom
	}
	p.skip(count[0])
	least, _ := strconv.Atoi(count[1]) // too large a number is clamped, and refused below
	most, tail := least, ""
	if count[3] != "" {
		most, _ = strconv.Atoi(count[3])
	} else if count[2] != "" {
		tail = atom + "*"
	}
	if least > most || most > repeatMax {
		p.fail("the count %s must be in order, and at most %d", count[0], repeatMax)
		return ""
	}
	if len(atom)*(most/goRepeatMax) > translatedMax {
		p.fail("it is too large")
		return ""
	}
	return repeated(atom, least, most) + tail
}

// repeated splits a count that is too large for Go in a way that leaves a text only one reading,
// so that matching stays linear.
func repeated(atom string, least, most int) string {
	if most <= goRepeatMax {
		return fmt.Sprintf("%s{%d,%d}", atom, least, most)
	}
	long := repeated(atom, goRepeatMax, goRepeatMax) + repeated(atom, max(least-goRepeatMax, 0), most-goRepeatMax)
	if least >= goRepeatMax {
		return long
	}
	return "(?:" + repeated(atom, least, goRepeatMax-1) + "|" + long + ")"
}

// class reads what follows a [.
func (p *patternReader) class() runeSet {
	defer p.nest()()
	var set, without runeSet
	negated := p.skip("^")
	for p.rest != "" && p.rest[0] != ']' {
		if p.skip("-[") {
			without = p.class()
			break
		}
		set = append(set, p.classRange()...)
	}
	if !p.skip("]") || set == nil {
		p.fail("a [ is empty, or not closed")
	}
	if !negated {
		set = set.complement()
	}
	return append(set, without...).complement()
}

func (p *patternReader) classRange() runeSet {
	first := p.classMember()
	if !first.single() || strings.HasPrefix(p.rest, "-]") || strings.HasPrefix(p.rest, "-[") || !p.skip("-") {
		return first
	}
	last := p.classMember()
	if !last.single() || last[0].low < first[0].low {
		p.fail("the range that begins at %q does not end at a later character", first[0].low)
		return first
	}
	return runeSet{{first[0].low, last[0].low}}
}

func (p *patternReader) classMember() runeSet {
	if p.skip(`\`) {
		return p.escape()
	}
	return runesOf(string(p.next()))
}

// escape reads what follows a backslash. Any ASCII punctuation may be escaped, as other
// validators allow and real schemas rely on.
func (p *patternReader) escape() runeSet {
	r := p.next()
	if i := strings.IndexRune("nrt", r); i >= 0 {
		return runesOf("\n\r\t"[i : i+1])
	}
	if strings.ContainsRune("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", r) {
		return runesOf(string(r))
	}
	var set runeSet
	if lower := r | 0x20; lower == 'p' {
		set = p.property()
	} else if class := shortClasses[lower]; class != nil {
		set = class()
	} else {
		p.fail(`XML Schema has no escape \%c`, r)
	}
	if r < 'a' {
		return set.complement()
	}
	return set
}

func (p *patternReader) property() runeSet {
	opened := p.skip("{")
	name, rest, closed := strings.Cut(p.rest, "}")
	p.rest = rest
	set := namedClass(name)
	if !opened || !closed || set == nil {
		p.fail(`\p{%s} is not a Unicode category or block that Weir knows`, name)
	}
	return set
}
