package diagram

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/weir-engine/weir/engine/model"
)

// State is how an activity stands.
type State string

// The states. Each has a sign as well as a colour.
const (
	Finished State = "finished"
	Active   State = "active"
	Faulted  State = "faulted"
	Stopped  State = "stopped" // skipped, or cut short
)

var signs = map[State]string{Finished: "check", Active: "play", Faulted: "alert", Stopped: "dash"}

// Mark is what is shown on an activity.
type Mark struct {
	State State
	Badge string // a few characters, such as a count
	Note  string // the same in words
}

type canvas struct{ strings.Builder }

// printf escapes every string that it is given.
func (c *canvas) printf(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(c, format, args...)
}

// SVG draws the diagram, for the classes of the console's diagram.css.
func (d *Diagram) SVG(marks map[model.ID]Mark) template.HTML {
	var c canvas
	c.printf(`<svg class="drawing" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="group" aria-label="Diagram of %s">`, d.size.x*cell, d.size.y*cell, d.root.title)
	for _, s := range d.shapes {
		if s.encloses() {
			c.shape(s, marks)
		}
	}
	for _, w := range d.wires {
		c.wire(w)
	}
	for _, r := range d.links {
		c.link(r)
	}
	for _, s := range d.shapes {
		if !s.encloses() {
			c.shape(s, marks)
		}
	}
	return c.close()
}

func (c *canvas) shape(s *shape, marks map[model.ID]Mark) {
	x, y, w, h := s.at.x*cell, s.at.y*cell, s.size.x*cell, s.size.y*cell
	n := s.node
	if n == nil {
		c.printf(`<rect class="%s" x="%d" y="%d" width="%d" height="%d" rx="%d"/>`, s.look, x, y, w, h, h/2)
		return
	}
	mark := marks[n.id]
	c.printf(`<g class="%s" data-element="%s" data-activity="%d" data-line="%d" data-mark="%s" transform="translate(%d %d)">`,
		s.look, n.element, n.id, n.line, mark.State, x, y)
	c.printf(`<title>%s</title><rect width="%d" height="%d" rx="8"/>`,
		join("\n", n.title, n.detail, fmt.Sprintf("%s, line %d", n.element, n.line), cmp.Or(mark.Note, string(mark.State))), w, h)
	textX := w / 2
	if s.look != lookLabel {
		textX = textLeft
		c.printf(`<path class="icon" transform="translate(12 %d)" d="%s"/>`, s.header*cell/2-8, icons[iconOf(n.element)])
	}
	top := (s.header - len(s.lines)*lineHeight) * cell / 2
	for i, line := range s.lines {
		c.printf(`<text class="%s" x="%d" y="%d">%s</text>`, line.font.class, textX, top+(i+1)*lineHeight*cell-4, line.text)
	}
	if mark.State != "" {
		c.badge(mark, w)
	}
	c.printf(`</g>`)
}

// badge sits on a shape's top right corner.
func (c *canvas) badge(mark Mark, corner int) {
	width := 20
	if mark.Badge != "" {
		width += int(detailFont.width(mark.Badge)) + 6
	}
	c.printf(`<g class="sign" transform="translate(%d -11)"><rect width="%d" height="20" rx="10"/>`, corner+8-width, width)
	c.printf(`<path transform="translate(4 4) scale(.75)" d="%s"/><text x="19" y="14">%s</text></g>`, icons[signs[mark.State]], mark.Badge)
}

func (c *canvas) link(r route) {
	c.printf(`<g class="link"><title>%s</title>`, join("\n", "Link "+r.name, prefixed("if ", r.condition)))
	c.wire(wire{r.points, true})
	if r.condition != "" {
		from, next := r.points[0], r.points[1]
		c.printf(`<path class="condition" d="M%d %dm0 -6l6 6-6 6-6-6z"/>`, from.x*cell+6*sign(next.x-from.x), from.y*cell+6*sign(next.y-from.y))
	}
	c.printf(`</g>`)
}

// wire draws a line with rounded corners.
func (c *canvas) wire(w wire) {
	const radius = 6
	at := w.points[0]
	var heading point
	c.printf(`<path class="wire" d="M%d %d`, at.x*cell, at.y*cell)
	for _, to := range w.points[1:] {
		if to == at {
			continue
		}
		next := point{sign(to.x - at.x), sign(to.y - at.y)}
		if x, y := at.x*cell, at.y*cell; heading != (point{}) {
			c.printf(`L%d %dQ%d %d %d %d`, x-heading.x*radius, y-heading.y*radius, x, y, x+next.x*radius, y+next.y*radius)
		}
		at, heading = to, next
	}
	c.printf(`L%d %d"/>`, at.x*cell, at.y*cell)
	if w.arrow {
		c.printf(`<path class="arrow" d="M%d %dl%d %dl%d %dz"/>`, at.x*cell, at.y*cell,
			-7*heading.x-4*heading.y, -7*heading.y-4*heading.x, 8*heading.y, 8*heading.x)
	}
}

func sign(n int) int { return cmp.Compare(n, 0) }

// Sign draws a mark by itself, for a key.
func (m Mark) Sign() template.HTML {
	var c canvas
	c.printf(`<svg class="key" width="16" height="16" viewBox="-12 -11 20 20" aria-hidden="true" data-mark="%s">`, m.State)
	c.badge(m, 0)
	return c.close()
}

func (c *canvas) close() template.HTML {
	return template.HTML(c.String() + "</svg>") //nolint:gosec // printf has escaped all text
}
