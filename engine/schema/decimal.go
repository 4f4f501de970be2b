package schema

import (
	"cmp"
	"strings"
)

// decimal is a number of any size, as its digits with no zeros to spare. Zero has none.
type decimal struct {
	negative        bool
	whole, fraction string
}

func parseDecimal(s string) (decimal, bool) {
	s, negative := cutSign(s)
	whole := s[:leadingDigits(s)]
	fraction := strings.TrimPrefix(s[len(whole):], ".")
	if whole == "" && fraction == "" || leadingDigits(fraction) < len(fraction) {
		return decimal{}, false
	}
	d := decimal{whole: strings.TrimLeft(whole, "0"), fraction: strings.TrimRight(fraction, "0")}
	d.negative = negative && (d.whole != "" || d.fraction != "")
	return d, true
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}

func (d decimal) compare(other decimal) int {
	sign := 1
	if d.negative {
		sign = -1
	}
	if d.negative != other.negative {
		return sign
	}
	if len(d.whole) != len(other.whole) {
		return sign * cmp.Compare(len(d.whole), len(other.whole))
	}
	return sign * cmp.Or(strings.Compare(d.whole, other.whole), strings.Compare(d.fraction, other.fraction))
}

func (d decimal) String() string {
	s := cmp.Or(d.whole, "0") + d.point()
	if d.negative {
		return "-" + s
	}
	return s
}

// point is the fraction with its point, if there is one.
func (d decimal) point() string {
	if d.fraction == "" {
		return ""
	}
	return "." + d.fraction
}
