package function

import (
	"bytes"
	"fmt"
	"math"

	"mrq/internal/data/int128"
	"mrq/internal/data/jsontext"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/files/field"
)

// CastMode says what a cast does with a value that its target can't hold.
type CastMode uint8

// The modes.
const (
	Strict CastMode = iota // fail
	Try                    // give NULL
	Exact                  // give NULL, also where text would be rounded: the form of a join key
	Hive                   // give NULL, and convert as Hive does: an integer is made by cutting off the fraction
)

// conversion sets row i of out from row i of in, and reports whether it could.
type conversion func(in column, i int, out column) bool

// Cast builds the kernel that converts between two types, if there is a way.
func Cast(from, to types.Type, mode CastMode) (Kernel, error) {
	switch {
	case from == types.Null:
		return func(columns, column) error { return nil }, nil
	case from == to || IsSameText(from, to):
		return sameValues(), nil
	case from.Kind == types.KindTimestampTZ && to.Kind == from.Kind:
		return func(args columns, out column) error {
			copy(out.Ints, args[0].Ints)
			return nil
		}, nil
	case from.IsNested() && from.Kind == to.Kind:
		return castNested(from, to, mode)
	case from.Kind == types.KindStruct && to.Kind == types.KindMap:
		return castViaJSON(from, to, mode), nil
	case to.Kind == types.KindJSON && from != types.Text:
		return appending(func(dst []byte, args columns, i int) ([]byte, error) {
			return args[0].AppendJSON(dst, i), nil
		}), nil
	case from.Kind == types.KindJSON && !to.IsNested():
		return castJSONScalars(to, mode)
	case from == types.Blob && to == types.Text && mode == Hive:
		return appending(func(dst []byte, args columns, i int) ([]byte, error) {
			return append(dst, bytes.ToValidUTF8(args[0].Text(i), []byte("\uFFFD"))...), nil
		}), nil
	case from == types.Text && to == types.Blob && mode == Hive:
		return sameValues(), nil
	case to == types.Text && from.IsFloating() && mode == Hive:
		return toJavaText(), nil
	case to == types.Text:
		return appending(func(dst []byte, args columns, i int) ([]byte, error) {
			return args[0].AppendText(dst, i), nil
		}), nil
	case from == types.Float && to == types.Double:
		return func(args columns, out column) error {
			copy(out.Floats, args[0].Floats)
			return nil
		}, nil
	case widens(from, to):
		return widen, nil
	}
	convert := conversionOf(from, to, mode)
	if convert == nil {
		return nil, fmt.Errorf("cannot cast %s to %s", from, to)
	}
	return func(args columns, out column) error {
		for i := range out.Len() {
			if out.IsNull(i) || convert(args[0], i, out) {
				continue
			}
			if mode == Strict {
				return castError(args[0].Value(i), to)
			}
			out.SetNull(i)
		}
		return nil
	}, nil
}

func castError(v types.Value, to types.Type) error {
	if v.Type.IsNumber() {
		return fmt.Errorf("cannot cast %s to %s: it is out of range", Quote(v), to)
	}
	return fmt.Errorf("cannot cast %s to %s; TRY_CAST gives NULL for such a value", Quote(v), to)
}

func isExact(t types.Type) bool {
	return t == types.BigInt || t == types.Boolean || t.Kind == types.KindDecimal
}

// widens reports whether from is held in an int64 and to is a number with room for any of them.
func widens(from, to types.Type) bool {
	if !isExact(from) || from.Layout() != types.Ints {
		return false
	}
	if to == types.Double {
		return from.Scale == 0
	}
	return to.Kind == types.KindDecimal && to.Scale >= from.Scale && to.Scale-from.Scale <= types.NarrowPrecision &&
		to.WholeDigits() >= from.AsDecimal().WholeDigits()
}

// CastCanFail reports whether a strict cast might refuse a value.
func CastCanFail(from, to types.Type) bool {
	if from.IsNested() && from.Kind == to.Kind {
		return nestedCastCanFail(from, to)
	}
	safe := from == types.Null || from == to || to == types.Text || to.Kind == types.KindJSON && from != types.Text ||
		widens(from, to) ||
		from.IsNumber() && to == types.Double || isExact(from) && to == types.Float ||
		from.IsTime() && to.IsTime() || from.IsInterval() && to == types.CalendarInterval ||
		from.Kind == types.KindTimestampTZ && to.Kind == from.Kind
	return !safe
}

