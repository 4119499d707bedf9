// Package balance spreads hot keys over reducers. The planner uses it for the keys that a sample
// shows, and the executor for the keys that it finds at run time.
package balance

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"mrq/internal/plan"
)

// RowBytes is how many bytes cost a reducer about as much as one more row does.
const RowBytes = 64

// Weight measures what some rows cost a reducer, in bytes.
func Weight(rows, bytes int64) float64 { return float64(rows*RowBytes + bytes) }

// KeyLoad is what one key brings to a shuffle.
type KeyLoad struct {
	Hash  uint64
	Rows  [2]float64 // from each input
	Extra [2]float64 // what those rows weigh beyond as many of their input's mean width, in such rows
	Force bool       // split it, however small it is
}

// Read is the load of reading the key's rows, in rows of the mean width.
func (k KeyLoad) Read() float64 { return k.Rows[0] + k.Extra[0] + k.Rows[1] + k.Extra[1] }

// Work is the load of the rows that a key's reducer reads, or the number of pairs that it gives, whichever is greater.
func (k KeyLoad) Work() float64 { return max(k.Read(), k.Rows[0]*k.Rows[1]) }

// cell is what each reducer of a grid gets of the key.
func (k KeyLoad) cell(ways [2]int) KeyLoad {
	for input, among := range ways {
		k.Rows[input] /= float64(among)
		k.Extra[input] /= float64(among)
	}
	return k
}

// Bounds on the size of a split key's pieces, as a share of a reducer's mean load.
const (
	smallestPiece = 0.05
	largestPiece  = 0.5
)

// Assign places keys on reducers that already have the given loads, and adds to the loads. cold is the work of all
// other keys together.
//
// Each key is divided into pieces, which go to the least loaded reducers, the largest key first. The cold keys then
// fill every reducer to one level. That succeeds if no piece is larger than a reducer's share of the cold work, so
// that is the size aimed for.
func Assign(keys []KeyLoad, cold float64, loads []float64) plan.Assignment {
	total := cold
	for _, load := range loads {
		total += load
	}
	for _, key := range keys {
		total += key.Work()
	}
	mean := max(total, 1) / float64(len(loads))
	piece := max(mean*min(max(cold/max(total, 1), smallestPiece), largestPiece), 1)

	var assignment plan.Assignment
	lightest := &byLoad{plan.Positions(0, len(loads)), loads}
	heap.Init(lightest)
	largestFirst := func(a, b KeyLoad) int { return cmp.Compare(b.Work(), a.Work()) }
	for _, key := range slices.SortedStableFunc(slices.Values(keys), largestFirst) {
		ways := key.grid(piece, len(loads))
		share := key.cell(ways)
		reducers := make([]int, ways[0]*ways[1])
		for i := range reducers {
			reducers[i] = heap.Pop(lightest).(int)
		}
		for _, r := range reducers {
			loads[r] += share.Work()
			heap.Push(lightest, r)
		}
		assignment.Placed = append(assignment.Placed, plan.Placement{Hash: key.Hash, Ways: ways, Reducers: reducers})
	}
	if len(keys) > 0 {
		assignment.Cold = fill(loads, max(cold, mean/1000))
	}
	return assignment
}

// Deal gives each of some parts to a reducer, the largest first and each to the least loaded, and adds to the loads.
func Deal(parts, loads []float64) (reducers []int) {
	lightest := &byLoad{plan.Positions(0, len(loads)), loads}
	heap.Init(lightest)
	largestFirst := plan.Positions(0, len(parts))
	slices.SortStableFunc(largestFirst, func(a, b int) int { return cmp.Compare(parts[b], parts[a]) })
	reducers = make([]int, len(parts))
	for _, part := range largestFirst {
		reducers[part] = lightest.reducers[0]
		loads[reducers[part]] += parts[part]
		heap.Fix(lightest, 0)
	}
	return reducers
}

// byLoad is a heap of reducers.
type byLoad struct {
	reducers []int
	loads    []float64
}

func (h *byLoad) Len() int      { return len(h.reducers) }
func (h *byLoad) Swap(i, j int) { h.reducers[i], h.reducers[j] = h.reducers[j], h.reducers[i] }
func (h *byLoad) Push(r any)    { h.reducers = append(h.reducers, r.(int)) }

func (h *byLoad) Less(i, j int) bool {
	a, b := h.reducers[i], h.reducers[j]
	return cmp.Or(cmp.Compare(h.loads[a], h.loads[b]), a-b) < 0
}

func (h *byLoad) Pop() any {
	last := h.reducers[len(h.reducers)-1]
	h.reducers = h.reducers[:len(h.reducers)-1]
	return last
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
		cell := k.cell([2]int{a, b})
		if load := cell.Read() + cell.Rows[0]*cell.Rows[1]; load < lightest {
			best, lightest = [2]int{a, b}, load
		}
	}
	return best
}

// fill adds an amount to the lightest loads, raising them to one level, and returns each load's share of the amount.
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
