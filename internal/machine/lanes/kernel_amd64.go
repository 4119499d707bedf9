package lanes

import "unsafe"

// Each kernel takes as many values as its first slice has items, a multiple of group. If that is
// none, it needs no AVX2.

//go:noescape
func within(places []int32, values []int64, r Range) (kept int)

//go:noescape
func ordered(places []int32, xs, ys []int64, r Range) (kept int)

//go:noescape
func load64(dst []int64, data []byte) (all uint64)

//go:noescape
func load32(dst []int64, data []byte) (all uint64)

//go:noescape
func absent(nulls []bool, levels []uint8, defined uint8) (present int)

//go:noescape
func spread32(nulls []bool, dst, src unsafe.Pointer, values int) (done, taken int)

//go:noescape
func spread64(nulls []bool, dst, src unsafe.Pointer, values int) (done, taken int)

//go:noescape
func unpack32(dst []int32, data []byte, width int, how *unpacking)

//go:noescape
func greatest(codes []int32) (most uint32)

//go:noescape
func members(places []int32, values []int64, r Range, blocks []Block) (kept int)

//go:noescape
func bounds(values []int64, nulls []bool, ends *[2][group / 2]int64)

//go:noescape
func narrow(values []int64, data []byte, least int64, width int, how *pairShuffle)

//go:noescape
func widen(values []int64, data []byte, least int64, width int, how *pairShuffle)

// matchBlock is the one kernel that may not be called without AVX2.
//
//go:noescape
func matchBlock(block *[64]byte, c byte) (found uint64)

// sources has, for each byte and each of its bits, the number of lower bits that are set.
var sources = func() (counts [256][group]uint8) { //nolint:unused // the kernel reads it
	for mask := range counts {
		for i := 1; i < group; i++ {
			counts[mask][i] = counts[mask][i-1] + uint8(mask>>(i-1)&1)
		}
	}
	return counts
}()

// wideSources is sources for four values that each take two lanes.
var wideSources = func() (halves [16][group]uint8) { //nolint:unused // the kernel reads it
	for mask := range halves {
		for i := range uint8(group) {
			halves[mask][i] = 2*sources[mask][i/2] + i%2
		}
	}
	return halves
}()

// setBits lists, for each byte, the bits that it has set.
var setBits = func() (lists [256][group]uint8) { //nolint:unused // the kernel reads it
	for mask := range lists {
		count := 0
		for i := range uint8(group) {
			lists[mask][count] = i
			count += mask >> i & 1
		}
	}
	return lists
}()
