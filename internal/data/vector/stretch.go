package vector

import "mrq/internal/data/types"

// AppendStretches copies some stretches of the rows of src, none of them empty, to the end of b.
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
	case types.Bytes, types.Lists:
		v.Spans = appendStretches(v.Spans, src.Spans, stretches, rows)
		v.adopt(src, rows)
	}
	v.padNulls()
}

func appendStretches[T any](dst, src []T, stretches []Span, rows int) []T {
	const few = 8 // which one move of a fixed size copies sooner than a call would
	dst = Extended(dst, rows+few)
	rest := dst[len(dst)-rows-few:]
	for _, s := range stretches {
		if from := src[s.Start():]; s.Len() <= few && len(from) >= few {
			items := [few]T(from)
			*(*[few]T)(rest) = items
		} else {
			copy(rest, from[:s.Len()])
		}
		rest = rest[s.Len():]
	}
	return dst[:len(dst)-few]
}
