// Package vector holds rows as batches of typed columns, the form in which all data moves.
//
// Ownership has one rule: a batch that is handed to you is read-only, and valid until you return.
// To keep rows, Append them to a vector of your own, which copies their text too.
package vector

import (
	"mrq/internal/data/int128"
	"mrq/internal/data/types"
)

// Span locates one text in a vector's Bytes, or one nested value in its Children.
type Span uint64

// LengthBits is how many of the low bits of a span are its length.
const LengthBits = 28

// MaxLength is the most bytes in one text, and the most elements in one array.
const MaxLength = 1<<LengthBits - 1

// NewSpan returns the span of length items from start.
func NewSpan(start, length int) Span { return Span(start)<<LengthBits | Span(length) }

// Start is the position of the span's first item.
func (s Span) Start() int { return int(s >> LengthBits) }

// Len is the number of items.
func (s Span) Len() int { return int(s & MaxLength) }

// End is the position after the span's last item.
func (s Span) End() int { return s.Start() + s.Len() }

// Vector is one column. Its type's layout says which slices hold the values.
// A NULL row holds some value too, which means nothing but is safe to read.
//
// A nested value is a span of the rows of Children, which all have the same length. So every layout has
// one slice with an item for each row, and gathering nested values moves only their spans. An array has one
// child. A map has two, its keys and its values. A struct has one for each field, and a span of one row;
// that of a NULL struct may be empty.
type Vector struct {
	Type  types.Type
	Nulls []bool // one for each row, or empty if no row is NULL

	Ints   []int64
	Floats []float64
	Wides  []int128.Int
	Spans  []Span
	Bytes  []byte
	// Children has a vector for each of the type's children.
	Children []*Vector

	borrowed bool // Bytes and Children are another's, and must not be written
}

// New returns an empty vector.
func New(t types.Type) *Vector {
	v := &Vector{Type: t}
	v.Reset()
	return v
}

// Elems returns the elements of v's arrays, which v's spans refer to.
func (v *Vector) Elems() *Vector { return v.Children[0] }

// Keys returns the keys of v's maps. None is NULL, and no map has one twice, unless a file stored it so.
func (v *Vector) Keys() *Vector { return v.Children[0] }

// Values returns the values of v's maps, row for row beside Keys.
func (v *Vector) Values() *Vector { return v.Children[1] }

// Len is the number of rows. It is not stored, because kernels append to the slices directly and would leave it stale.
func (v *Vector) Len() int { return len(v.Ints) + len(v.Floats) + len(v.Wides) + len(v.Spans) }

// Reset empties v and keeps the memory that it owns.
func (v *Vector) Reset() { v.Resize(0) }

// Resize readies v to have n rows written by index: none is NULL, their values are undefined,
// and Bytes and Children are empty. Every span must then be set, even that of a NULL.
func (v *Vector) Resize(n int) {
	v.Nulls = v.Nulls[:0]
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = Sized(v.Ints, n)
	case types.Floats:
		v.Floats = Sized(v.Floats, n)
	case types.Wides:
		v.Wides = Sized(v.Wides, n)
	case types.Bytes, types.Lists:
		v.Spans = Sized(v.Spans, n)
		if v.borrowed {
			v.Bytes, v.Children, v.borrowed = nil, nil, false
		}
		v.Bytes = v.Bytes[:0]
		for _, child := range v.Children {
			child.Reset()
		}
		if v.Children == nil {
			for child := range v.Type.Children {
				v.Children = append(v.Children, New(child.Type))
			}
		}
	}
}

// Sized returns s with length n and undefined contents, allocating only if it must.
func Sized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, max(n, 2*cap(s)))
	}
	return s[:n]
}

// Cleared returns n zeros, for a table that is read before it is written. Writing them first has the system supply
// each new page once. It would otherwise map a shared page of zeros, and then interrupt every core to replace it.
func Cleared[T any](n int) []T {
	s := make([]T, n)
	clear(s)
	return s
}

