package xslt

import (
	"fmt"

	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
)

// key is one xsl:key (section 12.2). Several may have one name.
type key struct {
	match *pattern
	use   *expression
}

// keyIndex holds one document's nodes by their values of one key. It is nil while it is being made.
type keyIndex map[string]xpath.NodeSet

type indexID struct {
	name xmldoc.Name
	root xpath.Node
}

func (c *compiler) key(e element) func() {
	k, name := &key{}, c.optionalName(e, "name")
	put(&c.sheet.keys, name, append(c.sheet.keys[name], k))
	return func() { k.match, k.use = c.pattern(e, "match"), c.expression(e, "use") }
}

func (s *Stylesheet) keyName(e element, qname string) (xmldoc.Name, error) {
	if plain := (xmldoc.Name{Local: qname}); s.keys[plain] != nil {
		return plain, nil
	}
	name, err := e.expand(qname)
	if err == nil && s.keys[name] == nil {
		err = fmt.Errorf("there is no key named %s: declare it with <xsl:key>", qname)
	}
	return name, err
}

func lookUpKey(c call) (xpath.Value, error) {
	r := c.run
	name, err := r.sheet.keyName(c.written, c.string(0))
	if err != nil {
		return nil, err
	}
	index, values := r.index(indexID{name, xpath.RootNode(c.Node.Element())}), r.strings(c.args[1])
	if len(values) == 1 {
		return index[values[0]], r.err
	}
	var found xpath.NodeSet
	seen := map[string]bool{}
	for _, value := range values {
		if !seen[value] && r.spend(costOfInstruction*(1+len(index[value]))) {
			found, seen[value] = append(found, index[value]...), true
		}
	}
	return r.order.Sort(found), r.err
}

// index is made when it is first needed.
func (r *run) index(id indexID) keyIndex {
	index, started := r.indexes[id]
	if started {
		if index == nil {
			r.failf("the key %s depends on itself: break the circle", id.name.Local)
		}
		return index
	}
	put(&r.indexes, id, nil)
	index, keys := keyIndex{}, r.sheet.keys[id.name]
	r.detour(keys[0].use.place, func() {
		r.walk(id.root, func(n xpath.Node) {
			r.addToIndex(index, keys, n)
			for a := range n.Attributes() {
				r.addToIndex(index, keys, a)
			}
		})
	})
	r.indexes[id] = index
	return index
}

func (r *run) addToIndex(index keyIndex, keys []*key, n xpath.Node) {
	for _, k := range keys {
		if !r.matches(&r.matcher, k.match, n) {
			continue
		}
		for _, value := range r.strings(r.eval(k.use, focus{n, 1, 1})) {
			if nodes := index[value]; r.spend(costOfNode) && (len(nodes) == 0 || nodes[len(nodes)-1] != n) {
				index[value] = append(nodes, n)
			}
		}
	}
}
