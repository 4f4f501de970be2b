package acceptance

import (
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const (
	soap11 = "http://schemas.xmlsoap.org/soap/envelope/"
	soap12 = "http://www.w3.org/2003/05/soap-envelope"
	terms  = `<r:add xmlns:r="urn:rpc"><b>%d</b><a>%d</a></r:add>`
	traced = `<trace xmlns="urn:desk">x</trace>`
)

func envelope(version, header, body string) string {
	return fmt.Sprintf(`<s:Envelope xmlns:s="%s"><s:Header>%s</s:Header><s:Body>%s</s:Body></s:Envelope>`, version, header, body)
}

func (n *node) soap(path, body string, headers ...string) response {
	return send("POST", n.url+"/soap/"+path, body, append([]string{"Content-Type", "text/xml; charset=utf-8"}, headers...)...)
}

// newDesk starts a node with the processes of testdata/desk, and the given settings of its domain.
func newDesk(t *testing.T, settings string) *node {
	t.Helper()
	n := newNode(t, "domains:\n  default:\n    dspMaxThreads: auto\n    "+settings+"\n")
	n.weir("deploy", "acceptance/testdata/desk").expect(t, 0)
	return n
}

func TestForeignClientReadsTheWSDLCallsAndGetsADeclaredFault(t *testing.T) {
	t.Parallel()
	const python = "/usr/bin/python3"
	if exec.Command(python, "-c", "import zeep").Run() != nil {
		t.Skip("this needs the SOAP client zeep: apt install python3-zeep")
	}
	n := newDesk(t, "")
	n.weir("deploy", "samples/quote").expect(t, 0)
	out, err := exec.Command(python, "testdata/zeep_client.py", n.url, token).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	want(t, "what zeep saw", string(out), "sum 5\ntotal 50.00\nfault refused Each line needs a quantity above 0, and a price.\n")
}

func TestSOAPIn(t *testing.T) {
	t.Parallel()
	n := newDesk(t, "")
	const adder = "default/Adder/client"
	for version, mediaType := range map[string]string{soap11: "text/xml", soap12: "application/soap+xml"} {
		r := n.soap(adder, envelope(version, traced, fmt.Sprintf(terms, 1, 2))).expect(t, 200, version, "addResponse", ">3</sum>", ">x</trace>")
		want(t, "Content-Type", r.header.Get("Content-Type"), mediaType+"; charset=utf-8")
		n.soap(adder, envelope(version, traced, fmt.Sprintf(terms, 99, 2))).expect(t, 500, version, "tooLarge", ">100</")
	}
	good := fmt.Sprintf(terms, 1, 2)
	for _, bad := range []struct {
		path, body string
		status     int
		says       string
	}{
		{adder, "<s:Envelope", 400, "malformed_soap"},
		{adder, "<!DOCTYPE a>" + envelope(soap11, "", good), 400, "DOCTYPE"},
		{adder, envelope("urn:other", "", good), 500, "VersionMismatch"},
		{adder, envelope(soap11, `<pay xmlns="urn:x" s:mustUnderstand="1"/>`, good), 500, "MustUnderstand"},
		{adder, envelope(soap11, "", "<subtract/>"), 400, "add takes {urn:rpc}add"},
		{adder, envelope(soap11, "", `<r:add xmlns:r="urn:rpc"><a>1</a></r:add>`), 400, "part b"},
		{"default/Adder/other", envelope(soap11, "", good), 404, "it serves client"},
		{"default/Nobody%00/client", envelope(soap11, "", good), 404, "unknown_process"},
	} {
		n.soap(bad.path, bad.body).expect(t, bad.status, "Fault", bad.says)
	}
	want(t, "instances", n.count(""), 4)

	basic := func(password string) string {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte("any:"+password))
	}
	viewer := decode[struct{ Token string }](t, n.call("POST", "/tokens", `{"name": "v", "role": "viewer"}`)).Token
	stranger := decode[struct{ Token string }](t, n.call("POST", "/tokens", `{"name": "s", "role": "invoker", "domains": ["other"]}`)).Token
	for authorization, status := range map[string]int{basic(token): 200, basic("wrong"): 401, "": 401, basic(viewer): 403, basic(stranger): 403} {
		n.soap(adder, envelope(soap11, traced, good), "Authorization", authorization).expect(t, status)
	}
	send("GET", n.url+"/soap/"+adder+"?wsdl", "", "Authorization", "").expect(t, 401)
	described := send("GET", n.url+"/soap/default/Worker/boss?wsdl", "").expect(t, 200, "WorkBinding", n.url+"/soap/default/Worker/boss")
	want(t, "the WSDL shows an address as written", strings.Contains(described.body, "private"), false)
	send("GET", n.url+"/soap/"+adder+"?file=Adder.bpel", "").expect(t, 404)
}

