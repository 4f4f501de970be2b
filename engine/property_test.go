package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
)

// generator writes random valid processes.
type generator struct {
	*rand.Rand
	links int
}

// position is what an activity may be, where it stands.
type position struct {
	depth                          int
	inCatch, mayCompensate, noUndo bool
	isolated                       bool
	// Link ends that the activity, or one inside it, must take.
	targets, sources []string
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// inner is the position of a child that no link may reach.
func (p position) inner() position {
	p.depth, p.targets, p.sources = p.depth-1, nil, nil
	return p
}

func (g *generator) activity(p position) string {
	var ends string
	child := p.inner()
	kind := g.IntN(10)
	if p.depth > 0 && kind < 5 && g.IntN(2) == 0 {
		child.targets, child.sources = p.targets, p.sources
	} else {
		ends = linkEnds("target", p.targets) + linkEnds("source", p.sources)
	}
	switch {
	case p.depth == 0 || kind == 9:
		return g.basic(p, ends)
	case kind == 0:
		return "<sequence>" + ends + g.activity(p.inner()) + g.activity(child) + g.activity(p.inner()) + "</sequence>"
	case kind == 1:
		return "<if>" + ends + "<condition>$n mod 2 = 0</condition>" + g.activity(child) + "<else>" + g.activity(p.inner()) + "</else></if>"
	case kind == 2:
		return "<pick>" + ends + `<onMessage partnerLink="c" operation="x">` + g.activity(child) + "</onMessage>" +
			"<onAlarm><for>'PT3S'</for>" + g.activity(p.inner()) + "</onAlarm></pick>"
	case kind <= 4:
		return g.scope(child, ends)
	case kind == 5:
		return `<forEach counterName="i" parallel="` + g.oneOf("yes", "no") + `">` + ends +
			"<startCounterValue>1</startCounterValue><finalCounterValue>3</finalCounterValue>" +
			g.oneOf("", `<completionCondition><branches successfulBranchesOnly="yes">2</branches></completionCondition>`) +
			g.scope(child, "") + "</forEach>"
	}
	g.links++
	name := fmt.Sprint("l", g.links)
	source, target := child, child
	source.sources, target.targets = []string{name}, []string{name}
	branches := []string{g.activity(source), g.activity(target), g.activity(child)}
	g.Shuffle(len(branches), func(a, b int) { branches[a], branches[b] = branches[b], branches[a] })
	return `<flow suppressJoinFailure="` + g.oneOf("yes", "yes", "no") + `">` + ends + `<links><link name="` + name + `"/></links>` +
		strings.Join(branches, "") + "</flow>"
}

func linkEnds(end string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(`<%ss><%[1]s linkName=%q/></%[1]ss>`, end, names[0])
}

func (g *generator) basic(p position, ends string) string {
	choices := []string{
		"<assign>%s<copy><from>$n + 1</from><to variable='n'/></copy><copy><from>$n</from><to>$v/n</to></copy></assign>",
		"<wait>%s<for>'PT1S'</for></wait>", "<wait>%s<for>'PT2S'</for></wait>",
		`<invoke partnerLink="p" operation="a" inputVariable="v" outputVariable="v">%s</invoke>`,
		`<invoke partnerLink="p" operation="b" inputVariable="n">%s</invoke>`,
		`<receive partnerLink="c" operation="y" variable="v">%s</receive>`,
		`<throw faultName="t:f" faultVariable="v">%s</throw>`,
	}
	if p.inCatch {
		choices = append(choices, "<rethrow>%s</rethrow>")
	}
	if p.mayCompensate {
		choices = append(choices, "<compensate>%s</compensate>", "<compensate>%s</compensate>")
	}
	return fmt.Sprintf(g.oneOf(choices...), ends)
}

func (g *generator) scope(p position, ends string) string {
	text, mayUndo := "<scope>", !p.noUndo
	if !p.isolated && g.IntN(5) == 0 {
		text, p.isolated = `<scope isolated="yes">`, true
	}
	text, p.noUndo = text+ends, false
	handler := p
	handler.depth, handler.targets, handler.sources = min(p.depth, 1), nil, nil
	events := handler
	handler.mayCompensate, handler.noUndo, handler.inCatch = true, true, false
	if g.IntN(3) == 0 {
		text += "<terminationHandler>" + g.activity(handler) + "</terminationHandler>"
	}
	if mayUndo && g.IntN(2) == 0 {
		text += "<compensationHandler>" + g.activity(handler) + "</compensationHandler>"
	}
	if handler.inCatch = true; g.IntN(2) == 0 {
		text += "<faultHandlers><catchAll>" + g.activity(handler) + "</catchAll></faultHandlers>"
	}
	if g.IntN(4) == 0 {
		text += `<eventHandlers><onEvent partnerLink="c" operation="ask" variable="q"><scope><sequence>` + g.activity(events) +
			`<reply partnerLink="c" operation="ask" variable="q"/></sequence></scope></onEvent>` +
			"<onAlarm><for>'PT2S'</for><scope>" + g.activity(events) + "</scope></onAlarm></eventHandlers>"
	}
	return text + g.activity(p) + "</scope>"
}

// possibleEvents lists what could move the instance on, as commands of a script.
func (p *player) possibleEvents() (commands []string) {
	for _, w := range p.instance.View(p.process).WaitsFor {
		switch w.Kind {
		case engine.WaitMessage:
			commands = append(commands, "send "+w.Operation+` {"n":0}`)
		case engine.WaitTimer, engine.WaitRetry:
			commands = append(commands, "advance "+time.Second.String())
		case engine.WaitAnswer:
			answer := "answer " + w.Operation + ` {"n":0}`
			commands = append(commands, answer, answer, answer, "outage "+w.Operation)
			commands = append(commands, p.mishaps(w.Operation)...)
		case engine.WaitPartner:
			commands = append(commands, "release")
			fallthrough
		case engine.WaitOperator:
			commands = append(commands, "repair retry", "repair rethrow", "repair replay", `repair continue {"n":0}`, "repair retry $n=4")
		default:
		}
	}
	return commands
}

// mishaps are the other ends that a call can have. They come only under a policy, so that the
// other runs get far.
func (p *player) mishaps(operation string) []string {
	if p.policies == nil {
		return nil
	}
	return []string{"outage " + operation, "reject " + operation, "doubt " + operation, "refuse " + operation, "hold " + operation}
}

var randomPolicies = []string{"", "", "replay", "retry 2 1 replay", "retry 1 1 rethrow park", "retry 1 0 park replay"}

// playAtRandom checks that an open instance can always be moved on, and that each caller gets one answer.
func playAtRandom(t *testing.T, process *model.Process, seed uint64, dehydrate bool) string {
	random := rand.New(rand.NewPCG(seed, 2))
	p := &player{world: newWorld(t, process, dehydrate)}
	unanswered := 0
	p.observe = func(effects engine.Effects) {
		p.transcribe(effects)
		for _, e := range effects.Trail {
			if e.Kind == engine.EntryReceived && slices.Contains([]string{"start", "ask"}, e.Detail) {
				unanswered++
			}
		}
		unanswered -= len(effects.Replies)
	}
	if policy := randomPolicies[seed%uint64(len(randomPolicies))]; policy != "" {
		p.policies = policyFor(t, policy)
	}
	p.run(`send start {"n":0}`)
	for events := 0; p.instance.Status() == engine.Open; events++ {
		commands := p.possibleEvents()
		if len(commands) == 0 {
			t.Fatalf("the instance is stuck: %+v\n%s", p.instance.View(process).WaitsFor, &p.out)
		}
		if events == 60 {
			commands = []string{"terminate"}
		}
		p.run(commands[random.IntN(len(commands))])
		p.run("calls")
		p.run("parked")
	}
	if unanswered != 0 {
		t.Errorf("%d more requests than replies:\n%s", unanswered, &p.out)
	}
	p.run("variables")
	return p.out.String()
}

func TestRandomProcessesRunAlikeWithAndWithoutDehydration(t *testing.T) {
	t.Parallel()
	for seed := range uint64(900) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
			content := `<variables><ANY name="v"/><variable name="n" type="xsd:int"><from>0</from></variable></variables>` +
				`<sequence><START variable="v"/><reply partnerLink="c" operation="start"/>` + g.activity(position{depth: 4}) +
				`<throw faultName="t:undo"/></sequence>`
			t.Log(content)
			process := build(t, content)
			if straight, stored := playAtRandom(t, process, seed, false), playAtRandom(t, process, seed, true); straight != stored {
				t.Errorf("straight through:\n%s\nwith dehydration:\n%s", straight, stored)
			}
		})
	}
}
