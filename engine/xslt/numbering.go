package xslt

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// numbering writes the numbers of xsl:number (section 7.7.1).
type numbering struct {
	alphabetic bool // "i" starts at a letter, and not at a Roman numeral
	separator  string
	groupSize  int
}

// list writes numbers by a format, in which tokens of letters and digits alternate with punctuation.
func (n numbering) list(numbers []int, format string) string {
	isToken := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	take := func(in func(rune) bool) string {
		rest := strings.TrimLeftFunc(format, in)
		taken := format[:len(format)-len(rest)]
		format = rest
		return taken
	}
	punctuation := func() string { return take(func(r rune) bool { return !isToken(r) }) }
	suffix := format[len(strings.TrimRightFunc(format, func(r rune) bool { return !isToken(r) })):]
	var out strings.Builder
	out.WriteString(punctuation())
	if format == "" {
		suffix = ""
	}
	format = strings.TrimSuffix(format, suffix)
	token, between := take(isToken), "."
	for i, number := range numbers {
		if i > 0 {
			if format != "" {
				between, token = punctuation(), take(isToken)
			}
			out.WriteString(between)
		}
		out.WriteString(n.one(number, token))
	}
	return out.String() + suffix
}

// alphabets are the sequences of letters that a token can start.
var alphabets = []string{
	"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
	"αβγδεζηθικλμνξοπρστυφχψω", "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ",
}

func (n numbering) one(number int, token string) string {
	const romanMax = 3999
	last, size := utf8.DecodeLastRuneInString(token)
	switch {
	case isDigitOne(last) && strings.Trim(token[:len(token)-size], string(last-1)) == "":
		return n.decimal(number, last-1, utf8.RuneCountInString(token))
	case number == 0 || size == 0 || size != len(token):
	case (last == 'i' || last == 'I') && !n.alphabetic:
		if number <= romanMax {
			return roman(number, last == 'I')
		}
	default:
		for _, alphabet := range alphabets {
			if letters := []rune(alphabet); letters[0] == last || n.alphabetic && slices.Contains(letters, last) {
				return lettered(number+slices.Index(letters, last), letters)
			}
		}
	}
	return n.decimal(number, '0', 1)
}

// isDigitOne relies on Unicode keeping each script's digits together, from zero to nine.
func isDigitOne(r rune) bool {
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return unicode.IsDigit(r) && (r-first)%10 == 1
}

func (n numbering) decimal(number int, zero rune, width int) string {
	return writeDigits(padded(strconv.Itoa(number), width), zero, n.separator, n.groupSize)
}

func padded(digits string, width int) string {
	return strings.Repeat("0", max(width-len(digits), 0)) + digits
}

// writeDigits turns ASCII digits into those from zero, in groups from the right unless size is 0.
func writeDigits(digits string, zero rune, separator string, size int) string {
	var out strings.Builder
	for i, digit := range digits {
		if i > 0 && size > 0 && (len(digits)-i)%size == 0 {
			out.WriteString(separator)
		}
		out.WriteRune(zero + digit - '0')
	}
	return out.String()
}

func lettered(number int, letters []rune) (s string) {
	for ; number > 0; number = (number - 1) / len(letters) {
		s = string(letters[(number-1)%len(letters)]) + s
	}
	return s
}

var romanNumerals = []struct {
	value   int
	letters string
}{
	{1000, "m"}, {900, "cm"}, {500, "d"}, {400, "cd"}, {100, "c"}, {90, "xc"}, {50, "l"}, {40, "xl"},
	{10, "x"}, {9, "ix"}, {5, "v"}, {4, "iv"}, {1, "i"},
}

func roman(number int, upper bool) string {
	var out strings.Builder
	for _, numeral := range romanNumerals {
		out.WriteString(strings.Repeat(numeral.letters, number/numeral.value))
		number %= numeral.value
	}
	if upper {
		return strings.ToUpper(out.String())
	}
	return out.String()
}
