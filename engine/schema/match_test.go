package schema

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/weir-engine/weir/engine/xmldoc"
)

// randomModel is a content model over a, b and c, which may be ambiguous, and the same as a
// regular expression.
func randomModel(r *rand.Rand, depth int) (model, expression string) {
	least := r.IntN(3)
	most := fmt.Sprint(max(least, 1) + r.IntN(3))
	count := fmt.Sprintf("{%d,%s}", least, most)
	if r.IntN(4) == 0 {
		most, count = "unbounded", fmt.Sprintf("{%d,}", least)
	}
	occurs := fmt.Sprintf(` minOccurs="%d" maxOccurs="%s"`, least, most)
	if depth == 0 {
		name := pick(r, "a", "b", "c")
		return `<xs:element name="` + name + `"` + occurs + `/>`, name + count
	}
	var models, expressions []string
	for range 1 + r.IntN(3) {
		model, expression := randomModel(r, r.IntN(depth))
		models, expressions = append(models, model), append(expressions, expression)
	}
	tag, separator := "sequence", ""
	if r.IntN(2) == 0 {
		tag, separator = "choice", "|"
	}
	return "<xs:" + tag + occurs + ">" + strings.Join(models, "") + "</xs:" + tag + ">", "(" + strings.Join(expressions, separator) + ")" + count
}

// accepts also gives the most readings that there were at once.
func accepts(t *Type, word string) (accepted bool, readings int) {
	var m matcher
	m.start(t)
	for _, letter := range word {
		if m.step(xmldoc.Name{Local: string(letter)}) == nil {
			return false, readings
		}
		readings = max(readings, len(m.now))
	}
	return m.complete(), readings
}

func TestMatcherAgreesWithRegexp(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		model, expression := randomModel(r, 3)
		_, root := compileRoot(t, "", rootOf(model))
		oracle := regexp.MustCompile("^" + expression + "$")
		tabulated := newExpression(regexp.MustCompile(`\A` + strings.ReplaceAll(expression, "(", "(?:") + `\z`))
		for range 60 {
			var word strings.Builder
			for range r.IntN(6) {
				word.WriteString(strings.Repeat(pick(r, "a", "b", "c"), 1+r.IntN(3)))
			}
			want := oracle.MatchString(word.String())
			if got, _ := accepts(root.Type, word.String()); got != want || tabulated.matches(word.String()) != want {
				t.Fatalf("%s on %q: want %t, and the matcher says %t", expression, word.String(), want, got)
			}
		}
	}
}

func TestLargeCountsNeedFewReadings(t *testing.T) {
	t.Parallel()
	for _, inner := range []string{"2", "1000", "unbounded"} {
		_, root := compileRoot(t, "", rootOf(`<xs:sequence minOccurs="20000" maxOccurs="100000"><xs:element name="a" maxOccurs="`+inner+`"/></xs:sequence>`))
		for count, want := range map[int]bool{19_999: false, 20_000: true, 200_001: inner != "2"} {
			if got, readings := accepts(root.Type, strings.Repeat("a", count)); got != want || readings > 4 {
				t.Errorf("%d of at most %s: got %t, with %d readings", count, inner, got, readings)
			}
		}
	}
}
