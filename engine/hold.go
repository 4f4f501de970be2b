package engine

// Hold says that a call was not made, as its partner is at its limit. It is held as
// ReasonPartnerBusy, and no attempt is spent.
type Hold struct {
	Call         CallID
	Gate, Detail string
}

// Release has every held call made again, with its key.
type Release struct{}

func (e Hold) apply(r *run) error {
	f := r.callAt(uint64(e.Call), callOut)
	if f == nil {
		return ErrNotAwaited
	}
	r.hold(f, parking{reason: ReasonPartnerBusy, gate: e.Gate, detail: e.Detail})
	return nil
}

// hold takes back the attempt in hand, which Release makes again.
func (r *run) hold(f *frame, why parking) outcome {
	f.call.attempts--
	return r.setAside(f, callHeld, why)
}

func (Release) apply(r *run) error {
	held := r.callsAt(callHeld)
	if len(held) == 0 {
		return ErrNotAwaited
	}
	for _, f := range held {
		r.behaviour(f).(*invoke).send(r, f)
	}
	return nil
}
