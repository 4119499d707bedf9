package hashing

import "mrq/internal/data/vector"

// The layout of a span, for the kernels.
const (
	lengthBits  = vector.LengthBits //nolint:unused // the kernels read it
	longestText = vector.MaxLength  //nolint:unused // the kernels read it
)

// addShortTexts is addValue for each text from row i on, and returns the first row that it leaves: one whose text is
// over vector.WordText, or too near the end of its bytes.
//
//go:noescape
func addShortTexts(hashes []uint64, spans []vector.Span, bytes []byte, nulls []bool, i int) int

// sameShortTexts returns the first row, from i on, whose text is not that of its numbered key. It also stops at a text
// that is over 32 bytes, or too near the end of its bytes.
//
//go:noescape
func sameShortTexts(numbers []int32, spans []vector.Span, bytes []byte, keys []vector.Span, keyBytes []byte, i int) int
