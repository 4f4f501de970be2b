package schema

import (
	"regexp"
	"strings"

	"github.com/weir-engine/weir/engine/xmldoc"
)

// primitive is a value space. Values of two are never equal.
type primitive uint8

const (
	primitiveString primitive = iota
	primitiveURI
	primitiveHex
	primitiveBase64
	primitiveQName
	primitiveBoolean
	primitiveDecimal // the ordered ones begin here
	primitiveFloat
	primitiveDouble
	primitiveDuration
	primitiveDateTime // the moments begin here
	primitiveDate
	primitiveTime
	primitiveYearMonth
	primitiveYear
	primitiveMonthDay
	primitiveDay
	primitiveMonth
)

type idRole uint8

const (
	roleID idRole = iota + 1
	roleIDRef
)

var (
	anyType       = (&Type{Name: xsd("anyType")}).allowAnything()
	anySimpleType = (&Type{Name: xsd("anySimpleType")}).restrict(anyType)
	builtins      = makeBuiltins()
)

// allowAnything gives t the content and attributes of xsd:anyType.
func (t *Type) allowAnything() *Type {
	anything := &wildcard{negated: true, process: processLax}
	children := newGroup(sequence, []*particle{{max: unbounded, wildcard: anything}})
	t.mixed, t.attributes.wildcard, t.content = true, anything, &particle{min: 1, max: 1, group: children.index()}
	return t
}

type builtinTable map[xmldoc.Name]*Type

func (b builtinTable) derive(name, base string) *Type {
	t := (&Type{Name: xsd(name)}).restrict(b[xsd(base)])
	b[t.Name] = t
	return t
}

func makeBuiltins() builtinTable {
	b := builtinTable{anyType.Name: anyType, anySimpleType.Name: anySimpleType}
	for name, kind := range map[string]primitive{
		"anyURI": primitiveURI, "hexBinary": primitiveHex, "base64Binary": primitiveBase64,
		"QName": primitiveQName, "NOTATION": primitiveQName, "boolean": primitiveBoolean,
		"decimal": primitiveDecimal, "float": primitiveFloat, "double": primitiveDouble,
		"duration": primitiveDuration, "dateTime": primitiveDateTime, "date": primitiveDate,
		"time": primitiveTime, "gYearMonth": primitiveYearMonth, "gYear": primitiveYear,
		"gMonthDay": primitiveMonthDay, "gDay": primitiveDay, "gMonth": primitiveMonth,
	} {
		t := b.derive(name, "anySimpleType")
		t.primitive, t.whiteSpace = kind, collapse
	}
	b.addStrings()
	b.addIntegers()
	return b
}

func (b builtinTable) addStrings() {
	isName := func(s string) bool { return xmldoc.IsNCName(strings.ReplaceAll(s, ":", "_")) }
	b.derive("string", "anySimpleType")
	b.derive("normalizedString", "string").whiteSpace = replace
	b.derive("token", "normalizedString").whiteSpace = collapse
	b.derive("language", "token").lexical = regexp.MustCompile(`^[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*$`).MatchString
	b.derive("NMTOKEN", "token").lexical = func(s string) bool { return s != "" && isName("_"+s) }
	b.derive("Name", "token").lexical = isName
	b.derive("NCName", "Name").lexical = xmldoc.IsNCName
	b.derive("ID", "NCName").role = roleID
	b.derive("IDREF", "NCName").role = roleIDRef
	b.derive("ENTITY", "NCName")
	for name, item := range map[string]string{"NMTOKENS": "NMTOKEN", "IDREFS": "IDREF", "ENTITIES": "ENTITY"} {
		t := b.derive(name, "anySimpleType")
		t.item, t.whiteSpace, t.facets = b[xsd(item)], collapse, []facet{{kind: minLength, limit: 1}}
	}
}

func (b builtinTable) addIntegers() {
	b.derive("integer", "decimal").lexical = func(s string) bool { return strings.IndexByte(s, '.') < 0 }
	for _, row := range []struct{ name, base, least, most string }{
		{"nonPositiveInteger", "integer", "", "0"},
		{"negativeInteger", "nonPositiveInteger", "", "-1"},
		{"long", "integer", "-9223372036854775808", "9223372036854775807"},
		{"int", "long", "-2147483648", "2147483647"},
		{"short", "int", "-32768", "32767"},
		{"byte", "short", "-128", "127"},
		{"nonNegativeInteger", "integer", "0", ""},
		{"positiveInteger", "nonNegativeInteger", "1", ""},
		{"unsignedLong", "nonNegativeInteger", "", "18446744073709551615"},
		{"unsignedInt", "unsignedLong", "", "4294967295"},
		{"unsignedShort", "unsignedInt", "", "65535"},
		{"unsignedByte", "unsignedShort", "", "255"},
	} {
		t := b.derive(row.name, row.base)
		for kind, text := range map[facetKind]string{minInclusive: row.least, maxInclusive: row.most} {
			if number, ok := parseDecimal(text); ok {
				t.facets = append(t.facets, facet{kind: kind, bound: value{typ: t, text: text, number: number}})
			}
		}
	}
}
