package vector

import "mrq/internal/machine/avx2"

// MayContain sets each answer to 0 if the text of its row is known not to contain part, which must not be empty, and
// otherwise to 1. It looks only for the first and the last byte of part, and only where there is a kernel for that.
func (v *Vector) MayContain(answers []int64, part []byte) {
	if avx2.Enabled {
		findEnds(answers, v.Spans[:len(answers)], v.Bytes, len(part)-1, part[0], part[len(part)-1])
		return
	}
	for i := range answers {
		answers[i] = 1
	}
}
