package aggregate

import (
	"errors"
	"math"
	"math/big"
	"math/bits"

	"mrq/internal/data/int128"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/prefetch"
)

func resolveSum(mean bool) resolver {
	return func(args []types.Type) (Signature, bool) {
		if len(args) != 1 {
			return Signature{}, false
		}
		t := args[0]
		if t == types.Null || t == types.Boolean {
			t = types.BigInt
		}
		if t == types.Date {
			t = types.Timestamp
		}
		if t == types.Float {
			t = types.Double
		}
		s := Signature{Params: []types.Type{t}, Result: t}
		if t == types.Double {
			s.State = []types.Type{types.Double, types.Double, types.BigInt}
			s.New = func() Accumulator { return &floatSum{fixedStates[floatTotal]{stateSize: 24}, mean} }
			return s, true
		}
		sum := exactSum{fixedStates: fixedStates[exactTotal]{stateSize: 24}, scale: int(t.Scale), mean: mean}
		s.State = []types.Type{types.Decimal(types.MaxPrecision, 0)}
		if sum.counted = mean || t.Layout() == types.Wides; sum.counted {
			s.State = append(s.State, types.BigInt, types.BigInt)
		}
		s.New = func() Accumulator { fresh := sum; return &fresh }
		switch {
		case t.IsInterval(), mean && t.IsTemporal():
			return s, true
		case mean:
			s.Result = types.Double
		case t != types.BigInt:
			s.Result = types.Decimal(types.MaxPrecision, int(t.Scale))
		}
		return s, t.IsNumber()
	}
}

type exactTotal struct {
	sum   int128.Int
	count int64
}

// exactSum adds in 128 bits, which no number of int64s can overflow. Wide inputs can, and whether
// they do depends on the order of the rows; so the wraps are counted, and only the total must fit.
type exactSum struct {
	fixedStates[exactTotal]
	wraps   map[int32]int64
	scale   int
	mean    bool
	counted bool // the state has the count and the wraps; if not, it is the sum alone, or NULL
}

func (s *exactSum) Reset() {
	s.fixedStates.Reset()
	s.wraps = nil
}

func (s *exactSum) wrapped(group int32, times int64) {
	if s.wraps == nil {
		s.wraps = map[int32]int64{}
	}
	s.wraps[group] += times
}

func (s *exactSum) Update(groups []int32, args []*vector.Vector) {
	v, totals := args[0], s.of
	prefetch.Items(totals, groups)
	wides := v.Wides
	switch {
	case v.HasNulls():
		addPresentInts(totals, groups, v.Ints, v.Nulls)
	case len(wides) > 0:
		wides = wides[addWides(totals, groups, wides):]
	default:
		addInts(totals, groups, v.Ints)
	}
	for i := len(v.Wides) - len(wides); i < len(v.Wides); i++ {
		if !v.IsNull(i) {
			total := &totals[groups[i]]
			sum, wrap := total.sum.AddCarry(v.Wides[i])
			total.sum, total.count = sum, total.count+1
			if wrap != 0 {
				s.wrapped(groups[i], wrap)
			}
		}
	}
}

// add leaves the high word alone unless it changes, which it does only where the sum passes zero or a multiple of 2^64.
func (t *exactTotal) add(n int64) {
	low, carry := bits.Add64(t.sum.Lo, uint64(n), 0)
	t.sum.Lo, t.count = low, t.count+1
	if high := int64(carry) + n>>63; high != 0 {
		t.sum.Hi += high
	}
}

func addInts(totals []exactTotal, groups []int32, values []int64) {
	if len(totals) == 1 {
		sum := totals[0].sum
		for _, n := range values {
			sum = sum.Add(int128.From(n))
		}
		totals[0] = exactTotal{sum, totals[0].count + int64(len(values))}
		return
	}
	if len(totals) <= fewGroups && addInBatch(totals, groups, values) {
		return
	}
	for i, g := range groups[:len(values)] {
		totals[g].add(values[i])
	}
}

// addPresentInts first leaves out the NULLs, with no branch on them. A CASE makes them of many rows, in no pattern.
func addPresentInts(totals []exactTotal, groups []int32, values []int64, nulls []bool) {
	const most = 256
	var present [most]uint8
	for len(values) > 0 {
		rows, count := min(len(values), most), 0
		for i, null := range nulls[:rows] {
			present[uint8(count)] = uint8(i)
			count += oneIf(!null)
		}
		for _, i := range present[:count] {
			totals[groups[i]].add(values[i])
		}
		groups, values, nulls = groups[rows:], values[rows:], nulls[rows:]
	}
}

// addWides adds values until one would wrap its total, and returns how many it added.
func addWides(totals []exactTotal, groups []int32, values []int128.Int) int {
	for i, g := range groups[:len(values)] {
		total := &totals[g]
		sum, wrap := total.sum.AddCarry(values[i])
		if wrap != 0 {
			return i
		}
		total.sum, total.count = sum, total.count+1
	}
	return len(values)
}

