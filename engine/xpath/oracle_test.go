package xpath

import (
	"fmt"
	"html"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// generator makes documents and expressions. It keeps clear of what libxml2 gets wrong, which
// other tests cover: fractions as strings, exponents, the following axis of an attribute, and the
// order of namespace nodes and of text that comes after an element.
type generator struct {
	*rand.Rand
	serial int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) element(depth int) string {
	g.serial++
	name := g.pick("a", "a", "b", "b", "c", "p:a")
	var out strings.Builder
	fmt.Fprintf(&out, `<%s n="%d"%s%s>`, name, g.serial,
		g.pick("", "", ` k="1"`, ` k="x" p:k="2"`, ` xml:lang="en-GB"`, ` xml:lang="de"`),
		g.pick("", "", "", "", "", ` xmlns="urn:d"`, ` xmlns=""`))
	for range 1 + g.IntN(2) {
		out.WriteString(g.pick("", "", "1", "2", "7", "é", " 3 ", "x y", "-4.5", "<!--5-->", "<?go 6?>"))
	}
	for range min(depth, 2) + g.IntN(depth+1) {
		out.WriteString(g.element(depth - 1))
	}
	return out.String() + "</" + name + ">"
}

// expand fills each letter after % in one of the forms: Nodes, String, Float, Boolean, Integer,
// Any, a Path or a predicate's Condition. The first form must end the recursion.
func (g *generator) expand(depth int, forms ...string) string {
	if depth <= 0 {
		forms = forms[:1]
	}
	parts := strings.Split(g.pick(forms...), "%")
	for i, part := range parts[1:] {
		parts[i+1] = g.term(part[0], depth-1) + part[1:]
	}
	return strings.Join(parts, "")
}

func (g *generator) term(kind byte, depth int) string {
	switch kind {
	case 'P':
		return g.path(depth)
	case 'N':
		return g.expand(depth, "%P", "%P", "//%P", "/*/%P", "$all/%P", "(%N | %N)", "(%N)[%C]", "%P/"+g.pick("@*", "@k", "@p:*", "@*[2]", "@*/..", "@k/ancestor::*[2]"))
	case 'C':
		return g.expand(depth, g.pick("1", "2", "last()", "$two", "position() = 2", "position() > 1", "last() - 1", "@k"), "%B", "%N", "%I", "position() mod 2 = %I")
	case 'I':
		return g.expand(depth, g.pick("0", "1", "2", "3", "$two"), "count(%N)", "string-length(%S)", "(%I - %I)", "count(namespace::p)")
	case 'F':
		return g.expand(depth, g.pick("1.5", "-2", "0", ".25"), "%I", "sum(%N)", "number(%A)", "-%F", "floor(%F)", "ceiling(%F)", "round(%F)",
			"%F "+g.pick("+", "-", "*", "div", "mod")+" %F", "(%A) + %F")
	case 'S':
		return g.expand(depth, g.pick("''", "'1'", "'x y'", "'a'", "string()", "name()", "normalize-space()"), "string(%N)", "string(%B)", "string(%I)",
			"name(%N)", "local-name(%N)", "namespace-uri(%N)", "concat(%S, %N, %I)", "substring(%S, %F)", "substring(%N, %F, %F)",
			"substring-before(%N, %S)", "substring-after(%N, %S)", "normalize-space(%N)", "translate(%N, %S, %S)")
	case 'B':
		comparison := g.pick("=", "!=", "<", "<=", ">", ">=")
		return g.expand(depth, g.pick("true()", "false()", "lang('en')", ". > 1"), "(%A) "+comparison+" (%A)", "%N "+comparison+" %N", "%N "+comparison+" %F",
			"not(%A)", "boolean(%A)", "%B and %A", "%A or %B", "contains(%N, %S)", "starts-with(%S, %S)")
	default:
		return g.term("NNSFB"[g.IntN(5)], depth)
	}
}

func (g *generator) path(depth int) string {
	var out strings.Builder
	for i := range 1 + g.IntN(3) {
		if i > 0 {
			out.WriteString(g.pick("/", "/", "/", "//"))
		}
		axis := g.pick(slices.Sorted(maps.Keys(axisNames))...)
		switch axis {
		case "attribute":
			out.WriteString(g.pick(".", ".."))
			continue
		case "namespace":
			axis = "child"
		}
		out.WriteString(g.pick("", axis+"::", axis+"::") + g.pick("*", "*", "*", "node()", "node()", "a", "b", "p:a", "q:*", "text()",
			g.pick("comment()", "processing-instruction()", "processing-instruction('go')")))
		for depth >= 0 && g.IntN(3) == 0 {
			out.WriteString("[" + g.term('C', depth-1) + "]")
		}
	}
	return out.String()
}

const stylesheet = `<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform" xmlns:p="urn:p" xmlns:q="urn:d">
<output method="text" encoding="UTF-8"/><variable name="two" select="2"/><variable name="all" select="//*"/>
<template match="/"><for-each select="/*/*[2]">%s</for-each></template></stylesheet>`

// TestAgainstXsltproc has libxml2 evaluate each document's expressions in one run.
func TestAgainstXsltproc(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("xsltproc"); err != nil {
		t.Skip("xsltproc is not installed, so XPath is not compared with libxml2")
	}
	for seed := range uint64(12) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
			document := `<r xmlns:p="urn:p">` + g.element(1) + g.element(2) + g.element(2) + "</r>"
			c := Context{Node: ElementNode(parse(t, document))}
			c.Env = variables{"two": 2.0, "all": eval(t, "//*", c)}
			c.Node = eval(t, "*[2]", c).(NodeSet)[0]

			sources, values := make([]string, 1000), make([]Value, 1000)
			var body strings.Builder
			for i := range sources {
				sources[i] = g.term('A', 1+i%3)
				values[i] = eval(t, sources[i], c)
				form := `<value-of select="%s"/>;`
				if _, nodes := values[i].(NodeSet); nodes {
					form = `<for-each select="%s"><value-of select="concat(name(), @n, '^', ../@n, '=', ., ',')"/></for-each>;`
				}
				fmt.Fprintf(&body, form, html.EscapeString(sources[i]))
			}
			answers := strings.Split(xsltproc(t, fmt.Sprintf(stylesheet, &body), document), ";")
			for i, source := range sources {
				if got, want := describe(values[i]), answers[i]; got != want && !sameNumber(values[i], want) {
					t.Errorf("%s\n got %s\nwant %s", source, got, want)
				}
			}
			if t.Failed() {
				t.Log(document)
			}
		})
	}
}

func xsltproc(t *testing.T, stylesheet, document string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "test.xsl")
	if err := os.WriteFile(file, []byte(stylesheet), 0o600); err != nil {
		t.Fatal(err)
	}
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), "xsltproc", "--nonet", file, "-")
	command.Stdin, command.Stderr = strings.NewReader(document), &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("xsltproc: %v\n%s", err, &complaints)
	}
	return string(out)
}

// describe writes a value as the stylesheet does.
func describe(v Value) string {
	nodes, ok := v.(NodeSet)
	if !ok {
		return String(v)
	}
	serial := func(n Node) string {
		if n.Kind() != Element {
			return ""
		}
		return n.Element().SelectAttrValue("n", "")
	}
	var out strings.Builder
	for _, n := range nodes {
		parent, _ := n.Parent()
		fmt.Fprintf(&out, "%s%s^%s=%s,", n.QName(), serial(n), serial(parent), n)
	}
	return out.String()
}

// sameNumber allows for libxml2 writing only 15 digits.
func sameNumber(v Value, written string) bool {
	got, ok := v.(float64)
	want, err := strconv.ParseFloat(written, 64)
	return ok && err == nil && math.Abs(got-want) <= 1e-12*math.Abs(got)
}
