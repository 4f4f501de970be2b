package diagram

import (
	"container/heap"
	"slices"
)

// The search for a link's way is bounded. Past that, it is drawn straight, behind the boxes.
const (
	gridCellsMax = 8 << 20
	stepsPerLink = 60_000
	stepsMax     = 600_000
)

// What a step costs, besides its length.
const (
	costBend = 6
	costNear = 2 // next to a box
	costLine = 5 // on a wire, a frame's edge or another link: cheap to cross, dear to follow
	blocked  = 255
)

// A route is a link as it is drawn.
type route struct {
	*link
	points []point
}

// A grid has the cost of passing through each point.
type grid struct {
	size  point
	costs []uint8
	steps int // taken by all searches
}

func (d *Diagram) routeLinks(links []*link) {
	if len(links) == 0 {
		return
	}
	g := d.grid()
	for _, l := range links {
		from, to := l.source.shape, l.target.shape
		r := route{link: l, points: g.search(from, to)}
		if r.points == nil {
			r.points = []point{from.at.plus(point{from.size.x / 2, from.size.y}), to.at.plus(point{to.size.x / 2, 0})}
		} else {
			g.trace(r.points...)
		}
		d.links = append(d.links, r)
	}
}

func (d *Diagram) grid() *grid {
	if d.size.x*d.size.y > gridCellsMax {
		return &grid{steps: stepsMax}
	}
	g := &grid{size: d.size, costs: make([]uint8, d.size.x*d.size.y)}
	for _, s := range d.shapes {
		end := s.at.plus(s.size)
		g.trace(s.at, point{end.x, s.at.y}, end, point{s.at.x, end.y}, s.at)
		end = s.at.plus(s.solid())
		g.raise(s.at.plus(point{-1, -1}), end.plus(point{1, 1}), costNear)
		g.raise(s.at, end, blocked)
	}
	for _, w := range d.wires {
		g.trace(w.points...)
	}
	return g
}

// raise makes each point of a rectangle cost at least so much.
func (g *grid) raise(a, b point, cost uint8) {
	for y := min(a.y, b.y); y <= max(a.y, b.y); y++ {
		for x := min(a.x, b.x); x <= max(a.x, b.x); x++ {
			g.costs[y*g.size.x+x] = max(g.costs[y*g.size.x+x], cost)
		}
	}
}

func (g *grid) trace(points ...point) {
	for i := 1; i < len(points); i++ {
		g.raise(points[i-1], points[i], costLine)
	}
}

func (g *grid) cost(p point) int {
	if p.x < 0 || p.y < 0 || p.x >= g.size.x || p.y >= g.size.y {
		return blocked
	}
	return int(g.costs[p.y*g.size.x+p.x])
}

// A pose is a point, and the direction in which a link passes it.
type pose struct{ at, heading point }

var down, left, right = point{0, 1}, point{-1, 0}, point{1, 0}

// ports are where a link may leave a shape, on its sides and at its bottom, each with what it costs.
// With arriving set they are where one may reach it, on its sides and at its top.
func (s *shape) ports(arriving bool) map[pose]int {
	const costSide = 10
	y, west, east := s.size.y, left, right
	if arriving {
		y, west, east = 0, right, left
	}
	ports := map[pose]int{}
	for offset := -8; offset <= 8; offset += 2 {
		ports[pose{s.at.plus(point{s.size.x/2 + offset, y}), down}] = abs(offset) * 3 / 2
	}
	for offset := -1; offset <= 1; offset++ {
		ports[pose{s.at.plus(point{0, s.header/2 + offset}), west}] = costSide + 2*abs(offset)
		ports[pose{s.at.plus(point{s.size.x, s.header/2 + offset}), east}] = costSide + 2*abs(offset)
	}
	return ports
}

// A trial is a way from the source, as far as a pose.
type trial struct {
	pose
	before         *trial
	cost, estimate int
	arrived        bool
}

// search is A*, with an estimate that is too high by half, which trades the best way for speed.
func (g *grid) search(from, to *shape) []point {
	goals, settled, open := to.ports(true), map[pose]bool{}, &trials{}
	for port, cost := range from.ports(false) {
		heap.Push(open, &trial{pose: port, cost: cost, estimate: cost + to.distance(port.at)})
	}
	for limit := min(g.steps+stepsPerLink, stepsMax); open.Len() > 0 && g.steps < limit; {
		t := heap.Pop(open).(*trial)
		if t.arrived {
			return t.corners()
		} else if settled[t.pose] {
			continue
		}
		settled[t.pose] = true
		g.steps++
		for turn, heading := range [...]point{t.heading, {t.heading.y, t.heading.x}, {-t.heading.y, -t.heading.x}} {
			next := trial{pose: pose{t.at.plus(heading), heading}, before: t, cost: t.cost + 1 + min(turn, 1)*costBend}
			var toll int
			if toll, next.arrived = goals[next.pose]; !next.arrived {
				toll = g.cost(next.at)
			}
			// It leaves and arrives square to the edge, with room for the arrow.
			if toll == blocked || settled[next.pose] || turn > 0 && (t.before == nil || next.arrived) {
				continue
			}
			next.cost += toll
			next.estimate = next.cost + to.distance(next.at)*3/2
			heap.Push(open, new(next))
		}
	}
	return nil
}

// distance is how far a point is from the part of a shape that links arrive at.
func (s *shape) distance(p point) int {
	return max(s.at.x-p.x, p.x-s.at.x-s.size.x, 0) + max(s.at.y-p.y, p.y-s.at.y-s.header, 0)
}

func (t *trial) corners() []point {
	points := []point{t.at}
	for ; t.before != nil; t = t.before {
		if t.before.before == nil || t.before.heading != t.heading {
			points = append(points, t.before.at)
		}
	}
	slices.Reverse(points)
	return points
}

func abs(n int) int { return max(n, -n) }

// trials is a heap. Its order is total, so that a process is always drawn the same.
type trials []*trial

func (h trials) Len() int { return len(h) }
func (h trials) Less(i, j int) bool {
	a, b := h[i], h[j]
	if a.estimate != b.estimate {
		return a.estimate < b.estimate
	}
	return slices.Compare(a.rank(), b.rank()) < 0
}
func (h trials) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *trials) Push(t any)   { *h = append(*h, t.(*trial)) }
func (h *trials) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func (t *trial) rank() []int { return []int{-t.cost, t.at.x, t.at.y, t.heading.x, t.heading.y} }
