package aggregate

import (
	"iter"
	"math"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// frequencies sorts the values, and yields where each run of equal ones begins, with its length.
func (r *ranking) frequencies() iter.Seq2[int, int] {
	sorted := r.values
	slices.Sort(sorted.Ints)
	slices.SortFunc(sorted.Floats, vector.CompareFloats)
	return func(yield func(start, length int) bool) {
		for start, end := 0, 0; start < r.Len(); start = end {
			for end < r.Len() && vector.Compare(sorted, start, sorted, end) == 0 {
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
	signature := collection{ofValues: appendMode}.signature(args, args[0])
	signature.OfRanked = func(values Ranked, _ []*vector.Vector, _ int, out *vector.Vector) {
		if values.Len() == 0 {
			out.AppendNull()
			return
		}
		out.AppendValue(values.Mode())
	}
	return signature, true
}

func appendMode(_ *collector, values *ranking, out *vector.Vector) {
	if values.Len() == 0 {
		out.AppendNull()
		return
	}
	best, longest := 0, 0
	for start, length := range values.frequencies() {
		if length > longest {
			best, longest = start, length
		}
	}
	out.Append(values.values, best, best+1)
}

func resolveEntropy(args []types.Type) (Signature, bool) {
	if len(args) != 1 {
		return Signature{}, false
	}
	signature := collection{ofValues: appendEntropy}.signature(args, types.Double)
	signature.OfRanked = func(values Ranked, _ []*vector.Vector, _ int, out *vector.Vector) {
		var bits float64
		for repeats := range values.Repeats() {
			bits += information(repeats, values.Len())
		}
		out.AppendValue(types.FloatValue(bits))
	}
	return signature, true
}

func appendEntropy(_ *collector, values *ranking, out *vector.Vector) {
	var bits float64
	for _, length := range values.frequencies() {
		bits += information(length, values.Len())
	}
	out.AppendValue(types.FloatValue(bits))
}

// information is what a value that has some of the rows adds to their entropy.
func information(repeats, rows int) float64 {
	share := float64(repeats) / float64(rows)
	return -share * math.Log2(share)
}