// Extended returns s with n more items, undefined. It doubles where append adds a quarter,
// which copies a large slice a third as often. Nor does it clear the spare room, as append does, which
// would have the system supply pages that may never be used.
func Extended[T any](s []T, n int) []T {
	if len(s)+n > cap(s) {
		s = append(make([]T, 0, len(s)+max(n, len(s))), s...)
	}
	return s[:len(s)+n]
}

// Borrow makes v's spans refer to bytes that another owns, until the next Resize.
func (v *Vector) Borrow(bytes []byte) { v.Bytes, v.borrowed = bytes, true }

// HasNulls reports whether any row may be NULL.
func (v *Vector) HasNulls() bool { return len(v.Nulls) > 0 }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return i < len(v.Nulls) && v.Nulls[i] }

// NullMask returns Nulls with an entry for every row, to be written.
func (v *Vector) NullMask() []bool {
	if had := len(v.Nulls); had < v.Len() {
		v.Nulls = Extended(v.Nulls, v.Len()-had)
		clear(v.Nulls[had:])
	}
	return v.Nulls
}

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) { v.NullMask()[i] = true }

// Text returns the bytes of row i.
func (v *Vector) Text(i int) []byte {
	s := v.Spans[i]
	return v.Bytes[s.Start():s.End()]
}

// SetText copies text into row i.
func (v *Vector) SetText(i int, text []byte) {
	v.Spans[i] = NewSpan(len(v.Bytes), len(text))
	v.Bytes = append(v.Bytes, text...)
}

// Unscaled returns the digits of row i, a BIGINT or DECIMAL, without the point.
func (v *Vector) Unscaled(i int) int128.Int {
	if i < len(v.Wides) {
		return v.Wides[i]
	}
	return int128.From(v.Ints[i])
}

// SetUnscaled sets row i, a BIGINT or DECIMAL, to digits that fit its type.
func (v *Vector) SetUnscaled(i int, n int128.Int) {
	if i < len(v.Wides) {
		v.Wides[i] = n
	} else {
		v.Ints[i] = int64(n.Lo)
	}
}

// Value boxes row i.
func (v *Vector) Value(i int) types.Value {
	value := types.Value{Type: v.Type, Null: v.IsNull(i)}
	if value.Null {
		return value
	}
	switch v.Type.Layout() {
	case types.Ints:
		value.Int = v.Ints[i]
	case types.Floats:
		value.Float = v.Floats[i]
	case types.Wides:
		value.Wide = v.Wides[i]
	case types.Bytes:
		value.Text = string(v.Text(i))
	case types.Lists:
		for e := v.Spans[i].Start(); e < v.Spans[i].End(); e++ {
			for _, child := range v.Children {
				value.List = append(value.List, child.Value(e))
			}
		}
	}
	return value
}

// Footprint is the memory that v owns, in bytes, spare capacity included.
func (v *Vector) Footprint() int64 {
	size := int64(cap(v.Nulls) + 8*(cap(v.Ints)+cap(v.Floats)+cap(v.Spans)) + 16*cap(v.Wides))
	if v.borrowed {
		return size
	}
	for _, child := range v.Children {
		size += child.Footprint()
	}
	return size + int64(cap(v.Bytes))
}

// used is the part of v's memory that holds rows, if v was filled by appending.
func (v *Vector) used() int64 {
	size := int64(len(v.Nulls) + len(v.Bytes) + 8*(v.Len()+len(v.Wides)))
	for _, child := range v.Children {
		size += child.used()
	}
	return size
}

// Size is the memory that a copy of rows [from, to) would take, in bytes.
func (v *Vector) Size(from, to int) int64 {
	size := int64(to-from) * 8
	if v.HasNulls() {
		size += int64(to - from)
	}
	switch v.Type.Layout() {
	case types.Ints, types.Floats:
	case types.Wides:
		size += int64(to-from) * 8
	case types.Bytes:
		for _, s := range v.Spans[from:to] {
			size += int64(s.Len())
		}
	case types.Lists:
		for _, child := range v.Children {
			for _, s := range v.Spans[from:to] {
				size += child.Size(s.Start(), s.End())
			}
		}
	}
	return size
}
