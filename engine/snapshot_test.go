package engine_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/xmldoc"
)

const sharing = `<variables><ANY name="in"/><ANY name="same"/><ANY name="made"/><ANY name="twin"/></variables>
	<sequence><START variable="in"/><assign>
	<copy><from>$in</from><to variable="same"/></copy>
	<copy><from><literal><made>marker</made></literal></from><to variable="made"/></copy>
	<copy><from>$made</from><to variable="twin"/></copy></assign>
	<flow><invoke partnerLink="p" operation="a" inputVariable="same"/><invoke partnerLink="p" operation="b" inputVariable="twin"/></flow></sequence>`

func TestASnapshotWritesEachValueOnceAndParsesNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, build(t, sharing), false)
	// Parsing this would panic.
	m := &engine.Message{ID: uuid.UUID{9}, Parts: []engine.Part{{Doc: xmldoc.Trusted([]byte("<payload"))}}}
	w.stored[m.ID] = m.Encode()
	w.observe = func(effects engine.Effects) {
		if full := engine.EncodeTrail(effects.Trail, true); bytes.Contains(full, []byte("payload")) || !bytes.Contains(full, []byte("marker")) {
			t.Errorf("the trail should refer to the stored message, and hold the other: %q", full)
		}
		if minimal := engine.EncodeTrail(effects.Trail, false); bytes.Contains(minimal, []byte("marker")) {
			t.Errorf("a trail without payloads has one: %q", minimal)
		}
	}
	w.settle(engine.Delivery{Operation: w.process.Operations[0], Message: m})
	for range 2 {
		snapshot, refs, err := w.instance.Encode()
		if err != nil || !slices.Equal(refs, []uuid.UUID{m.ID}) ||
			bytes.Contains(snapshot, []byte("payload")) || bytes.Count(snapshot, []byte("marker")) != 1 {
			t.Fatalf("snapshot %q, refs %v, error %v", snapshot, refs, err)
		}
		w.reload()
	}
}

func TestALargeMessageIsCompressed(t *testing.T) {
	t.Parallel()
	text := "<a>" + strings.Repeat("<b>text</b>", 1000) + "</a>"
	data := body("", text).Encode()
	if got := check(engine.DecodeMessage(uuid.Nil, data)).String(); got != text || len(data) > len(text)/10 {
		t.Errorf("%d bytes were stored as %d, and came back as %d", len(text), len(data), len(got))
	}
}

func TestADamagedSnapshotIsAnError(t *testing.T) {
	t.Parallel()
	snapshot, _, _ := started(t, sharing).instance.Encode()
	for want, data := range map[string][]byte{
		"format is unknown": append([]byte{99}, snapshot[1:]...),
		"EOF":               snapshot[:len(snapshot)/2],
		"is missing":        snapshot,
	} {
		if _, err := engine.DecodeInstance(data, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPanicInAStepIsAnError(t *testing.T) {
	t.Parallel()
	p := build(t, `<variables><variable name="s" type="xsd:string"/></variables><START variable="s"/>`)
	damaged := engine.NewMessage(xmldoc.Trusted([]byte("<")))
	_, err := engine.Step(p, engine.NewInstance(uuid.Nil), engine.Event{Cause: engine.Delivery{Operation: p.Operations[0], Message: damaged}})
	if err == nil || !strings.Contains(err.Error(), "stored XML is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestEventsThatNothingAwaitsChangeNothing(t *testing.T) {
	t.Parallel()
	w := started(t, `<flow><sequence><START/><flow><wait><for>'PT1S'</for></wait><invoke partnerLink="p" operation="a"/></flow>
		<receive partnerLink="c" operation="later"/></sequence></flow>`)
	before, _, _ := w.instance.Encode()
	call := w.instance.Calls(w.process)[0].ID
	for _, cause := range []engine.Cause{
		engine.Tick{}, engine.Continue{}, engine.Answer{Call: call + 1}, w.delivery("later", "{}"), w.delivery("start", "{}"),
		engine.Repair{Activity: engine.ParkedID(call), Action: engine.RepairAbort},
	} {
		awaited := w.step(cause)
		if after, _, _ := w.instance.Encode(); awaited || !bytes.Equal(before, after) {
			t.Errorf("%T changed the instance", cause)
		}
	}
}
