package aggregate

import (
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// Directions says how the keys of an ORDER BY inside a call sort, in two bits for each.
type Directions int64

const (
	ascending Directions = iota
	descending
	nullsFirst
)

// MostKeys is the number of keys that Directions can describe.
const MostKeys = 31

// With returns d with the direction of one more key.
func (d Directions) With(key int, desc, nullFirst bool) Directions {
	if desc {
		d |= descending << (2 * key)
	}
	if nullFirst {
		d |= nullsFirst << (2 * key)
	}
	return d
}

// Of returns the direction of one key.
func (d Directions) Of(key int) (desc, nullFirst bool) {
	return d>>(2*key)&descending != 0, d>>(2*key)&nullsFirst != 0
}

// compare orders row i of the keys a and row j of the keys b.
func (d Directions) compare(a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	for key := range a {
		order, reverses := vector.Compare(a[key], i, b[key], j), descending
		if a[key].IsNull(i) || b[key].IsNull(j) {
			reverses = nullsFirst
		}
		if d>>(2*key)&reverses != 0 {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// orderedAfter reports whether the first own arguments are followed by nothing, or by Directions and keys.
func orderedAfter(own int, args []types.Type) bool {
	return len(args) == own || len(args) > own && args[own] == types.BigInt
}
