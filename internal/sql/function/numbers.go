package function

import (
	"fmt"
	"math"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
)

func numbers() []*Scalar {
	notPositive := func(x float64) bool { return x <= 0 }
	return []*Scalar{
		{Name: "abs", Usage: "abs(x)", Help: "The absolute value.", Example: "abs(-2.5)", Result: "2.5",
			overloads: []overload{
				{oneNumber, always(flipSigns(true))}, {takes(types.Interval, types.Interval), always(flipSigns(true))},
				{takes(types.CalendarInterval, types.CalendarInterval), flippingIntervals(true)},
			}},
		{Name: "sign", Usage: "sign(x)", Help: "-1, 0 or 1.", Example: "sign(-0.3)", Result: "-1",
			overloads: []overload{{
				func(args []Arg) ([]types.Type, types.Type, bool) {
					params, _, ok := oneNumber(args)
					return params, types.BigInt, ok
				},
				intOf(func(args columns, i int) int64 { return signOf(args[0], i) }),
			}}},
		{Name: "round", Usage: "round(x [, digits])",
			Help:    "The nearest number with so many decimals; halves go away from zero.",
			Example: "round(2.345, 2)", Result: "2.35", overloads: rounding(math.Round, halfAway)},
		{Name: "trunc", Aliases: []string{"truncate"}, Usage: "trunc(x [, digits]), trunc(date, unit)",
			Help:    "Rounds towards zero; or cuts a date to its 'YYYY', 'Q' or 'MM'.",
			Example: "trunc(-2.7)", Result: "-2", DateArgs: map[int]int{2: 1},
			overloads: append(rounding(math.Trunc, func(_, _, _ int128.Int) int { return 0 }), truncateDate())},
		{Name: "round_even", Aliases: []string{"bround", "roundbankers"}, Usage: "round_even(x [, digits])",
			Help:    "As round, with halves going to the even neighbour.",
			Example: "round_even(2.345, 2)", Result: "2.34", overloads: rounding(math.RoundToEven, halfToEven)},
		{Name: "floor", Usage: "floor(x [, digits])", Help: "Rounds down.", Example: "floor(-2.5)", Result: "-3",
			overloads: rounding(math.Floor, func(_, rest, _ int128.Int) int { return min(rest.Sign(), 0) })},
		{Name: "ceil", Aliases: []string{"ceiling"}, Usage: "ceil(x [, digits])", Help: "Rounds up.",
			Example: "ceil(2.1)", Result: "3",
			overloads: rounding(math.Ceil, func(_, rest, _ int128.Int) int { return max(rest.Sign(), 0) })},
		{Name: "sqrt", Usage: "sqrt(x)", Help: "The square root.", Example: "sqrt(6.25)", Result: "2.5",
			overloads: ofDouble(math.Sqrt, "square root", func(x float64) bool { return x < 0 })},
		{Name: "exp", Usage: "exp(x)", Help: "e to the power x.", Example: "exp(0)", Result: "1.0",
			overloads: ofDouble(math.Exp, "", nil)},
		{Name: "ln", Usage: "ln(x)", Help: "The natural logarithm.", Example: "ln(1)", Result: "0.0",
			overloads: ofDouble(math.Log, "logarithm", notPositive)},
		{Name: "log2", Usage: "log2(x)", Help: "The logarithm to base 2.", Example: "log2(8)", Result: "3.0",
			overloads: ofDouble(math.Log2, "logarithm", notPositive)},
		{Name: "log10", Usage: "log10(x)", Help: "The logarithm to base 10.", Example: "log10(1000)", Result: "3.0",
			overloads: ofDouble(log10, "logarithm", notPositive)},
		{Name: "pow", Aliases: []string{"power"}, Usage: "pow(x, y)", Help: "x to the power y.",
			Example: "pow(2, 10)", Result: "1024.0", overloads: ofDoubles(math.Pow)},
	}
}

// log10 is exact at the powers of ten, where math.Log10 can fall just short and spoil a floor.
func log10(x float64) float64 {
	log := math.Log10(x)
	if whole := math.Round(log); math.Abs(whole) < 300 && math.Pow10(int(whole)) == x {
		return whole
	}
	return log
}

func signOf(v column, i int) int64 {
	if v.Type.IsFloating() {
		return truth(v.Floats[i] > 0) - truth(v.Floats[i] < 0)
	}
	return int64(v.Unscaled(i).Sign())
}

// ofDouble makes the overloads of a function of one DOUBLE, which refuses values outside its domain.
func ofDouble(f func(float64) float64, name string, outside func(float64) bool) []overload {
	b := always(eachRow(func(args columns, i int, out column) error {
		if outside != nil && outside(args[0].Floats[i]) {
			return fmt.Errorf("cannot take the %s of %s", name, args[0].Value(i))
		}
		out.Floats[i] = f(args[0].Floats[i])
		return nil
	}))
	if outside == nil {
		b = safe(b)
	}
	return []overload{{takes(types.Double, types.Double), b}}
}
