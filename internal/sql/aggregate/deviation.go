package aggregate

import (
	"math"
	"sort"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func resolveDeviation(args []types.Type) (Signature, bool) {
	signature := collection{ofValues: appendDeviation}.signature([]types.Type{types.Double}, types.Double)
	signature.OfRanked = func(values Ranked, _ []*vector.Vector, _ int, out *vector.Vector) {
		if values.Len() == 0 {
			out.AppendNull()
			return
		}
		median := quantile(values, whole/2, true).Float
		if math.IsNaN(median - median) {
			// At least half of the values are that same infinity or NaN, whose distance from it is NaN.
			out.AppendValue(types.FloatValue(math.NaN()))
			return
		}
		out.AppendValue(quantile(distances{values, median}, whole/2, true))
	}
	return signature, len(args) == 1 && isNumber(args[0])
}

func appendDeviation(_ *collector, values *ranking, out *vector.Vector) {
	if values.Len() == 0 {
		out.AppendNull()
		return
	}
	median := quantile(values, whole/2, true).Float
	for i, x := range values.values.Floats {
		values.values.Floats[i] = math.Abs(x - median)
	}
	out.AppendValue(quantile(newRanking(values.values), whole/2, true))
}

// distances ranks how far some values lie from their median, and looks at few of them to do so.
type distances struct {
	byRank
	median float64
}

// At finds the rank+1 values that are nearest, which are neighbours in order, and takes the further of their ends.
func (d distances) At(rank int) types.Value {
	offset := func(at int) float64 { return d.byRank.At(at).Float - d.median }
	first := sort.Search(d.Len()-rank-1, func(first int) bool {
		return vector.CompareFloats(offset(first+rank+1), -offset(first)) >= 0
	})
	return types.FloatValue(max(math.Abs(offset(first)), math.Abs(offset(first+rank))))
}
