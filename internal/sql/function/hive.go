package function

import (
	"math"
	"slices"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

// hiddenKernels are what the binder and definitions call where SQL can't define a meaning, as for several of Hive's.
// They are in no list that people see, and a plan shows each under the name that it stands in for.
func hiddenKernels() []*Scalar {
	return append(slices.Concat(roundedOperators(), intervalKernels()),
		&Scalar{Name: "hive_round", StandsFor: "round", overloads: roundingAsWritten(false)},
		&Scalar{Name: "hive_round_even", StandsFor: "round_even", overloads: roundingAsWritten(true)},
		&Scalar{Name: "hive_printf", StandsFor: "printf", seesNulls: true,
			overloads: []overload{{formatAndValues, javaPrintf()}}},
		&Scalar{Name: "hive_format_number", StandsFor: "format_number", overloads: numberFormatting()},
		&Scalar{Name: "map_from_pairs", StandsFor: "str_to_map", overloads: []overload{{
			takes(types.MapOf(types.Text, types.Text), types.ArrayOf(types.ArrayOf(types.Text))),
			safe(stateful(mapFromPairs)),
		}}},
		nullsFirstKey(),
		murmurOfWidths(),
		&Scalar{Name: "unhex_bytes", StandsFor: "unhex", overloads: decoding(types.Blob, decodeHex)},
		&Scalar{Name: "unbase64_bytes", StandsFor: "unbase64", overloads: decoding(types.Blob, decodeBase64)},
		&Scalar{Name: CutNested, StandsFor: "cut_text",
			overloads: []overload{{nestedAndWidth, builder{kernel: cutNested}}}},
		&Scalar{Name: "hive_numeral", StandsFor: "numeral",
			overloads: []overload{{takes(types.Text, types.Text), safe(always(onlyNumerals))}}},
	)
}

// onlyNumerals keeps the text that spells a number, and makes any other NULL.
func onlyNumerals(args columns, out column) error {
	out.Borrow(args[0].Bytes)
	copy(out.Spans, args[0].Spans)
	for i := range out.Spans {
		if out.IsNull(i) {
			continue
		}
		if _, ok := lexical.ParseFloat(out.Text(i)); !ok {
			out.SetNull(i)
		}
	}
	return nil
}

// roundingAsWritten rounds a DOUBLE by the digits that it prints with. The result is never -0.
func roundingAsWritten(halfToEven bool) []overload {
	const mostDecimals = 400
	fresh := func() Kernel {
		var digits lexical.Digits
		return eachRow(func(args columns, i int, out column) error {
			x := args[0].Floats[i]
			decimals := int(max(min(intOr(args, 1, i, 0), mostDecimals), -mostDecimals))
			if n, ok := roundClearOfHalf(x, decimals); ok {
				x = float64(n) / math.Pow10(decimals)
			} else if math.Abs(x) <= math.MaxFloat64 {
				digits.SetFloat(x, 64)
				digits.Round(decimals, halfToEven)
				x = digits.Float()
			}
			out.Floats[i] = x
			return nil
		})
	}
	return []overload{{optional(1, types.Double, types.Double, types.BigInt), safe(stateful(fresh))}}
}

// roundClearOfHalf returns x * 10^decimals as the nearest integer, if it is so far from a half that
// the error of binary arithmetic can't matter. That spares most values the work of being spelled.
func roundClearOfHalf(x float64, decimals int) (int64, bool) {
	const largestExactPower = 22
	scaled := x * math.Pow10(decimals)
	rounded := math.Round(scaled)
	ok := 0 <= decimals && decimals <= largestExactPower && math.Abs(scaled) < 1<<40 && math.Abs(scaled-rounded) < 0.499
	return int64(rounded), ok
}
