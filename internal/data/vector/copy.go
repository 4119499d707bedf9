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
		prefetch.Shifted(v.Bytes, spans[:len(some)], lengthBits)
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
	prefetch.Shifted(v.Bytes, v.Spans[:min(len(v.Spans), BatchRows)], lengthBits)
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

// shortText is the length up to which one fixed-size move beats a call to copy.
const shortText = 32

// adopt copies what v's last count spans, which still refer to src, cover, and repoints them.
func (v *Vector) adopt(src *Vector, count int) {
	spans := v.Spans[len(v.Spans)-count:]
	if len(v.Children) > 0 {
		v.adoptChildren(src, spans)
		return
	}
	if count == 0 {
		return
	}
	first, total, gaps := spans[0].Start(), 0, 0
	for _, s := range spans {
		gaps |= s.Start() ^ (first + total)
		total += s.Len()
	}
	at := len(v.Bytes)
	if gaps == 0 && total > 0 { // the texts follow each other, as they do in any vector that was appended to
		v.Bytes = Extended(v.Bytes, total+shortText)[:at+total]
		copy(v.Bytes[at:], src.Bytes[first:first+total])
		for i, s := range spans {
			spans[i] = NewSpan(s.Start()-first+at, s.Len())
		}
		return
	}
	to, from := Extended(v.Bytes, total+shortText), src.Bytes
	for i, s := range spans {
		if i%BatchRows == 0 {
			prefetch.Shifted(from, spans[i:min(i+BatchRows, len(spans))], lengthBits)
		}
		if start := s.Start(); s.Len() <= shortText && start+shortText <= len(from) {
			chunk := [shortText]byte(from[start:])
			*(*[shortText]byte)(to[at:]) = chunk
		} else {
			copy(to[at:], from[start:s.End()])
		}
		spans[i] = NewSpan(at, s.Len())
		at += s.Len()
	}
	v.Bytes = to[:at]
}

// adoptChildren is adopt for nested values. It copies each run of adjacent spans at once.
func (v *Vector) adoptChildren(src *Vector, spans []Span) {
	for c, child := range v.Children {
		child.reserve(src.Children[c], spans)
	}
	at, from, to := v.Children[0].Len(), 0, 0
	copyRun := func() {
		for c, child := range v.Children {
			child.Append(src.Children[c], from, to)
		}
	}
	for i, s := range spans {
		spans[i] = NewSpan(at, s.Len())
		at += s.Len()
		if s.Len() == 0 {
			continue
		}
		if s.Start() != to {
			copyRun()
			from = s.Start()
		}
		to = s.End()
	}
	copyRun()
}

// reserve makes room for some spans of the rows of src. Grown a span at a time, a new vector could take twice the
// memory that its rows are counted as.
func (v *Vector) reserve(src *Vector, spans []Span) {
	rows, bytes := 0, 0
	for _, s := range spans {
		rows += s.Len()
	}
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = withRoom(v.Ints, rows)
	case types.Floats:
		v.Floats = withRoom(v.Floats, rows)
	case types.Wides:
		v.Wides = withRoom(v.Wides, rows)
	case types.Lists:
		v.Spans = withRoom(v.Spans, rows)
	case types.Bytes:
		for _, s := range spans {
			for _, text := range src.Spans[min(s.Start(), len(src.Spans)):][:s.Len()] {
				bytes += text.Len()
			}
		}
		v.Spans, v.Bytes = withRoom(v.Spans, rows), withRoom(v.Bytes, bytes+shortText)
	}
}

func withRoom[T any](s []T, n int) []T { return Extended(s, n)[:len(s)] }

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
	c.single.Bytes = slices.Grow(c.single.Bytes, WordText) // so that a short text can be read as words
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
