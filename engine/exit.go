package engine

import "github.com/weir-engine/weir/engine/model"

// exit is section 10.10.
type exit model.Exit

func (a *exit) run(r *run, _ *frame) outcome {
	r.end(Terminated, &Fault{Name: exited, Detail: "the process exited at " + r.where(&a.Base)})
	return waiting
}
