package schema

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// matching proposes texts that a translated pattern matches, some of them about size long.
func matching(pattern string, size, serial int) (texts []string) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	for _, branch := range []int{0, 1, 2} {
		shortest := (&speller{serial: serial, branch: branch}).spell(tree)
		missing := size - utf8.RuneCountInString(shortest)
		for _, extra := range []int{max(missing, 0), max(missing, 0)/2 + 1, 0, 2, 4} {
			texts = append(texts, (&speller{serial: serial, branch: branch, extra: extra}).spell(tree))
		}
	}
	return texts
}

// speller writes one text that a regular expression matches.
type speller struct {
	serial int // spent on the choice of characters
	branch int // of each alternation
	extra  int // repetitions still to make beyond the least
}

func (s *speller) spell(re *syntax.Regexp) string {
	subs := re.Sub
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		return s.pick(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return s.pick([]rune{'a', 'z'})
	case syntax.OpAlternate:
		subs = subs[s.branch%len(subs):][:1]
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		subs = slices.Repeat(subs, s.repetitions(re))
	default:
	}
	var out strings.Builder
	for _, sub := range subs {
		out.WriteString(s.spell(sub))
	}
	return out.String()
}

func (s *speller) repetitions(re *syntax.Regexp) int {
	least, spare := re.Min, s.extra
	switch {
	case re.Op == syntax.OpPlus:
		least = 1
	case re.Op == syntax.OpQuest:
		spare = min(spare, 1)
	case re.Op == syntax.OpRepeat && re.Max >= 0:
		spare = min(spare, re.Max-re.Min)
	}
	s.extra -= spare
	return least + spare
}

// pick takes a character from a class, a plain one if it can.
func (s *speller) pick(ranges []rune) string {
	var allowed []rune
	for _, r := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ1234567890" {
		if at, exact := slices.BinarySearch(ranges, r); exact || at%2 == 1 {
			allowed = append(allowed, r)
		}
	}
	for i := 0; allowed == nil && i < len(ranges); i += 2 {
		if r := max(ranges[i], '!'); r <= ranges[i+1] && utf8.ValidRune(r) && r&0xFFFE != 0xFFFE {
			allowed = []rune{r}
		}
	}
	if allowed == nil {
		return " "
	}
	r := allowed[s.serial%len(allowed)]
	s.serial /= len(allowed)
	return string(r)
}
