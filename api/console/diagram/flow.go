package diagram

import (
	"cmp"
	"slices"
)

// layerGap leaves room for links to cross between layers.
const layerGap = 7

// flow puts branches side by side between two bars. One with links is a frame, in which a branch
// lies below those that it waits for.
func flow(n *node, branches []*block) *block {
	if len(n.links) > 0 {
		return frame(n, lookFrame, layered(n, branches))
	}
	if n.linked {
		return enclose(n, parallel(branches))
	}
	return parallel(branches)
}

func parallel(branches []*block) *block {
	if len(branches) == 0 {
		return &block{}
	}
	const overhang = 2
	arms := row(branches)
	from := max(arms.parts[0].entry()-overhang, 0)
	size := point{arms.parts[len(branches)-1].entry() + overhang - from, 1}
	top, bottom := 1+gap, 1+gap+arms.h+gap
	b := &block{axis: arms.axis}
	b.put(blockOf(&shape{look: lookBar, size: size}), from, 0)
	b.put(arms, 0, top)
	b.put(blockOf(&shape{look: lookBar, size: size}), from, bottom)
	for _, arm := range arms.parts {
		x := arm.entry()
		b.wireTo(arm.block, point{x, 1}, point{x, top})
		b.wireTo(b, point{x, top + arm.h}, point{x, bottom})
	}
	return b
}

// layered orders each layer by where its links come from, which spares most crossings.
func layered(n *node, branches []*block) *block {
	layers, awaited := layersOf(n)
	offsets := make([]int, len(branches)) // from the axis
	pull := make([]float64, len(branches))
	rows := make([]*block, len(layers))
	b := &block{}
	for depth, layer := range layers {
		for _, i := range layer {
			for _, source := range awaited[i] {
				pull[i] += float64(offsets[source]) / float64(len(awaited[i]))
			}
		}
		slices.SortStableFunc(layer, func(i, j int) int { return cmp.Compare(pull[i], pull[j]) })
		blocks := make([]*block, len(layer))
		for k, i := range layer {
			blocks[k] = branches[i]
		}
		rows[depth] = row(blocks)
		for k, i := range layer {
			offsets[i] = rows[depth].parts[k].entry() - rows[depth].axis
		}
		b.axis = max(b.axis, rows[depth].axis)
	}
	y := 0
	for _, r := range rows {
		b.put(r, b.axis-r.axis, y)
		y = b.h + layerGap
	}
	return b
}

// layersOf groups a flow's children by the longest chain of links that they wait for, and says
// whom each waits for. A link to something inside a child does not hold the child itself back.
func layersOf(n *node) (layers, awaited [][]int) {
	awaited = make([][]int, len(n.children))
	followers, pending := make([][]int, len(n.children)), make([]int, len(n.children))
	for _, l := range n.links {
		if l.from != l.to && l.target == n.children[l.to] {
			awaited[l.to], followers[l.from] = append(awaited[l.to], l.from), append(followers[l.from], l.to)
			pending[l.to]++
		}
	}
	var layer, cyclic []int
	for i := range n.children {
		if pending[i] == 0 {
			layer = append(layer, i)
		}
	}
	for len(layer) > 0 {
		layers, layer = append(layers, layer), nil
		for _, i := range layers[len(layers)-1] {
			for _, follower := range followers[i] {
				if pending[follower]--; pending[follower] == 0 {
					layer = append(layer, follower)
				}
			}
		}
	}
	for i := range n.children {
		if pending[i] > 0 {
			cyclic = append(cyclic, i)
		}
	}
	if cyclic != nil {
		layers = append(layers, cyclic)
	}
	return layers, awaited
}
