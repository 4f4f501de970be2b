package schema

import (
	"encoding/base64"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

const sampleLengthMax = 1 << 16

// sample is a text of the simple type t, and if it can be, another for each serial. It proposes
// what each facet suggests, and lets validation judge.
func (t *Type) sample(serial int) string {
	facets := t.allFacets()
	for _, f := range facets {
		if f.kind == enumeration {
			return t.enumerated(f, serial)
		}
	}
	for _, n := range []int{serial, 0} {
		for _, text := range t.proposals(facets, n) {
			if t.ValidateText(text) == nil {
				return text
			}
		}
	}
	return t.plainSample(serial)
}

func (t *Type) allFacets() (facets []facet) {
	for ; t != nil; t = t.base {
		facets = append(facets, t.facets...)
	}
	return facets
}

func (t *Type) enumerated(f facet, serial int) string {
	text := f.texts[0]
	for i := range f.texts {
		if next := f.texts[(serial+i)%len(f.texts)]; t.ValidateText(next) == nil {
			text = next
			break
		}
	}
	for _, v := range f.values {
		if v.text == text {
			return v.portable()
		}
	}
	return text
}

// portable is v's text, with no prefix that only its schema declares.
func (v *value) portable() string {
	if v.typ.primitive == primitiveQName {
		return v.canonical()
	}
	return v.text
}

func (t *Type) proposals(facets []facet, serial int) (texts []string) {
	size := 1
	for _, f := range facets {
		if f.kind == length || f.kind == minLength {
			size = max(size, min(f.limit, sampleLengthMax))
		}
	}
	for _, member := range t.members {
		texts = append(texts, member.sample(serial))
	}
	if t.item != nil {
		texts = append(texts, strings.TrimSpace(strings.Repeat(t.item.sample(serial)+" ", size)))
	} else if t.members == nil {
		texts = append(texts, t.plainSample(serial), t.sizedSample(size, serial))
	}
	texts = append(texts, nearBounds(facets, serial)...)
	for _, f := range facets {
		for _, p := range f.patterns {
			texts = append(texts, matching(p.regexp.String(), size, serial)...)
		}
	}
	return append(texts, "")
}

func (t *Type) plainSample(serial int) string {
	suffix := ""
	if serial > 0 {
		suffix = strconv.Itoa(serial + 1)
	}
	switch kind := t.primitive; {
	case t.role != 0:
		return "id" + suffix
	case t.Builtin() == "language":
		return strings.TrimSuffix("en-"+suffix, "-")
	case kind == primitiveURI:
		return "urn:example" + suffix
	case kind == primitiveHex || kind == primitiveBase64:
		return t.sizedSample(2, serial)
	case kind == primitiveBoolean:
		return strconv.FormatBool(serial%2 == 0)
	case kind == primitiveDuration:
		return fmt.Sprintf("P%dD", serial+1)
	case kind >= primitiveDateTime:
		const year2030, yearMonthDayAndHour = 1_893_456_000, ((365+31+1)*24 + 1) * 60 * 60
		v := value{seconds: year2030 + int64(serial)*yearMonthDayAndHour, zoned: kind == primitiveDateTime}
		return v.spelled(kind)
	case kind >= primitiveDecimal:
		return strconv.Itoa(serial + 1)
	default:
		return "text" + suffix
	}
}

// sizedSample has size characters, or bytes.
func (t *Type) sizedSample(size, serial int) string {
	letters := []byte(strings.Repeat("a", size))
	for i := size - 1; i >= 0 && serial > 0; i, serial = i-1, serial/26 {
		letters[i] += byte(serial % 26)
	}
	switch t.primitive {
	case primitiveHex:
		return fmt.Sprintf("%X", letters)
	case primitiveBase64:
		return base64.StdEncoding.EncodeToString(letters)
	default:
		return string(letters)
	}
}

// nearBounds proposes the bounds, their neighbours, and the numbers halfway between them.
func nearBounds(facets []facet, serial int) (texts []string) {
	var numbers []*big.Rat
	for _, f := range facets {
		if f.kind < minInclusive || f.kind > maxExclusive {
			continue
		}
		steps := int64(serial)
		if f.kind == minExclusive || f.kind == maxExclusive {
			steps++
		}
		if f.kind >= maxInclusive {
			steps = -steps
		}
		if f.bound.typ.primitive > primitiveDouble {
			texts = append(texts, f.bound.shifted(steps)...)
		} else if bound, ok := new(big.Rat).SetString(f.bound.canonical()); ok {
			texts = append(texts, decimalText(new(big.Rat).Add(bound, big.NewRat(steps, 1))))
			for _, other := range numbers {
				sum := new(big.Rat).Add(bound, other)
				texts = append(texts, decimalText(sum.Quo(sum, big.NewRat(2, 1))))
			}
			texts = append(texts, decimalText(new(big.Rat).Add(bound, big.NewRat(steps, 10))), decimalText(new(big.Rat).Add(bound, big.NewRat(steps, 100))))
			numbers = append(numbers, bound)
		}
	}
	return texts
}

// shifted is a moment or a duration moved by steps of a second, a day, a month and a year.
func (v value) shifted(steps int64) (texts []string) {
	if steps == 0 {
		return []string{v.text}
	}
	for _, unit := range []int64{1, secondsPerDay, 31 * secondsPerDay, 366 * secondsPerDay} {
		moved := v
		if moved.seconds += steps * unit; v.typ.primitive != primitiveDuration {
			texts = append(texts, moved.spelled(v.typ.primitive))
			continue
		}
		texts = append(texts, moved.canonicalDuration())
		moved.seconds, moved.months = v.seconds, v.months+steps
		texts = append(texts, moved.canonicalDuration())
	}
	return texts
}
