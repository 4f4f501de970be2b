package diagram

import "math"

// Positions and sizes are in cells of a grid, on which links are routed too.
const (
	cell       = 8 // pixels
	margin     = 4
	gap        = 3 // between things that a wire joins, and between neighbours
	padding    = 3 // inside a frame
	cardWidth  = 28
	labelWidth = 28 // at most
	lineHeight = 2

	textLeft  = 36 // pixels before text that follows an icon
	textRight = 10
)

type point struct{ x, y int }

func (p point) plus(q point) point { return point{p.x + q.x, p.y + q.y} }

// A look is a kind of shape, and its class in the stylesheet.
type look string

const (
	lookCard    look = "step"
	lookLabel   look = "label"
	lookFrame   look = "frame"
	lookHandler look = "handler"
	lookBar     look = "bar"
	lookDot     look = "dot"
)

// A shape is something visible, with its text.
type shape struct {
	look     look
	node     *node // nil for a bar or a dot
	at, size point
	header   int // the height of the part that has the text
	lines    []textLine
}

type textLine struct {
	font font
	text string
}

// write wraps a node's text into a shape of the given width.
func write(n *node, l look, width int) *shape {
	n.shape = &shape{look: l, node: n}
	room := float64(width*cell - textLeft - textRight)
	n.shape.add(titleFont, n.title, room, 2)
	n.shape.add(detailFont, brief(n.detail), room, 2)
	n.shape.header = len(n.shape.lines)*lineHeight + 2
	n.shape.size = point{width, n.shape.header}
	return n.shape
}

func (s *shape) add(f font, text string, room float64, linesMax int) {
	for _, line := range f.wrap(text, room, linesMax) {
		s.lines = append(s.lines, textLine{f, line})
	}
}

// textWidth is that of the widest line, in pixels.
func (s *shape) textWidth() (pixels int) {
	for _, line := range s.lines {
		pixels = max(pixels, int(math.Ceil(line.font.width(line.text))))
	}
	return pixels
}

func (s *shape) encloses() bool { return s.look == lookFrame || s.look == lookHandler }

// solid is the size of the part that nothing may cross: all of it, or a frame's heading.
func (s *shape) solid() point {
	if s.encloses() {
		return point{min(s.size.x, (textLeft+s.textWidth())/cell+1), s.header}
	}
	return s.size
}

// A wire is a line of the order of execution.
type wire struct {
	points []point
	arrow  bool
}

// A block is part of a layout. Control enters at the top of its axis, and leaves at the bottom.
type block struct {
	w, h, axis int
	shape      *shape
	parts      []part
	wires      []wire
}

type part struct {
	*block
	at point
}

func blockOf(s *shape) *block { return &block{w: s.size.x, h: s.size.y, axis: s.size.x / 2, shape: s} }

func card(n *node) *block { return blockOf(write(n, lookCard, cardWidth)) }

func dot() *block { return blockOf(&shape{look: lookDot, size: point{2, 2}}) }

func label(n *node) *block {
	s := &shape{look: lookLabel, node: n}
	s.add(detailFont, brief(n.title), labelWidth*cell-2*textRight, 3)
	s.size = point{(s.textWidth() + 2*textRight + 2*cell - 1) / (2 * cell) * 2, len(s.lines)*lineHeight + 1}
	s.header = s.size.y
	return blockOf(s)
}

// put adds a part, and grows to hold it.
func (b *block) put(inner *block, x, y int) {
	b.parts = append(b.parts, part{inner, point{x, y}})
	b.w, b.h = max(b.w, x+inner.w), max(b.h, y+inner.h)
}

func (b *block) wire(points ...point) { b.wires = append(b.wires, wire{points: points}) }

// wireTo is a wire that ends at the top of a block, with an arrow if that is where an activity begins.
func (b *block) wireTo(to *block, points ...point) {
	for to.shape == nil && len(to.parts) > 0 && to.parts[0].at.y == 0 {
		to = to.parts[0].block
	}
	b.wires = append(b.wires, wire{points, to.shape != nil && to.shape.look != lookLabel})
}
