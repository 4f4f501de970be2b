package xmldoc

// index numbers distinct keys in the order in which they are added. The usual few keys cost no
// allocation, and many keys cost no quadratic time. The zero value is empty.
type index[K comparable] struct {
	few  [12]K
	many map[K]int
	size int
}

func (x *index[K]) find(key K) (position int, found bool) {
	for i := range min(x.size, len(x.few)) {
		if x.few[i] == key {
			return i, true
		}
	}
	position, found = x.many[key]
	return position, found
}

// add gives the key's position, and whether the key is new.
func (x *index[K]) add(key K) (position int, added bool) {
	if position, found := x.find(key); found {
		return position, false
	}
	switch {
	case x.size < len(x.few):
		x.few[x.size] = key
	case x.many == nil:
		x.many = map[K]int{key: x.size}
	default:
		x.many[key] = x.size
	}
	x.size++
	return x.size - 1, true
}
