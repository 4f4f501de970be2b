package schema

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// expression is a compiled pattern. Go's regexp would take longer over a short text than all the
// rest of its validation, so ASCII that matches goes through a table.
type expression struct {
	regexp *regexp.Regexp
	table  func() []asciiState
}

// asciiState is one of a deterministic automaton that begins at the first. A next of 0 is a step
// that it does not have, and leaves the answer to the regexp.
type asciiState struct {
	next    [utf8.RuneSelf]uint8
	accepts bool
}

func newExpression(compiled *regexp.Regexp) *expression {
	return &expression{compiled, sync.OnceValue(func() []asciiState { return tabulateASCII(compiled.String()) })}
}

func (x *expression) matches(text string) bool {
	table, at := x.table(), uint8(0)
	for _, c := range []byte(text) {
		if c >= utf8.RuneSelf || table[at].next[c] == 0 {
			return x.regexp.MatchString(text)
		}
		at = table[at].next[c]
	}
	return table[at].accepts || x.regexp.MatchString(text)
}

// tabulateASCII is the subset construction, for as long as it stays small.
func tabulateASCII(source string) []asciiState {
	const instructionsMax = 500
	parsed, _ := syntax.Parse(source, syntax.Perl) // regexp has done the same
	program, _ := syntax.Compile(parsed.Simplify())
	table := make([]asciiState, 1)
	if len(program.Inst) > instructionsMax {
		return table
	}
	sets, known := [][]uint32{closure(program, []uint32{uint32(program.Start)})}, map[string]uint8{}
	for at := 0; at < len(sets); at++ {
		table[at].accepts = slices.ContainsFunc(sets[at], func(pc uint32) bool { return program.Inst[pc].Op == syntax.InstMatch })
		for c := range rune(utf8.RuneSelf) {
			var moved []uint32
			for _, pc := range sets[at] {
				if inst := &program.Inst[pc]; inst.MatchRune(c) {
					moved = append(moved, inst.Out)
				}
			}
			key := fmt.Sprint(moved)
			if moved != nil && known[key] == 0 && len(sets) < statesMax {
				known[key] = uint8(len(sets))
				sets, table = append(sets, closure(program, moved)), append(table, asciiState{})
			}
			table[at].next[c] = known[key]
		}
	}
	return table
}

// closure is the instructions that read or accept, and that these lead to. The only assertions
// in a translated pattern are the anchors at its ends, which hold wherever the table meets them.
func closure(program *syntax.Prog, from []uint32) (set []uint32) {
	seen := make([]bool, len(program.Inst))
	for ; len(from) > 0; from = from[1:] {
		pc := from[0]
		switch inst := &program.Inst[pc]; {
		case seen[pc]:
		case inst.Op == syntax.InstAlt || inst.Op == syntax.InstAltMatch:
			from = append(from, inst.Out, inst.Arg)
		case inst.Op == syntax.InstNop || inst.Op == syntax.InstEmptyWidth:
			from = append(from, inst.Out)
		default:
			set = append(set, pc)
		}
		seen[pc] = true
	}
	slices.Sort(set)
	return set
}
