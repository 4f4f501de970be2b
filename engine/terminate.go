package engine

// terminateChildren cuts short everything that runs inside f (section 12.6). Children with a
// handler to run stay until it has, and then end in the usual way.
func (r *run) terminateChildren(f *frame) {
	for child := range f.children() {
		r.terminate(child)
	}
}

func (r *run) terminate(f *frame) {
	if f.terminated {
		return
	}
	f.terminated = true
	if f.scope != nil && f.phase >= phaseFaulted && !f.compensating() {
		return // fault handling that has begun is allowed to finish
	}
	r.stopWaiting(f)
	r.terminateChildren(f)
	if f.scope == nil {
		if f.first == nil {
			r.detach(f)
		}
		return
	}
	if f.phase == phaseRunning || f.phase == phaseDraining {
		f.phase = phaseTerminating
	} else {
		f.phase = phaseFailing // not yet begun, or a compensation handler: it has no termination handler
	}
	if f.first == nil {
		r.schedule(f, rankReady)
	}
}
