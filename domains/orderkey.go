package domains

import (
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/xpath"
	"github.com/weir-engine/weir/problem"
)

const (
	orderKeyBytesMax = 4096
	orderKeyBudget   = 50_000_000 // of XPath's work, for one message
)

// orderKey finds a message's key. Settings cannot declare prefixes, so a name matches in any namespace.
type orderKey struct {
	expr  *xpath.Expr
	exact bool // it asks about namespaces itself, so it sees them
}

// compileOrderKey gives nil for no source.
func compileOrderKey(source string) (*orderKey, error) {
	if source == "" {
		return nil, nil
	}
	if len(source) > orderKeyBytesMax {
		return nil, fmt.Errorf("orderKey is over %d bytes; shorten it", orderKeyBytesMax)
	}
	const advice = "write an XPath from the message's root element, such as customer/id, with no prefixes: a name matches in any namespace"
	expr, err := xpath.Compile(source, xpath.Static{})
	if err != nil {
		return nil, fmt.Errorf("orderKey %q: %w; %s", source, err, advice)
	}
	if len(expr.Variables()) > 0 {
		return nil, fmt.Errorf("orderKey %q has a variable; %s", source, advice)
	}
	return &orderKey{expr, strings.Contains(source, "namespace-uri")}, nil
}

// KeyOf evaluates OrderKey at the root of the message's first part. It is "" if there is none.
func (q *Queue) KeyOf(m *engine.Message) (string, error) {
	if q.key == nil || m == nil || len(m.Parts) == 0 {
		return "", nil
	}
	root := m.Parts[0].Doc.Root()
	if !q.key.exact {
		root = root.Copy()
		dropNamespaces(root)
	}
	budget := xpath.Budget(orderKeyBudget)
	key, err := q.key.expr.EvalString(xpath.Context{Node: xpath.ElementNode(root), Budget: &budget})
	if err != nil {
		return "", problem.New(problem.Invalid, "bad_order_key",
			"the orderKey of queue %s/%s fails on this message (%v); send the key in Weir-Order-Key, or mend the setting", q.Domain, q.Name, err)
	}
	return strings.TrimSpace(key), nil
}

func dropNamespaces(e *etree.Element) {
	e.Space = ""
	e.Attr = slices.DeleteFunc(e.Attr, func(a etree.Attr) bool { return a.Space == "xmlns" || a.Space == "" && a.Key == "xmlns" })
	for i := range e.Attr {
		e.Attr[i].Space = ""
	}
	for _, child := range e.Child {
		if child, ok := child.(*etree.Element); ok {
			dropNamespaces(child)
		}
	}
}
