package lanes

import (
	"encoding/binary"
	"unsafe"

	"mrq/internal/machine/avx2"
)

// MatchBytes sets a bit for each byte of block, at most 64 long, that equals c.
func MatchBytes(block []byte, c byte) (found uint64) {
	const ones, low7, collect = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F, 0x0002040810204081
	if cap(block) < 64 {
		for i, b := range block {
			found |= uint64(bit(b == c)) << i
		}
		return found
	}
	whole := (*[64]byte)(block[:64])
	if avx2.Enabled {
		return matchBlock(whole, c) & (1<<len(block) - 1)
	}
	for i := 0; i < 64; i += 8 {
		x := binary.LittleEndian.Uint64(whole[i:]) ^ ones*uint64(c)
		zeros := ^(x&low7 + low7 | x | low7)
		found |= zeros * collect >> 56 << i
	}
	return found & (1<<len(block) - 1)
}

// Or sets each flag whose like among others is set, eight at a time. There may be fewer others than flags.
func Or(flags, others []bool) {
	to := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))[:len(others)]
	from := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(others))), len(others))
	for ; len(from) >= 8 && len(to) >= 8; to, from = to[8:], from[8:] {
		binary.LittleEndian.PutUint64(to, binary.LittleEndian.Uint64(to)|binary.LittleEndian.Uint64(from))
	}
	for i, flag := range from {
		to[i] |= flag
	}
}
