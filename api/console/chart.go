package console

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/number"
)

// A chart is values over time. Its places are percentages of the plot, so it fits any width with its text unstretched.
type chart struct {
	Title, Unit   string
	Curves        []curve
	Levels, Times []chartMark // the two axes
	Readings      []chartMark // what each step says when it is pointed at
	StepWidth     percent
	Empty         bool
}

type curve struct {
	Name       string
	Line, Area string // an SVG polyline's points, and a polygon's
	values     []float64
}

type chartMark struct {
	At   percent
	Text string
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// newChart draws curves that each have a value for every step. Its axis reaches at least leastTop.
func newChart(title, unit string, from time.Time, step time.Duration, leastTop float64, curves ...curve) chart {
	steps, highest := len(curves[0].values), 0.0
	for _, c := range curves {
		highest = max(highest, slices.Max(c.values))
	}
	c := chart{
		Title: title, Unit: unit, Curves: curves, StepWidth: 100 / percent(steps), Empty: highest == 0,
		Times: timeAxis(from, step*time.Duration(steps)),
	}
	var top float64
	c.Levels, top = valueAxis(max(highest, leastTop))
	for i := range curves {
		curves[i].plot(top)
	}
	for i := range steps {
		lines := []string{from.Add(step * time.Duration(i)).UTC().Format("15:04:05 UTC")}
		for _, curve := range slices.Backward(curves) {
			lines = append(lines, curve.Name+": "+chartNumber(curve.values[i]))
		}
		c.Readings = append(c.Readings, chartMark{c.StepWidth * percent(i), strings.Join(lines, "\n")})
	}
	return c
}

// plot puts each value in the middle of its step, and carries the first and the last to the edges.
func (c *curve) plot(top float64) {
	var line strings.Builder
	add := func(x, value float64) { fmt.Fprintf(&line, "%.2f,%.2f ", x, 100-100*value/top) }
	add(0, c.values[0])
	for i, value := range c.values {
		add(100*(float64(i)+0.5)/float64(len(c.values)), value)
	}
	add(100, c.values[len(c.values)-1])
	c.Line, c.Area = line.String(), line.String()+"100,100 0,100"
}

// valueAxis has up to five gaps of 1, 2 or 5 times a power of ten.
func valueAxis(highest float64) (marks []chartMark, top float64) {
	const gapsMax = 5
	power := math.Pow(10, math.Floor(math.Log10(highest/gapsMax)))
	gap := 10 * power
	for _, times := range []float64{5, 2, 1} {
		if times*power*gapsMax >= highest {
			gap = times * power
		}
	}
	gaps := math.Ceil(highest / gap)
	for i := 0.0; i <= gaps; i++ {
		marks = append(marks, chartMark{percent(100 - 100*i/gaps), chartNumber(i * gap)})
	}
	return marks, gaps * gap
}

// timeAxis marks up to six round times.
func timeAxis(from time.Time, length time.Duration) (marks []chartMark) {
	var gap time.Duration
	for _, minutes := range []int{1, 3, 5, 10, 15, 30, 60, 120, 240} {
		if gap = time.Duration(minutes) * time.Minute; gap*6 >= length {
			break
		}
	}
	for at := from.Truncate(gap).Add(gap); at.Sub(from) <= length; at = at.Add(gap) {
		marks = append(marks, chartMark{percent(100 * at.Sub(from).Seconds() / length.Seconds()), at.UTC().Format("15:04")})
	}
	return marks
}

func chartNumber(value float64) string {
	return english.Sprint(number.Decimal(value, number.MaxFractionDigits(3)))
}
