package diagram

import "slices"

func layOut(n *node) *block {
	inner := layOutAll(n.children)
	switch n.form {
	case formStep:
		return card(n)
	case formSequence:
		if n.linked { // a link needs an edge to end at
			return enclose(n, column(inner...))
		}
		return column(inner...)
	case formChoice:
		return choice(card(n), inner)
	case formBranch:
		return column(slices.Insert(inner, 0, label(n))...)
	case formEvent:
		return column(slices.Insert(inner, 0, card(n))...)
	case formFlow:
		return flow(n, inner)
	case formLoop:
		return enclose(n, loop(column(inner...)))
	case formHandler:
		return frame(n, lookHandler, column(inner...))
	case formScope:
		return enclose(n, column(inner...), layOutAll(n.handlers)...)
	default:
		return beside(column(dot(), column(inner...), dot()), layOutAll(n.handlers))
	}
}

func layOutAll(nodes []*node) []*block {
	blocks := make([]*block, len(nodes))
	for i, n := range nodes {
		blocks[i] = layOut(n)
	}
	return blocks
}

// column puts blocks one under another, on one axis.
func column(blocks ...*block) *block {
	b := &block{}
	for _, inner := range blocks {
		b.axis = max(b.axis, inner.axis)
	}
	for i, inner := range blocks {
		y := b.h
		if i > 0 {
			y += gap
			b.wireTo(inner, point{b.axis, b.h}, point{b.axis, y})
		}
		b.put(inner, b.axis-inner.axis, y)
	}
	return b
}

// row puts blocks side by side. Its axis is the middle one's, or between the middle two.
func row(blocks []*block) *block {
	b, x := &block{}, 0
	for _, inner := range blocks {
		b.put(inner, x, 0)
		x = b.w + gap
	}
	if n := len(blocks); n > 0 {
		b.axis = (b.parts[(n-1)/2].entry() + b.parts[n/2].entry()) / 2
	}
	return b
}

// entry is the part's axis, in the block that holds it.
func (p part) entry() int { return p.at.x + p.axis }

// choice fans out from a card to its branches, and gathers them again.
func choice(head *block, branches []*block) *block {
	arms := row(branches)
	b := &block{axis: max(head.axis, arms.axis)}
	left, top := b.axis-arms.axis, head.h+4
	b.put(head, b.axis-head.axis, 0)
	b.put(arms, left, top)
	b.h += 3
	for _, arm := range arms.parts {
		x := left + arm.entry()
		b.wireTo(arm.block, point{b.axis, head.h}, point{b.axis, top - 2}, point{x, top - 2}, point{x, top})
		b.wire(point{x, top + arm.h}, point{x, b.h - 1}, point{b.axis, b.h - 1}, point{b.axis, b.h})
	}
	return b
}

// loop adds the way back, from under its body to above it.
func loop(body *block) *block {
	const lane = 2
	b := &block{axis: body.axis + lane}
	b.put(body, lane, gap)
	b.h += lane
	b.w += lane
	b.wireTo(body, point{b.axis, 0}, point{b.axis, gap})
	b.wire(point{b.axis, gap + body.h}, point{b.axis, b.h})
	b.wires = append(b.wires, wire{[]point{{b.axis, b.h - lane}, {b.axis, b.h}, {0, b.h}, {0, 0}, {b.axis, 0}, {b.axis, gap - 1}}, false})
	return b
}

// beside puts handlers to the right of a body. They go under one another while the body is tall enough.
func beside(body *block, handlers []*block) *block {
	b := &block{axis: body.axis}
	b.put(body, 0, 0)
	x, y := b.w+gap, 0
	for _, handler := range handlers {
		if y > 0 && y+handler.h > b.h {
			x, y = b.w+gap, 0
		}
		b.put(handler, x, y)
		y += handler.h + gap
	}
	return b
}

// enclose frames a body and its handlers, and leads from the body's end to the frame's.
func enclose(n *node, body *block, handlers ...*block) *block {
	b := frame(n, lookFrame, beside(body, handlers))
	b.wire(point{b.axis, b.parts[0].at.y + body.h}, point{b.axis, b.h})
	return b
}

// frame draws a box round a block, with a node's heading.
func frame(n *node, l look, inner *block) *block {
	width := max(inner.w+2*padding, cardWidth+2*padding)
	s := write(n, l, width)
	left := (width - inner.w) / 2
	top := s.header + 1 // clear of a badge on what comes first
	s.size.y = top + inner.h + padding
	b := blockOf(s)
	b.axis = max(left+inner.axis, 1)
	b.put(inner, left, top)
	return b
}
