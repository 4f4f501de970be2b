package schema

import (
	"fmt"
	"strings"
	"testing"
)

var orderSchema = animals + weights + rootOf(`<xs:sequence>
	<xs:element name="id" type="xs:int" minOccurs="0"/>
	<xs:element name="note" type="xs:string" minOccurs="0" nillable="true"/>
	<xs:element name="ratio" type="xs:double" minOccurs="0"/>
	<xs:element name="weight" type="Weight" minOccurs="0" nillable="true"/>
	<xs:element name="pet" type="Animal" minOccurs="0"/>
	<xs:element name="kind" type="xs:QName" minOccurs="0"/>
	<xs:element name="extra" minOccurs="0"/>
	<xs:choice minOccurs="0">
	  <xs:element name="tag" type="xs:boolean" maxOccurs="9"/>
	  <xs:sequence maxOccurs="9"><xs:element name="k" type="xs:string" maxOccurs="2"/><xs:element name="v" type="xs:int"/></xs:sequence>
	</xs:choice>
	<xs:element name="list" minOccurs="0"><xs:complexType><xs:sequence><xs:element name="n" type="xs:int" minOccurs="0" maxOccurs="9"/></xs:sequence></xs:complexType></xs:element>
	<xs:element name="open" minOccurs="0"><xs:complexType><xs:sequence><xs:any processContents="lax" maxOccurs="unbounded"/></xs:sequence><xs:anyAttribute processContents="lax"/></xs:complexType></xs:element>
	</xs:sequence><xs:attribute name="rev" type="xs:int"/><xs:attribute ref="xml:lang"/>`)

func TestJSONBothWays(t *testing.T) {
	t.Parallel()
	set, root := compileRoot(t, "", orderSchema)
	const xsi, marks = ` xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"`, ` xmlns:w="urn:weir:1"`
	for _, c := range []struct{ in, xml, out string }{
		{`{"note":"<é>","id":7,"@rev":2}`, `<r rev="2"><id>7</id><note>&lt;é&gt;</note></r>`, `{"@rev":2,"id":7,"note":"<é>"}`},
		{`{"id":null,"note":null,"@rev":null}`, `<r` + xsi + `><note xsi:nil="true"/></r>`, `{"note":null}`},
		{`{"id":1.2e3,"ratio":1.50E+3,"note":1e3}`, `<r><id>1200</id><note>1e3</note><ratio>1.50E+3</ratio></r>`, `{"id":1200,"note":"1e3","ratio":1.50E+3}`},
		{`{"weight":1.50}`, `<r><weight>1.50</weight></r>`, ""},
		{`{"weight":{"@unit":"kg","#text":5}}`, `<r><weight unit="kg">5</weight></r>`, ""},
		{`{"weight":{"@unit":"kg","#text":null}}`, `<r` + xsi + `><weight unit="kg" xsi:nil="true"/></r>`, ""},
		{`{"@xml:lang":"en","tag":true}`, `<r xml:lang="en"><tag>true</tag></r>`, `{"@xml:lang":"en","tag":[true]}`},
		{`{"v":[1,2],"k":["a","b","c"]}`, `<r><k>a</k><k>b</k><v>1</v><k>c</k><v>2</v></r>`, `{"k":["a","b","c"],"v":[1,2]}`},
		{`{"list":{"n":[]}}`, `<r><list/></r>`, ""},
		{`{"pet":{"@xsi:type":"Dog","tricks":3}}`, `<r` + xsi + `><pet xsi:type="Dog"><tricks>3</tricks></pet></r>`, ""},
		{`{"kind":"{urn:k}a"}`, `<r xmlns:ns1="urn:k"><kind>ns1:a</kind></r>`, ""},
		{`{"extra":{"z":1}}`, `<r><extra` + marks + `><z w:type="number">1</z></extra></r>`, ""},
		{`{"extra":["x"]}`, `<r` + marks + `><extra w:type="array"><item>x</item></extra></r>`, ""},
		{`{"open":{"@q":"1","z":"1","{urn:k}a":"2"}}`, "", ""},
	} {
		doc, err := set.FromJSON([]byte(c.in), "", root.Name, root.Type)
		if err != nil {
			t.Errorf("%s: %v", c.in, err)
			continue
		}
		wantError(t, c.in, set.ValidateElement(doc.Root(), root), "")
		if got := string(doc.Bytes()); got != c.xml && c.xml != "" {
			t.Errorf("%s\n got: %s\nwant: %s", c.in, got, c.xml)
		}
		if got := string(set.ToJSON(doc.Root(), root.Type)); got != c.out && (c.out != "" || got != c.in) {
			t.Errorf("%s came back as %s", c.in, got)
		}
	}
}

