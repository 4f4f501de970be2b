package compile

import (
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
)

// otherDialects are the kinds of BPEL that Weir does not run, by namespace.
var otherDialects = map[string]string{
	"http://schemas.xmlsoap.org/ws/2003/03/business-process/": "BPEL 1.1",
	"http://schemas.xmlsoap.org/ws/2004/03/business-process/": "a draft of WS-BPEL 2.0",
	"http://docs.oasis-open.org/wsbpel/2.0/process/abstract":  "an abstract process",
}

// compiler reads one process. It goes on after an error, to find the others: a name that does not
// resolve gives nil or a stand-in, and the process is thrown away at the end.
type compiler struct {
	source *xmldoc.Source
	result *Result
	p      *model.Process

	optionalExtensions []string
	at                 *site // the innermost activity being read
	sites              []*site
	links              []*link
	operations         map[[2]string]*model.Operation
	exchanges          map[exchangeKey]*exchange
	replies            []replySite
	sets               map[*model.CorrelationSet]*setUse
	setsNamed          map[string]int
	keyMeanings        map[*model.Expr]string
	reads              map[*model.Variable][]string
	isolated           []*isolation
	refused            map[*model.Variable]bool // those whose type was, so that their uses are not reported too
}

func newCompiler(source *xmldoc.Source, result *Result) *compiler {
	return &compiler{
		source: source, result: result, p: &model.Process{File: source.File},
		operations: map[[2]string]*model.Operation{}, exchanges: map[exchangeKey]*exchange{},
		sets: map[*model.CorrelationSet]*setUse{}, setsNamed: map[string]int{}, reads: map[*model.Variable][]string{},
		keyMeanings: map[*model.Expr]string{}, refused: map[*model.Variable]bool{},
	}
}

// process compiles the file. It is nil if the file is no WS-BPEL 2.0 process at all.
func (c *compiler) process() *model.Process {
	n := c.newNode(c.source.Root)
	name := xmldoc.NameOf(n.element)
	if dialect, known := otherDialects[name.Space]; known {
		n.errorf(codeUnsupported, "this is %s, which is not supported; convert it to an executable WS-BPEL 2.0 process, in the namespace %s",
			dialect, model.NamespaceBPEL)
		return nil
	}
	if name != (xmldoc.Name{Space: model.NamespaceBPEL, Local: "process"}) {
		n.errorf(codeInvalid, "the root element must be <process xmlns=%q>", model.NamespaceBPEL)
		return nil
	}
	p := c.p
	p.Name, p.Namespace, p.Line = n.required("name"), n.required("targetNamespace"), n.line
	n.language("queryLanguage")
	n.language("expressionLanguage")
	c.extensions(n)

	p.Root = &model.Scope{}
	c.open(n, p.Root)
	c.at.suppressJoinFailure = n.flag("suppressJoinFailure", false)
	c.scopeContent(n, p.Root, nil)

	order := c.checkLinks()
	c.checkStart(order)
	c.checkReplies()
	c.assignLocks()
	c.planCompensation(order)
	c.planRouting()
	n.reportLeftovers()
	return p
}