func TestBindingsThatTheProcessDoesNotImportAreServed(t *testing.T) {
	t.Parallel()
	bundle := t.TempDir()
	const concrete = `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="http://schemas.xmlsoap.org/wsdl/soap/"
			xmlns:t="urn:desk" xmlns:c="urn:concrete" targetNamespace="urn:concrete">
		<import namespace="urn:desk" location="desk.wsdl"/>
		<binding name="Doc" type="t:Work"><s:binding style="document"/><operation name="start">
			<input><s:header message="t:Sum" part="trace" use="literal"/><s:body use="literal"/></input></operation></binding>
		<binding name="Rpc" type="t:Work"><s:binding style="rpc"/><operation name="start"><input><s:body use="literal"/></input></operation></binding>
		<service name="Yard"><port name="Gate" binding="c:Doc"><s:address location="http://127.0.0.1:1/"/></port></service></definitions>`
	if err := errors.Join(os.CopyFS(bundle, os.DirFS("testdata/desk")), os.WriteFile(bundle+"/concrete.wsdl", []byte(concrete), 0o600)); err != nil {
		t.Fatal(err)
	}
	n := newNode(t, "")
	n.weir("deploy", bundle).expect(t, 0)
	const worker, job = "default/Worker/boss", `<job xmlns="urn:desk">1</job>`
	send("GET", n.url+"/soap/"+worker+"?wsdl", "").expect(t, 200, `name="Yard"`, `name="Gate"`, `name="RpcPort"`, "?file=desk.wsdl")
	n.soap(worker, envelope(soap11, "", "<start><body>"+job+"</body></start>")).expect(t, 202)
	for attempt := range 2 {
		headers := fmt.Sprintf(`<trace xmlns="urn:desk" s:mustUnderstand="1"/><MessageID xmlns="http://www.w3.org/2005/08/addressing">urn:%d</MessageID>`, attempt)
		n.soap(worker, envelope(soap11, headers, job), "Idempotency-Key", "once").expect(t, 202)
	}
	n.awaitCount("", 2)
}

func TestWSDLProcessOverREST(t *testing.T) {
	t.Parallel()
	n := newDesk(t, "")
	n.weir("deploy", "samples/quote").expect(t, 0)
	const basket = `{"line": {"price": 2.5, "quantity": %d, "sku": "007"}, "customer": "Ada"}`
	n.invoke("default/Quote/price", fmt.Sprintf(basket, 2)).expect(t, 200, `{"customer":"Ada","total":5.00,"sku":["007"]}`)
	n.invoke("default/Quote/price", fmt.Sprintf(basket, 2), "Accept", "application/xml").expect(t, 200, "urn:weir:samples:quote", ">5.00<")
	n.invoke("default/Quote/price", fmt.Sprintf(basket, 0)).expect(t, 500, `"name":"refused"`, `"data":{"reason":`)
	n.invoke("default/Quote/price", `{"costumer": "Ada"}`).expect(t, 422, "costumer", "customer")
	n.invoke("default/Quote/price", `<basket/>`).expect(t, 422, "urn:weir:samples:quote")
	example := get[struct {
		Operations []struct{ Example struct{ XML string } }
	}](n, "/domains/default/processes/Quote").Operations[0].Example.XML
	n.invoke("default/Quote/price", example).expect(t, 200, "total")

	n.invoke("default/Adder/add", `{"b": 1, "a": 2, "trace": "x"}`).expect(t, 200, `{"sum":3,"trace":"x"}`)
	n.invoke("default/Adder/add", `<m><a>1</a><b>2</b>`+traced+`</m>`).expect(t, 200, ">3</sum>")
	n.invoke("default/Adder/add", `{"a": 2}`).expect(t, 422, "part b")
}

type recorded struct {
	header http.Header
	body   string
}

