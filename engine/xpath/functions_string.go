package xpath

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/weir-engine/weir/engine/xmldoc"
)

func concat(args []value) value {
	var few [8]string
	pieces := few[:0]
	for _, arg := range args {
		pieces = append(pieces, arg.string())
	}
	return ofString(strings.Join(pieces, ""))
}

func substringBefore(s, separator string) value {
	return ofString(s[:max(strings.Index(s, separator), 0)])
}

func substringAfter(s, separator string) value {
	_, after, _ := strings.Cut(s, separator)
	return ofString(after)
}

// substring keeps the characters whose position p has first <= p < end, so that a NaN keeps none.
func substring(args []value) value {
	first, end := round(args[1].number()), math.Inf(1)
	if len(args) == 3 {
		end = first + round(args[2].number())
	}
	if first = max(first, 1); !(first < end) {
		return ofString("")
	}
	s := args[0].string()
	s = s[charsLen(s, first-1):]
	return ofString(s[:charsLen(s, end-first)])
}

// charsLen is the length in bytes of the first count characters of s, or of all if it has fewer.
func charsLen(s string, count float64) int {
	if count < float64(len(s)) {
		left := int(count)
		for i := range s {
			if left == 0 {
				return i
			}
			left--
		}
	}
	return len(s)
}

func normalizeSpace(args []value) value {
	s := xmldoc.TrimSpace(args[0].string())
	if strings.ContainsAny(s, "\t\n\r") || strings.Contains(s, "  ") {
		s = strings.Join(strings.FieldsFunc(s, xmldoc.IsSpace), " ")
	}
	return ofString(s)
}

func translate(args []value) value {
	const dropped = -1 // to strings.Map
	from, to := args[1].string(), args[2].string()
	// ASCII, the usual case, is looked up in an array. A zero there is no entry.
	var ascii [utf8.RuneSelf]rune
	var wide map[rune]rune
	for _, r := range from {
		replacement, size := utf8.DecodeRuneInString(to)
		if to = to[size:]; size == 0 {
			replacement = dropped
		}
		switch {
		case r < utf8.RuneSelf:
			ascii[r] = cmp.Or(ascii[r], replacement)
		case wide == nil:
			wide = map[rune]rune{r: replacement}
		default:
			wide[r] = cmp.Or(wide[r], replacement)
		}
	}
	return ofString(strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return cmp.Or(ascii[r], r)
		}
		return cmp.Or(wide[r], r)
	}, args[0].string()))
}

func stringLength(args []value) value {
	return ofNumber(float64(utf8.RuneCountInString(args[0].string())))
}
