package function

import (
	"fmt"
	"math"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
)

func maths() []*Scalar {
	plain := func(name, help, example, result string, f func(float64) float64) *Scalar {
		return &Scalar{
			Name: name, Usage: name + "(x)", Help: help, Example: example, Result: result,
			overloads: ofDouble(f, "", nil),
		}
	}
	beyondOne := func(x float64) bool { return math.Abs(x) > 1 }
	isZero := func(x float64) bool { return x == 0 }
	test := func(name, help, result string, f func(float64) bool) *Scalar {
		return &Scalar{Name: name, Usage: name + "(x)", Help: help,
			Example: name + "(CAST('NaN' AS DOUBLE))", Result: result,
			overloads: []overload{{takes(types.Boolean, types.Double), boolOf(func(args columns, i int) bool {
				return f(args[0].Floats[i])
			})}}}
	}
	return []*Scalar{
		{Name: "even", Usage: "even(x)", Help: "Rounds away from zero to an even number.", Example: "even(2.1)", Result: "4.0",
			Expansions: ByArity{1: "ceil(abs(CAST(a AS DOUBLE)) / 2) * if(a < 0, -2, 2)"}},
		{Name: "log", Usage: "log([base,] x)", Help: "The logarithm, to base 10 unless one is given.",
			Example: "log(2, 8)", Result: "3.0",
			Expansions: ByArity{1: "log10(a)", 2: "log10(b) / log10(a)"}},
		plain("cbrt", "The cube root.", "cbrt(-27)", "-3.0", math.Cbrt),
		{Name: "pi", Usage: "pi()", Help: "Half a turn, in radians.", Example: "round(pi(), 2)", Result: "3.14",
			Expansions: ByArity{0: "acos(-1)"}},
		{Name: "e", Usage: "e()", Help: "The base of natural logarithms.", Example: "round(e(), 2)", Result: "2.72",
			Expansions: ByArity{0: "exp(1)"}},
		plain("degrees", "Radians as degrees.", "degrees(pi())", "180.0", func(x float64) float64 {
			return x * (180 / math.Pi)
		}),
		plain("radians", "Degrees as radians.", "radians(180) / pi()", "1.0", func(x float64) float64 {
			return x * (math.Pi / 180)
		}),
		plain("sin", "The sine.", "sin(pi() / 2)", "1.0", math.Sin),
		plain("cos", "The cosine.", "cos(0)", "1.0", math.Cos),
		plain("tan", "The tangent.", "round(tan(pi() / 4), 3)", "1.0", math.Tan),
		{Name: "asin", Usage: "asin(x)", Help: "The angle with a sine.", Example: "degrees(asin(1))", Result: "90.0",
			overloads: ofDouble(math.Asin, "arcsine", beyondOne)},
		{Name: "acos", Usage: "acos(x)", Help: "The angle with a cosine.", Example: "acos(1)", Result: "0.0",
			overloads: ofDouble(math.Acos, "arccosine", beyondOne)},
		plain("atan", "The angle with a tangent.", "degrees(atan(1))", "45.0", math.Atan),
		{Name: "atan2", Usage: "atan2(y, x)", Help: "The angle of a point.",
			Example: "degrees(atan2(1, 0))", Result: "90.0", overloads: ofDoubles(math.Atan2)},
		plain("sinh", "The hyperbolic sine.", "round(sinh(1), 3)", "1.175", math.Sinh),
		plain("cosh", "The hyperbolic cosine.", "cosh(0)", "1.0", math.Cosh),
		plain("tanh", "The hyperbolic tangent.", "tanh(100)", "1.0", math.Tanh),
		plain("asinh", "The inverse of sinh.", "asinh(0)", "0.0", math.Asinh),
		plain("acosh", "The inverse of cosh.", "acosh(1)", "0.0", math.Acosh),
		{Name: "atanh", Usage: "atanh(x)", Help: "The inverse of tanh.", Example: "atanh(1)", Result: "inf",
			overloads: ofDouble(math.Atanh, "inverse hyperbolic tangent", beyondOne)},
		{Name: "cot", Usage: "cot(x)", Help: "The cotangent.", Example: "round(cot(pi() / 4), 3)", Result: "1.0",
			overloads: ofDouble(func(x float64) float64 { return 1 / math.Tan(x) }, "cotangent", isZero)},
		{Name: "gamma", Usage: "gamma(x)", Help: "The factorial of x - 1, for any x but 0.",
			Example: "gamma(5)", Result: "24.0", overloads: ofDouble(math.Gamma, "gamma function", isZero)},
		{Name: "lgamma", Usage: "lgamma(x)", Help: "The natural logarithm of its size.",
			Example: "lgamma(2)", Result: "0.0", overloads: ofDouble(logGamma, "gamma function", isZero)},
		{Name: "nextafter", Usage: "nextafter(x, y)", Help: "The DOUBLE that is next to x, towards y.",
			Example: "nextafter(1, 2)", Result: "1.0000000000000002", overloads: ofDoubles(math.Nextafter)},
		{Name: "fdiv", Usage: "fdiv(x, y)", Help: "The quotient, rounded down, as a DOUBLE.",
			Example: "fdiv(-7, 3)", Result: "-3.0", Expansions: ByArity{2: "floor(CAST(a AS DOUBLE) / b)"}},
		{Name: "fmod", Usage: "fmod(x, y)", Help: "What that leaves.",
			Example: "fmod(-7, 3)", Result: "2.0", Expansions: ByArity{2: "a - b * fdiv(a, b)"}},
		test("signbit", "Whether x has a minus sign, as -0.0 does.", "false", math.Signbit),
		test("isnan", "Whether x is not a number.", "true", math.IsNaN),
		test("isinf", "Whether x is an infinity.", "false", func(x float64) bool { return math.IsInf(x, 0) }),
		test("isfinite", "Whether x is neither.", "false", func(x float64) bool {
			return math.Abs(x) <= math.MaxFloat64
		}),
		{Name: "pmod", Usage: "pmod(x, y)", Help: "The remainder, with the sign of y.",
			Example: "pmod(-7, 3)", Result: "2", Expansions: ByArity{2: "(a % b + b) % b"}},
		{Name: "gcd", Aliases: []string{"greatest_common_divisor"}, Usage: "gcd(m, n)",
			Help: "The greatest common divisor.", Example: "gcd(-12, 18)", Result: "6",
			overloads: ofIntegers("gcd", gcd)},
		{Name: "lcm", Aliases: []string{"least_common_multiple"}, Usage: "lcm(m, n)",
			Help: "The least common multiple.", Example: "lcm(4, 6)", Result: "12",
			Expansions: ByArity{2: "abs(a // greatest(gcd(a, b), 1) * b)"}},
		{Name: "factorial", Usage: "factorial(n)", Help: "The product of the numbers up to n, which is at most 20.",
			Example: "factorial(5)", Result: "120",
			overloads: []overload{{takes(types.BigInt, types.BigInt), always(eachRow(factorial))}}},
		{Name: "width_bucket", Usage: "width_bucket(x, low, high, n)",
			Help:    "Which of n equal buckets holds x, from 1; 0 below them and n + 1 above.",
			Example: "width_bucket(35, 0, 100, 10)", Result: "4",
			Expansions: ByArity{4: "CASE WHEN (a - b) / (c - b) IS NOT NULL AND d > 0 THEN " +
				"CAST(least(greatest(floor((a - b) * d / (c - b)) + 1, 0), d + 1) AS BIGINT) END"}},
		{Name: "random", Aliases: []string{"rand"}, Usage: "random([seed])",
			Help: "A DOUBLE from 0 up to 1. It follows from the row's place in its task and a seed, which is " +
				"drawn for each query unless it is given.",
			Example: "random() BETWEEN 0 AND 1", Result: "true"},
	}
}

