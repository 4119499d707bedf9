package plan

import (
	"cmp"
	"math"
	"slices"
)

// Routing is how a shuffle picks a row's reducer.
type Routing string

// The routings.
const (
	ByHash  Routing = "hash"   // of the input's keys
	ByRange Routing = "range"  // of the sort order, between bounds sampled from the map output
	Gather  Routing = "gather" // all to one reducer, in the order of the map tasks
)

// Shuffle says how rows get from map tasks to reducers.
type Shuffle struct {
	Routing Routing `json:"routing"`
	Label   string  `json:"label,omitempty"`

	Order     []SortKey `json:"order,omitempty"`      // for ByRange
	StopAfter int64     `json:"stop_after,omitempty"` // for Gather: rows past so many are not needed

	Layout
	// Salt is the columns whose hash picks among a split key's reducers. With none, its rows take
	// turns, by their place in the map task.
	Salt      []int  `json:"salt,omitempty"`
	SaltLabel string `json:"salt_label,omitempty"`
	// SpreadNulls sends a join's rows with a NULL key, which match nothing, to any reducer.
	SpreadNulls bool `json:"spread_nulls,omitempty"`
	// Adaptive lets the executor split a hot key that the sample missed.
	Adaptive bool `json:"adaptive,omitempty"`
}

// Layout assigns keys to reducers. The zero Layout hashes all keys evenly.
type Layout struct {
	Placed []Placement `json:"placed,omitempty"`
	Cold   []float64   `json:"cold,omitempty"` // each reducer's share of all other keys
}

// Placement gives one key its reducers. A key is known by its hash: another with the same hash
// is routed the same way on both sides, which does no harm.
//
// The reducers form a grid. A row of input 0 picks one of Ways[0] grid rows and is copied along it,
// and a row of input 1 picks one of Ways[1] grid columns, so that each pair meets exactly once.
type Placement struct {
	Hash     uint64 `json:"hash,string"`
	Ways     [2]int `json:"ways"`
	Reducers []int  `json:"reducers"`
}

// SplitKeys is the number of keys that have several reducers.
func (l Layout) SplitKeys() (count int) {
	for _, placement := range l.Placed {
		count += min(len(placement.Reducers)-1, 1)
	}
	return count
}

// Splits reports whether some key has several reducers.
func (l Layout) Splits() bool { return l.SplitKeys() > 0 }

// Copies reports whether some rows of an input go to several reducers.
func (l Layout) Copies(input int) bool {
	return slices.ContainsFunc(l.Placed, func(p Placement) bool { return p.Ways[1-input] > 1 })
}

// KeyLoad is what one key brings to a shuffle.
type KeyLoad struct {
	Hash  uint64
	Rows  [2]float64 // from each input
	Force bool       // split it, however small it is
}

// Work counts the rows that a key's reducer reads or, if those are more, the pairs that it gives.
func (k KeyLoad) Work() float64 { return max(k.Rows[0]+k.Rows[1], k.Rows[0]*k.Rows[1]) }

// Bounds on the size of a split key's pieces, as a share of a reducer's mean load.
const (
	smallestPiece = 0.05
	largestPiece  = 0.5
)

// Arrange balances reducers that already have the given loads, and adds to those loads.
//
// Each key is cut into pieces, which go to the least loaded reducers, the largest key first. The
// cold keys, which bring so much work together, then fill every reducer to one level. That succeeds
// if no piece is larger than a reducer's share of the cold work, so that is the size aimed for.
func Arrange(keys []KeyLoad, cold float64, loads []float64) Layout {
	total := cold
	for _, load := range loads {
		total += load
	}
	for _, key := range keys {
		total += key.Work()
	}
	mean := max(total, 1) / float64(len(loads))
	piece := mean * min(max(cold/max(total, 1), smallestPiece), largestPiece)

	var layout Layout
	order := Positions(0, len(loads))
	for _, key := range slices.SortedStableFunc(slices.Values(keys), func(a, b KeyLoad) int { return cmp.Compare(b.Work(), a.Work()) }) {
		ways := key.grid(piece, len(loads))
		share := KeyLoad{Rows: [2]float64{key.Rows[0] / float64(ways[0]), key.Rows[1] / float64(ways[1])}}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(loads[a], loads[b]) })
		reducers := slices.Clone(order[:ways[0]*ways[1]])
		for _, r := range reducers {
			loads[r] += share.Work()
		}
		layout.Placed = append(layout.Placed, Placement{key.Hash, ways, reducers})
	}
	if len(keys) > 0 {
		layout.Cold = fill(loads, max(cold, mean/1000))
	}
	return layout
}

// grid picks the number of reducers by the key's work, and their shape to copy the fewest rows.
func (k KeyLoad) grid(piece float64, reducers int) [2]int {
	cells := min(int(math.Ceil(k.Work()/piece)), reducers)
	if k.Force {
		cells = max(cells, min(2, reducers))
	}
	// An aggregate has no second input, and its rows must never be copied, however few were expected.
	if k.Rows[1] == 0 {
		return [2]int{max(cells, 1), 1}
	}
	best, lightest := [2]int{1, 1}, math.Inf(1)
	for a := 1; a <= cells; a++ {
		b := cells / a
		left, right := k.Rows[0]/float64(a), k.Rows[1]/float64(b)
		if load := left + right + left*right; load < lightest {
			best, lightest = [2]int{a, b}, load
		}
	}
	return best
}

// fill pours an amount over the loads as water finds its level, and returns each one's share.
func fill(loads []float64, amount float64) []float64 {
	sorted := slices.Sorted(slices.Values(loads))
	level, below := 0.0, amount
	for i, load := range sorted {
		if i > 0 && load >= level {
			break
		}
		below += load
		level = below / float64(i+1)
	}
	shares := make([]float64, len(loads))
	for i, load := range loads {
		shares[i] = max(level-load, 0) / amount
		loads[i] = max(level, load)
	}
	return shares
}
