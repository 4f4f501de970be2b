package xslt_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beevik/etree"

	"github.com/weir-engine/weir/engine/xmldoc"
)

// generator writes stylesheets that end, and that keep to what the Recommendation leaves no choice in.
type generator struct {
	*rand.Rand
	variables int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) repeat(most int, one func() string) string {
	var out strings.Builder
	for range g.IntN(most + 1) {
		out.WriteString(one())
	}
	return out.String()
}

func (g *generator) document(depth int) string {
	name := g.pick("a", "a", "b", "c", "p:a")
	start := name + g.pick("", ` k="1"`, ` k="2"`, ` k="10" p:j="x"`) + g.pick("", "", "", ` xmlns:s="S"`, ` xmlns="D"`)
	if depth == 0 {
		return "<" + start + ">" + g.pick("", "7", "-2.25", "word", " ") + "</" + name + ">"
	}
	return "<" + start + ">" + g.repeat(4, func() string {
		return g.document(g.IntN(depth)) + g.pick("", "", " ", "t", "<!--c-->", "<?i d?>")
	}) + "</" + name + ">"
}

func (g *generator) pattern() string {
	step := func() string {
		return g.pick("a", "b", "c", "*", "p:*", "p:a") + g.pick("", "", "", "[@k]", "[1]", "[last()]", "[@k=1][2]", "[not(*)]")
	}
	// xsltproc lets a * before // match the root node, so an ancestor is always named.
	return g.pick(step(), step(), step()+"/"+step(), g.pick("a", "c[@k]", "p:*[1]", "c//a")+"//"+step(), "/*/"+step(), "//"+step(), step()+"|"+step(),
		g.pick("text()", "@k", "@*", "comment()", "processing-instruction()", "key('k','1')", "a/@k"))
}

func (g *generator) below() string {
	return g.pick("*", "node()", "a", "*[@k]", "*/*", "@k|*", "text()", "*[position()>1]", "b|p:a")
}

func (g *generator) value() string {
	return g.pick(".", "@k", "name()", "position()", "last()", "count(*)", "count(key('k',@k))", "$g", "string-length()",
		"count(../*[@k=current()/@k])", "generate-id()=generate-id(key('k',@k))", "count(preceding-sibling::*)",
		"format-number(count(.//*) * 321.125 - 400,'"+g.pick("#,##0.000", "000000.0###", "0.0000;(0.0000)", "#.0%")+"')")
}

func (g *generator) sort() string {
	return g.repeat(2, func() string {
		return `<x:sort ` + g.pick(`select="local-name()"`, `select="@k"`, `select="count(*)" data-type="number"`, `select="@k" data-type="number"`) +
			g.pick("", ` order="descending"`) + `/>`
	})
}

func (g *generator) attributes() string {
	return g.repeat(2, func() string {
		return `<x:attribute ` + g.pick(`name="m"`, `name="p:m"`, `name="m" namespace="P"`, `name="m{count(*)}"`) + `>` + values(g.value()) + `</x:attribute>`
	})
}

func (g *generator) body(depth int) string {
	return g.repeat(3, func() string { return g.instruction(depth - 1) })
}

func (g *generator) instruction(depth int) string {
	kind := g.IntN(14)
	if depth <= 0 {
		kind %= 6
	}
	switch kind {
	case 0:
		return values(g.value())
	case 1:
		return g.pick("t", "<x:text> </x:text>", "<x:comment>c</x:comment>", `<x:call-template name="t"/>`)
	case 2:
		return `<x:copy-of select="` + g.pick("*[1]", "text()", "node()[last()]", "count(*)") + `"/>`
	case 3:
		return `<x:if test="self::*"><x:number ` + g.pick("", `level="any"`, `level="any" count="a|b"`, `level="multiple" count="*"`, `count="*[@k]|*"`) +
			` format="` + g.pick("1", "01.", "(1-1)") + `"/><x:number value="position()*7" format="` + g.pick("a", "A", "i", "I") + `"/></x:if>`
	case 4, 5:
		return `<x:apply-templates select="` + g.below() + `"` + g.pick("", "", ` mode="m"`) + `>` + g.sort() + `</x:apply-templates>`
	case 6:
		return `<x:for-each select="` + g.below() + `">` + g.sort() + g.body(depth) + `</x:for-each>`
	case 7:
		return `<x:choose><x:when test="` + g.value() + `">` + g.body(depth) + `</x:when><x:otherwise>` + g.body(depth) + `</x:otherwise></x:choose>`
	case 8, 9:
		name := g.pick("o", "p:o")
		return "<" + name + g.pick("", ` m="{`+g.value()+`}-"`, ` x:use-attribute-sets="s"`, ` xmlns:u="U"`) + ">" + g.attributes() + g.body(depth) + "</" + name + ">"
	case 10:
		return `<x:element ` + g.pick(`name="e"`, `name="p:e"`, `name="e" namespace="D"`, `name="n:e{last()}" namespace="N"`) + `>` + g.attributes() + g.body(depth) + `</x:element>`
	case 11:
		return `<x:if test="self::*"><x:copy><x:copy-of select="@*"/>` + g.body(depth) + `</x:copy></x:if>`
	case 12:
		return `<x:call-template name="t"><x:with-param name="v" select="` + g.value() + `"/></x:call-template>`
	default:
		g.variables++
		return fmt.Sprintf(`<x:variable name="v%d">%s</x:variable><x:%s select="$v%[1]d"/>`, g.variables, g.body(depth), g.pick("copy-of", "value-of"))
	}
}

