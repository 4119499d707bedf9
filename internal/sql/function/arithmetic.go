package function

import (
	"fmt"
	"math"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
)

func arithmetic() []*Scalar {
	ints := takes(types.BigInt, types.BigInt, types.BigInt)
	floats := takes(types.Double, types.Double, types.Double)
	return []*Scalar{
		{Name: "+", Aliases: []string{"add"}, Usage: "x + y", Help: "The sum; or a date some days later.",
			Example: "0.1 + 0.2", Result: "0.3",
			overloads: append([]overload{
				{ints, always(addInts)},
				{alignedDecimals(1), always(addDecimals("+"))},
				{floats, always(floatOperator("+"))},
				{takes(types.Date, types.Date, types.BigInt), always(shiftDates(0, 1))},
				{takes(types.Date, types.BigInt, types.Date), always(shiftDates(1, 1))},
			}, intervalSums()...)},
		{Name: "-", Aliases: []string{"subtract"}, Usage: "x - y",
			Help: "The difference; or a date some days earlier; or the days between two dates; " +
				"or the INTERVAL between two times.",
			Example: "DATE '2025-03-01' - DATE '2025-02-01'", Result: "28",
			overloads: append([]overload{
				{ints, always(subtractInts)},
				{alignedDecimals(1), always(addDecimals("-"))},
				{floats, always(floatOperator("-"))},
				{takes(types.Date, types.Date, types.BigInt), always(shiftDates(0, -1))},
				{takes(types.BigInt, types.Date, types.Date), always(subtractInts)},
			}, intervalDifferences()...)},
		{Name: "*", Aliases: []string{"multiply"}, Usage: "x * y", Help: "The product.",
			Example: "1.5 * 0.25", Result: "0.375",
			overloads: append([]overload{
				{ints, always(multiplyInts)},
				{decimalFactors, always(multiplyDecimals)},
				{floats, always(floatOperator("*"))},
			}, intervalProducts()...)},
		{Name: "/", Usage: "x / y", Help: "The quotient, as a DOUBLE; or a share of an INTERVAL. NULL if y is 0.",
			Example: "7 / 2", Result: "3.5",
			overloads: append([]overload{{floats, always(divideFloats("/", func(x, y float64) float64 {
				return x / y
			}))}}, intervalQuotients()...)},
		{Name: "//", Aliases: []string{"div"}, Usage: "x // y",
			Help:    "The quotient without its fraction. NULL if y is 0.",
			Example: "-7 // 2", Result: "-3",
			overloads: []overload{
				{ints, always(divideInts(false))},
				{wholeQuotient, always(divideDecimals(false))},
				{floats, always(divideFloats("//", func(x, y float64) float64 { return math.Trunc(x / y) }))},
			}},
		{Name: "%", Aliases: []string{"mod"}, Usage: "x % y",
			Help:    "The remainder, with the sign of x. NULL if y is 0.",
			Example: "-7 % 2", Result: "-1",
			overloads: []overload{
				{ints, always(divideInts(true))},
				{alignedDecimals(0), always(divideDecimals(true))},
				{floats, always(divideFloats("%", math.Mod))},
			}},
		{Name: "positive", Usage: "positive(x)", Help: "x itself.", Example: "positive(-3)", Result: "-3",
			Expansions: ByArity{1: "a"}},
		{Name: "negate", Aliases: []string{"negative"}, Usage: "-x", Help: "The opposite.",
			Example: "-(2 - 5)", Result: "3",
			overloads: []overload{
				{oneNumber, always(flipSigns(false))},
				{takes(types.Interval, types.Interval), always(flipSigns(false))},
				{takes(types.CalendarInterval, types.CalendarInterval), flippingIntervals(false)},
			}},
	}
}

func overflow(op string, args columns, i int, out column) error {
	return fmt.Errorf("overflow: %s %s %s is out of range for %s", args[0].Value(i), op, args[1].Value(i), out.Type)
}

