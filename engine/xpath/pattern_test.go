package xpath_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

func rootOf(t *testing.T, text string) xpath.Node {
	t.Helper()
	doc, err := xmldoc.Parse([]byte(text), "")
	if err != nil {
		t.Fatal(err)
	}
	return xpath.RootNode(doc.Root())
}

// XSLT 1.0, section 5.2: a node matches a pattern if the pattern selects it from some node.
func TestPatternsMatchWhatTheySelect(t *testing.T) {
	t.Parallel()
	root := rootOf(t, `<a xmlns:p="P" k="1"><b><a k="2">t<c/><b><c xml:id="i"><p:c/></c></b></a><!--c--></b><c/><c k="3"/><?i d?></a>`)
	static := xpath.Static{Namespaces: map[string]string{"p": "P"}}
	selected := func(source string, from xpath.Node) xpath.NodeSet {
		e, err := xpath.Compile(source, static)
		if err != nil {
			t.Fatal(err)
		}
		v, _ := e.Eval(xpath.Context{Node: from})
		return v.(xpath.NodeSet)
	}
	all := selected("/|//node()|//@*|//namespace::*", root)
	for source, priority := range map[string]float64{
		"/": 0.5, "a": 0, "*": -0.5, "p:*": -0.25, "node()": -0.5, "@k": 0, "@node()": -0.5, "text()": -0.5,
		"processing-instruction('i')": 0, "/a": 0.5, "//c": 0.5, "*//a": 0.5, "/a/b//c": 0.5, "a/b//b//*": 0.5,
		"a//@k": 0.5, "c[2]": 0.5, "*[@k][last()]": 0.5, "b[c]/c": 0.5, "id('i')": 0.5, "id('i')/*": 0.5,
	} {
		p, err := xpath.CompilePattern(source, static)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Alternatives[0].Priority(); got != priority {
			t.Errorf("%s has the priority %v, want %v", source, got, priority)
		}
		var m xpath.Matcher
		for i, n := range all {
			want := slices.ContainsFunc(all, func(from xpath.Node) bool { return slices.Contains(selected(source, from), n) })
			if got, err := m.Matches(p.Alternatives[0], xpath.Context{Node: n}); got != want || err != nil {
				t.Errorf("%s on node %d: got %v, %v", source, i, got, err)
			}
		}
	}
}

func TestBudget(t *testing.T) {
	t.Parallel()
	root := rootOf(t, strings.Repeat("<a>t", 200)+strings.Repeat("</a>", 200))
	budget := xpath.Budget(1000)
	p, _ := xpath.CompilePattern("b//a//a//a//a//a//a", xpath.Static{})
	deepest := root.Child(0)
	for deepest.ChildCount() > 1 {
		deepest = deepest.Child(1)
	}
	if matches, err := new(xpath.Matcher).Matches(p.Alternatives[0], xpath.Context{Node: deepest, Budget: &budget}); matches || err != nil {
		t.Errorf("a pattern with many // gave %v, %v", matches, err)
	}
	for source, want := range map[string]error{
		"count(//a)": nil, "//a[//a[//b]]": xpath.ErrBudget, "//a = 1": xpath.ErrBudget, "sum(//a)": xpath.ErrBudget,
	} {
		budget = 1000
		e, _ := xpath.Compile(source, xpath.Static{})
		if _, err := e.Eval(xpath.Context{Node: root, Budget: &budget}); !errors.Is(err, want) {
			t.Errorf("%s gave %v, want %v", source, err, want)
		}
	}
}
