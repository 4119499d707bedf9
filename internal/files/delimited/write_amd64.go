package delimited

import "mrq/internal/data/vector"

// The layout of a span, for the kernel.
const (
	lengthBits  = vector.LengthBits //nolint:unused // the kernel reads it
	longestText = vector.MaxLength  //nolint:unused // the kernel reads it
)

// fillPlainTexts is fillTexts, for at least one text. It takes any that fits its cell.
//
//go:noescape
func fillPlainTexts(cells []cell, stride int, text []byte, spans []vector.Span, delimiter, quote byte)
