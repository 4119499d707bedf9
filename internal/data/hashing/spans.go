package hashing

import "mrq/internal/data/vector"

// spanNumbers numbers the few texts of a column whose rows share their bytes, as those do that came from a dictionary
// or from the small side of a join. Such rows have the same span, so no text need be hashed or compared.
type spanNumbers struct {
	slots   [1 << spanBits]numberedSpan
	known   []numberedSpan // those in the slots
	texts   []string       // by number; the first stands for NULL
	numbers map[string]int32
}

type numberedSpan struct {
	span   vector.Span
	number int32 // 0 in a free slot
}

const (
	spanBits = 12
	// mostSpans keeps the slots a quarter full.
	mostSpans = 1 << spanBits / 4
	// longestNumbered bounds the memory of the texts, and the time that each batch takes to check them.
	longestNumbered = 128
)

func newSpanNumbers() *spanNumbers {
	return &spanNumbers{texts: []string{""}, numbers: map[string]int32{}}
}

// number sets digits to the number of each row's text, or 0 for NULL. It reports false if there are too many.
func (s *spanNumbers) number(digits []int32, text *vector.Vector) bool {
	s.check(text.Bytes)
	for row := 0; ; {
		if row = s.lookUp(digits, text, row); row == len(digits) {
			return true
		}
		if len(s.known) >= min(mostSpans, len(digits)/2) || !s.add(text.Spans[row], text.Text(row)) {
			return false
		}
	}
}

// check forgets the spans unless each has the same text in this batch as in the last.
func (s *spanNumbers) check(bytes []byte) {
	for _, k := range s.known {
		if k.span.End() > len(bytes) || string(bytes[k.span.Start():k.span.End()]) != s.texts[k.number] {
			clear(s.slots[:])
			s.known = s.known[:0]
			return
		}
	}
}

func homeOf(span vector.Span) uint64 { return uint64(span) * spreadB >> (64 - spanBits) }

// lookUp sets digits from a row on, and returns the first row whose span is new. Its loop makes no call.
func (s *spanNumbers) lookUp(digits []int32, text *vector.Vector, row int) int {
	spans, nulls := text.Spans[:len(digits)], text.Nulls
	for ; uint(row) < uint(len(digits)); row++ {
		if row < len(nulls) && nulls[row] {
			digits[row] = 0
			continue
		}
		at := homeOf(spans[row])
		for s.slots[at].span != spans[row] && s.slots[at].number != 0 {
			at = (at + 1) % (1 << spanBits)
		}
		if digits[row] = s.slots[at].number; digits[row] == 0 {
			break
		}
	}
	return row
}

func (s *spanNumbers) add(span vector.Span, text []byte) bool {
	number, isKnown := s.numbers[string(text)]
	if !isKnown {
		if len(s.texts) > mostSpans || len(text) > longestNumbered {
			return false
		}
		number, s.texts = int32(len(s.texts)), append(s.texts, string(text))
		s.numbers[s.texts[number]] = number
	}
	at := homeOf(span)
	for s.slots[at].number != 0 {
		at = (at + 1) % (1 << spanBits)
	}
	s.slots[at] = numberedSpan{span, number}
	s.known = append(s.known, s.slots[at])
	return true
}
