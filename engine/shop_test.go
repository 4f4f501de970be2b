package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/compile"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/wsdl"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// shopHeader imports testdata/shop. The process is a shop on one link, and buys on the other.
const shopHeader = `<import namespace="urn:test" location="shop.wsdl" importType="` + wsdl.Namespace + `"/><partnerLinks>` +
	`<partnerLink name="shop" partnerLinkType="t:Trade" myRole="shop" partnerRole="buyer"/>` +
	`<partnerLink name="supplier" partnerLinkType="t:Trade" myRole="buyer" partnerRole="shop"/>`

func shopFiles() compile.Files {
	files := compile.Files{"broken.xsl": []byte("<unclosed>")}
	for _, path := range check(filepath.Glob("testdata/shop/*")) {
		files[filepath.Base(path)] = check(os.ReadFile(path))
	}
	return files
}

// typedBody reads the elements of a message's parts, in order. After them may come
// <replyTo id="…">address<parameter/></replyTo>, and <relatesTo>: the number of a call that was shown, or a URI.
func (w *world) typedBody(t *wsdl.Message, text string) *engine.Message {
	m, headers := &engine.Message{}, engine.Addressing{Namespace: model.NamespaceAddressing}
	for i, e := range check(xmldoc.Parse([]byte(`<m xmlns:t="urn:test">`+text+"</m>"), "")).Root().ChildElements() {
		switch e.Tag {
		case "replyTo":
			m.Addressing, headers.ReplyTo, headers.MessageID = &headers, e.Text(), e.SelectAttrValue("id", "")
			for _, parameter := range e.ChildElements() {
				headers.Parameters = append(headers.Parameters, xmldoc.Adopt(xmldoc.Copy(parameter)))
			}
		case "relatesTo":
			m.Addressing, headers.RelatesTo = &headers, e.Text()
			if number, err := strconv.Atoi(e.Text()); err == nil {
				headers.RelatesTo = w.called[number-1].MessageID()
			}
		default:
			m.Parts = append(m.Parts, engine.Part{Name: t.Parts[i].Name, Doc: xmldoc.Adopt(xmldoc.Copy(e))})
		}
	}
	return m
}

// answer reads a call's output or, after the word fault, the data of its operation's first fault.
func (w *world) answer(call engine.Call, text string) engine.Answer {
	switch data, isFault := strings.CutPrefix(text, "fault "); {
	case call.Signature == nil || call.OneWay:
		return engine.Answer{Call: call.ID, Message: body(call.Operation, text)}
	case isFault:
		f := call.Signature.Faults[0]
		return engine.Answer{Call: call.ID, Fault: &engine.Fault{
			Name: f.Name, Detail: "the partner said so", MessageType: f.Message.Name, Data: w.typedBody(f.Message, data),
		}}
	}
	return engine.Answer{Call: call.ID, Message: w.typedBody(call.Signature.Output, text)}
}

func showCall(call engine.Call) string {
	text := fmt.Appendf(nil, "%s.%s(%s) one-way=%v", call.PartnerLink.Name, call.Operation, asJSON(call.Message), call.OneWay)
	if to := call.Target; to != nil {
		text = fmt.Appendf(text, " to %s, for %q, in %s", to.ReplyTo, to.MessageID, to.Namespace)
		for _, parameter := range to.Parameters {
			text = fmt.Appendf(text, ", with %s", parameter.Root().Tag)
		}
	}
	return string(text)
}
