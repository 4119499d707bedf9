package vector

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/machine/avx2"
	"mrq/internal/machine/prefetch"
)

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
	v.Bytes = Extended(v.Bytes, total+shortText)
	for some := range slices.Chunk(spans, BatchRows) {
		prefetch.Texts(src.Bytes, some, LengthBits)
		at = moveTexts(some, src.Bytes, v.Bytes, at)
	}
	v.Bytes = v.Bytes[:at]
}

// moveTexts copies texts to to[at:], repoints their spans, and returns where they end.
func moveTexts(spans []Span, from, to []byte, at int) int {
	for i := 0; i < len(spans); i++ {
		if avx2.Enabled && spans[i].Len() <= shortText {
			var done int
			done, at = moveShortTexts(spans[i:], from, to, at)
			if i += done; i == len(spans) {
				break
			}
		}
		s := spans[i]
		spans[i] = NewSpan(at, s.Len())
		at += copy(to[at:], from[s.Start():s.End()])
	}
	return at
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
