package wsdl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-engine/weir/engine/wsdl"
	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/problem"
)

const portType = `<message name="M"><part name="head" element="t:h"/><part name="body" type="t:B"/></message>
	<portType name="T"><operation name="op"><input message="t:M"/><output message="t:M"/><fault name="f" message="t:M"/></operation></portType>`

func name(local string) xmldoc.Name { return xmldoc.Name{Space: "urn:t", Local: local} }

func read(t *testing.T, documents ...string) (*wsdl.Set, []problem.Finding) {
	t.Helper()
	var sources []*xmldoc.Source
	for i, content := range documents {
		source, err := xmldoc.ParseSource(fmt.Sprint(i, ".wsdl"), fmt.Appendf(nil,
			`<definitions xmlns=%q xmlns:s11=%q xmlns:s12=%q xmlns:t="urn:t" targetNamespace="urn:t">%s</definitions>`,
			wsdl.Namespace, wsdl.NamespaceSOAP11, wsdl.NamespaceSOAP12, content))
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source)
	}
	return wsdl.Read(sources)
}

func binding(name, soap, input, address string) string {
	text := fmt.Sprintf(`<binding name=%q type="t:T"><%s:binding/><operation name="op"><%[2]s:operation soapAction="go"/><input>%s</input></operation></binding>`,
		name, soap, input)
	if address != "" {
		text += fmt.Sprintf(`<service name=%q><port name="p" binding="t:%[1]s"><%s:address location=%q/></port></service>`, name, soap, address)
	}
	return text
}

func TestAccessChoosesTheBestBinding(t *testing.T) {
	t.Parallel()
	encoded, plain, newer := binding("encoded", "s11", `<s11:body use="encoded"/>`, "e"), binding("plain", "s11", "", ""), binding("newer", "s12", "", "n")
	for want, bindings := range map[string]string{
		" at  rpc=true body=2 headers=0":         "",
		"plain at  rpc=false body=2 headers=0":   encoded + plain,
		"newer at n rpc=false body=2 headers=0":  encoded + plain + newer,
		"headed at h rpc=false body=1 headers=1": newer + binding("headed", "s11", `<s11:header message="t:M" part="head"/><s11:body/>`, "h"),
	} {
		set, findings := read(t, bindings, portType) // a document may refer to a later one
		access := set.Access(set.PortTypes[name("T")])
		best := access.Bindings[0]
		op := best.Operations["op"]
		got := fmt.Sprintf("%s at %s rpc=%v body=%d headers=%d", best.Name.Local, access.Address, op.RPC, len(op.Request.Body), len(op.Request.Headers))
		if got != want || len(findings) > 0 || op.Faults[0].Name != name("f") {
			t.Errorf("got %q, the fault %v and %v, want %q", got, op.Faults[0].Name, findings, want)
		}
	}
}

func TestMistakesAreFound(t *testing.T) {
	t.Parallel()
	for want, content := range map[string]string{
		"either element or type": `<message name="M"><part name="p"/></message>`,
		"a name of its own":      `<message name="M"><part name="p" type="t:B"/><part name="p" type="t:B"/></message>`,
		`message "t:Lost"`:       `<portType name="T"><operation name="op"><input message="t:Lost"/></operation></portType>`,
		"needs an input":         `<portType name="T"><operation name="op"/></portType>`,
		`port type "t:T"`:        binding("b", "s11", "", ""),
	} {
		_, findings := read(t, "\n"+content)
		if len(findings) != 1 || findings[0].Line != 2 || !strings.Contains(findings[0].Message, want) {
			t.Errorf("got %v, want %q at line 2", findings, want)
		}
	}
}