func (s *exactSum) Merge(groups []int32, state []*vector.Vector) {
	s.Update(groups, state)
	if !s.counted {
		return
	}
	for i, g := range groups {
		s.of[g].count += state[1].Ints[i] - 1
		if state[2].Ints[i] != 0 {
			s.wrapped(g, state[2].Ints[i])
		}
	}
}

func (s *exactSum) Absorb(into []int32, from Accumulator, groups []int32) {
	other := from.(*exactSum)
	for i, g := range into {
		total, more := &s.of[g], &other.of[groups[i]]
		sum, wrap := total.sum.AddCarry(more.sum)
		total.sum, total.count = sum, total.count+more.count
		if wrap != 0 || other.wraps != nil {
			s.wrapped(g, wrap+other.wraps[groups[i]])
		}
	}
}

func (s *exactSum) State(groups []int32, out []*vector.Vector) {
	resize(out, len(groups))
	for i, g := range groups {
		out[0].Wides[i] = s.of[g].sum
		if s.counted {
			out[1].Ints[i], out[2].Ints[i] = s.of[g].count, s.wraps[g]
		} else if s.of[g].count == 0 {
			out[0].SetNull(i)
		}
	}
}

var (
	errBigIntSum   = errors.New("overflow: a sum is out of range for BIGINT; cast its argument to DECIMAL(38, 0)")
	errIntervalSum = errors.New("overflow: a sum is out of range for INTERVAL")
	errDecimalSum  = errors.New("overflow: a sum has more than 38 digits")
)

func (s *exactSum) Result(groups []int32, out *vector.Vector) error {
	out.Resize(len(groups))
	for i, g := range groups {
		total := s.of[g]
		switch _, narrow := total.sum.Int64(); {
		case total.count == 0:
			out.SetNull(i)
		case out.Type == types.CalendarInterval:
			sum, fits := lexical.UnpackInterval(total.sum)
			if !fits || s.wraps[g] != 0 {
				return errIntervalSum
			}
			if s.mean {
				sum = sum.Divide(total.count)
			}
			out.Wides[i], _ = sum.Pack()
		case s.mean && out.Type.IsTemporal():
			mean, _ := total.sum.QuoRem(int128.From(total.count))
			out.SetUnscaled(i, mean)
		case out.Type == types.Interval && !narrow:
			return errIntervalSum
		case s.mean:
			out.Floats[i] = s.average(total, s.wraps[g])
		case out.Type == types.BigInt && !narrow:
			return errBigIntSum
		case s.wraps[g] != 0 || !total.sum.Fits(types.MaxPrecision):
			return errDecimalSum
		default:
			out.SetUnscaled(i, total.sum)
		}
	}
	return nil
}

// average rounds once, so the mean of equal values is that value.
func (s *exactSum) average(total exactTotal, wraps int64) float64 {
	const exact = 1 << 53
	divisor := float64(total.count) * math.Pow10(s.scale)
	if n, ok := total.sum.Int64(); ok && wraps == 0 && -exact < n && n < exact && divisor < exact {
		return float64(n) / divisor
	}
	sum, count := big.NewInt(wraps), big.NewInt(total.count)
	sum.Lsh(sum, 128).Add(sum, total.sum.Big())
	mean, _ := new(big.Rat).SetFrac(sum, count.Mul(count, int128.Pow10[s.scale].Big())).Float64()
	return mean
}

type floatTotal struct {
	sum, lost float64
	count     int64
}

// add keeps what rounding loses (Knuth's two-sum), so that the order of rows barely matters.
func (t *floatTotal) add(x float64) {
	sum := t.sum + x
	added := sum - t.sum
	t.lost += (t.sum - (sum - added)) + (x - added)
	t.sum = sum
}

type floatSum struct {
	fixedStates[floatTotal]
	mean bool
}

func (s *floatSum) Update(groups []int32, args []*vector.Vector) {
	totals, values, nulls := s.of, args[0].Floats, args[0].Nulls
	prefetch.Items(totals, groups)
	for i, x := range values[:len(groups)] {
		if i >= len(nulls) || !nulls[i] {
			total := &totals[groups[i]]
			total.add(x)
			total.count++
		}
	}
}

func (s *floatSum) Merge(groups []int32, state []*vector.Vector) {
	for i, g := range groups {
		total := &s.of[g]
		total.add(state[0].Floats[i])
		total.lost += state[1].Floats[i]
		total.count += state[2].Ints[i]
	}
}

func (s *floatSum) State(groups []int32, out []*vector.Vector) {
	resize(out, len(groups))
	for i, g := range groups {
		out[0].Floats[i], out[1].Floats[i], out[2].Ints[i] = s.of[g].sum, s.of[g].lost, s.of[g].count
	}
}

func (s *floatSum) Result(groups []int32, out *vector.Vector) error {
	out.Resize(len(groups))
	for i, g := range groups {
		total := s.of[g]
		// Once an infinity is in the sum, the correction is NaN.
		out.Floats[i] = total.sum
		if !math.IsNaN(total.lost) {
			out.Floats[i] += total.lost
		}
		if total.count == 0 {
			out.SetNull(i)
		} else if s.mean {
			out.Floats[i] /= float64(total.count)
		}
	}
	return nil
}
