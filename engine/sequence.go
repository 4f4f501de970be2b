package engine

import "github.com/weir-engine/weir/engine/model"

// sequence is section 11.1.
type sequence model.Sequence

func (a *sequence) run(r *run, f *frame) outcome {
	if int(f.cursor) == len(a.Activities) {
		return completed
	}
	f.cursor++
	return r.descend(f, a.Activities[f.cursor-1])
}
