package model_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weir-engine/weir/engine/model"
)

func TestDurations(t *testing.T) {
	t.Parallel()
	from := time.Date(2032, time.January, 31, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"PT0S":               "2032-01-31T12:00:00Z",
		"PT1.25S":            "2032-01-31T12:00:01.25Z",
		"PT90M":              "2032-01-31T13:30:00Z",
		"P1M":                "2032-02-29T12:00:00Z",
		"P1Y1M1D":            "2033-03-01T12:00:00Z",
		"-P2MT1H":            "2031-11-30T11:00:00Z",
		"P0Y0M0DT0H0M2.000S": "2032-01-31T12:00:02Z",
		"P365000D":           "3031-06-03T12:00:00Z",
	} {
		d, err := model.ParseDuration(" " + text + "\n")
		if got := d.After(from).Format(time.RFC3339Nano); err != nil || got != want {
			t.Errorf("%q: got %s (%v), want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "P", "PT", "P1DT", "5s", "P1S", "PT1D", "P1.5D", "P-1D", "P1W", "P10001Y", "PT" + strings.Repeat("9", 400) + "S"} {
		if _, err := model.ParseDuration(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestDeadlines(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"2030-01-31T12:00:00+02:00": "2030-01-31T10:00:00Z",
		"2030-01-31T12:00:00.5":     "2030-01-31T12:00:00.5Z",
		"2030-01-31T24:00:00Z":      "2030-02-01T00:00:00Z",
		"2030-01-31":                "2030-01-31T00:00:00Z",
		"2030-01-31-05:00":          "2030-01-31T05:00:00Z",
	} {
		deadline, err := model.ParseDeadline(" " + text + "\n")
		if got := deadline.Format(time.RFC3339Nano); err != nil || got != want {
			t.Errorf("%q: got %s (%v), want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "5", "2030-02-30", "2030-01-31 12:00:00", "2030-01-31T12:00", "2030-01-31T24:00:01"} {
		if _, err := model.ParseDeadline(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
