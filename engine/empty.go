package engine

import "github.com/weir-engine/weir/engine/model"

// empty is section 10.8.
type empty model.Empty

func (a *empty) run(r *run, _ *frame) outcome {
	r.record(EntryDone, &a.Base, "", nil)
	return completed
}