func logGamma(x float64) float64 {
	logarithm, _ := math.Lgamma(x)
	return logarithm
}

func ofDoubles(f func(x, y float64) float64) []overload {
	return []overload{{takes(types.Double, types.Double, types.Double),
		safe(always(func(args columns, out column) error {
			for i := range out.Floats {
				out.Floats[i] = f(args[0].Floats[i], args[1].Floats[i])
			}
			return nil
		}))}}
}

// ofIntegers makes the overloads of a function of two BIGINTs, which reports whether its answer fits.
func ofIntegers(name string, f func(m, n int64) (int64, bool)) []overload {
	return []overload{{takes(types.BigInt, types.BigInt, types.BigInt),
		always(eachRow(func(args columns, i int, out column) error {
			var ok bool
			if out.Ints[i], ok = f(args[0].Ints[i], args[1].Ints[i]); !ok {
				return fmt.Errorf("overflow: %s of %d and %d is out of range for BIGINT", name, args[0].Ints[i],
					args[1].Ints[i])
			}
			return nil
		}))}}
}

func gcd(m, n int64) (int64, bool) {
	for n != 0 {
		m, n = n, m%n
	}
	return max(m, -m), m != math.MinInt64
}

func factorial(args columns, i int, out column) error {
	product := int64(1)
	for n := args[0].Ints[i]; n > 1; n-- {
		var fits bool
		if product, fits = int128.Product(product, n).Int64(); !fits {
			return fmt.Errorf("overflow: the factorial of %d is out of range for BIGINT", args[0].Ints[i])
		}
	}
	out.Ints[i] = product
	return nil
}
