package snappy

import "golang.org/x/sys/cpu"

var hasKernel = cpu.X86.HasAVX2

// decodeShort decodes the elements from src[s] on to dst[d:], and returns the positions after them.
// It stops within margin of either end, and at a literal over 256 bytes, a copy4 or a bad offset;
// so always before an element.
//
//go:noescape
func decodeShort(dst, src []byte, d, s int) (nextD, nextS int)

// tagTable describes each tag. With the two bytes after it as w, (w & mask) + slack is the
// element's offset less its length, and is negative unless one move of 16 bytes decodes it.
type tagTable struct{ mask, slack, length [256]int32 }

var tags = func() (t tagTable) {
	for tag := range int32(256) {
		length, longest := tag>>2+1, int32(16)
		switch tag & 3 {
		case literal:
			longest = 15 // so that, with its tag, it ends within the next vector
		case copy1:
			length = 4 + tag>>2&7
			t.mask[tag], t.slack[tag] = 0xff, tag>>5<<8-length
		case copy2:
			t.mask[tag], t.slack[tag] = 0xffff, -length
		case copy4:
			longest = 0
		}
		if t.length[tag] = length; length > longest {
			t.slack[tag] = -1 << 16
		}
	}
	return t
}()

// repeats has, for each offset up to 16, the shuffle that repeats so many bytes through a vector,
// and the one that turns such a vector into the next.
var repeats = func() (shuffles [17][32]byte) {
	for offset := 1; offset < len(shuffles); offset++ {
		for i := range shuffles[offset] {
			shuffles[offset][i] = byte(i % offset)
		}
	}
	return shuffles
}()
