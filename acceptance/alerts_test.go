package acceptance

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir-engine/weir/dehydration/pgtest"
)

const parkAndTell = `<faultPolicies xmlns="http://schemas.oracle.com/bpel/faultpolicy"><faultPolicy id="P">
	<Conditions><faultName><condition><action ref="park"/><alert ref="tell"/></condition></faultName></Conditions>
	<Alerts><Alert id="tell"><email><To>owner@example.com</To><CC>unknown@example.com</CC></email></Alert></Alerts>
	<Actions><Action id="park"><humanIntervention/></Action></Actions>
	</faultPolicy></faultPolicies>`

func TestThousandsOfFaultsSendAFewAlerts(t *testing.T) {
	t.Parallel()
	const total = 5000
	webhook, p := newPartner(t, nil), newPartner(t, func(partnerCall) int { return 400 })
	settings, database := "alerts: {window: 3s, webhooks: {ops: {url: "+webhook.url+"}}}", pgtest.Database(t)
	n, other := nodeOn(t, database, settings), nodeOn(t, database, settings)
	n.bindToAll(parkAndTell)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	began := time.Now()
	n.flood("default/P/start", total)
	var told int
	eventually(t, "every fault to be counted", func() bool {
		told = 0
		for _, a := range alertsAt(t, webhook, "policy") {
			told += a.Count
		}
		return told >= total
	})
	want(t, "faults told of", told, total)
	sent, windows := len(alertsAt(t, webhook, "policy")), int(time.Since(began)/(3*time.Second))
	if t.Logf("%d alerts", sent); sent > windows+1 {
		t.Errorf("%d alerts in %d windows", sent, windows)
	}
	n.call("GET", "/instances/"+awaitAlert(t, webhook, "policy").InstanceID, "").expect(t, 200)
	eventually(t, "each in the log of one node", func() bool {
		return bytes.Count(append(n.logged(), other.logged()...), []byte("kind=policy")) == sent
	})
	if growing := awaitAlert(t, webhook, "recovery-growing"); !strings.HasPrefix(growing.Text, "default: the recovery list has grown from 0 to ") {
		t.Errorf("got %+v", growing)
	}
}

func TestBreakerAndLostNodeAreToldOf(t *testing.T) {
	t.Parallel()
	webhook, post, database := newPartner(t, nil), newMailServer(t), pgtest.Database(t)
	settings := fmt.Sprintf(`domains: {default: {partners: {P/partner: {breaker: {failures: 1, openFor: 1h}}}}}
alerts: {webhooks: {ops: {url: %s}}, to: [Ops <ops@example.com>], smtp: {host: 127.0.0.1, port: %d, tls: none, from: weir@example.com}}`, webhook.url, post.port)
	leader, n := nodeOn(t, database, settings), nodeOn(t, database, settings)
	leader.kill()
	lost := awaitAlert(t, webhook, "node-lost")
	want(t, "the subject", post.await(t, "ops@example.com").header.Get("Subject"), "[weir] node "+lost.Node+" is lost")

	p, _ := flaky(t)
	n.deploy("default", "p", process("P", p.url, invoke("work", "first")))
	n.accept("default/P/start", withID(1))
	want(t, "the process", awaitAlert(t, webhook, "breaker-open").Process, "P")
}

func TestChannelThatIsDownIsRetriedAlone(t *testing.T) {
	t.Parallel()
	healthy, post := newPartner(t, nil), newMailServer(t)
	down, up := flaky(t)
	n := newNode(t, fmt.Sprintf(`alerts:
  webhooks: {healthy: {url: %s}, down: {url: %s}}
  smtp: {host: 127.0.0.1, port: %d, tls: none, from: weir@example.com}
  to: [ops@example.com]`, healthy.url, down.url, post.port))
	n.bindToAll(parkAndTell)
	n.deploy("default", "p", process("P", down.url+"/partner", invoke("work", "first")))
	n.accept("default/P/start", withID(1))
	first, mail := awaitAlert(t, healthy, "policy"), post.await(t, "owner@example.com")
	want(t, "the headers", mail.header.Get("To")+" "+mail.header.Get("Cc"), "owner@example.com unknown@example.com")
	eventually(t, "a second failure", func() bool { return bytes.Contains(n.logged(), []byte("channel=down attempt=2")) })
	before := len(down.seen())
	up.Store(true)
	eventually(t, "the webhook to be tried again", func() bool { return len(down.seen()) > before })
	want(t, "its key", down.seen()[before].key, first.ID)
	want(t, "posts to the healthy webhook", len(healthy.seen()), 1)
	want(t, "letters to the policy's recipient", len(post.to("owner@example.com")), 1)
	want(t, "letters to the default recipient", len(post.to("ops@example.com")), 0)
}
