package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/faultpolicy"
	"github.com/weir-engine/weir/problem"
)

// policyFor binds a policy to every process. It is written as an action, or as
// "retry COUNT INTERVAL [FAILURE-ACTION [SUCCESS-ACTION]]", which backs off. Before that may come
// "alert", and after it "if TEST".
func policyFor(t testing.TB, written string) faultpolicy.Chain {
	written, test, _ := strings.Cut(written, " if ")
	var alert string
	if rest, ok := strings.CutPrefix(written, "alert "); ok {
		written, alert = rest, `<alert ref="tell"/>`
	}
	words := append(strings.Fields(written), "", "", "", "")
	read := faultpolicy.Read(map[string][]byte{
		"b.xml": []byte(`<faultPolicyBindings><composite faultPolicy="X"/></faultPolicyBindings>`),
		"x.xml": fmt.Appendf(nil, `<faultPolicy id="X" xmlns:t="urn:test"><Conditions><faultName><condition><test>%s</test>%s<action ref=%q/>
			</condition></faultName></Conditions><Alerts><Alert id="tell"><email><To>ops@example.com</To></email></Alert></Alerts>
			<Actions><Action id="retry"><retry><retryCount>%s</retryCount><retryInterval>%s</retryInterval><exponentialBackoff/>
			<retryFailureAction ref=%q/><retrySuccessAction ref=%q/></retry></Action>
			<Action id="park"><humanIntervention/></Action><Action id="abort"><abort/></Action>
			<Action id="rethrow"><rethrowFault/></Action><Action id="replay"><replayScope/></Action></Actions></faultPolicy>`,
			test, alert, words[0], words[1], words[2], words[3], words[4]),
	})
	if len(read.Errors) > 0 {
		t.Fatal(read.Errors)
	}
	return faultpolicy.Chain{read.Set}
}

// repair acts on the first parked activity, with a payload, "$variable=value" or a note.
// A repair that is refused leaves the instance as it was stored.
func (p *player) repair(action, rest string) {
	parked := p.instance.Parked(p.process)[0]
	repair := engine.Repair{Activity: parked.ID, Action: engine.RepairAction(action)}
	switch name, text, _ := strings.Cut(rest, "="); {
	case strings.HasPrefix(rest, "$"):
		repair.Variables = map[string]string{name[1:]: text}
	case strings.IndexAny(rest, "{<") == 0:
		repair.Payload = body(parked.Operation, rest)
	default:
		repair.Note = rest
	}
	trial := *p.world
	trial.reload()
	_, err := engine.Step(p.process, trial.instance, engine.Event{At: p.now, Cause: repair, Addresses: p.world})
	if problem.Is(err, problem.Invalid) {
		p.say("refused: %v", err)
	} else {
		p.settle(repair)
	}
}

func TestReplaysAndHistoryAreBounded(t *testing.T) {
	t.Parallel()
	const call = `<invoke partnerLink="p" operation="a"/>`
	for _, c := range []struct {
		activity, policy  string
		calls, keys, kept int
	}{
		{"<scope>" + call + "</scope>", "replay", 1 + faultpolicy.ReplaysMax, 1 + faultpolicy.ReplaysMax, 1},
		{call, "replay", 1 + faultpolicy.ReplaysMax, 1 + faultpolicy.ReplaysMax, 1 + faultpolicy.ReplaysMax},
		{call, "retry 30 0", 31, 1, 20},
	} {
		p := &player{world: newWorld(t, build(t, "<sequence><START/>"+c.activity+"</sequence>"), true)}
		p.run("policy " + c.policy)
		p.run("send start {}")
		calls, keys := 0, map[string]bool{}
		for ; calls < 100 && len(p.instance.Parked(p.process)) == 0; calls++ {
			keys[p.callTo("a").Key] = true
			p.run("outage a")
			p.run("advance 0s")
		}
		if calls != c.calls || len(keys) != c.keys || len(p.instance.Parked(p.process)[0].History) != c.kept {
			t.Errorf("%+v: got %d calls with %d keys, and then %+v", c, calls, len(keys), p.instance.Parked(p.process))
		}
	}
}
