package diagram

import (
	"slices"

	"github.com/weir-engine/weir/engine/model"
)

// MarkDecisions adds to one instance's marks. An if leaves nothing in a trail, but it has made its
// choice once something in it or after it has run.
func (d *Diagram) MarkDecisions(marks map[model.ID]Mark) { markDecisions(d.root, marks, false) }

// markDecisions reports whether anything in n has run. passed says that something after it has.
func markDecisions(n *node, marks map[model.ID]Mark, passed bool) (ran bool) {
	mark, marked := marks[n.id]
	for _, child := range slices.Backward(n.children) {
		ran = markDecisions(child, marks, n.form == formSequence && (ran || passed && !marked)) || ran
	}
	for _, handler := range n.handlers {
		ran = markDecisions(handler, marks, false) || ran
	}
	if n.form == formChoice && n.id != unknown && !marked && (ran || passed) {
		marks[n.id] = Mark{State: Finished}
	}
	return ran || marked && mark.State != Stopped
}
