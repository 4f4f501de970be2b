package diagram

import (
	"regexp"
	"strings"
	"unicode"
)

// A font is a class of the stylesheet, and its size in pixels.
type font struct {
	class string
	size  float64
}

var (
	titleFont  = font{"name", 12}
	detailFont = font{"detail", 11}
)

// advance is a character's width in ems. The browser chooses the typeface, so it errs on the wide side.
func advance(r rune) float64 {
	switch {
	case strings.ContainsRune("ijlI.,:;'|! ", r):
		return .32
	case strings.ContainsRune(`frt()[]/-"`, r):
		return .45
	case strings.ContainsRune("mwMW@%…", r):
		return 1
	case r >= 0x2000:
		return 1.25
	case r > unicode.MaxASCII:
		return .9
	case unicode.IsUpper(r) || strings.ContainsRune("<>=+&#~^", r):
		return .76
	}
	return .63
}

func (f font) width(text string) (pixels float64) {
	for _, r := range text {
		pixels += advance(r) * f.size
	}
	return pixels
}

// wrap breaks text into lines that fit, between words where it can, and cuts the last one short if it must.
func (f font) wrap(text string, room float64, linesMax int) (lines []string) {
	rest := []rune(strings.Join(strings.Fields(text), " "))
	for len(rest) > 0 {
		n := f.fitting(rest, room)
		if n < len(rest) && len(lines) == linesMax-1 {
			return append(lines, string(rest[:f.fitting(rest, room-f.width("…"))])+"…")
		}
		if n < len(rest) {
			n = breakAt(rest, n)
		}
		lines, rest = append(lines, string(rest[:n])), rest[n:]
		if len(rest) > 0 && rest[0] == ' ' {
			rest = rest[1:]
		}
	}
	return lines
}

// fitting is how many characters fit, and at least one.
func (f font) fitting(text []rune, room float64) int {
	for i, r := range text {
		if room -= advance(r) * f.size; room < 0 {
			return max(i, 1)
		}
	}
	return len(text)
}

// breakAt is the best place to end a line that has room for n characters: between names, or else between a name's words.
func breakAt(text []rune, n int) int {
	for _, breaks := range []func(before, r rune) bool{
		func(before, r rune) bool { return r == ' ' || before == '.' || before == '(' && r != ')' },
		func(before, r rune) bool {
			return strings.ContainsRune("_/,=", before) || unicode.IsLower(before) && unicode.IsUpper(r)
		},
	} {
		for at := n; at > n/3; at-- {
			if breaks(text[at-1], text[at]) {
				return at
			}
		}
	}
	return n
}

var (
	variableCall = regexp.MustCompile(`\w+:getVariableData\(\s*['"]([^'"]*)['"]\s*(?:,\s*['"]([^'"]*)['"]\s*)?(?:,\s*['"]([^'"]*)['"]\s*)?\)`)
	longPath     = regexp.MustCompile(`(\$[\w-]+)(?:\.[\w.-]+|/+[\w:.-]+)(?:/+[\w:.-]+)*/+(?:[\w.-]+:)?([\w.-]+)`)
)

// brief shortens the paths in an expression to their variable and last step, so that its comparison shows.
func brief(expression string) string {
	expression = variableCall.ReplaceAllStringFunc(expression, func(call string) string {
		arguments := variableCall.FindStringSubmatch(call)
		return "$" + join("/", join(".", arguments[1], arguments[2]), arguments[3])
	})
	return longPath.ReplaceAllString(expression, "$1/…/$2")
}
