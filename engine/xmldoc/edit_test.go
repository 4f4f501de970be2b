package xmldoc

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/beevik/etree"
)

func TestReplaceContent(t *testing.T) {
	t.Parallel()
	const xsi = ` xmlns:i="` + XSINamespace + `"`
	for _, c := range []struct{ dst, src, want string }{
		{`<d old="1"><x/></d>`, `<s new="2">t<y/></s>`, `<d new="2">t<y/></d>`},
		{`<d xmlns="u"/>`, `<s>t</s>`, `<d xmlns="u">t</d>`},
		{`<d xmlns="u"/>`, `<s><y/></s>`, `<d xmlns="u"><y xmlns=""/></d>`},
		{`<d/>`, `<s xmlns="v"><y/></s>`, `<d><y xmlns="v"/></d>`},
		{`<p:d xmlns:p="u"/>`, `<s xmlns:p="v">p:name</s>`, `<ns1:d xmlns:p="v" xmlns:ns1="u">p:name</ns1:d>`},
		{`<d/>`, `<s xmlns="v"` + xsi + ` i:type="T"/>`, `<d` + xsi + ` i:type="ns1:T" xmlns:ns1="v"/>`},
		{`<d xmlns="u"/>`, `<s` + xsi + ` i:type="T"/>`, `<ns1:d` + xsi + ` i:type="T" xmlns:ns1="u"/>`},
	} {
		dst := parse(t, c.dst)
		if ReplaceContent(dst, parse(t, c.src)); string(serialize(dst)) != c.want {
			t.Errorf("%s from %s: got %s, want %s", c.dst, c.src, serialize(dst), c.want)
		}
	}
}

func TestBuilding(t *testing.T) {
	t.Parallel()
	root := NewElement(Name{Space: "u", Local: "r"})
	SetAttr(root, Name{Space: "v", Local: "a"}, "1")
	SetAttr(root, Name{Space: "v", Local: "a"}, "2")
	SetAttr(root, Name{Space: XMLNamespace, Local: "lang"}, "en")
	SetText(AddChild(root, Name{Space: "u", Local: "same"}), "\x00\xff")
	AddChild(root, Name{Space: "v", Local: "prefixed"})
	AddChild(root, Name{Local: "none"})
	Append(root, parse(t, `<ns1:x xmlns:ns1="v"><y/></ns1:x>`))
	Append(root, parse(t, `<z xmlns="u"/>`))
	want := `<r xmlns="u" xmlns:ns1="v" ns1:a="2" xml:lang="en"><same>` + "\uFFFD\uFFFD" +
		`</same><ns1:prefixed/><none xmlns=""/><ns1:x xmlns=""><y/></ns1:x><z/></r>`
	if got := string(serialize(root)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNames(t *testing.T) {
	t.Parallel()
	e := parse(t, `<a xmlns="d" xmlns:p="u" xmlns:q="w"><b xmlns:p="v" p:x="1" xmlns=""/></a>`).ChildElements()[0]
	if got := Namespaces(e); !maps.Equal(got, map[string]string{"p": "v", "q": "w"}) {
		t.Errorf("in scope: %v", got)
	}
	if _, found := Attr(e, "", "x"); found || e.Attr[1].NamespaceURI() != "v" {
		t.Error("an attribute is in the wrong namespace")
	}
	for qname, want := range map[string]Name{" p:n\n": {Space: "u", Local: "n"}, "n": {Space: "d", Local: "n"}, "z:n": {}, ":n": {}, "p:": {}, "a b": {}} {
		if got, err := ResolveQName(e.Parent(), qname); got != want || (err != nil) != (want == Name{}) {
			t.Errorf("%q: got %v, %v", qname, got, err)
		}
	}
}

// Edits between any two elements, even of one tree, keep each name's meaning, also once the tree
// is written and read again.
func TestEditsKeepNames(t *testing.T) {
	t.Parallel()
	g := generator{rand.New(rand.NewPCG(3, 3))}
	anyElement := func(root *etree.Element) *etree.Element {
		all := append(root.FindElements(".//*"), root)
		return all[g.IntN(len(all))]
	}
	for range 3000 {
		root := parse(t, g.document())
		dst, src := anyElement(root), anyElement([]*etree.Element{root, parse(t, g.document())}[g.IntN(2)])
		name, content := NameOf(src), outline(src)
		switch g.IntN(3) {
		case 0:
			name = NameOf(dst)
			ReplaceContent(dst, src)
		case 1:
			Replace(dst, src)
		default:
			parent := dst
			dst = Copy(src)
			Append(parent, dst)
		}
		if NameOf(dst) != name || outline(dst) != content || outline(parse(t, string(serialize(root)))) != outline(root) {
			t.Fatalf("want %v with %s in\n%s", name, content, serialize(root))
		}
		for i, child := range dst.Child {
			if child.Parent() != dst || child.Index() != i {
				t.Fatalf("child %d is not linked in %s", i, serialize(root))
			}
		}
	}
}
