package main

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWatermark(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		second := func() int { return int(time.Since(start) / time.Second) }
		var freed bool
		var changes []int
		err := watermark{
			limit: 100,
			free:  func() { freed = true },
			inUse: func() byteSize {
				if s := second(); s >= 1 && !freed || s >= 5 && s < 25 || s >= 40 { // garbage, a spell, then for good
					return 101
				}
				return 100
			},
			setPressured: func(pressured bool) {
				if changes = append(changes, second()); pressured != (len(changes)%2 == 1) {
					t.Errorf("pressured is %v at %d s", pressured, second())
				}
			},
		}.watch(t.Context())
		if !slices.Equal(changes, []int{5, 25, 40}) || second() != 70 || err == nil || !strings.Contains(err.Error(), "--memory-limit") {
			t.Errorf("changed at %v s, and ended at %d s with %v", changes, second(), err)
		}
	})
}
