package hashing

import (
	"math"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/prefetch"
)

// Grouper numbers keys as they come, from 0. It hashes them into a Table, except while the key is
// one integer and fills enough of its range to be the index of an array. For other keys it has two ways to hash only
// some of the rows: see grid.go and runs.go.
type Grouper struct {
	Keys *vector.Batch // row n is key n

	table  *Table
	hashes []uint64

	grid           *grid
	byGrid, byRuns trial
	picked         *vector.Batch
	pickedNumbers  []int32

	oneInteger      bool
	least, greatest int64
	// direct has each key's number plus one, or 0: first NULL's, then those from base on. While it
	// is set, the table's slots are not kept.
	direct []int32
	base   int64
	added  []int32
}

// An array is begun once it would have so many entries for each key, and given up at twice that.
const (
	entriesPerKey = 8
	spareEntries  = 2 * vector.BatchRows
)

// NewGrouper returns a Grouper of keys of the given types.
func NewGrouper(keys []types.Type) *Grouper {
	table := NewTable(keys)
	return &Grouper{Keys: table.Keys, table: table, least: math.MaxInt64, greatest: math.MinInt64,
		oneInteger: len(keys) == 1 && keys[0].Layout() == types.Ints}
}

// Len is the number of keys.
func (g *Grouper) Len() int { return g.Keys.Rows }

// Footprint is the memory that g holds, in bytes.
func (g *Grouper) Footprint() int64 {
	return g.table.Footprint() + int64(4*len(g.direct)) + g.grid.footprint()
}

// Reserve makes room for so many keys in all, that are like those it has.
func (g *Grouper) Reserve(keys int) {
	g.Keys.MakeRoom(keys)
	if g.direct == nil {
		g.table.Reserve(max(keys-g.Len(), 0))
	}
}

// Number returns numbers set to the number of each row's key, adding the keys that are new.
func (g *Grouper) Number(numbers []int32, keys *vector.Batch) []int32 {
	if g.oneInteger {
		g.adapt(keys.Cols[0])
	}
	numbers = vector.Sized(numbers, keys.Rows)
	if g.direct == nil {
		if g.numberSome(numbers, keys) {
			return numbers
		}
		g.hashes = Rows(g.hashes, keys)
		return g.table.Insert(numbers, keys, g.hashes)
	}
	numbers = g.entries(numbers, keys.Cols[0])
	direct, added, count := g.direct, g.added[:0], int32(g.Len())
	prefetch.Items(direct, numbers)
	for i, entry := range numbers {
		number := direct[entry]
		if number == 0 {
			count++
			number, direct[entry], added = count, count, append(added, int32(i))
		}
		numbers[i] = number - 1
	}
	g.added = added
	g.Keys.AppendRows(keys, added)
	return numbers
}

// trial is a way to number keys that rests for some batches when it doesn't suit one, and for twice as many each time
// that it fails again.
type trial struct{ resting, failures int }

func (t *trial) run(way func([]int32, *vector.Batch) bool, numbers []int32, keys *vector.Batch) bool {
	const firstRest, mostDoublings = 64, 6
	if t.resting > 0 {
		t.resting--
		return false
	}
	isDone := way(numbers, keys)
	if isDone {
		t.failures = 0
	} else {
		t.resting, t.failures = firstRest<<t.failures, min(t.failures+1, mostDoublings)
	}
	return isDone
}

// numberSome is Number without hashing every row. It reports false if it finds no way to.
func (g *Grouper) numberSome(numbers []int32, keys *vector.Batch) bool {
	const fewestForGrid, fewestForRuns = vector.BatchRows / 8, 32
	return keys.Rows >= fewestForGrid && !g.oneInteger && g.byGrid.run(g.numberByGrid, numbers, keys) ||
		keys.Rows >= fewestForRuns && g.byRuns.run(g.numberByRuns, numbers, keys)
}

// numberRows hashes some rows into the table, and returns their numbers.
func (g *Grouper) numberRows(keys *vector.Batch, rows []int32) []int32 {
	if len(rows) == 0 {
		return nil
	}
	if g.picked == nil {
		g.picked = vector.NewBatch(keys.Types())
	}
	g.picked.Gather(keys, rows)
	g.hashes = Rows(g.hashes, g.picked)
	g.pickedNumbers = g.table.Insert(g.pickedNumbers, g.picked, g.hashes)
	return g.pickedNumbers
}

// entries sets entries to each key's place in the array.
func (g *Grouper) entries(entries []int32, keys *vector.Vector) []int32 {
	before := g.base - 1
	for i, n := range keys.Ints[:len(entries)] {
		entries[i] = int32(n - before)
	}
	for i, null := range keys.Nulls {
		if null {
			entries[i] = 0
		}
	}
	return entries
}

// adapt makes the array hold the keys that are about to come, or does without it.
func (g *Grouper) adapt(keys *vector.Vector) {
	least, greatest := Bounds(keys)
	if g.least, g.greatest = min(g.least, least), max(g.greatest, greatest); g.least > g.greatest {
		return
	}
	size, span := uint64(len(g.direct)), uint64(g.greatest-g.least)
	if span < size && uint64(g.least-g.base) < size-1-span {
		return
	}
	const largest = 1 << 28 // keeps an entry within an int32
	worthwhile := min(uint64(entriesPerKey*g.Len()+spareEntries), largest)
	switch {
	case span < worthwhile || size > 0 && span < 2*worthwhile:
		g.spread(int64(span))
	case size > 0:
		g.direct = nil
		g.table.reindex()
	}
}

// spread makes a new array, with as much room again where the keys are heading: upwards at first.
func (g *Grouper) spread(span int64) {
	downwards := g.direct != nil && g.least < g.base
	g.base = g.least
	if downwards {
		g.base -= span / 2
	}
	g.direct, g.table.slots = vector.Cleared[int32](int(2*span+2)), nil
	for number, entry := range g.entries(make([]int32, g.Len()), g.Keys.Cols[0]) {
		g.direct[entry] = int32(number + 1)
	}
}
