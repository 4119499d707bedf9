package estimate

import (
	"iter"
	"math"
	"slices"

	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// tally is what the sample shows of one key.
type tally struct {
	first, rows, places, lastPlace int32
}

// tallied numbers the keys of a sample.
type tallied struct {
	keys         *vector.Batch
	index        *hashing.Index
	numbers      []int32
	tallies      []tally
	starts, rows []int32 // see rowsOf
	only         [1]int32
	// changing is the share of rows whose key is not that of the row before, at the same place.
	changing float64
	span     float64
	// estimates has what the tally says of each relation that has asked, which many do again and again.
	estimates map[population]Keys
}

// population is all that an estimate of keys needs to know of a relation.
type population struct {
	rows  float64
	exact bool
}

// tallyCache holds tallies by their key's columns, which pass unchanged through many relations.
type tallyCache map[[mostCachedColumns]*vector.Vector]*tallied

const (
	mostCachedColumns = 8
	mostCachedRows    = 300_000
)

func (r *Relation) tally(keys *vector.Batch) *tallied {
	var id [mostCachedColumns]*vector.Vector
	isComputed := func(col *vector.Vector) bool { return !slices.Contains(r.sample.Cols, col) }
	cacheable := len(keys.Cols) > 0 && copy(id[:], keys.Cols) == len(keys.Cols) && r.tallies != nil &&
		!slices.ContainsFunc(keys.Cols, isComputed)
	if t := r.tallies[id]; cacheable && t != nil {
		return t
	}
	t := newTallied(keys, r.places)
	if cacheable {
		r.tallies.makeRoom(keys.Rows)
		r.tallies[id] = t
	}
	return t
}

// makeRoom empties the cache if so many more rows would overfill it.
func (c tallyCache) makeRoom(rows int) {
	for _, t := range c {
		rows += len(t.numbers)
	}
	if rows > mostCachedRows {
		clear(c)
	}
}

func newTallied(keys *vector.Batch, places []int32) *tallied {
	t := &tallied{keys: keys, estimates: map[population]Keys{}}
	t.index, t.numbers = hashing.NumberKeys(condensed(keys))
	t.tallies = vector.Cleared[tally](t.index.Len())
	var neighbours, changes int
	for row, number := range t.numbers {
		seen := &t.tallies[number]
		if seen.rows == 0 {
			seen.first = int32(row)
		}
		seen.rows++
		if seen.rows == 1 || seen.lastPlace != places[row] {
			seen.places, seen.lastPlace = seen.places+1, places[row]
		}
		if row > 0 && places[row] == places[row-1] {
			neighbours++
			if number != t.numbers[row-1] {
				changes++
			}
		}
	}
	t.changing = float64(changes+1) / float64(neighbours+1)
	t.span = math.Inf(1)
	if len(keys.Cols) == 1 && keys.Cols[0].Type.Layout() == types.Ints {
		least, greatest := hashing.Bounds(keys.Cols[0])
		t.span = max(float64(greatest)-float64(least), 0)
	}
	return t
}

// condensed returns keys as one integer. That is their hash, unless they are one already: for an estimate it tells
// them apart well enough, and no text is then copied or compared.
func condensed(keys *vector.Batch) *vector.Batch {
	if len(keys.Cols) == 1 && keys.Cols[0].Type.Layout() == types.Ints {
		return keys
	}
	words := vector.New(types.BigInt)
	words.Resize(keys.Rows)
	for row, hash := range hashing.Rows(nil, keys) {
		words.Ints[row] = int64(hash)
	}
	return &vector.Batch{Cols: []*vector.Vector{words}, Rows: keys.Rows}
}

// find yields, a batch at a time, the rows whose keys t has and their numbers. If all are wanted, the rest have
// hashing.Missing.
func (t *tallied) find(keys *vector.Batch, all bool) iter.Seq2[[]int32, []int32] {
	return func(yield func(rows, numbers []int32) bool) {
		var probe hashing.Probe
		var view vector.Batch
		var every, ofEach []int32
		words := condensed(keys)
		for first := 0; first < words.Rows; first += vector.BatchRows {
			view.View(words, first, min(first+vector.BatchRows, words.Rows))
			rows, numbers := probe.Match(t.index, &view)
			if all {
				every, ofEach = vector.Sequence(every, view.Rows), vector.Sized(ofEach, view.Rows)
				for row := range ofEach {
					ofEach[row] = hashing.Missing
				}
				for i, row := range rows {
					ofEach[row] = numbers[i]
				}
				rows, numbers = every, ofEach
			}
			for i := range rows {
				rows[i] += int32(first)
			}
			if !yield(rows, numbers) {
				return
			}
		}
	}
}

// firsts lists the first row of each key, in order.
func (t *tallied) firsts() []int32 {
	rows := make([]int32, 0, len(t.tallies))
	for row, number := range t.numbers {
		if t.tallies[number].first == int32(row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// hashesOf returns the hashes of some rows of a sample.
func hashesOf(keys *vector.Batch, rows []int32) []uint64 {
	picked := vector.NewBatch(keys.Types())
	picked.Gather(keys, rows)
	return hashing.Rows(nil, picked)
}

// rowsOf returns the rows of a key, valid until the next call.
func (t *tallied) rowsOf(number int32) []int32 {
	if seen := &t.tallies[number]; seen.rows == 1 {
		t.only[0] = seen.first
		return t.only[:]
	}
	if t.starts == nil {
		t.listRows()
	}
	return t.rows[t.starts[number]:t.starts[number+1]]
}

func (t *tallied) listRows() {
	t.starts, t.rows = vector.Cleared[int32](len(t.tallies)+2), make([]int32, len(t.numbers))
	for n, seen := range t.tallies {
		t.starts[n+2] = t.starts[n+1] + seen.rows
	}
	for row, number := range t.numbers {
		t.rows[t.starts[number+1]] = int32(row)
		t.starts[number+1]++
	}
}
