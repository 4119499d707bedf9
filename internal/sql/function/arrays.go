package function

import (
	"bytes"
	"math/bits"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/lanes"
)

func arrays() []*Scalar {
	return []*Scalar{
		{Name: "string_split", Aliases: []string{"split", "str_split", "string_to_array"},
			Usage:   "string_split(s, separator)",
			Help:    "The pieces between separators, or the characters if it is ''.",
			Example: "string_split('a b c', ' ')", Result: "[a, b, c]",
			overloads: []overload{{takes(types.ArrayOf(types.Text), types.Text, types.Text),
				sized(mostPieces, safe(always(split)))}}},
		{Name: "array", Aliases: []string{"list_value", "list_pack", "array_value"}, Usage: "[x, ...]",
			Help:    "An array of the values. Also written array(x, ...).",
			Example: "[1, 2.5, NULL]", Result: "[1.0, 2.5, NULL]", seesNulls: true,
			overloads: []overload{{func(args []Arg) ([]types.Type, types.Type, bool) {
				params, elem, ok := sameType(args)
				return params, types.ArrayOf(elem), ok || len(args) == 0
			}, copying(safe(always(makeArray)))}}},
		{Name: "size", Aliases: []string{"array_length", "cardinality"}, Usage: "size(array)",
			Help:    "The number of elements, or of a map's entries. array_length may name the dimension 1.",
			Example: "size([4, 5])", Result: "2", HiveInt: true,
			overloads: []overload{{oneArray(types.BigInt), intOf(spanLength)},
				{oneMap(types.BigInt), intOf(spanLength)}}},
		{Name: "index", Usage: "index(array, n)", Help: "The element at n, counted from 0; or a map's value for a key.",
			Example: "index([4, 5, 6], 1)", Result: "5", Expansions: ByArity{2: "a[if(b >= 0, b + 1, NULL)]"}},
		{Name: "element_at", Aliases: []string{"list_extract", "array_extract", "list_element"}, Usage: "array[n]",
			Help:    "The nth element or character, counted from 1 or from the end; NULL if there is none.",
			Example: "[4, 5, 6][-1]", Result: "6",
			overloads: []overload{{func(args []Arg) ([]types.Type, types.Type, bool) {
				if len(args) == 0 || args[0].Type.Kind != types.KindArray {
					return nil, types.Null, false
				}
				return takes(args[0].Type.Elem(), args[0].Type, types.BigInt)(args)
			}, safe(stateful(elementAt))}, {takes(types.Text, types.Text, types.BigInt), partOf(characterAt)}}},
	}
}

func oneArray(result types.Type) matcher {
	return func(args []Arg) ([]types.Type, types.Type, bool) {
		if len(args) == 1 && args[0].Type.Kind == types.KindArray {
			return typesOf(args), result, true
		}
		return takes(result, types.ArrayOf(types.Null))(args)
	}
}

func makeArray(args columns, out column) error {
	for i := range out.Spans {
		out.Spans[i] = vector.NewSpan(out.Elems().Len(), len(args))
		for _, arg := range args {
			out.Elems().Append(arg, i, i+1)
		}
	}
	return nil
}

func elementAt() Kernel {
	var picks []int32
	return func(args columns, out column) error {
		picks = vector.Sized(picks, out.Len())
		for i, s := range args[0].Spans {
			n := args[1].Ints[i]
			if n < 0 {
				n += int64(s.Len()) + 1
			}
			picks[i] = -1
			if !out.IsNull(i) && 1 <= n && n <= int64(s.Len()) {
				picks[i] = int32(s.Start() + int(n) - 1)
			}
		}
		out.GatherOrNull(args[0].Elems(), picks)
		return nil
	}
}

func mostPieces(args columns, i int) int64 {
	if n := spanLength(args, i); n < shortRow {
		return n + 1
	}
	return int64(bytes.Count(args[0].Text(i), args[1].Text(i)) + 1)
}

func split(args columns, out column) error {
	text, pieces := args[0].Bytes, out.Elems().Spans
	for i, s := range args[0].Spans {
		if out.IsNull(i) {
			continue
		}
		first := len(pieces)
		if separator := args[1].Text(i); len(separator) == 1 {
			pieces = splitAtByte(pieces, text, s, separator[0])
		} else {
			pieces = splitAtText(pieces, text, s, separator)
		}
		out.Spans[i] = vector.NewSpan(first, len(pieces)-first)
	}
	out.Elems().Spans = pieces
	out.Elems().Borrow(text)
	return nil
}

func splitAtText(pieces []vector.Span, text []byte, s vector.Span, separator []byte) []vector.Span {
	at := s.Start()
	if s.Len() == 0 {
		return append(pieces, s)
	}
	for piece := range bytes.SplitSeq(text[at:s.End()], separator) {
		pieces = append(pieces, vector.NewSpan(at, len(piece)))
		at += len(piece) + len(separator)
	}
	return pieces
}

// splitAtByte finds the separators of 64 bytes at a time as a bitmap, so that the unpredictable
// length of a piece costs no branch.
func splitAtByte(pieces []vector.Span, text []byte, s vector.Span, separator byte) []vector.Span {
	start := s.Start()
	for block := start; block < s.End(); block += 64 {
		for found := lanes.MatchBytes(text[block:min(block+64, s.End())], separator); found != 0; found &= found - 1 {
			at := block + bits.TrailingZeros64(found)
			pieces = append(pieces, vector.NewSpan(start, at-start))
			start = at + 1
		}
	}
	return append(pieces, vector.NewSpan(start, s.End()-start))
}
