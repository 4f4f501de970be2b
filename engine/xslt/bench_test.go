package xslt_test

import (
	"fmt"
	"strings"
	"testing"
)

var workloads = []struct{ name, declarations string }{
	{"identity", `<x:template match="@*|node()"><x:copy><x:apply-templates select="@*|node()"/></x:copy></x:template>`},
	{"mapping", onRoot(`<invoice xmlns="urn:i"><x:for-each select="order/line"><item n="{position()}"><code>` + values("sku") + `</code>` +
		`<x:if test="count > 2"><bulk/></x:if><total>` + values("format-number(count*price,'0.00')") + `</total></item></x:for-each></invoice>`)},
	{"grouping", `<x:key name="k" match="line" use="sku"/>` + onRoot(`<groups>`+each("order/line[generate-id()=generate-id(key('k',sku)[1])]",
		`<x:sort select="sku"/><group sku="{sku}" count="{sum(key('k',sku)/count)}"/>`)+`</groups>`)},
	{"recursion", onRoot(`<o><x:call-template name="f"><x:with-param name="n" select="22"/></x:call-template></o>`) +
		`<x:template name="f"><x:param name="n"/><x:if test="$n=1">.</x:if><x:if test="$n>1">` +
		`<x:call-template name="f"><x:with-param name="n" select="$n - 1"/></x:call-template>` +
		`<x:call-template name="f"><x:with-param name="n" select="$n - 2"/></x:call-template></x:if></x:template>`},
}

func order() string {
	var out strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&out, `<line id="%d"><sku>S%d</sku><count>%d</count><price>%d.25</price></line>`, i, i*7%1000, i%5, i%90)
	}
	return "<order>" + out.String() + "</order>"
}

// BenchmarkTransform reads, transforms and writes, as xsltproc does.
func BenchmarkTransform(b *testing.B) {
	source := order()
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			s := mustCompile(b, sheet(w.declarations), nil, nil)
			for b.Loop() {
				if got := outcome(s, input(b, source)); !strings.HasPrefix(got, "<") {
					b.Fatal(got)
				}
			}
		})
	}
}
