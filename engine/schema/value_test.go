package schema

import (
	"strings"
	"testing"
)

func checkTexts(t *testing.T, typ *Type, subject, valid, invalid string) {
	t.Helper()
	for want, texts := range map[bool]string{true: valid, false: invalid} {
		for text := range strings.SplitSeq(texts, "|") {
			if err := typ.ValidateText(text); (err == nil) != want {
				t.Errorf("%s: %q gives %v", subject, text, err)
			}
		}
	}
}

func TestBuiltinTypes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, valid, invalid string }{
		{"boolean", "true| 0 |1|false", "TRUE||2"},
		{"decimal", "1.|.5|-0|+007.50|123456789012345678901234567890.1", ".|1e3||1,5|--1|1 2"},
		{"integer", "-0|+5", "1.0|1."},
		{"int", "2147483647|-2147483648|\n7\t", "2147483648|-2147483649|x"},
		{"unsignedLong", "18446744073709551615|0", "18446744073709551616|-1"},
		{"negativeInteger", "-1", "0|-0"},
		{"double", "1e3|-1.E-3|.5|INF|-INF|NaN|1e999", "+INF|inf|0x1p3|1_0|e3||1e"},
		{"duration", "P1Y2M3DT4H5M6.7S|-P1D|PT0S|P1M|PT1M", "P|PT|P1DT|P1S|P1M1Y|P-1D|P1.5D|1D|PT1.S"},
		{"dateTime", "2024-02-29T23:59:59.123Z|2023-01-01T24:00:00|-0001-01-01T00:00:00+14:00|12345-01-01T00:00:00", "2023-02-29T00:00:00|0000-01-01T00:00:00|2023-01-01T24:00:01|2023-01-01T00:00:60|2023-01-01T00:00:00+14:01|2023-01-01|02023-01-01T00:00:00"},
		{"date", "2023-12-31|2023-12-31-05:00", "2023-13-01|2023-1-1|2023-12-00|2023-12-31z"},
		{"time", "00:00:00|24:00:00|12:30:45.5+01:00", "12:30|25:00:00|12:60:00"},
		{"gYearMonth", "2023-01Z", "2023"},
		{"gYear", "2023|2023-05:00", "23"},
		{"gMonthDay", "--02-29", "--02-30"},
		{"gDay", "---31", "---32"},
		{"gMonth", "--12", "--13|--00"},
		{"hexBinary", "|0aFF", "0|0g|0g00"},
		{"base64Binary", "|YQ==|YW Jj\nYQ= =", "YQ|YR==|Y===|YQ==YQ=="},
		{"anyURI", "|a b|urn:x|../x:y#z|%41", "%4|a#b#c|:x|1a:b"},
		{"QName", "a|p:a", "|p:|a:b:c|1"},
		{"language", "en|de-CH-1996", "|en_US|abcdefghi"},
		{"Name", ":a|a:b", "1a|"},
		{"NCName", "é-1", "a:b"},
		{"NMTOKENS", "1 a:b", "|a,b"},
	} {
		checkTexts(t, (*Set)(nil).Type(xsd(c.name)), c.name, c.valid, c.invalid)
	}
}

