package engine

import "github.com/weir-engine/weir/engine/model"

// ifElse is section 11.2.
type ifElse model.If

func (a *ifElse) run(r *run, f *frame) outcome {
	if f.phase == phaseDraining {
		return completed
	}
	var chosen model.Activity
	for _, branch := range a.Branches {
		holds, fault := r.holds(f, branch.Condition)
		if fault != nil {
			return endedBy(fault)
		}
		if holds {
			chosen = branch.Activity
			break
		}
	}
	for _, branch := range a.Branches {
		r.passOver(f, branch.Activity, chosen)
	}
	if chosen == nil {
		return completed
	}
	f.phase = phaseDraining
	return r.descend(f, chosen)
}

// passOver closes the links of a branch, unless it is the chosen one.
func (r *run) passOver(f *frame, branch, chosen model.Activity) {
	if branch != chosen {
		r.closeLinks(f, branch.Common())
	}
}