func addInts(args columns, out column) error {
	xs, ys := args[0].Ints, args[1].Ints
	for i := range out.Ints {
		sum := xs[i] + ys[i]
		if (xs[i]^sum)&(ys[i]^sum) < 0 && !out.IsNull(i) {
			return overflow("+", args, i, out)
		}
		out.Ints[i] = sum
	}
	return nil
}

func subtractInts(args columns, out column) error {
	xs, ys := args[0].Ints, args[1].Ints
	for i := range out.Ints {
		difference := xs[i] - ys[i]
		if (xs[i]^ys[i])&(xs[i]^difference) < 0 && !out.IsNull(i) {
			return overflow("-", args, i, out)
		}
		out.Ints[i] = difference
	}
	return nil
}

func multiplyInts(args columns, out column) error {
	xs, ys := args[0].Ints, args[1].Ints
	for i := range out.Ints {
		product, ok := int128.Product(xs[i], ys[i]).Int64()
		if !ok && !out.IsNull(i) {
			return overflow("*", args, i, out)
		}
		out.Ints[i] = product
	}
	return nil
}

func divideInts(remainder bool) Kernel {
	return func(args columns, out column) error {
		xs, ys := args[0].Ints, args[1].Ints
		for i := range out.Ints {
			switch {
			case ys[i] == 0:
				out.SetNull(i)
			case remainder:
				out.Ints[i] = xs[i] % ys[i]
			case ys[i] == -1 && xs[i] == math.MinInt64 && !out.IsNull(i):
				return overflow("//", args, i, out)
			default:
				out.Ints[i] = xs[i] / ys[i]
			}
		}
		return nil
	}
}

func floatOperator(op string) Kernel {
	return func(args columns, out column) error {
		xs, ys := args[0].Floats, args[1].Floats
		switch op {
		case "+":
			for i := range out.Floats {
				out.Floats[i] = xs[i] + ys[i]
			}
		case "-":
			for i := range out.Floats {
				out.Floats[i] = xs[i] - ys[i]
			}
		default:
			for i := range out.Floats {
				out.Floats[i] = xs[i] * ys[i]
			}
		}
		return checkFinite(op, args, out)
	}
}

func divideFloats(op string, f func(x, y float64) float64) Kernel {
	return func(args columns, out column) error {
		for i, y := range args[1].Floats {
			out.Floats[i] = f(args[0].Floats[i], y)
			if y == 0 {
				out.SetNull(i)
			}
		}
		return checkFinite(op, args, out)
	}
}

// checkFinite reports an infinity that came of finite operands.
func checkFinite(op string, args columns, out column) error {
	for i, f := range out.Floats {
		if math.Abs(f) > math.MaxFloat64 && !out.IsNull(i) &&
			!math.IsInf(args[0].Floats[i], 0) && !math.IsInf(args[1].Floats[i], 0) {
			return overflow(op, args, i, out)
		}
	}
	return nil
}

// oneNumber matches a number, and gives its type.
func oneNumber(args []Arg) ([]types.Type, types.Type, bool) {
	if len(args) == 1 && args[0].Type.IsNumber() {
		return typesOf(args), args[0].Type, true
	}
	return takes(types.BigInt, types.BigInt)(args)
}

// flipSigns negates every value, or only the negative ones.
func flipSigns(onlyNegative bool) Kernel {
	return func(args columns, out column) error {
		for i, n := range args[0].Ints {
			if n == math.MinInt64 && !out.IsNull(i) {
				return fmt.Errorf("overflow: the opposite of %s is out of range for %s", args[0].Value(i), out.Type)
			}
			out.Ints[i] = -n
			if onlyNegative {
				out.Ints[i] = max(n, -n)
			}
		}
		for i, f := range args[0].Floats {
			out.Floats[i] = -f
			if onlyNegative {
				out.Floats[i] = math.Abs(f)
			}
		}
		for i, n := range args[0].Wides {
			out.Wides[i] = n.Neg()
			if onlyNegative {
				out.Wides[i] = n.Abs()
			}
		}
		return nil
	}
}
