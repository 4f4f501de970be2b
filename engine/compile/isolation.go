package compile

import "github.com/weir-engine/weir/engine/model"

// isolation is an isolated scope, with the variables from outside that it uses.
type isolation struct {
	site   *site
	shared []*model.Variable
	called []*model.PartnerLink // shared too, if a copy can change them
	// group leads, through others, to the one that stands for all that share a lock.
	group     *isolation
	contended bool
}

func (c *compiler) isolate(n *node) {
	if c.at.isolation != nil {
		n.errorf("SA00091", `an isolated scope may not be inside another; remove isolated="yes" from one`)
	}
	c.at.isolation = &isolation{site: c.at}
	c.isolated = append(c.isolated, c.at.isolation)
}

// uses notes that an activity uses a variable. i is nil outside isolated scopes.
func (i *isolation) uses(v *model.Variable) {
	// Activities are numbered in reading order, so a scope round this one has a lower ID.
	if i != nil && v.Scope.ID < i.site.base().ID {
		i.shared = append(i.shared, v)
	}
}

func (i *isolation) calls(link *model.PartnerLink) {
	if i != nil {
		i.called = append(i.called, link)
	}
}

func (i *isolation) leader() *isolation {
	for i.group != nil {
		if i.group.group != nil {
			i.group = i.group.group
		}
		i = i.group
	}
	return i
}

// assignLocks gives one lock to each group of isolated scopes that are connected by shared variables.
func (c *compiler) assignLocks() {
	firstUser := map[*model.Variable]*isolation{}
	for _, i := range c.isolated {
		for _, link := range i.called {
			if c.assigned[link] {
				i.uses(link.Endpoint.Variable)
			}
		}
		for _, v := range i.shared {
			if firstUser[v] == nil {
				firstUser[v] = i
			} else if ours, theirs := i.leader(), firstUser[v].leader(); ours != theirs {
				ours.group, theirs.contended = theirs, true
			}
		}
	}
	for _, i := range c.isolated {
		// One that shares nothing has a lock too, as that is what holds back its links.
		i.site.scope.Lock = int(i.leader().site.base().ID)
	}
	// A scope that took the lock and then waited for a link could keep that link's source from running.
	for _, l := range c.links {
		if i := l.target.isolation; i != nil && i.site != l.target && i.leader().contended && !l.source.inside(i.site) {
			i.site.base().Awaits = append(i.site.base().Awaits, l.Link)
		}
	}
}
