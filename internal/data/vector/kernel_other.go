//go:build !amd64

package vector

func moveShortTexts(_ []Span, _, _ []byte, at int) (done, next int) { return 0, at }

func findEnds([]int64, []Span, []byte, int, byte, byte) {}
