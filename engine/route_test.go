package engine_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/problem"
)

const conversation = `<correlationSets><correlationSet name="a" w:key="a"/><correlationSet name="b" w:key="b"/></correlationSets>
	<sequence><START ><correlations><correlation set="a" initiate="yes"/></correlations></START>
	<receive partnerLink="c" operation="join"><correlations><correlation set="a"/><correlation set="b" initiate="join"/></correlations></receive>
	<receive partnerLink="c" operation="any"/></sequence>`

func TestRoute(t *testing.T) {
	t.Parallel()
	w := newWorld(t, build(t, conversation), false)
	route := func(operation, text string) []engine.Key {
		d := w.delivery(operation, text)
		return check(engine.Route(w.process, d.Operation, d.Message))
	}
	long := strings.Repeat("é", 5000)
	if keys := route("start", `{"a":1}`); len(keys) != 0 {
		t.Errorf("a start that only initiates has the keys %q", keys)
	}
	w.settle(w.delivery("start", `{"a":"`+long+`"}`))
	join, anyone := route("join", `{"a":"`+long+`","b":2}`), route("any", "{}")
	if len(join) != 2 || len(join[0]) > 128 || !utf8.ValidString(string(join[0])) {
		t.Fatalf("a receive with one set to join has the keys %q", join)
	}
	holds := func(when string, want ...engine.Key) {
		slices.Sort(want)
		if got := w.instance.Keys(w.process); !slices.Equal(got, want) {
			t.Errorf("%s it holds %q, want %q", when, got, want)
		}
	}
	holds("before the join", join[1], anyone[0])
	w.settle(w.delivery("join", `<x><a>`+long+`</a><b> 2 </b></x>`))
	holds("after the join", join[0], anyone[0])
	w.settle(w.delivery("any", "{}"))
	holds("once closed")
}

func TestAMessageWithoutItsOneValueIsInvalid(t *testing.T) {
	t.Parallel()
	w := newWorld(t, build(t, conversation), false)
	for text, want := range map[string]string{`{}`: "nothing", `{"a":null}`: "nothing", `{"a":" "}`: "nothing", `{"a":[1,2]}`: "more than one"} {
		d := w.delivery("start", text)
		_, err := engine.Route(w.process, d.Operation, d.Message)
		if !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), `set a needs one value at its w:key "a", and the message has `+want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestRoutingChangesOnlyWithTheKeys(t *testing.T) {
	t.Parallel()
	original := build(t, conversation).Routing
	for _, edit := range []struct {
		old, new string
		same     bool
	}{
		{`</sequence>`, `<scope><empty/></scope></sequence>`, true},
		{`<correlation set="a"/><correlation set="b" initiate="join"/>`, `<correlation set="b" initiate="join"/><correlation set="a"/>`, true},
		{`set="a" initiate="yes"`, `set="a" initiate="yes" w:key="other"`, true},
		{`w:key="a"`, `w:key="t:a"`, false},
		{`initiate="join"`, `initiate="yes"`, false},
		{`operation="any"`, `operation="other"`, false},
	} {
		if got := build(t, strings.Replace(conversation, edit.old, edit.new, 1)).Routing; (got == original) != edit.same {
			t.Errorf("with %s, the routing is the same: %v", edit.new, !edit.same)
		}
	}
}

func TestCallbacksFindTheirBranchesAmongMany(t *testing.T) {
	t.Parallel()
	const branches = 50 // enough for the listeners to be indexed
	w := newWorld(t, build(t, `<SHOP/><variables><variable name="in" messageType="t:Order"/></variables>
		<sequence><receive partnerLink="shop" operation="submit" createInstance="yes" variable="in"/>
		<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>`+strconv.Itoa(branches)+`</finalCounterValue><scope>
		<partnerLinks><partnerLink name="supplier" partnerLinkType="t:Trade" myRole="buyer" partnerRole="shop"/></partnerLinks>
		<variables><variable name="out" element="t:total"/></variables>
		<sequence><invoke partnerLink="supplier" operation="submit" inputVariable="in"/><receive partnerLink="supplier" operation="priced" variable="out"/>
		<if><condition>$out != $i</condition><exit/></if></sequence></scope></forEach></sequence>`), false)
	w.settle(w.delivery("submit", "<t:order/>"))
	w.called = w.instance.Calls(w.process)
	for _, call := range w.called {
		w.settle(engine.Answer{Call: call.ID})
	}
	for i := range branches {
		number := strconv.Itoa(i*7%branches + 1)
		w.settle(w.delivery("priced", "<t:total>"+number+"</t:total><relatesTo>"+number+"</relatesTo>"))
	}
	if status := w.instance.Status(); status != engine.Completed {
		t.Errorf("the instance is %s", status)
	}
}
