package aggregate

import (
	"iter"
	"math"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// frequencies sorts a group's values, and yields where each run of equal ones begins, with its length.
func (c *collector) frequencies(rows []int32) (*vector.Vector, iter.Seq2[int, int]) {
	sorted := c.ranked(rows).values
	slices.Sort(sorted.Ints)
	slices.SortFunc(sorted.Floats, vector.CompareFloats)
	return sorted, func(yield func(start, length int) bool) {
		for start, end := 0, 0; start < len(rows); start = end {
			for end < len(rows) && vector.Compare(sorted, start, sorted, end) == 0 {
				end++
			}
			if !yield(start, end-start) {
				return
			}
		}
	}
}

func resolveMode(args []types.Type) (Signature, bool) {
	if len(args) != 1 {
		return Signature{}, false
	}
	signature := collection{finish: appendMode}.signature(args, args[0])
	signature.OfRanked = func(values Ranked, _ []*vector.Vector, _ int, out *vector.Vector) {
		if values.Len() == 0 {
			out.AppendNull()
			return
		}
		out.AppendValue(values.Mode())
	}
	return signature, true
}

func appendMode(c *collector, rows []int32, out *vector.Vector) error {
	if len(rows) == 0 {
		return appendNull(out)
	}
	sorted, runs := c.frequencies(rows)
	best, longest := 0, 0
	for start, length := range runs {
		if length > longest {
			best, longest = start, length
		}
	}
	out.Append(sorted, best, best+1)
	return nil
}

func resolveEntropy(args []types.Type) (Signature, bool) {
	if len(args) != 1 {
		return Signature{}, false
	}
	signature := collection{finish: appendEntropy}.signature(args, types.Double)
	signature.OfRanked = func(values Ranked, _ []*vector.Vector, _ int, out *vector.Vector) {
		var bits float64
		for repeats := range values.Repeats() {
			bits += information(repeats, values.Len())
		}
		out.AppendValue(types.FloatValue(bits))
	}
	return signature, true
}

func appendEntropy(c *collector, rows []int32, out *vector.Vector) error {
	var bits float64
	if len(rows) > 0 {
		_, runs := c.frequencies(rows)
		for _, length := range runs {
			bits += information(length, len(rows))
		}
	}
	out.AppendValue(types.FloatValue(bits))
	return nil
}

// information is what a value that has some of the rows adds to their entropy.
func information(repeats, rows int) float64 {
	share := float64(repeats) / float64(rows)
	return -share * math.Log2(share)
}
