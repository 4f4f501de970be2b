package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/beevik/etree"

	"github.com/weir-engine/weir/engine/xmldoc"
)

// Violation is the first place at which XML or JSON does not fit its schema.
type Violation struct {
	Path string // such as /order/item[2]/@sku
	Rule string
}

func (v *Violation) Error() string { return v.Path + ": " + v.Rule }

// pathOf leads from root to e by local names, with a position where a name repeats.
func pathOf(root, e *etree.Element) string {
	if e == root {
		return "/" + e.Tag
	}
	position, count := 0, 0
	for sibling := range e.Parent().ChildElementsSeq() {
		if sibling.Tag == e.Tag {
			count++
		}
		if sibling == e {
			position = count
		}
	}
	path := pathOf(root, e.Parent()) + "/" + e.Tag
	if count > 1 {
		path += "[" + strconv.Itoa(position) + "]"
	}
	return path
}

func (v *validator) violation(e *etree.Element, format string, args ...any) error {
	return &Violation{Path: pathOf(v.root, e), Rule: fmt.Sprintf(format, args...)}
}

func (v *validator) attributeViolation(e *etree.Element, key, format string, args ...any) error {
	return &Violation{Path: pathOf(v.root, e) + "/@" + key, Rule: fmt.Sprintf(format, args...)}
}

// unexpected explains a child that no leaf takes. The usual cause is a namespace.
func (v *validator) unexpected(child *etree.Element, name xmldoc.Name, expected []*particle) error {
	if len(expected) == 0 {
		return v.violation(child, "this element is not expected: %s can hold nothing more", child.Parent().Tag)
	}
	for _, leaf := range expected {
		if leaf.element != nil && leaf.element.Name.Local == name.Local {
			return v.violation(child, "this element is in %s, and must be in %s", describeSpace(name.Space), describeSpace(leaf.element.Name.Space))
		}
	}
	return v.violation(child, "this element is not expected here: expected %s", describeLeaves(expected))
}

func describeSpace(space string) string { return cmp.Or(space, "no namespace") }

func describeLeaves(leaves []*particle) string {
	var names []string
	seen := map[*particle]bool{}
	for _, leaf := range leaves {
		switch {
		case seen[leaf]:
		case leaf.wildcard != nil:
			names = append(names, leaf.wildcard.String())
		default:
			names = append(names, localNames(leaf.element.concrete())...)
		}
		seen[leaf] = true
	}
	return listed(names, " or ")
}

// concrete is e and its substitutes, without those that are abstract.
func (e *Element) concrete() []*Element {
	return slices.DeleteFunc(append([]*Element{e}, e.members...), func(e *Element) bool { return e.abstract })
}

func localNames(elements []*Element) (names []string) {
	for _, e := range elements {
		names = append(names, e.Name.Local)
	}
	return names
}

// thereAre ends an error with the names that would have been right.
func thereAre(what string, names []string) string {
	if len(names) == 0 {
		return "there are no " + what + " here"
	}
	return "the " + what + " here are " + listed(names, ", ")
}
