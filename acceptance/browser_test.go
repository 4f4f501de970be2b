package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// A browser is a headless Chromium at one node's console. Any script error or violation of the
// content security policy fails its test.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string
}

// browserSlots keeps the browsers, which are heavy, from all running at once.
var browserSlots = make(chan struct{}, 2)

func newBrowser(t *testing.T, n *node) *browser {
	t.Helper()
	var program string
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		t.Skip("this needs Chromium: apt install chromium, or name the program in CHROMIUM")
	}
	browserSlots <- struct{}{}
	t.Cleanup(func() { <-browserSlots })
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WindowSize(1400, 1000),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 { // Chromium will not start as root with its sandbox
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	messages, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for m := range messages {
			// The browser also reports each answer that is a refusal, which tests ask for.
			if (m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleException) && m.Source != "network" {
				t.Errorf("in the browser: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		<-watched
	})
	return &browser{t, ctx, n.url}
}

// signedIn is a browser that has been signed in with a token.
func signedIn(t *testing.T, n *node, token string) *browser {
	t.Helper()
	b := newBrowser(t, n)
	b.open("/sign-in")
	b.fill("[name=token]", token)
	b.press("Sign in")
	b.awaitText("Sign out")
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v, on a page that says:\n%s", err, b.text())
	}
}

// open loads a path under /console.
func (b *browser) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + "/console" + path))
}

// eval is the value of a script's expression, as JSON, or "" while a page is loading.
func (b *browser) eval(expression string) string {
	value, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? JSON.stringify(`+expression+`) ?? "" : ""`))
	return value
}

func (b *browser) text() (text string) {
	_ = json.Unmarshal([]byte(b.eval("document.body.innerText")), &text) // empty while a page is loading
	return text
}

// await waits until a script's expression is true. One that acts is done in the same moment as its
// check, so that a refresh cannot come between the two.
func (b *browser) await(what, expression string) {
	b.t.Helper()
	defer func() {
		if b.t.Failed() {
			b.t.Logf("the page says:\n%s", b.text())
		}
	}()
	eventually(b.t, what, func() bool { return b.eval("!!("+expression+")") == "true" })
}

func (b *browser) awaitText(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.await(fmt.Sprintf("%q on the page", text), "document.body.innerText.includes("+literal(text)+")")
	}
}

// click clicks the first element that a CSS selector matches.
func (b *browser) click(selector string) {
	b.t.Helper()
	b.await(selector, "(e => e && !e.disabled && (e.click(), true))(document.querySelector("+literal(selector)+"))")
}

// press clicks the first visible button or link whose text begins so. An open dialog has the only ones.
func (b *browser) press(label string) {
	b.t.Helper()
	b.await("the button "+label, `(e => e && (e.click(), true))([...(document.querySelector("dialog[open]") ?? document).querySelectorAll("button, a, summary")]
		.find(e => e.checkVisibility() && !e.disabled && e.textContent.trim().startsWith(`+literal(label)+`)))`)
}

// confirm answers the question that an action asks.
func (b *browser) confirm() {
	b.t.Helper()
	b.click("dialog[open] [value=yes]")
}

// fill replaces what a field holds, by typing.
func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.await(selector, "(e => e && (e.focus(), e.value = '', true))(document.querySelector("+literal(selector)+"))")
	b.do(chromedp.KeyEvent(strings.ReplaceAll(text, "\n", "\r")))
}

func literal(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
