package aggregate

import (
	"math/big"

	"mrq/internal/data/int128"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// FractionType holds a quantile's fraction exactly, so that 0.1 of 30 rows is 3 and not a little
// more. A negative fraction counts from the top.
var FractionType = types.Decimal(types.NarrowPrecision, fractionDigits)

// Half is the fraction of a median.
var Half = types.Value{Type: FractionType, Int: whole / 2}

const (
	fractionDigits = types.NarrowPrecision - 1
	whole          = int64(1e17)
)

// interpolated returns the types that a continuous quantile of t takes and gives.
func interpolated(t types.Type) (param, result types.Type, ok bool) {
	switch {
	case t == types.BigInt || t == types.Null:
		return types.BigInt, types.Double, true
	case t.IsTime():
		return types.Timestamp, types.Timestamp, true
	}
	return t, t, t.IsNumber() || t.IsTemporal()
}

func resolveMedian(args []types.Type) (Signature, bool) {
	if len(args) != 1 {
		return Signature{}, false
	}
	param, result, continuous := interpolated(args[0])
	median := func(values byRank, _ types.Value) types.Value { return quantile(values, whole/2, continuous) }
	return ofRanks([]types.Type{param}, result, median), true
}

// ofRanks returns the signature of an aggregate that picks values by their ranks, of which there is at least one.
// It is given the call's second argument, which is a constant, if there is one.
func ofRanks(
	params []types.Type, result types.Type, answer func(values byRank, constant types.Value) types.Value,
) Signature {
	constants := len(params) - 1
	signature := collection{constants: constants, ofValues: func(c *collector, values *ranking, out *vector.Vector) {
		var constant types.Value
		switch {
		case values.Len() == 0:
			out.AppendNull()
			return
		case constants > 0:
			constant = c.known[0]
		}
		out.AppendValue(answer(values, constant))
	}}.signature(params, result)
	signature.OfRanked = func(values Ranked, args []*vector.Vector, row int, out *vector.Vector) {
		var constant types.Value
		switch {
		case values.Len() == 0:
			out.AppendNull()
			return
		case constants > 0:
			constant = args[1].Value(row)
		}
		out.AppendValue(answer(values, constant))
	}
	return signature
}

func resolvePercentile(args []types.Type) (Signature, bool) {
	if len(args) != 2 || !isNumber(args[0]) {
		return Signature{}, false
	}
	return resolveQuantile(true)([]types.Type{types.Double, args[1]})
}

func resolveQuantile(continuous bool) resolver {
	return func(args []types.Type) (Signature, bool) {
		if len(args) != 2 || args[1] != FractionType && args[1] != types.ArrayOf(FractionType) {
			return Signature{}, false
		}
		param, result, ok := args[0], args[0], true
		if continuous {
			param, result, ok = interpolated(param)
		}
		if args[1] != FractionType {
			result = types.ArrayOf(result)
		}
		return ofRanks([]types.Type{param, args[1]}, result, func(values byRank, fractions types.Value) (answer types.Value) {
			if fractions.Type == FractionType {
				answer = quantile(values, fractions.Int, continuous)
			}
			for _, fraction := range fractions.List {
				answer.List = append(answer.List, quantile(values, fraction.Int, continuous))
			}
			return answer
		}), ok
	}
}

// byRank is the part of Ranked that a quantile needs.
type byRank interface {
	Len() int
	At(rank int) types.Value
}

func quantile(r byRank, fraction int64, continuous bool) types.Value {
	count := r.Len()
	scaled := func(n int, fraction int64) (rank int, rest int64) {
		quotient, remainder := int128.Product(int64(n), fraction).QuoRem(int128.From(whole))
		return int(quotient.Lo), int64(remainder.Lo)
	}
	if !continuous {
		rank, rest := scaled(count, max(fraction, -fraction))
		if rest == 0 {
			rank = max(rank-1, 0)
		}
		if fraction < 0 {
			rank = count - 1 - rank
		}
		return r.At(rank)
	}
	if fraction < 0 {
		fraction += whole
	}
	rank, rest := scaled(count-1, fraction)
	low := r.At(rank)
	if rest == 0 {
		return between(low, low, 0)
	}
	return between(low, r.At(rank+1), rest)
}

// between returns the value that is a fraction of the way from low to high. An exact one is rounded down.
func between(low, high types.Value, fraction int64) types.Value {
	if low.Type == types.CalendarInterval {
		return betweenIntervals(low, high, fraction)
	}
	if low.Type == types.BigInt {
		low, high = types.FloatValue(float64(low.Int)), types.FloatValue(float64(high.Int))
	}
	if low.Type.IsFloating() {
		if fraction != 0 && low.Float != high.Float {
			share := float64(fraction) / float64(whole)
			low.Float = low.Float*(1-share) + high.Float*share
		}
		if low.Type == types.Float {
			low.Float = float64(float32(low.Float))
		}
		return low
	}
	if low.Type.Layout() == types.Ints {
		step, _ := int128.Product(high.Int, fraction).Add(int128.Product(low.Int, -fraction)).QuoRem(int128.From(whole))
		low.Int += int64(step.Lo)
		return low
	}
	n := new(big.Int).Sub(high.Wide.Big(), low.Wide.Big())
	n.Mul(n, big.NewInt(fraction)).Quo(n, big.NewInt(whole))
	low.Wide, _ = int128.FromBig(n.Add(n, low.Wide.Big()))
	return low
}

// betweenIntervals keeps the months of low, and adds its share of the difference as days.
func betweenIntervals(low, high types.Value, fraction int64) types.Value {
	lengthOf := func(v types.Value) types.Value {
		return types.Value{Type: types.Interval, Int: lexical.PackedLength(v.Wide)}
	}
	low.Wide.Hi += between(lengthOf(low), lengthOf(high), fraction).Int - lengthOf(low).Int
	return low
}
