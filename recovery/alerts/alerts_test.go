package alerts

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/dehydration/pgtest"
	"github.com/weir-engine/weir/engine"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func openStore(t *testing.T) *dehydration.Store {
	t.Helper()
	store, err := dehydration.Open(t.Context(), pgtest.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	return store
}

// wantFolded folds as several nodes at once, and compares the headlines that came due.
func wantFolded(t *testing.T, store *dehydration.Store, window time.Duration, want ...string) {
	t.Helper()
	var (
		nodes sync.WaitGroup
		mu    sync.Mutex
		got   []string
	)
	for range 3 {
		nodes.Go(func() {
			err := store.FoldAlerts(t.Context(), window, func(a dehydration.FoldedAlert) []river.InsertManyParams {
				mu.Lock()
				defer mu.Unlock()
				got = append(got, headline(a))
				return []river.InsertManyParams{{Args: delivery{}}}
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	nodes.Wait()
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAlertsAreFoldedByCause(t *testing.T) {
	t.Parallel()
	store := openStore(t)
	raise := func(activities ...string) {
		var alerts []dehydration.Alert
		for _, activity := range activities {
			alerts = append(alerts, dehydration.PolicyAlert("d", "P", uuid.New(), engine.Alert{Activity: activity, Fault: "f", Detail: "\x00\xff" + uuid.NewString()}))
		}
		if err := store.RaiseAlerts(t.Context(), alerts...); err != nil {
			t.Fatal(err)
		}
	}
	raise("a")
	wantFolded(t, store, 0, "d/P: f at a")
	raise("a", "b", "a")
	raise("a")
	wantFolded(t, store, time.Hour, "d/P: f at a (3 times)", "d/P: f at b")
	raise("a", "b", "c")
	wantFolded(t, store, time.Hour, "d/P: f at c")
}

func TestGrowthIsMeasuredFromTheLowestCount(t *testing.T) {
	t.Parallel()
	store := openStore(t)
	for _, step := range []struct {
		items int64
		grown string
	}{{9, ""}, {12, "0 to 12"}, {21, ""}, {5, ""}, {15, "5 to 15"}, {15, ""}} {
		if err := store.WatchGrowth(t.Context(), map[string]int64{"d": step.items, "quiet": 1}, 10); err != nil {
			t.Fatal(err)
		}
		var want []string
		if step.grown != "" {
			want = append(want, "d: the recovery list has grown from "+step.grown+" items")
		}
		wantFolded(t, store, 0, want...)
	}
}

func TestUsersTextStaysOnItsLine(t *testing.T) {
	t.Parallel()
	const words = "x\r\nBcc: other@example.com"
	alert := dehydration.FoldedAlert{Count: 1, Alert: dehydration.PolicyAlert("d", "P", uuid.New(), engine.Alert{
		Activity: words, Detail: words, To: []string{"a@example.com\r\nBcc: other@example.com", "Ops <ops@example.com>"}, CC: []string{"ops@example.com", ""},
	})}
	n := notice{FoldedAlert: alert, Text: headline(alert)}
	if got := address(&n, []string{"default@example.com"}); !slices.Equal(got, []string{"ops@example.com"}) {
		t.Errorf("the recipients are %q", got)
	}
	if letter := n.letter(); strings.Contains(letter, "\nBcc") || !strings.Contains(letter, "detail: x Bcc: other@example.com\n") {
		t.Errorf("the letter is %q", letter)
	}
}
