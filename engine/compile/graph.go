package compile

import (
	"cmp"

	"github.com/weir-engine/weir/engine/model"
)

// graph is what must happen before what. Each activity has two points in it: its start and its end.
type graph struct {
	sites []*site // by activity ID
	edges [][]edge
	// leaves has the activities that a link leaves from somewhere inside, and enters those that one enters.
	leaves, enters map[*site]bool
}

type point int

type edge struct {
	to   point
	link *link // nil if the order comes from the structure
}

func (s *site) start() point { return 2 * point(s.base().ID) }

func (s *site) end() point { return s.start() + 1 }

func (g *graph) site(p point) *site { return g.sites[p/2] }

func (g *graph) add(from, to point, l *link) { g.edges[from] = append(g.edges[from], edge{to, l}) }

func (c *compiler) newGraph() *graph {
	g := &graph{sites: c.sites, edges: make([][]edge, 2*len(c.sites)), leaves: map[*site]bool{}, enters: map[*site]bool{}}
	for _, s := range c.sites {
		g.add(s.start(), s.end(), nil)
		_, ordered := s.activity.(*model.Sequence)
		for i, child := range s.children {
			g.add(s.start(), child.start(), nil)
			g.add(child.end(), s.end(), nil)
			if ordered && i > 0 {
				g.add(s.children[i-1].end(), child.start(), nil)
			}
		}
	}
	for _, l := range c.links {
		g.add(l.source.end(), l.target.start(), l)
		for s := l.source.parent; s != l.flow; s = s.parent {
			g.leaves[s] = true
		}
		for s := l.target.parent; s != l.flow; s = s.parent {
			g.enters[s] = true
		}
	}
	return g
}

// linkInCycle finds a link that is part of a cycle, or nil.
func (g *graph) linkInCycle() *link {
	onPath, done := make([]bool, len(g.edges)), make([]bool, len(g.edges))
	// The structure alone has no cycle, so the last link on a path that closes one is in it.
	var visit func(p point, last *link) *link
	visit = func(p point, last *link) *link {
		if onPath[p] {
			return last
		}
		if done[p] {
			return nil
		}
		onPath[p] = true
		for _, e := range g.edges[p] {
			if found := visit(e.to, cmp.Or(e.link, last)); found != nil {
				return found
			}
		}
		onPath[p], done[p] = false, true
		return nil
	}
	return visit(0, nil)
}

// walk visits each point that follows from those given, themselves included. visit returns
// another point to go on from too, or else the one that it was given.
func (g *graph) walk(from []point, visit func(point) point) {
	seen := make([]bool, len(g.edges))
	for len(from) > 0 {
		p := from[len(from)-1]
		from = from[:len(from)-1]
		if seen[p] {
			continue
		}
		seen[p] = true
		from = append(from, visit(p))
		for _, e := range g.edges[p] {
			from = append(from, e.to)
		}
	}
}

// dependents lists the peers of a scope that depend on something in it, or on a peer that does.
// It is empty if no link leaves from inside, as they then complete after it anyway.
func (g *graph) dependents(scope *site) (ids []model.ID) {
	if !g.leaves[scope] {
		return nil
	}
	found := make([]bool, len(g.sites))
	found[scope.base().ID] = true
	g.walk([]point{scope.start()}, func(p point) point {
		peer := g.site(p).scope
		for peer != nil && peer.Parent != scope.scope.Parent {
			peer = peer.Parent
		}
		if peer == nil || found[peer.ID] {
			return p
		}
		found[peer.ID], ids = true, append(ids, peer.ID)
		return g.sites[peer.ID].start()
	})
	return ids
}

// inPeerCycle reports whether a scope depends on a peer that depends on it. Unless the links
// themselves have a cycle, one of such scopes has links both into and out of it.
func (g *graph) inPeerCycle(scope *site) (found bool) {
	if !g.enters[scope] || !g.leaves[scope] {
		return false
	}
	var peers []point
	for _, id := range g.dependents(scope) {
		peers = append(peers, g.sites[id].start())
	}
	g.walk(peers, func(p point) point {
		found = found || g.site(p).inside(scope)
		return p
	})
	return found
}