// newRecorder starts a SOAP partner that hands each request to the test.
func newRecorder(t *testing.T, status int, answer string) (url string, requests chan recorded) {
	requests = make(chan recorded, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the test's own checks
		requests <- recorded{r.Header, string(body)}
		w.WriteHeader(status)
		fmt.Fprint(w, answer)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

// text is that of the first element with the local name.
func (r recorded) text(local string) string {
	if found := regexp.MustCompile(`[<:]` + local + `(?: [^>]*)?>([^<]*)<`).FindStringSubmatch(r.body); found != nil {
		return found[1]
	}
	return ""
}

func TestSOAPOutWithAUsernameToken(t *testing.T) {
	t.Parallel()
	url, requests := newRecorder(t, 200, envelope(soap12, traced, `<x:anyName xmlns:x="urn:rpc"><x:sum>42</x:sum></x:anyName>`))
	n := newDesk(t, fmt.Sprintf("partners: {Relay/next: {url: %q, usernameToken: {username: ada, password: hunter2, digest: true}}}", url))
	n.invoke("default/Relay/add", `{"a": 1, "b": 2, "trace": "t-1"}`).expect(t, 200, `{"sum":42,"trace":"x"}`)

	r := <-requests
	want(t, "Content-Type", r.header.Get("Content-Type"), `application/soap+xml; action="urn:add"; charset=utf-8`)
	want(t, "the parts", r.text("a")+r.text("b")+r.text("trace")+r.text("Username"), "12t-1ada")
	want(t, "the header comes before the Body", strings.Index(r.body, "t-1") < strings.Index(r.body, ":Body"), true)
	nonce, err := base64.StdEncoding.DecodeString(r.text("Nonce"))
	digest := sha1.Sum([]byte(string(nonce) + r.text("Created") + "hunter2"))
	if err != nil || r.text("Password") != base64.StdEncoding.EncodeToString(digest[:]) {
		t.Errorf("the digest is wrong in %s", r.body)
	}
}

// askToDouble has callers wait for many Bosses at once. Only WS-Addressing tells their callbacks apart.
func askToDouble(t *testing.T, n *node) {
	t.Helper()
	inParallel(20, func(id int) {
		if r := n.invoke("default/Boss/double", withID(id)); r.body != withID(2*id) {
			t.Errorf("caller %d got %d: %s", id, r.status, r.body)
		}
	})
}

func TestTwoClustersTalkSOAP(t *testing.T) {
	t.Parallel()
	near, far := newDesk(t, ""), newDesk(t, "")
	const credentials = "usernameToken: {username: any, password: " + token + "}"
	near.weir("apply", "-f", writeFile(t, "weir.yaml", fmt.Sprintf(`domains: {default: {partners: {Relay/next: {url: "%s/soap/default/Adder/client", %s}, Boss/worker: {url: "%[1]s/soap/default/Worker/boss", %[2]s}}}}`,
		far.url, credentials))).expect(t, 0)
	far.weir("apply", "-f", writeFile(t, "weir.yaml", fmt.Sprintf(`domains: {default: {partners: {Worker/boss: {url: %q, %s}}}}`,
		near.url, credentials))).expect(t, 0)

	near.invoke("default/Relay/add", `{"a": 1, "b": 2, "trace": "t"}`).expect(t, 200, `{"sum":3,"trace":"t"}`)
	near.invoke("default/Relay/add", `{"a": 99, "b": 2, "trace": "t"}`).expect(t, 200, `{"sum":100,"trace":"capped"}`)
	askToDouble(t, near)
	want(t, "instances of the far cluster", far.count(""), 22)
}

func TestReplyToMustBeAllowed(t *testing.T) {
	t.Parallel()
	url, requests := newRecorder(t, 202, "")
	const guarded = `partners: {Worker/boss: {url: "http://127.0.0.1:1", headers: {X-Key: private}}}`
	n := newDesk(t, guarded)
	n.soap("default/Worker/boss", envelope(soap11, `<a:MessageID xmlns:a="http://www.w3.org/2005/08/addressing">urn:m:1</a:MessageID>
		<ReplyTo xmlns="http://www.w3.org/2005/08/addressing"><Address>`+url+`/back</Address>
		<ReferenceParameters><ticket xmlns="urn:x">T</ticket></ReferenceParameters></ReplyTo>`, `<job xmlns="urn:desk">21</job>`)).expect(t, 202)
	parked := n.awaitStuck("kind=activity&reason=human-intervention", 1)[0]
	if !strings.Contains(parked.Detail, "allowOrigins") || len(requests) > 0 {
		t.Fatalf("parked for %q, after %d calls", parked.Detail, len(requests))
	}

	n.weir("apply", "-f", writeFile(t, "weir.yaml", `domains: {default: {allowOrigins: ["http://127.0.0.1:*"], `+guarded+`}}`)).expect(t, 0)
	n.call("POST", "/recovery/"+parked.ID+"/retry", "").expect(t, 200)
	r := <-requests
	want(t, "the callback", [4]string{r.text("RelatesTo"), r.text("To"), r.text("ticket"), r.text("result")}, [4]string{"urn:m:1", url + "/back", "T", "42"})
	want(t, "a header meant for another origin", r.header.Get("X-Key"), "")
}
