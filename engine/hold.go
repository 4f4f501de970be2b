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
	f.call.reason, f.call.gate, f.call.detail = ReasonPartnerBusy, e.Gate, e.Detail
	r.issueTicket(f, callHeld)
	return nil
}

func (Release) apply(*run) error { return ErrNotAwaited }
