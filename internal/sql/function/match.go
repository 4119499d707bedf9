package function

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/data/types"
)

func (a Arg) isTextLiteral() bool { return a.Type == types.Text && a.Literal != nil }

// converts reports whether the argument may be given for a parameter of type t with no CAST.
func (a Arg) converts(t types.Type) bool {
	if a.isTextLiteral() && !a.Literal.Null {
		_, ok := types.Parse(t, []byte(a.Literal.Text))
		return ok && t.Kind != types.KindJSON // whether text is JSON should not depend on how it looks
	}
	common, ok := commonOrFloat(a.Type, t)
	// A function that has no overload for instants is one of what their zone's clocks show.
	return ok && common == t || a.Type.Kind == types.KindTimestampTZ && t == types.Timestamp
}

// commonOrFloat is the common type of a and b, except that an exact number beside a FLOAT becomes a FLOAT.
func commonOrFloat(a, b types.Type) (types.Type, bool) {
	if a.Kind == types.KindArray && b.Kind == types.KindArray {
		elem, ok := commonOrFloat(a.Elem(), b.Elem())
		return types.ArrayOf(elem), ok
	}
	common, ok := types.Common(a, b)
	if common == types.Double && a != types.Double && b != types.Double {
		return types.Float, ok
	}
	return common, ok
}

// decimal is the narrowest DECIMAL that holds the argument. Sizing an integer literal by its
// digits keeps price * (1 - discount) in 64 bits.
func (a Arg) decimal() types.Type {
	if a.Literal != nil && a.Type.Kind != types.KindDecimal {
		return types.Decimal(len(strings.TrimPrefix(strconv.FormatInt(a.Literal.Int, 10), "-")), 0)
	}
	return a.Type.AsDecimal()
}

func hasKind(args []Arg, kind types.Kind) bool {
	return slices.ContainsFunc(args, func(a Arg) bool { return a.Type.Kind == kind })
}

// Unify returns the type that alternatives, such as the branches of a CASE, all convert to.
// That is a FLOAT only if 32 bits lose no digit of any of them.
func Unify(args []Arg) (types.Type, bool) {
	common, ok := UnifyToFloat(args)
	losesDigits := func(a Arg) bool {
		if a.Literal != nil {
			return !floatHolds(*a.Literal)
		}
		return isExact(a.Type.Innermost())
	}
	if ok && common.Innermost() == types.Float && slices.ContainsFunc(args, losesDigits) {
		return common.WithInnermost(types.Double), true
	}
	return common, ok
}

// floatHolds reports whether a constant, or each of its elements, still prints as the same number in 32 bits.
func floatHolds(v types.Value) bool {
	switch {
	case v.Null || v.Type == types.Float:
		return true
	case v.Type.IsNested():
		return !slices.ContainsFunc(v.List, func(elem types.Value) bool { return !floatHolds(elem) })
	}
	written, _ := types.Parse(types.Double, []byte(v.String()))
	narrowed := float64(float32(written.Float))
	printed, _ := strconv.ParseFloat(strconv.FormatFloat(narrowed, 'g', -1, 32), 64)
	isWhole := written.Float == math.Trunc(written.Float)
	return printed == written.Float && (narrowed == written.Float || !isWhole)
}

// UnifyToFloat is Unify, except that any exact number beside a FLOAT becomes a FLOAT. Comparisons use it, so that
// 1.1 equals the FLOAT that prints as 1.1, and so does Hive's dialect. A text literal takes the type of the others.
func UnifyToFloat(args []Arg) (types.Type, bool) {
	common, decimals := types.Null, hasKind(args, types.KindDecimal)
	for _, arg := range args {
		t, ok := arg.Type, false
		if arg.isTextLiteral() {
			continue
		}
		if decimals && t == types.BigInt {
			t = arg.decimal()
		}
		if common, ok = commonOrFloat(common, t); !ok {
			return common, false
		}
	}
	if common == types.Null && hasKind(args, types.KindText) {
		return types.Text, true
	}
	for _, arg := range args {
		switch {
		case !arg.isTextLiteral() || arg.converts(common):
		case common == types.Date && arg.converts(types.Timestamp):
			common = types.Timestamp
		case common == types.Interval && arg.converts(types.CalendarInterval):
			common = types.CalendarInterval
		case common.AsText() == types.Text:
			common = types.Text
		default:
			return common, false
		}
	}
	return common, true
}

// takes matches exactly the given parameters.
func takes(result types.Type, params ...types.Type) matcher {
	return optional(len(params), result, params...)
}

// optional matches the given parameters, of which only the first few are required.
func optional(required int, result types.Type, params ...types.Type) matcher {
	return func(args []Arg) ([]types.Type, types.Type, bool) {
		if len(args) < required || len(args) > len(params) {
			return nil, result, false
		}
		for i, arg := range args {
			if !arg.converts(params[i]) {
				return nil, result, false
			}
		}
		return params[:len(args)], result, true
	}
}

// zoned is optional for a call that has a TIMESTAMPTZ among its arguments, whose zone the others of its types then get.
func zoned(required int, result types.Type, params ...types.Type) matcher {
	return func(args []Arg) ([]types.Type, types.Type, bool) {
		instant := slices.IndexFunc(args, func(a Arg) bool { return a.Type.Kind == types.KindTimestampTZ })
		if instant < 0 {
			return nil, result, false
		}
		all := append(slices.Clone(params), result)
		for i, t := range all {
			if t.Innermost() == types.TimestampTZ {
				all[i] = t.WithInnermost(args[instant].Type)
			}
		}
		return optional(required, all[len(params)], all[:len(params)]...)(args)
	}
}

// withInstant is takes for such a call.
func withInstant(result types.Type, params ...types.Type) matcher {
	return zoned(len(params), result, params...)
}

// asText matches from least to most arguments of any type, and converts them to TEXT.
func asText(least, most int) matcher {
	return func(args []Arg) ([]types.Type, types.Type, bool) {
		return slices.Repeat([]types.Type{types.Text}, len(args)), types.Text, least <= len(args) && len(args) <= most
	}
}

// sameType matches one or more arguments that unify, and gives their type.
func sameType(args []Arg) ([]types.Type, types.Type, bool) {
	common, ok := Unify(args)
	return slices.Repeat([]types.Type{common}, len(args)), common, ok && len(args) > 0
}

func typesOf(args []Arg) []types.Type {
	list := make([]types.Type, len(args))
	for i, arg := range args {
		list[i] = arg.Type
	}
	return list
}
