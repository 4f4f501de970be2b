package domains

import (
	"fmt"
	"time"
)

const (
	backlogMax = 10_000_000 // bounds a queue's limits, and is the capacity of one that has none
	queuesMax  = 1000       // in a domain
)

// QueueSettings are a queue's limits, with the defaults filled in. They hold across the cluster.
type QueueSettings struct {
	MaxConcurrent int      `json:"maxConcurrent" doc:"Runs at once; 0 is no limit"`
	MaxInMemory   int      `json:"maxInMemory"`
	MaxQueued     int      `json:"maxQueued"`
	Timeout       Duration `json:"timeout" doc:"How long a run may hold its slot; 0 is no limit"`
	Persistent    bool     `json:"persistent"`
	Ordered       bool     `json:"ordered"`
	LongRunning   bool     `json:"longRunning"`
	OrderKey      string   `json:"orderKey,omitempty" doc:"XPath from a message's root element to its key"`
}

// What a queue has unless it is told otherwise: SystemDefault the first, and any other the second.
var (
	unlimited = QueueSettings{MaxInMemory: backlogMax, MaxQueued: backlogMax, Persistent: true}
	throttled = QueueSettings{MaxConcurrent: 15, MaxInMemory: 300, MaxQueued: 300, Timeout: Duration(300 * time.Second), Persistent: true}
)

// Capacity bounds executing + queued.
func (q QueueSettings) Capacity() int {
	if q.Persistent {
		return max(q.MaxInMemory, q.MaxQueued)
	}
	return q.MaxInMemory
}

// QueueInput is a queue as a user gives it. What is left out has its default.
type QueueInput struct {
	MaxConcurrent *int      `json:"maxConcurrent,omitempty" doc:"Runs at once, across the cluster; 15 by default"`
	MaxInMemory   *int      `json:"maxInMemory,omitempty" doc:"Bounds executing + queued; maxQueued by default"`
	MaxQueued     *int      `json:"maxQueued,omitempty" doc:"Bounds executing + queued if it is the larger and the queue is persistent; 300 by default"`
	Timeout       *Duration `json:"timeout,omitempty" doc:"How long a run may hold its slot; 300s by default, and 0 is no limit"`
	Persistent    *bool     `json:"persistent,omitempty" doc:"True by default"`
	Ordered       *bool     `json:"ordered,omitempty" doc:"One instance at a time for each key; true by default if there is an orderKey"`
	LongRunning   *bool     `json:"longRunning,omitempty"`
	OrderKey      *string   `json:"orderKey,omitempty" doc:"XPath from a message's root element to its key"`
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// resolve fills in the defaults, and tells refuse of each key that is wrong.
func (in QueueInput) resolve(name string, refuse func(key, why string)) QueueSettings {
	q, leastConcurrent := throttled, 1
	if name == SystemDefault {
		q, leastConcurrent = unlimited, 0
	}
	limit := func(key string, given *int, otherwise, least, most int) int {
		if given != nil && (*given < least || *given > most) {
			refuse(key, fmt.Sprintf("%s is %d; it must be from %d to %d", key, *given, least, most))
			return otherwise
		}
		return valueOr(given, otherwise)
	}
	q.MaxConcurrent = limit("maxConcurrent", in.MaxConcurrent, q.MaxConcurrent, leastConcurrent, threadsMax)
	q.MaxQueued = limit("maxQueued", in.MaxQueued, q.MaxQueued, 0, backlogMax)
	q.MaxInMemory = limit("maxInMemory", in.MaxInMemory, q.MaxQueued, 0, backlogMax)
	q.Timeout = valueOr(in.Timeout, q.Timeout)
	q.Persistent = valueOr(in.Persistent, q.Persistent)
	q.LongRunning = valueOr(in.LongRunning, false)
	q.OrderKey = valueOr(in.OrderKey, "")
	q.Ordered = valueOr(in.Ordered, q.OrderKey != "")
	if q.Capacity() == 0 {
		refuse("maxInMemory", "the queue would refuse every message; set maxInMemory, which counts running messages too, to 1 or more")
	}
	if _, err := compileOrderKey(q.OrderKey); err != nil {
		refuse("orderKey", err.Error())
	}
	return q
}

func readQueues(s setting) map[string]QueueSettings {
	var queues map[string]QueueSettings
	for i, queue := range s.members() {
		if i == 0 {
			queues = map[string]QueueSettings{}
		} else if i == queuesMax {
			queue.report("bad_value", "a domain may have %d queues; let processes share one, by their group", queuesMax)
			break
		}
		queue.checkKeyNames("queue")
		queues[queue.key] = readQueue(queue)
	}
	return queues
}

func readQueue(s setting) QueueSettings {
	var in QueueInput
	lines := map[string]int{}
	limit := func(into **int) func(setting) {
		return func(s setting) {
			n := -1
			if s.number(&n, 0, backlogMax, ""); n >= 0 {
				*into, lines[s.key] = &n, s.line
			}
		}
	}
	flag := func(into **bool) func(setting) {
		return func(s setting) { *into = new(bool); s.boolean(*into) }
	}
	s.read(fields{
		"maxConcurrent": limit(&in.MaxConcurrent), "maxInMemory": limit(&in.MaxInMemory), "maxQueued": limit(&in.MaxQueued),
		"persistent": flag(&in.Persistent), "ordered": flag(&in.Ordered), "longRunning": flag(&in.LongRunning),
		"timeout": func(s setting) { in.Timeout = new(Duration); s.duration(in.Timeout, 0) },
		"orderKey": func(s setting) {
			text, _ := s.text()
			in.OrderKey, lines[s.key] = &text, s.line
		},
	})
	return in.resolve(s.key, func(key, why string) { s.file.report(max(s.line, lines[key]), "bad_value", "%s", why) })
}
