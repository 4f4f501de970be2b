package acceptance

import (
	"fmt"
	"html"
	"net/url"
	"testing"
)

func TestConsoleShowsMarkupAsText(t *testing.T) {
	t.Parallel()
	const markup = `</textarea><img id="made" src="x">`
	n := tuned(t, noBreaker)
	down, _ := flaky(t)
	n.deploy("default", "p", process("P", down.url, fmt.Sprintf(
		`<invoke name="%s" partnerLink="partner" operation="charge" inputVariable="first" outputVariable="answer"/>`, html.EscapeString(markup))))
	n.accept("default/P/start", "<m><id>"+html.EscapeString(markup)+`</id><textarea><img id="made"/></textarea></m>`)
	parked := n.awaitStuck("reason=human-intervention", 1)[0]

	b := signedIn(t, n, token)
	showsAsText := func(texts ...string) {
		t.Helper()
		b.awaitText(texts...)
		want(t, "elements made of text", b.eval("document.querySelectorAll('#made').length"), "0")
	}
	b.open("/recovery")
	showsAsText(markup)
	b.open("/recovery/" + parked.ID)
	showsAsText("Call "+markup, `<img id="made"/>`)
	b.fill("[name=note]", markup)
	b.press("Rethrow")
	b.confirm()
	b.awaitText("faulted")
	b.open("/instances?key=" + url.QueryEscape(markup))
	b.click("#instances tbody a")
	showsAsText("It ended in the fault", markup+" fault", `<img id="made"/>`)
	b.await("the fault's text", "document.querySelector('.callout.bad').innerText.includes("+literal(markup)+")")
}

func TestConsoleFollowsAndSteersAnInstance(t *testing.T) {
	t.Parallel()
	n := newNode(t, "domains: {default: {partners: {Parent/partner: {process: Child}}}}")
	n.deploy("default", "child", process("Child", "", receive("go")))
	n.deploy("default", "parent", process("Parent", "", `<invoke partnerLink="partner" operation="start" inputVariable="first"/>`))
	n.accept("default/Parent/start", withID(7))
	n.awaitCount("process=Child&state=waiting", 1)

	b := signedIn(t, n, token)
	b.open("/instances?process=Parent&since=2020-01-01T00:00")
	b.click("#instances tbody a")
	b.click("#children tbody a")
	b.awaitText("Started by", "Parent", "the message go on client", "<id>7</id>")
	b.await("the diagram", "document.querySelector('#drawing svg')")
	b.press("Suspend")
	b.awaitText("The instance is suspended")
	n.accept("default/Child/go", withID(7))
	b.awaitText("Open in recovery")
	b.press("Resume")
	b.press("Resubmit")
	b.confirm()
	b.awaitText("Its first message is sent again")
	b.click("#instances tbody a")
	b.press("Terminate")
	b.confirm()
	n.awaitCount("process=Child&state=terminated", 1)
}