// rules gives each a priority of its own or, to one of them, the default.
func (g *generator) rules(first string) (all string) {
	for i, rank := range g.Perm(6) {
		priority := fmt.Sprintf(` priority="%d.1"`, rank-2)
		if i == 0 {
			priority = ""
		}
		all += `<x:template match="` + g.pattern() + `"` + priority + g.pick("", "", ` mode="m"`) + `>` + g.pick("", first) + g.body(3) + `</x:template>`
	}
	return all
}

func (g *generator) stylesheets() (main, imported string) {
	declared := func(s string) string { return strings.Replace(sheet(s), ">", ` xmlns:p="P">`, 1) }
	return declared(`<x:import href="low.xsl"/><x:key name="k" match="*" use="@k"/><x:variable name="g" select="count(//a)"/>` +
		g.pick("", `<x:strip-space elements="*"/>`, `<x:strip-space elements="a p:*"/>`) +
		`<x:attribute-set name="s"><x:attribute name="z">` + values("name()") + `</x:attribute></x:attribute-set>` +
		`<x:template name="t"><x:param name="v" select="'none'"/>` + values("$v") + `</x:template>` +
		onRoot(`<out><x:apply-templates/></out>`) + g.rules("r")), declared(g.rules("i"))
}

// meaning writes an element with expanded names, and its attributes in order. Of namespace nodes
// it shows only a literal one, since xsltproc's xsl:copy leaves out those that an element inherits.
func meaning(out *strings.Builder, e *etree.Element) {
	attributes := map[string]string{}
	for i := range e.Attr {
		if _, declares := xmldoc.DeclaredPrefix(&e.Attr[i]); !declares {
			attributes[fmt.Sprint(xmldoc.AttrName(e, &e.Attr[i]))] = e.Attr[i].Value
		}
	}
	fmt.Fprintf(out, "\n<%v %v %s>", xmldoc.NameOf(e), attributes, xmldoc.Namespaces(e)["u"])
	for _, child := range e.Child {
		if inner, ok := child.(*etree.Element); ok {
			meaning(out, inner)
		} else {
			child.WriteTo(out, &etree.WriteSettings{})
		}
	}
	out.WriteString("</>")
}

func TestAgainstXsltproc(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("xsltproc"); err != nil {
		t.Skip("xsltproc is not installed")
	}
	const stylesheets, documents = 150, 8
	dir := t.TempDir()
	save := func(name, text string) string {
		name = filepath.Join(dir, name)
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	for seed := range uint64(stylesheets) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		main, imported := g.stylesheets()
		save("low.xsl", imported)
		args, sources := []string{"--nonet", save("main.xsl", main)}, make([]string, documents)
		for i := range sources {
			sources[i] = `<c xmlns:p="P">` + g.document(3) + g.document(2) + `</c>`
			args = append(args, save(fmt.Sprint(i, ".xml"), sources[i]))
		}
		printed, err := exec.CommandContext(t.Context(), "xsltproc", args...).Output()
		theirs := strings.Split(string(printed), `<?xml version="1.0"?>`)[1:]
		if err != nil || len(theirs) != documents {
			t.Fatalf("seed %d: xsltproc gave %d results: %v", seed, len(theirs), err)
		}
		s := mustCompile(t, main, files{"low.xsl": imported}, nil)
		for i, source := range sources {
			var got, want strings.Builder
			meaning(&got, input(t, outcome(s, input(t, source))).Root)
			if meaning(&want, input(t, theirs[i]).Root); got.String() != want.String() {
				t.Fatalf("seed %d\n%s\n%s\n%s\ngot %s\nwant %s", seed, main, imported, source, &got, &want)
			}
		}
	}
}
