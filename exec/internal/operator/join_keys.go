package operator

import (
	"slices"

	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// KeyTest returns a test that passes the rows of a batch of keys that the table has. Its result is valid until the
// next call.
func (t *JoinTable) KeyTest(join *plan.Join) func(keys *vector.Batch) ([]int32, error) {
	var lookup hashing.Probe
	return func(keys *vector.Batch) ([]int32, error) {
		rows := lookup.Present(t.keys, keys)
		rows, _ = t.withoutNullKeys(join, keys, rows, rows)
		return rows, nil
	}
}

// RangeTest returns a test of whether rows whose one key is an integer in a range, or NULL, may have a partner. It
// returns nil if the join is not of such a key.
func (t *JoinTable) RangeTest(join *plan.Join) func(least, greatest int64) bool {
	keys := join.Keys[join.BroadcastSide]
	if len(keys) != 1 || join.Sides[join.BroadcastSide][keys[0]].Type.Layout() != types.Ints || join.MatchesNull(0) {
		return nil
	}
	return t.keys.MayHaveBetween
}

// withoutNullKeys drops the rows that were found by a NULL that must not match, and their numbers.
func (t *JoinTable) withoutNullKeys(join *plan.Join, keys *vector.Batch, rows, numbers []int32) (_, _ []int32) {
	for k, col := range keys.Cols {
		if !col.HasNulls() || !t.hasNullKey || join.MatchesNull(k) {
			continue
		}
		kept := 0
		for i, row := range rows {
			rows[kept], numbers[kept] = row, numbers[i]
			if !col.Nulls[row] {
				kept++
			}
		}
		rows, numbers = rows[:kept], numbers[:kept]
	}
	return rows, numbers
}

func hasNull(col *vector.Vector) bool { return slices.Contains(col.Nulls, true) }
