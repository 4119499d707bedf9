//go:build !amd64

package hashing

import "mrq/internal/data/vector"

func addShortTexts(_ []uint64, _ []vector.Span, _ []byte, _ []bool, i int) int { return i }

func sameShortTexts(_ []int32, _ []vector.Span, _ []byte, _ []vector.Span, _ []byte, i int) int {
	return i
}
