package console

import (
	"strings"
	"testing"
	"time"

	"github.com/weir-engine/weir/api/rest"
	"github.com/weir-engine/weir/recovery"
)

func TestAChartsAxesAreRound(t *testing.T) {
	t.Parallel()
	texts := func(marks []chartMark) (all string) {
		for _, mark := range marks {
			all += mark.Text + " "
		}
		return strings.TrimSpace(all)
	}
	for highest, want := range map[float64]string{
		0.1: "0 0.02 0.04 0.06 0.08 0.1", 0.7: "0 0.2 0.4 0.6 0.8", 4: "0 1 2 3 4", 11: "0 5 10 15", 26_000: "0 10,000 20,000 30,000",
	} {
		if marks, top := valueAxis(highest); texts(marks) != want || top < highest {
			t.Errorf("up to %v: got %s, with the top at %v; want %s", highest, texts(marks), top, want)
		}
	}
	from := time.Date(2027, 1, 1, 23, 20, 10, 0, time.UTC)
	if got, want := texts(timeAxis(from, time.Hour)), "23:30 23:40 23:50 00:00 00:10 00:20"; got != want {
		t.Errorf("an hour: got %s, want %s", got, want)
	}
}

func TestAdviceTakesOnlyThreadsThatAreIdle(t *testing.T) {
	t.Parallel()
	loads := []rest.Domain{{Name: "giver", DspMaxThreads: 20}, {Name: "taker", DspMaxThreads: 2, Active: 2}}
	for _, c := range []struct {
		reason      recovery.Reason
		waiting     int64
		peak, moved int
	}{
		{recovery.ThreadsBusy, 500, 0, 10}, {recovery.ThreadsBusy, 3, 0, 3}, {recovery.NoThreads, 500, 8, 4},
		{recovery.ThreadsBusy, 500, 10, 0}, {recovery.QueueSuspended, 500, 0, 0},
	} {
		causes := []recovery.Cause{{Domain: "taker", Reason: c.reason, Count: c.waiting}}
		var moved int
		if advice := newBudgetBar(loads, map[string]int{"giver": c.peak}, causes).Advice; advice != nil {
			moved = advice.Threads
		}
		if moved != c.moved {
			t.Errorf("%+v: moved %d", c, moved)
		}
	}
}
