package engine_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
)

// The benchmarks measure the engine's own work for one instance: routing, each step, its snapshot
// and its trail. The messages are parsed beforehand.

var (
	order    = body("", "<order><id>7</id><items>"+strings.Repeat("<item><price>1234</price><qty>2</qty><sku>9f3a77c1</sku></item>", 14)+"</items></order>")
	approval = body("", "<approval><id>7</id></approval>")
)

func checkpoint(p *model.Process, inst *engine.Instance, cause engine.Cause) []byte {
	effects := check(engine.Step(p, inst, engine.Event{At: epoch, Cause: cause}))
	engine.EncodeTrail(effects.Trail, true)
	inst.Keys(p)
	snapshot, _, _ := inst.Encode()
	return snapshot
}

func deliver(p *model.Process, inst *engine.Instance, op *model.Operation, m *engine.Message) []byte {
	check(engine.Route(p, op, m))
	return checkpoint(p, inst, engine.Delivery{Operation: op, Message: m})
}

// benchmark starts an instance with the order, and leaves it to finish to complete it.
func benchmark(b *testing.B, content string, finish func(*model.Process, *engine.Instance, []byte, *engine.Message) *engine.Instance) {
	p, m := build(b, content), &engine.Message{ID: uuid.UUID{1}, Parts: order.Parts}
	b.ReportAllocs()
	for b.Loop() {
		inst := engine.NewInstance(uuid.UUID{2})
		if inst = finish(p, inst, deliver(p, inst, p.Operations[0], m), m); inst.Status() != engine.Completed {
			b.Fatal(inst.Status(), inst.Fault())
		}
	}
}

func BenchmarkStraight(b *testing.B) {
	benchmark(b, `<variables><ANY name="order"/><variable name="total" type="xsd:double"/></variables><sequence><START variable="order"/>
		<assign><copy><from>sum($order/items/item/price)</from><to variable="total"/></copy></assign></sequence>`,
		func(_ *model.Process, inst *engine.Instance, _ []byte, _ *engine.Message) *engine.Instance {
			return inst
		})
}

func BenchmarkThreeCalls(b *testing.B) {
	benchmark(b, `<variables><ANY name="order"/><ANY name="a"/><ANY name="b"/><ANY name="c"/></variables><sequence><START variable="order"/>
		<invoke partnerLink="p" operation="a" inputVariable="order" outputVariable="a"/>
		<invoke partnerLink="p" operation="b" inputVariable="order" outputVariable="b"/>
		<invoke partnerLink="p" operation="c" inputVariable="order" outputVariable="c"/></sequence>`,
		func(p *model.Process, inst *engine.Instance, _ []byte, _ *engine.Message) *engine.Instance {
			for range 3 {
				checkpoint(p, inst, engine.Answer{Call: inst.Calls(p)[0].ID, Message: approval})
			}
			return inst
		})
}

func BenchmarkCallback(b *testing.B) {
	callback := &engine.Message{ID: uuid.UUID{3}, Parts: approval.Parts}
	benchmark(b, `<variables><ANY name="order"/><ANY name="approval"/></variables>
		<correlationSets><correlationSet name="byId" w:key="id"/></correlationSets>
		<sequence><START variable="order"><correlations><correlation set="byId" initiate="yes"/></correlations></START>
		<receive partnerLink="c" operation="approve" variable="approval"><correlations><correlation set="byId"/></correlations></receive></sequence>`,
		func(p *model.Process, _ *engine.Instance, snapshot []byte, m *engine.Message) *engine.Instance {
			inst := check(engine.DecodeInstance(snapshot, map[uuid.UUID]*engine.Message{m.ID: m}))
			deliver(p, inst, p.Operations[1], callback)
			return inst
		})
}
