package engine

// lock serialises the isolated scopes that share variables (section 12.8). A scope holds it from
// before its initialisation until its handlers have ended, and takes it again to be compensated.
type lock struct {
	held    bool
	waiting queue
}

func (i *Instance) lockOf(f *frame) *lock {
	l := i.locks[f.scope.lock]
	if l == nil {
		if i.locks == nil {
			i.locks = map[int]*lock{}
		}
		l = &lock{}
		i.locks[f.scope.lock] = l
	}
	return l
}

// acquire reports whether f may go on under the lock. If not, f has another turn when it may.
func (r *run) acquire(f *frame, number int) bool {
	// An isolated scope in a handler may compensate a scope of its own lock.
	for outer := f.parent.nearestScope(); outer != nil; outer = outer.parent.nearestScope() {
		if outer.scope.locked && outer.scope.lock == number {
			return true
		}
	}
	f.scope.lock = number
	l := r.lockOf(f)
	if l.held && !f.scope.locked {
		r.enqueue(f, placeAtLock, int64(r.nextSerial()))
		return false
	}
	l.held, f.scope.locked = true, true
	return true
}

// release passes the lock, if f holds one, to the scope that has waited longest.
func (r *run) release(f *frame) {
	if !f.scope.locked {
		return
	}
	l := r.lockOf(f)
	l.held, f.scope.locked = false, false
	if len(l.waiting) > 0 {
		next := l.waiting[0]
		r.schedule(next, rankReady)
		l.held, next.scope.locked = true, true
	}
}
