package aggregate

import (
	"math"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/prefetch"
)

// moments is the means of y and x, and the sums of the squares and products of their deviations.
// Unlike plain sums of squares, these lose nothing where the spread is small beside the mean
// (Welford; Chan, Golub and LeVeque). Each mean is relative to the group's first value, which
// keeps its digits for the spread too. With one argument, that is y.
type moments struct {
	count            float64
	baseY, meanY, yy float64
	baseX, meanX, xx float64
	xy               float64
}

func (m *moments) fields() []*float64 {
	return []*float64{&m.count, &m.baseY, &m.meanY, &m.yy, &m.baseX, &m.meanX, &m.xx, &m.xy}
}

func (m *moments) merge(other moments) {
	if m.count == 0 {
		*m = other
		return
	}
	dy, dx := (other.baseY-m.baseY)+(other.meanY-m.meanY), (other.baseX-m.baseX)+(other.meanX-m.meanX)
	share := other.count / (m.count + other.count)
	weight := m.count * share
	m.count, m.meanY, m.meanX = m.count+other.count, m.meanY+dy*share, m.meanX+dx*share
	m.yy += other.yy + dy*dy*weight
	m.xx += other.xx + dx*dx*weight
	m.xy += other.xy + dx*dy*weight
}

// statistic reports false where the answer is NULL.
type statistic func(m moments) (float64, bool)

func variance(lost float64) statistic {
	return func(m moments) (float64, bool) { return m.yy / (m.count - lost), m.count > lost }
}

func deviation(lost float64) statistic {
	return func(m moments) (float64, bool) { return math.Sqrt(m.yy / (m.count - lost)), m.count > lost }
}

func covariance(lost float64) statistic {
	return func(m moments) (float64, bool) { return m.xy / (m.count - lost), m.count > lost }
}

// ofSome makes a statistic that is NULL only where there are no rows.
func ofSome(value func(m moments) float64) statistic {
	return func(m moments) (float64, bool) { return value(m), m.count > 0 }
}

func correlation(m moments) (float64, bool) {
	return max(min(m.xy/(math.Sqrt(m.xx)*math.Sqrt(m.yy)), 1), -1), m.count > 0
}

func slope(m moments) (float64, bool) { return m.xy / m.xx, m.count > 0 }

func intercept(m moments) (float64, bool) {
	return m.baseY + m.meanY - m.xy/m.xx*(m.baseX+m.meanX), m.xx != 0
}

func determination(m moments) (float64, bool) {
	r, _ := correlation(m)
	if m.yy == 0 {
		r = 1
	}
	return r * r, m.xx != 0
}

func resolveMoments(arity int, finish statistic) resolver {
	return func(args []types.Type) (Signature, bool) {
		doubles := slices.Repeat([]types.Type{types.Double}, 4*arity)
		return Signature{Params: doubles[:arity:arity], State: doubles, Result: types.Double,
				New: func() Accumulator {
					return momentSum{newFloatStates((*moments).fields, (*moments).merge, finish)}
				}},
			len(args) == arity && isNumber(args[0]) && isNumber(args[arity-1])
	}
}

func isNumber(t types.Type) bool { return t.IsNumber() || t == types.Null }

type momentSum struct{ *floatStates[moments] }

func (s momentSum) Update(groups []int32, args []*vector.Vector) {
	ys, xs, all := args[0], args[len(args)-1], s.of
	prefetch.Items(all, groups)
	for i, g := range groups {
		if ys.IsNull(i) || xs.IsNull(i) {
			continue
		}
		// The deviation of an infinity from itself is NaN, as the variance must then be.
		m, y, x := &all[g], ys.Floats[i], xs.Floats[i]
		if m.count == 0 {
			*m = moments{count: 1, baseY: y, baseX: x, yy: y * 0, xx: x * 0, xy: y*0 + x*0}
			continue
		}
		// This is merge, of a single row.
		dy, dx, share := (y-m.baseY)-m.meanY, (x-m.baseX)-m.meanX, 1/(m.count+1)
		weight := m.count * share
		m.count, m.meanY, m.meanX = m.count+1, m.meanY+dy*share, m.meanX+dx*share
		m.yy += y*0 + dy*dy*weight
		m.xx += x*0 + dx*dx*weight
		m.xy += y*0 + x*0 + dx*dy*weight
	}
}
