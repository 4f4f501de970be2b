package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/weir-engine/weir/engine/xmldoc"
)

type runeRange struct{ low, high rune }

// runeSet is the union of its ranges, which may overlap and be in any order.
type runeSet []runeRange

func runesOf(s string) (set runeSet) {
	for _, r := range s {
		set = append(set, runeRange{r, r})
	}
	return set
}

func (s runeSet) single() bool { return len(s) == 1 && s[0].low == s[0].high }

func (s runeSet) complement() (others runeSet) {
	var next rune
	for _, r := range slices.SortedFunc(slices.Values(s), func(a, b runeRange) int { return cmp.Compare(a.low, b.low) }) {
		if r.low > next {
			others = append(others, runeRange{next, r.low - 1})
		}
		next = max(next, r.high+1)
	}
	if next <= unicode.MaxRune {
		others = append(others, runeRange{next, unicode.MaxRune})
	}
	return others
}

// String is the set as a class of Go's regexp.
func (s runeSet) String() string {
	if len(s) == 0 {
		return `[^\x00-\x{10FFFF}]`
	}
	out := []byte{'['}
	for _, r := range s {
		out = fmt.Appendf(out, `\x{%X}-\x{%X}`, r.low, r.high)
	}
	return string(append(out, ']'))
}

// shortClasses are the escapes of one letter. A capital is the complement.
var shortClasses = map[rune]func() runeSet{
	's': func() runeSet { return runesOf(" \t\n\r") },
	'd': func() runeSet { return namedClass("Nd") },
	'w': sync.OnceValue(func() runeSet { return slices.Concat(namedClass("P"), namedClass("Z"), namedClass("C")).complement() }),
	'i': sync.OnceValue(func() runeSet { return nameRunes("") }),
	'c': sync.OnceValue(func() runeSet { return nameRunes("_") }),
}

// nameRunes is the characters that can follow prefix in an XML name.
func nameRunes(prefix string) runeSet {
	set := runeSet{{':', ':'}, {0x10000, 0xEFFFF}}
	for r := range rune(0x10000) {
		if unicode.Is(unicode.Cs, r) || !xmldoc.IsNCName(prefix+string(r)) {
			continue
		}
		if last := &set[len(set)-1]; last.high == r-1 {
			last.high = r
		} else {
			set = append(set, runeRange{r, r})
		}
	}
	return set
}

// namedClass is the category or block that \p names, or nil.
func namedClass(name string) (set runeSet) {
	if block, ok := strings.CutPrefix(name, "Is"); ok {
		return blocks[block]
	}
	table := unicode.Categories[name]
	if table == nil {
		return nil
	}
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, runeRange{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			set = append(set, runeRange{r, r})
		}
	}
	for _, r := range table.R16 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range table.R32 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	return set
}
