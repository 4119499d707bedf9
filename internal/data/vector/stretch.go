package vector

import "mrq/internal/data/types"

// AppendStretches copies some stretches of the rows of src, none of them empty, to the end of b. src must have been
// filled by appending, so that the texts of a stretch are in one piece.
func (b *Batch) AppendStretches(src *Batch, stretches []Span) {
	rows := 0
	for _, s := range stretches {
		rows += s.Len()
	}
	b.Rows += rows
	for i, col := range b.Cols {
		col.appendStretches(src.Cols[i], stretches, rows)
	}
}

func (v *Vector) appendStretches(src *Vector, stretches []Span, rows int) {
	if src.HasNulls() {
		v.Nulls = appendStretches(v.NullMask(), src.Nulls, stretches, rows)
	}
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = appendStretches(v.Ints, src.Ints, stretches, rows)
	case types.Floats:
		v.Floats = appendStretches(v.Floats, src.Floats, stretches, rows)
	case types.Wides:
		v.Wides = appendStretches(v.Wides, src.Wides, stretches, rows)
	case types.Bytes:
		v.Spans = Extended(v.Spans, rows)
		v.copyTexts(v.Spans[len(v.Spans)-rows:], src, stretches)
	case types.Lists:
		v.Spans = appendStretches(v.Spans, src.Spans, stretches, rows)
		v.adopt(src, rows)
	}
	v.padNulls()
}

func appendStretches[T any](dst, src []T, stretches []Span, rows int) []T {
	dst = Extended(dst, rows)
	rest := dst[len(dst)-rows:]
	for _, s := range stretches {
		rest = rest[copy(rest, src[s.Start():s.End()]):]
	}
	return dst
}

// copyTexts adds the texts of some stretches to v's bytes, and sets spans to their places there.
func (v *Vector) copyTexts(spans []Span, src *Vector, stretches []Span) {
	for _, s := range stretches {
		from := src.Spans[s.Start():s.End()]
		start, end := from[0].Start(), from[len(from)-1].End()
		moved := NewSpan(len(v.Bytes), 0) - NewSpan(start, 0)
		v.Bytes = append(v.Bytes, src.Bytes[start:end]...)
		for i, span := range from {
			spans[i] = span + moved
		}
		spans = spans[len(from):]
	}
}
