package aggregate

import (
	"math"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// shape is a mean, and the sums of the second to fourth powers of the deviations from it (Pébay).
// As in moments, the mean is relative to the group's first value.
type shape struct{ count, base, mean, m2, m3, m4 float64 }

func (s *shape) fields() []*float64 {
	return []*float64{&s.count, &s.base, &s.mean, &s.m2, &s.m3, &s.m4}
}

func (s *shape) merge(other shape) {
	if s.count == 0 {
		*s = other
		return
	}
	count, d := s.count+other.count, (other.base-s.base)+(other.mean-s.mean)
	a, b := s.count/count, other.count/count
	spread := d * d * a * b * count
	s.m4 += other.m4 + spread*d*d*(a*a-a*b+b*b) + 6*d*d*(a*a*other.m2+b*b*s.m2) + 4*d*(a*other.m3-b*s.m3)
	s.m3 += other.m3 + spread*d*(a-b) + 3*d*(a*other.m2-b*s.m2)
	s.m2 += other.m2 + spread
	s.count, s.mean = count, s.mean+d*b
}

func skewness(s shape) (float64, bool) {
	n := s.count
	return n * math.Sqrt(n-1) / (n - 2) * s.m3 / (s.m2 * math.Sqrt(s.m2)), n > 2 && s.m2 != 0
}

func kurtosis(s shape) (float64, bool) {
	n := s.count
	return (n - 1) * ((n+1)*n*s.m4/(s.m2*s.m2) - 3*(n-1)) / ((n - 2) * (n - 3)), n > 3 && s.m2 != 0
}

func populationKurtosis(s shape) (float64, bool) { return s.count*s.m4/(s.m2*s.m2) - 3, s.m2 != 0 }

func resolveShape(finish func(shape) (float64, bool)) resolver {
	return func(args []types.Type) (Signature, bool) {
		return Signature{Params: []types.Type{types.Double}, State: slices.Repeat([]types.Type{types.Double}, 6),
				Result: types.Double,
				New: func() Accumulator {
					return shapeSum{newFloatStates((*shape).fields, (*shape).merge, finish)}
				}},
			len(args) == 1 && isNumber(args[0])
	}
}

type shapeSum struct{ *floatStates[shape] }

func (s shapeSum) Update(groups []int32, args []*vector.Vector) {
	for i, g := range groups {
		if !args[0].IsNull(i) {
			s.of[g].merge(shape{count: 1, base: args[0].Floats[i]})
		}
	}
}
