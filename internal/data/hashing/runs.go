package hashing

import (
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// numberByRuns is Number for keys that mostly repeat the row before, as those do of the lines of one order. Only the
// first row of each run is hashed. It reports false if that saves too little.
func (g *Grouper) numberByRuns(numbers []int32, keys *vector.Batch) bool {
	g.hashes = vector.Sized(g.hashes, keys.Rows)
	changes := g.hashes
	clear(changes)
	for _, col := range keys.Cols {
		switch col.Type.Layout() {
		case types.Ints:
			markChanges(changes, col.Ints)
		case types.Bytes:
			markChanges(changes, col.Spans) // the same text at another span only ends a run early
		case types.Floats, types.Wides, types.Lists:
			return false
		}
		for i := 1; i < len(col.Nulls); i++ {
			if col.Nulls[i] != col.Nulls[i-1] {
				changes[i] = 1
			}
		}
	}
	changes[0] = 1
	g.added = vector.Sized(g.added, keys.Rows+1)
	firsts, runs := g.added, int32(0)
	for row, change := range changes {
		firsts[runs] = int32(row)
		runs += int32(min(change, 1))
		numbers[row] = runs - 1
	}
	if int(runs) > keys.Rows/2 {
		return false
	}
	ofRuns := g.numberRows(keys, firsts[:runs])
	for row, run := range numbers {
		numbers[row] = ofRuns[run]
	}
	return true
}

// markChanges sets bits in changes for each value that differs from the one before.
func markChanges[T int64 | vector.Span](changes []uint64, values []T) {
	before := values[0]
	for i, value := range values[:len(changes)] {
		changes[i] |= uint64(value ^ before)
		before = value
	}
}
