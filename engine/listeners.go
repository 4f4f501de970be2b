package engine

import (
	"iter"

	"github.com/weir-engine/weir/engine/model"
)

// listenerIndex finds the frames that may take a message without looking at every one, for a
// parallel forEach may have thousands waiting at the same receive.
type listenerIndex struct {
	frames map[filing]map[*frame]struct{}
	filed  map[*frame][]filing
}

// filing is an inbound activity with the value of one of its initiated sets, which never changes.
// With no such set, it is the activity alone. One that may be called back is filed by its
// conversation too.
type filing struct {
	inbound      *model.Inbound
	correlation  int
	value        string
	conversation uint64
}

// scanFramesMax is the size up to which walking the tree is cheaper than building an index.
const scanFramesMax = 32

func (r *run) listen(f *frame) {
	f.listening = true
	if r.listeners != nil {
		r.file(f)
	}
}

func (r *run) stopListening(f *frame) {
	if f.listening && r.listeners != nil {
		for _, at := range r.listeners.filed[f] {
			if delete(r.listeners.frames[at], f); len(r.listeners.frames[at]) == 0 {
				delete(r.listeners.frames, at)
			}
		}
		delete(r.listeners.filed, f)
	}
	f.listening = false
}

// file indexes f by the innermost of its initiated sets, which best tells it from other branches.
func (r *run) file(f *frame) {
	for _, in := range r.behaviour(f).(listener).inbounds() {
		at, depth := filing{inbound: in}, -1
		for i, c := range in.Correlations {
			if value := f.setValue(c.Set); value != "" && c.Initiate != model.InitiateYes && c.Set.Scope.Depth > depth {
				at, depth = filing{inbound: in, correlation: i, value: value}, c.Set.Scope.Depth
			}
		}
		r.listeners.add(at, f)
		if conversation := f.conversation(in.Link); conversation != 0 {
			r.listeners.add(filing{inbound: in, conversation: conversation}, f)
		}
	}
}

func (index *listenerIndex) add(at filing, f *frame) {
	if index.frames[at] == nil {
		index.frames[at] = map[*frame]struct{}{}
	}
	index.frames[at][f] = struct{}{}
	index.filed[f] = append(index.filed[f], at)
}

// candidates yields every frame that listens at in and may agree with the values, in no order.
func (r *run) candidates(in *model.Inbound, values []string, rel relation) iter.Seq[*frame] {
	if r.listeners == nil && r.frames > scanFramesMax {
		r.indexListeners()
	}
	return func(yield func(*frame) bool) {
		if r.listeners == nil {
			for f := range r.all() {
				if f.listening && f.activity == in.Activity && !yield(f) {
					return
				}
			}
			return
		}
		filings := []filing{{inbound: in}}
		for i, value := range values {
			filings = append(filings, filing{inbound: in, correlation: i, value: value})
		}
		if called := (filing{inbound: in, conversation: rel.conversation}); rel.conversation != 0 && r.listeners.frames[called] != nil {
			filings = []filing{called}
		}
		for _, at := range filings {
			for f := range r.listeners.frames[at] {
				if !yield(f) {
					return
				}
			}
		}
	}
}

func (r *run) indexListeners() {
	r.listeners = &listenerIndex{frames: map[filing]map[*frame]struct{}{}, filed: map[*frame][]filing{}}
	for f := range r.all() {
		if f.listening {
			r.file(f)
		}
	}
}
