package model

import "github.com/weir-engine/weir/engine/xmldoc"

// Scope holds declarations and handlers. The process is one, and so is an invoke with handlers.
type Scope struct {
	Base
	Parent *Scope // nil for the process
	Depth  int    // how many scopes enclose it
	Body   Activity

	Variables []*Variable // in document order, without those of its catches
	Slots     int         // how many values an instance of it holds: one for each Part
	Inits     []*Copy     // the inline initialisations
	Sets      []*CorrelationSet
	Routes    []Route // those whose innermost set is declared here

	Catches       []*Catch
	CatchAll      Activity   // nil: the default handler
	Compensation  Activity   // nil: the default handler
	Termination   Activity   // nil: the default handler
	EventHandlers []Activity // each an *OnEvent or an *OnAlarm
	// Undo compensates the scopes inside it, which is the work of every default handler.
	// It is nil if none of them has anything to compensate.
	Undo *Compensate
	// Compensable says that a handler of Parent can reach it once it has completed.
	Compensable bool
	// Dependents are the peer scopes that links from inside it lead to. They are compensated
	// before it, even if they completed first (section 12.5.2).
	Dependents []ID

	CallsBack           bool // one of its partner links does
	ExitOnStandardFault bool
	// Lock is 0 unless it is isolated. Isolated scopes that share a variable have the same lock.
	Lock int
}

// Catch is a fault handler. Without a Variable it matches by Fault alone, and without a Fault by
// the Variable's type alone.
type Catch struct {
	Fault    xmldoc.Name
	Variable *Variable
	Activity Activity
}

// Compensate runs the compensation handlers of scopes that completed directly inside Scope.
type Compensate struct {
	Base
	Scope  *Scope
	Target *Scope // nil: all of them
}

// OnEvent runs an instance of Body for each message.
type OnEvent struct {
	Base
	Inbound *Inbound
	Body    *Scope
}

// OnAlarm runs an instance of Body when its timer is due, and then at every interval.
type OnAlarm struct {
	Base
	Timer       Timer
	RepeatEvery *Expr // may be nil
	Body        *Scope
}