func TestFacets(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ base, facets, valid, invalid string }{
		{"string", "length 2", "éé| a", "a|abc"},
		{"string", "whiteSpace collapse;maxLength 3", "  a   b ", "a  bc"},
		{"normalizedString", "pattern a.b", "a\nb", "a\n\nb"},
		{"hexBinary", "minLength 2", "0000", "00"},
		{"base64Binary", "length 2", "YWI=", "YQ==|YWJj"},
		{"NMTOKENS", "maxLength 2", "a  b", "a b c"},
		{"decimal", "totalDigits 3;fractionDigits 1", "012.30|999", "1000|1.25"},
		{"decimal", "minExclusive -1.5;maxInclusive 99999999999999999999.1", "-1.49|99999999999999999999.10", "-1.5|-2|99999999999999999999.11"},
		{"int", "enumeration 1;enumeration 02", "+1|2", "3"},
		{"double", "minExclusive 0.25;maxExclusive 0.5", "0.3", "NaN|5e-1|-INF"},
		{"dateTime", "maxInclusive 2020-01-01T00:00:00Z", "2020-01-01T01:00:00+01:00|2019-12-31T09:59:59", "2020-01-01T00:00:00.1Z|2019-12-31T23:00:00"},
		{"date", "minExclusive 2020-01-31;maxExclusive 2020-02-02", "2020-02-01", "2020-01-31"},
		{"duration", "maxExclusive P1M", "P27D|-P1Y", "P28D|P30D|P1M|P32D"},
		{"string", `pattern a;pattern b+`, "a|bb", "ab"},
		{"string", `pattern ^a$`, "^a$", "a"},
		{"string", `pattern [a-z-[aeiou]]+`, "xyz", "xa"},
		{"string", `pattern [^a-c-[x]]`, "d", "a|x"},
		{"string", `pattern \i\c*`, "a:1-|é", "1a"},
		{"string", `pattern \d\w\S`, "٣+x", "1_x|11 "},
		{"string", `pattern \p{IsGreek}\P{Lu}[\p{Lu}-]`, "αa-|αaÉ", "aa-|αA-"},
		{"string", `pattern [+-]?(ab){2,}\.`, "-abab.", "ab.|ababx"},
		{"string", `pattern x{1,3000}`, "x|" + strings.Repeat("x", 1000) + "|" + strings.Repeat("x", 3000), "|" + strings.Repeat("x", 3001)},
		{"string", `pattern x{1500,2500}`, strings.Repeat("x", 1500) + "|" + strings.Repeat("x", 2500), strings.Repeat("x", 1499) + "|" + strings.Repeat("x", 2501)},
	} {
		var facets strings.Builder
		for facet := range strings.SplitSeq(c.facets, ";") {
			name, value, _ := strings.Cut(facet, " ")
			facets.WriteString(`<xs:` + name + ` value="` + value + `"/>`)
		}
		set, root := compileRoot(t, "", `<xs:element name="r">`+restriction(c.base, facets.String())+`</xs:element>`)
		checkTexts(t, root.Type, c.facets, c.valid, c.invalid)
		wantError(t, "the example of "+c.facets, set.ValidateElement(set.Example(root.Name, root.Type).Root(), root), "")
	}
}

func TestPatternsRefused(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`a+?`: "lazy", `(?:a)`: "(?...)", `(a`: "not closed", `a)`: "closes nothing", `[]`: "empty", `[z-a]`: "later character",
		`\b`: `no escape \b`, `\p{IsKlingon}`: "IsKlingon", `a{2,1}`: "in order", `a{,1}`: "a count is written",
		`(a{100}){100}`: "multiply", strings.Repeat("(", 300): "nested",
	} {
		_, err := compilePattern(source)
		wantError(t, source, err, want)
	}
}

func TestCanonical(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, texts, want string }{
		{"int", "007| 7|+7", "7"},
		{"int", " x ", "x"},
		{"decimal", "-0.0|0", "0"},
		{"double", "1.5e2|150.0", "150"},
		{"boolean", "1|true", "true"},
		{"string", " a ", " a "},
		{"token", " a  b", "a b"},
		{"hexBinary", "0a", "0A"},
		{"dateTime", "2020-01-01T01:00:00.50+01:00|2020-01-01T00:00:00.5Z", "2020-01-01T00:00:00.5Z"},
		{"dateTime", "2019-12-31T24:00:00", "2020-01-01T00:00:00"},
		{"date", "2020-01-02+13:00|2020-01-01-11:00", "2020-01-01-11:00"},
		{"date", "-0001-01-01+00:00", "-0001-01-01Z"},
		{"duration", "P1Y1D|P12MT24H", "P12MT86400S"},
	} {
		for text := range strings.SplitSeq(c.texts, "|") {
			if got := builtins[xsd(c.name)].Canonical(text); got != c.want {
				t.Errorf("%s %q is %q, want %q", c.name, text, got, c.want)
			}
		}
	}
}
