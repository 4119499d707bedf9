package function

import (
	"bytes"
	"cmp"
	"math"

	"mrq/internal/data/int128"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// truthTable is a comparison operator's answer when x is less than, equal to and greater than y.
type truthTable [3]int64

func (v truthTable) isEquality() bool { return v[0] == v[2] }

func comparisons() []*Scalar {
	operator := func(name, help, result string, v truthTable, aliases ...string) *Scalar {
		return &Scalar{Name: name, Aliases: aliases, Usage: "x " + name + " y", Help: help,
			Example: "'010' " + name + " 9", Result: result,
			overloads: []overload{
				{comparablePair, safe(always(compare(v)))}, {textAndNumber, safe(always(compareMixed(v)))},
			}}
	}
	return []*Scalar{
		operator("=", "Equal. Text beside a number compares as a number; text that is no number equals none.",
			"false", truthTable{0, 1, 0}, "=="),
		operator("<>", "Not equal.", "true", truthTable{1, 0, 1}, "!="),
		operator("<", "Less. NULL for a number beside text that is no number.", "false", truthTable{1, 0, 0}),
		operator("<=", "Less or equal.", "false", truthTable{1, 1, 0}),
		operator(">", "Greater.", "true", truthTable{0, 0, 1}),
		operator(">=", "Greater or equal.", "true", truthTable{0, 1, 1}),
		{Name: "<=>", Usage: "x IS NOT DISTINCT FROM y", Help: "Equal, with NULL equal to NULL. Also written x <=> y.",
			Example: "NULL IS NOT DISTINCT FROM 1", Result: "false", seesNulls: true,
			overloads: []overload{
				{comparablePair, safe(always(nullSafe(compare(truthTable{0, 1, 0}))))},
				{textAndNumber, safe(always(nullSafe(compareMixed(truthTable{0, 1, 0}))))},
			}},
		{Name: "not", Usage: "NOT condition", Help: "The opposite; NULL stays NULL.",
			Example: "NOT 1 > 2", Result: "true",
			overloads: []overload{{takes(types.Boolean, types.Boolean), safe(always(negation))}}},
		{Name: "isnull", Usage: "x IS NULL", Help: "Whether x is NULL.",
			Example: "1 / 0 IS NULL", Result: "true", seesNulls: true,
			overloads: []overload{{
				func(args []Arg) ([]types.Type, types.Type, bool) {
					return typesOf(args), types.Boolean, len(args) == 1
				},
				safe(always(nullTest)),
			}}},
		{Name: "greatest", Usage: "greatest(x, ...)", Help: "The largest argument that is not NULL.",
			Example: "greatest(3, NULL, 7)", Result: "7", seesNulls: true,
			overloads: []overload{{sameType, safe(always(extreme(1)))}}},
		{Name: "least", Usage: "least(x, ...)", Help: "The smallest argument that is not NULL.",
			Example: "least('b', 'a')", Result: "a", seesNulls: true,
			overloads: []overload{{sameType, safe(always(extreme(-1)))}}},
	}
}

func negation(args columns, out column) error {
	for i, b := range args[0].Ints {
		out.Ints[i] = truth(b == 0)
	}
	return nil
}

func nullTest(args columns, out column) error {
	clear(out.Ints)
	for i, null := range args[0].Nulls {
		out.Ints[i] = truth(null)
	}
	return nil
}

// ComparedAs returns the type in which x and y are compared. There is none for text beside a
// number, unless it is a literal that the number's type holds exactly.
func ComparedAs(x, y Arg) (types.Type, bool) {
	for _, pair := range [][2]Arg{{x, y}, {y, x}} {
		switch first, other := pair[0], pair[1].Type; {
		case first.Type == types.Text && other.IsNumber():
			return other, first.Literal != nil && holdsExactly(other, []byte(first.Literal.Text))
		case first.Type == types.Text && other.IsTime():
			if first.Literal != nil && first.converts(other) {
				return other, true
			}
			return types.Timestamp, true
		case first.Type == types.Text && (other == types.Boolean || other == types.Time || other.HasDate()):
			return other, true
		case first.Type == types.Boolean && other.IsNumber():
			return types.Common(types.BigInt, other)
		}
	}
	return UnifyToFloat([]Arg{x, y})
}

func comparablePair(args []Arg) ([]types.Type, types.Type, bool) {
	if len(args) != 2 {
		return nil, types.Null, false
	}
	t, ok := ComparedAs(args[0], args[1])
	return []types.Type{t, t}, types.Boolean, ok
}

func textAndNumber(args []Arg) ([]types.Type, types.Type, bool) {
	return typesOf(args), types.Boolean,
		len(args) == 2 && hasKind(args, types.KindText) && (args[0].Type.IsNumber() || args[1].Type.IsNumber())
}

// compare returns a method value, since the compiler would not inline the calls inside a closure.
func compare(v truthTable) Kernel { return v.compare }

func (v truthTable) compare(args columns, out column) error {
	x, y, answers := args[0], args[1], out.Ints
	switch layout := x.Type.Layout(); {
	case layout == types.Ints:
		xs, ys := x.Ints[:len(answers)], y.Ints[:len(answers)]
		for i := range answers {
			answers[i] = v[truth(xs[i] >= ys[i])+truth(xs[i] > ys[i])]
		}
	case layout == types.Floats:
		xs, ys := x.Floats[:len(answers)], y.Floats[:len(answers)]
		for i := range answers {
			order := truth(xs[i] > ys[i]) - truth(xs[i] < ys[i])
			if math.IsNaN(xs[i] - ys[i]) {
				order = int64(vector.CompareFloats(xs[i], ys[i]))
			}
			answers[i] = v[1+order]
		}
	case layout == types.Wides && x.Type.IsNumber():
		for i := range answers {
			answers[i] = v[1+x.Wides[i].Cmp(y.Wides[i])]
		}
	case layout == types.Bytes && v.isEquality():
		for i := v.equateWords(answers, x, y, 0); i < len(answers); i = v.equateWords(answers, x, y, i+1) {
			answers[i] = v[truth(vector.EqualText(x.Bytes, x.Spans[i], y.Bytes, y.Spans[i]))]
		}
	case layout == types.Bytes:
		for i := range answers {
			answers[i] = v[1+bytes.Compare(x.Text(i), y.Text(i))]
		}
	default:
		for i := range answers {
			answers[i] = v[1+vector.Compare(x, i, y, i)]
		}
	}
	return nil
}

// equateWords compares texts from a row on, and returns the first that is too long. Its loop makes no call, and has no
// branch on whether they are equal.
func (v truthTable) equateWords(answers []int64, x, y column, i int) int {
	a, b, xs, ys := x.Bytes, y.Bytes, x.Spans[:len(answers)], y.Spans[:len(answers)]
	for ; uint(i) < uint(len(answers)) && vector.HasWords(a, xs[i]) && vector.HasWords(b, ys[i]); i++ {
		same := vector.SameWords(vector.WordsAt(a, xs[i]), vector.WordsAt(b, ys[i]), xs[i])
		answers[i] = v[truth(same)&truth(xs[i].Len() == ys[i].Len())]
	}
	return i
}

func nullSafe(equal Kernel) Kernel {
	return func(args columns, out column) error {
		err := equal(args, out)
		for i := range out.Ints {
			if x, y := args[0].IsNull(i), args[1].IsNull(i); x || y {
				out.Ints[i] = truth(x && y)
			}
		}
		return err
	}
}

func compareMixed(v truthTable) Kernel {
	return eachRow(func(args columns, i int, out column) error {
		text, number, sign := args[0], args[1], 1
		if number.Type == types.Text {
			text, number, sign = number, text, -1
		}
		switch order, ok := compareTextWithNumber(text.Text(i), number, i); {
		case ok:
			out.Ints[i] = v[1+sign*order]
		case v.isEquality():
			out.Ints[i] = v[0]
		default:
			out.SetNull(i)
		}
		return nil
	})
}

// compareTextWithNumber orders the number that text spells and row i of number, with no rounding.
func compareTextWithNumber(text []byte, number column, i int) (order int, ok bool) {
	if number.Type == types.Float {
		if f, ok := lexical.ParseFloat32(text); ok {
			return vector.CompareFloats(f, number.Floats[i]), true
		}
	}
	if number.Type.IsFloating() {
		f, ok := lexical.ParseFloat(text)
		return vector.CompareFloats(f, number.Floats[i]), ok
	}
	numeral, ok := lexical.ScanNumeral(text)
	if !ok {
		return 0, false
	}
	awayFromZero := int(1 - 2*truth(numeral.Negative))
	unscaled, _, exact, fits := numeral.Truncated(int(number.Type.Scale))
	if !fits {
		return awayFromZero, true
	}
	return cmp.Or(unscaled.Cmp(number.Unscaled(i)), awayFromZero*int(truth(!exact))), true
}

// parseExactly reads text as a BIGINT or DECIMAL, if that type holds the very number.
func parseExactly(t types.Type, text []byte) (int128.Int, bool) {
	unscaled, fit := lexical.ParseDecimal(text, int(t.AsDecimal().Precision), int(t.Scale))
	return unscaled, fit == lexical.Exact && fits(unscaled, t)
}

func holdsExactly(t types.Type, text []byte) (ok bool) {
	if t.IsFloating() {
		_, ok = types.Parse(t, text)
	} else {
		_, ok = parseExactly(t, text)
	}
	return ok
}

func extreme(sign int) Kernel {
	return func(args columns, out column) error {
		rows := out.Len()
		out.Reset()
		for i := range rows {
			best := args[0]
			for _, arg := range args[1:] {
				if best.IsNull(i) || !arg.IsNull(i) && vector.Compare(arg, i, best, i) == sign {
					best = arg
				}
			}
			out.Append(best, i, i+1)
		}
		return nil
	}
}
