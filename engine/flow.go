package engine

import "github.com/weir-engine/weir/engine/model"

// flow is section 11.6. Its links are in links.go.
type flow model.Flow

func (a *flow) run(r *run, f *frame) outcome {
	if f.phase == phaseActive {
		f.phase = phaseDraining
		if len(a.Links) > 0 {
			f.extra = &extraState{links: make([]linkState, len(a.Links))}
		}
		for _, branch := range a.Activities {
			r.schedule(r.newFrame(f, branch), rankReady)
		}
	}
	return outcome{ended: f.first == nil}
}
