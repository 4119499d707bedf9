package vector

import (
	"slices"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/machine/lanes"
	"mrq/internal/machine/prefetch"
)

// View makes v a window on rows [from, to) of src. Nothing may be written through it.
func (v *Vector) View(src *Vector, from, to int) {
	*v = Vector{Type: src.Type, Bytes: src.Bytes, Children: src.Children, borrowed: true}
	if src.HasNulls() {
		v.Nulls = src.Nulls[from:to]
	}
	switch src.Type.Layout() {
	case types.Ints:
		v.Ints = src.Ints[from:to]
	case types.Floats:
		v.Floats = src.Floats[from:to]
	case types.Wides:
		v.Wides = src.Wides[from:to]
	case types.Bytes, types.Lists:
		v.Spans = src.Spans[from:to]
	}
}

// Prefetch readies the given rows of a large vector to be read. A negative row is passed over.
func (v *Vector) Prefetch(rows []int32) {
	prefetch.Items(v.Ints, rows)
	prefetch.Items(v.Floats, rows)
	prefetch.Items(v.Wides, rows)
	prefetch.Items(v.Spans, rows)
	if len(v.Bytes) < prefetch.Worthwhile {
		return
	}
	var spans [256]Span
	for some := range slices.Chunk(rows, len(spans)) {
		for i, row := range some {
			spans[i] = v.Spans[row&^(row>>31)]
		}
		prefetch.Texts(v.Bytes, spans[:len(some)], LengthBits)
	}
}

func gather[T any](dst, src []T, rows []int32) {
	for len(rows) > 0 {
		some := rows[:min(len(rows), BatchRows)]
		prefetch.Items(src, some)
		Pick(dst, src, some)
		dst, rows = dst[len(some):], rows[len(some):]
	}
}

// Pick sets the first of dst to the given items of src.
func Pick[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for ; len(rows) > 4 && len(dst) > 4; dst, rows = dst[4:], rows[4:] {
		dst[0], dst[1], dst[2], dst[3] = src[rows[0]], src[rows[1]], src[rows[2]], src[rows[3]]
	}
	for i, row := range rows {
		dst[i] = src[row]
	}
}

func gatherOrZero[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	prefetch.Items(src, rows)
	var zero T
	if len(src) == 0 {
		clear(dst)
		return
	}
	// Reading the first item in place of none leaves no branch to be guessed wrongly.
	for i, row := range rows {
		value := src[row&^(row>>31)]
		if row < 0 {
			value = zero
		}
		dst[i] = value
	}
}

// Gather sets v to the given rows of src. Text and arrays are borrowed from src, not copied.
func (v *Vector) Gather(src *Vector, rows []int32) {
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = Sized(v.Ints, len(rows))
		gather(v.Ints, src.Ints, rows)
	case types.Floats:
		v.Floats = Sized(v.Floats, len(rows))
		gather(v.Floats, src.Floats, rows)
	case types.Wides:
		v.Wides = Sized(v.Wides, len(rows))
		gather(v.Wides, src.Wides, rows)
	case types.Bytes, types.Lists:
		v.Bytes, v.Children, v.borrowed = src.Bytes, src.Children, true
		v.Spans = Sized(v.Spans, len(rows))
		gather(v.Spans, src.Spans, rows)
		v.prefetchText()
	}
	v.Nulls = v.Nulls[:0]
	if src.HasNulls() {
		v.Nulls = Sized(v.Nulls, len(rows))
		gather(v.Nulls, src.Nulls, rows)
	}
}

// prefetchText readies gathered text, which its consumer is about to read.
func (v *Vector) prefetchText() {
	prefetch.Texts(v.Bytes, v.Spans[:min(len(v.Spans), BatchRows)], LengthBits)
}

// GatherOrNull is Gather, with a negative row giving NULL.
func (v *Vector) GatherOrNull(src *Vector, rows []int32) {
	v.Gather(src, nil)
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = Sized(v.Ints, len(rows))
		gatherOrZero(v.Ints, src.Ints, rows)
	case types.Floats:
		v.Floats = Sized(v.Floats, len(rows))
		gatherOrZero(v.Floats, src.Floats, rows)
	case types.Wides:
		v.Wides = Sized(v.Wides, len(rows))
		gatherOrZero(v.Wides, src.Wides, rows)
	case types.Bytes, types.Lists:
		v.Spans = Sized(v.Spans, len(rows))
		gatherOrZero(v.Spans, src.Spans, rows)
		v.prefetchText()
	}
	v.Nulls = Sized(v.Nulls, len(rows))
	nulls := v.Nulls[:len(rows)]
	if !src.HasNulls() {
		for i, row := range rows {
			nulls[i] = row < 0
		}
		return
	}
	prefetch.Items(src.Nulls, rows)
	for i, row := range rows {
		nulls[i] = row < 0 || src.Nulls[row]
	}
}