func TestJSONFeedsNestedRepeats(t *testing.T) {
	t.Parallel()
	set, root := compileRoot(t, "", rootOf(`<xs:sequence maxOccurs="9"><xs:sequence maxOccurs="9"><xs:element name="a"/></xs:sequence><xs:element name="b"/></xs:sequence>`))
	doc, err := set.FromJSON([]byte(`{"b":["",""],"a":["",""]}`), "", root.Name, root.Type)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(doc.Unmarked()); got != `<r><a/><b/><a/><b/></r>` {
		t.Error(got)
	}
}

func TestJSONRefused(t *testing.T) {
	t.Parallel()
	set, root := compileRoot(t, "", orderSchema)
	many := func(format string) string {
		keys := make([]string, 2*inventedMax)
		for i := range keys {
			keys[i] = fmt.Sprintf(format, i)
		}
		return `{"open":{` + strings.Join(keys, ",") + `}}`
	}
	for in, want := range map[string]string{
		`{"ID":1}`:                       `/r: there is no key "ID": the keys here are @rev, @xml:lang, id, note,`,
		`{"list":{"m":[]}}`:              `/r/list: there is no key "m": the keys here are n`,
		`{"@x":1}`:                       `there is no key "@x"`,
		`{"id":{"a":1}}`:                 "a single value",
		`{"tag":[[true]]}`:               "an array where one value belongs",
		`[]`:                             "an array where one value belongs",
		`{"@rev":[1]}`:                   "not an array",
		`{"@rev":{}}`:                    "/r/@rev: this must be a string",
		`{"note":"\u0000"}`:              "XML cannot hold",
		`{"pet":{"@xsi:type":"Weight"}}`: "the types here are Dog, Stray",
		many(`"{urn:%d}a":1`):            "namespaces, which is the limit",
		many(`"@a%d":1`):                 "attributes, which is the limit",
	} {
		_, err := set.FromJSON([]byte(in), "", root.Name, root.Type)
		wantError(t, in, err, want)
	}
}

func TestJSONOfAnyXML(t *testing.T) {
	t.Parallel()
	set, root := compileRoot(t, "", orderSchema)
	for text, want := range map[string]string{
		`<r><id> +007 </id><ratio>INF</ratio><weight>-.50</weight><tag>0</tag></r>`: `{"id":7,"ratio":"INF","weight":-0.50,"tag":[false]}`,
		`<r><id>1.5</id><ratio>1.e2</ratio><tag>yes</tag></r>`:                      `{"id":"1.5","ratio":1e2,"tag":["yes"]}`,
		`<r z="1">x<u>1</u><id>1</id><id xmlns="urn:x">2</id><u/></r>`:              `{"@z":"1","id":[1,2],"u":["1",""],"#text":"x"}`,
		`<r><id><a>1</a></id><list>x</list></r>`:                                    `{"id":{"a":"1"},"list":{"n":[],"#text":"x"}}`,
		`<r><extra xsi:type="xs:int">1</extra></r>`:                                 `{"extra":1}`,
	} {
		if got := string(set.ToJSON(instance(t, text), root.Type)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", text, got, want)
		}
	}
}

func TestJSONOfASimpleRoot(t *testing.T) {
	t.Parallel()
	set, root := compileRoot(t, qualified, `<xs:element name="r" type="xs:long"/>`)
	doc, err := set.FromJSON([]byte("9007199254740993"), "", root.Name, root.Type)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(doc.Bytes()) + string(set.ToJSON(doc.Root(), root.Type)); got != `<ns1:r xmlns:ns1="urn:t">9007199254740993</ns1:r>9007199254740993` {
		t.Error(got)
	}
}