func widen(args columns, out column) error {
	in := args[0].Ints
	for i := range out.Floats {
		out.Floats[i] = float64(in[i])
	}
	factor := int64(int128.Pow10[out.Type.Scale-args[0].Type.Scale].Lo)
	for i := range out.Ints {
		out.Ints[i] = in[i] * factor
	}
	for i := range out.Wides {
		out.Wides[i] = int128.Product(in[i], factor)
	}
	return nil
}

func conversionOf(from, to types.Type, mode CastMode) conversion {
	if own := hiveConversion(from, to); own != nil && mode == Hive {
		return own
	}
	switch {
	case from == types.Text:
		return fromText(to, mode)
	case from.Kind == types.KindJSON:
		return fromJSON(to, false)
	case from.IsNumber() && to == types.Boolean:
		return func(in column, i int, out column) bool {
			out.Ints[i] = truth(signOf(in, i) != 0)
			return true
		}
	case isExact(from) && isExact(to):
		return func(in column, i int, out column) bool {
			n, ok := in.Unscaled(i).Rescale(int(to.Scale) - int(from.Scale))
			return ok && setIfFits(out, i, n)
		}
	case isExact(from) && to == types.Double:
		return func(in column, i int, out column) bool {
			out.Floats[i] = in.Unscaled(i).Float(int(from.Scale))
			return true
		}
	case isExact(from) && to == types.Float:
		return func(in column, i int, out column) bool {
			out.Floats[i] = float64(float32(in.Unscaled(i).Float(int(from.Scale))))
			return true
		}
	case from == types.Double && to == types.Float:
		return func(in column, i int, out column) (ok bool) {
			out.Floats[i], ok = lexical.ToFloat32(in.Floats[i])
			return ok
		}
	case from.IsFloating() && isExact(to):
		return fromFloat
	case from.IsTemporal():
		return timeConversion(from, to)
	}
	return nil
}

func fits(n int128.Int, t types.Type) bool {
	if t.Kind == types.KindDecimal {
		return n.Fits(int(t.Precision))
	}
	_, ok := n.Int64()
	return ok
}

func setIfFits(out column, i int, n int128.Int) bool {
	out.SetUnscaled(i, n)
	return fits(n, out.Type)
}

func setFromText(out column, i int, text []byte) bool {
	n, fit := lexical.ParseDecimal(text, types.MaxPrecision, int(out.Type.Scale))
	return fit != lexical.Invalid && setIfFits(out, i, n)
}

func fromFloat(in column, i int, out column) bool {
	f := in.Floats[i]
	if out.Type == types.BigInt {
		f = math.RoundToEven(f)
		out.Ints[i] = int64(f)
		return -(1<<63) <= f && f < 1<<63
	}
	if scaled := math.Round(f * math.Pow10(int(out.Type.Scale))); math.Abs(scaled) < 1<<53 {
		return setIfFits(out, i, int128.From(int64(scaled)))
	}
	return setFromText(out, i, lexical.AppendFloat(nil, f))
}

func fromText(to types.Type, mode CastMode) conversion {
	ints := func(parse func([]byte) (int64, bool)) conversion {
		return func(in column, i int, out column) (ok bool) {
			out.Ints[i], ok = parse(in.Text(i))
			return ok
		}
	}
	switch to.Kind {
	case types.KindJSON:
		return func(in column, i int, out column) bool {
			out.SetText(i, in.Text(i))
			return jsontext.IsValid(in.Text(i))
		}
	case types.KindBlob, types.KindArray, types.KindStruct, types.KindMap,
		types.KindTime, types.KindTimestampTZ, types.KindCalendarInterval:
		parser := &field.Parser{Type: to, Rounds: true}
		return func(in column, i int, out column) bool { return parser.Set(out, i, in.Text(i)) }
	case types.KindBoolean:
		return ints(lexical.ParseBool)
	case types.KindTimestamp:
		return ints(lexical.ParseTimestamp)
	case types.KindInterval:
		return ints(lexical.ParseInterval)
	case types.KindDate:
		return ints(lexical.ParseDateOf)
	case types.KindDouble:
		return func(in column, i int, out column) (ok bool) {
			out.Floats[i], ok = lexical.ParseFloat(in.Text(i))
			return ok
		}
	case types.KindFloat:
		return func(in column, i int, out column) (ok bool) {
			out.Floats[i], ok = lexical.ParseFloat32(in.Text(i))
			return ok
		}
	case types.KindBigInt, types.KindDecimal:
		plain := ints(lexical.ParseInt)
		return func(in column, i int, out column) bool {
			if to == types.BigInt && plain(in, i, out) {
				return true
			}
			if mode != Exact {
				return setFromText(out, i, in.Text(i))
			}
			n, ok := parseExactly(to, in.Text(i))
			return ok && setIfFits(out, i, n)
		}
	}
	return nil
}