// Spread sets v to a row for each of nulls, with the rows of src, none of them NULL, in turn where that is false.
// Text and arrays are borrowed, as in Gather.
func (v *Vector) Spread(src *Vector, nulls []bool) {
	v.Gather(src, nil)
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = Sized(v.Ints, len(nulls))
		lanes.Spread(v.Ints, src.Ints, nulls)
	case types.Floats:
		v.Floats = Sized(v.Floats, len(nulls))
		lanes.Spread(v.Floats, src.Floats, nulls)
	case types.Wides:
		v.Wides = Sized(v.Wides, len(nulls))
		lanes.SpreadOr(v.Wides, src.Wides, nulls, int128.Int{})
	case types.Bytes, types.Lists:
		v.Spans = Sized(v.Spans, len(nulls))
		lanes.Spread(v.Spans, src.Spans, nulls)
	}
	v.Nulls = append(v.Nulls[:0], nulls...)
}

func appendAll[T any](dst, src []T) []T {
	dst = Extended(dst, len(src))
	copy(dst[len(dst)-len(src):], src)
	return dst
}

func appendGathered[T any](dst, src []T, rows []int32) []T {
	dst = Extended(dst, len(rows))
	gather(dst[len(dst)-len(rows):], src, rows)
	return dst
}

// Append copies rows [from, to) of src to the end of v.
func (v *Vector) Append(src *Vector, from, to int) {
	if src.HasNulls() {
		v.Nulls = appendAll(v.NullMask(), src.Nulls[from:to])
	}
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = appendAll(v.Ints, src.Ints[from:to])
	case types.Floats:
		v.Floats = appendAll(v.Floats, src.Floats[from:to])
	case types.Wides:
		v.Wides = appendAll(v.Wides, src.Wides[from:to])
	case types.Bytes, types.Lists:
		v.Spans = appendAll(v.Spans, src.Spans[from:to])
		v.adopt(src, to-from)
	}
	v.padNulls()
}

// AppendRows copies the given rows of src to the end of v.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	if src.HasNulls() {
		v.Nulls = appendGathered(v.NullMask(), src.Nulls, rows)
	}
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = appendGathered(v.Ints, src.Ints, rows)
	case types.Floats:
		v.Floats = appendGathered(v.Floats, src.Floats, rows)
	case types.Wides:
		v.Wides = appendGathered(v.Wides, src.Wides, rows)
	case types.Bytes, types.Lists:
		v.Spans = appendGathered(v.Spans, src.Spans, rows)
		v.adopt(src, len(rows))
	}
	v.padNulls()
}

func (v *Vector) padNulls() {
	if v.HasNulls() {
		v.NullMask()
	}
}

// AppendValue adds one row.
func (v *Vector) AppendValue(value types.Value) {
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = append(v.Ints, value.Int)
	case types.Floats:
		v.Floats = append(v.Floats, value.Float)
	case types.Wides:
		v.Wides = append(v.Wides, value.Wide)
	case types.Bytes:
		v.Spans = append(v.Spans, NewSpan(len(v.Bytes), len(value.Text)))
		v.Bytes = append(v.Bytes, value.Text...)
	case types.Lists:
		v.Spans = append(v.Spans, NewSpan(v.Children[0].Len(), len(value.List)/len(v.Children)))
		for i, item := range value.List {
			v.Children[i%len(v.Children)].AppendValue(item)
		}
	}
	if value.Null {
		v.SetNull(v.Len() - 1)
	}
	v.padNulls()
}

// Constant is one value, repeated on demand to the length of a batch.
type Constant struct {
	single, repeated *Vector
	view             Vector
}

// NewConstant returns a Constant of value.
func NewConstant(value types.Value) *Constant {
	c := &Constant{single: New(value.Type), repeated: New(value.Type)}
	c.single.AppendValue(value)
	c.single.Bytes = slices.Grow(c.single.Bytes, shortText) // so that a short text can be read at once
	return c
}

// Repeat returns the value n times.
func (c *Constant) Repeat(n int) *Vector {
	if c.repeated.Len() < n {
		c.repeated.Gather(c.single, make([]int32, max(n, min(2*c.repeated.Len(), BatchRows))))
	}
	c.view.View(c.repeated, 0, n)
	return &c.view
}
