// Package lanes has the loops over integers, and a few over bytes, that nearly every scanned row passes through.
//
// Each over integers gives whole groups of eight values to an AVX2 kernel, and the rest to its portable twin, which
// on other processors takes them all. No branch in a kernel depends on a value.
package lanes

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"mrq/internal/machine/avx2"
)

// group is the values that a kernel takes at once.
const group = 8

// inGroups is how many of so many values go to a kernel.
func inGroups(count int) int {
	if !avx2.Enabled {
		return 0
	}
	return count &^ (group - 1)
}

// Range is the integers from Low to Low + Span. It may wrap round, so what is outside one is one too.
type Range struct {
	Low  int64
	Span uint64
}

func (r Range) has(n int64) int { return bit(uint64(n-r.Low) <= r.Span) }

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Within returns places, which has one for each value, cut to those of the values in r.
func Within(places []int32, values []int64, r Range) []int32 {
	done := inGroups(len(values))
	kept := within(places[:done], values, r)
	for i := done; i < len(values); i++ {
		places[kept] = int32(i)
		kept += r.has(values[i])
	}
	return places[:kept]
}

// Ordered is Within, of how each of xs compares with the same of ys: -1, 0 or 1.
func Ordered(places []int32, xs, ys []int64, r Range) []int32 {
	done, ys := inGroups(len(xs)), ys[:len(xs)]
	kept := ordered(places[:done], xs, ys, r)
	for i := done; i < len(xs); i++ {
		places[kept] = int32(i)
		kept += r.has(int64(bit(xs[i] > ys[i]) - bit(xs[i] < ys[i])))
	}
	return places[:kept]
}

// Block has a bit for each of 32 integers, and a word for its owner's use.
type Block struct{ Bits, First uint32 }

// MostBlocks keeps the position of a bit within 32.
const MostBlocks = 1 << 26

// Members is Within, of the values whose bits are set. The first bit is that of r.Low, and the last in r must be clear.
func Members(places []int32, values []int64, r Range, blocks []Block) []int32 {
	done := inGroups(len(values))
	_ = blocks[r.Span/32]
	kept := members(places[:done], values, r, blocks)
	for i := done; i < len(values); i++ {
		at := clamp(uint64(values[i]-r.Low), r.Span)
		places[kept] = int32(i)
		kept += int(blocks[at/32].Bits >> (at % 32) & 1)
	}
	return places[:kept]
}

// clamp is min, for which the compiler would use a branch where the result leads to a load.
func clamp(n, most uint64) uint64 {
	over, borrow := bits.Sub64(n, most, 0)
	return most + over&-borrow
}

// Bounds returns the least and the greatest of the values that are not NULL; if none is, the least is greater.
// nulls may be empty.
func Bounds(values []int64, nulls []bool) (least, greatest int64) {
	done := inGroups(len(values))
	least, greatest = math.MaxInt64, math.MinInt64
	if done > 0 {
		var ends [2][group / 2]int64
		bounds(values[:done], nulls, &ends)
		least, greatest = slices.Min(ends[0][:]), slices.Max(ends[1][:])
	}
	for i := done; i < len(values); i++ {
		if len(nulls) == 0 || !nulls[i] {
			least, greatest = min(least, values[i]), max(greatest, values[i])
		}
	}
	return least, greatest
}

// Load64 fills dst from little-endian values of eight bytes, and returns the OR of them all.
func Load64(dst []int64, data []byte) uint64 {
	done, data := inGroups(len(dst)), data[:8*len(dst)]
	all := load64(dst[:done], data)
	for i := done; i < len(dst); i++ {
		dst[i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
		all |= uint64(dst[i])
	}
	return all
}

// Load32 is Load64, for signed values of four bytes.
func Load32(dst []int64, data []byte) uint64 {
	done, data := inGroups(len(dst)), data[:4*len(dst)]
	all := load32(dst[:done], data)
	for i := done; i < len(dst); i++ {
		dst[i] = int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		all |= uint64(dst[i])
	}
	return all
}
