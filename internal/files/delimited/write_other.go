//go:build !amd64

package delimited

import "mrq/internal/data/vector"

func fillPlainTexts([]cell, int, []byte, []vector.Span, byte, byte) {}
