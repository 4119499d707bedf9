package hashing

import (
	"math/bits"

	"mrq/internal/data/vector"
	"mrq/internal/machine/lanes"
)

// A bitmap takes a byte for every four integers of its range. It is used while that is no more than
// a hash table would take, or is small anyway.
const (
	mostRangePerKey = 128
	smallRange      = 1 << 18
)

// Dense reports whether an Index of so many integers, with such a range, is a bitmap.
func Dense(span, rows float64) bool {
	return span <= min(smallRange+mostRangePerKey*rows, 32*(lanes.MostBlocks-1))
}

// bitmap is a set of integers, numbered in their order, with NULL last.
type bitmap struct {
	least int64
	// beyond is the position after the greatest key's. Its bit is clear, and stands for every
	// integer out of range.
	beyond uint64
	// A block's First is the number of the first of its integers that is in the set.
	blocks  []lanes.Block
	hasNull bool
}

// Bounds returns the least and greatest values that are not NULL; if none is, the least is greater.
func Bounds(v *vector.Vector) (least, greatest int64) { return lanes.Bounds(v.Ints, v.Nulls) }

// newBitmap returns nil if the keys lie too far apart.
func newBitmap(keys *vector.Vector) *bitmap {
	least, greatest := Bounds(keys)
	if least > greatest {
		least, greatest = 0, 0
	}
	span := uint64(greatest - least)
	if !Dense(float64(span), float64(keys.Len())) {
		return nil
	}
	b := &bitmap{least: least, beyond: span + 1, blocks: vector.Cleared[lanes.Block](int(span+1)/32 + 1)}
	blocks := b.blocks
	for i, n := range keys.Ints {
		if at := uint64(n - least); keys.IsNull(i) {
			b.hasNull = true
		} else {
			blocks[at/32].Bits |= 1 << (at % 32)
		}
	}
	var count uint32
	for i := range blocks {
		blocks[i].First = count
		count += uint32(bits.OnesCount32(blocks[i].Bits))
	}
	return b
}

// integers is the number of keys that are not NULL.
func (b *bitmap) integers() int {
	last := b.blocks[len(b.blocks)-1]
	return int(last.First) + bits.OnesCount32(last.Bits)
}

func (b *bitmap) len() int {
	if b.hasNull {
		return b.integers() + 1
	}
	return b.integers()
}

// below is the number of integers in the set before a position.
func (b *bitmap) below(at uint64) int {
	block := b.blocks[at/32]
	return int(block.First) + bits.OnesCount32(block.Bits&(1<<(at%32)-1))
}

func (b *bitmap) hasBetween(least, greatest int64) bool {
	least, greatest = max(least, b.least), min(greatest, b.least+int64(b.beyond-1))
	return least <= greatest && b.below(uint64(least-b.least)) < b.below(uint64(greatest-b.least)+1)
}

// present returns rows cut to those whose key is in the set.
func (b *bitmap) present(rows []int32, keys *vector.Vector) []int32 {
	found := lanes.Members(rows, keys.Ints[:len(rows)], lanes.Range{Low: b.least, Span: b.beyond}, b.blocks)
	if !keys.HasNulls() {
		return found
	}
	// A NULL holds some value, which may or may not be in the set.
	kept, nulls := 0, keys.Nulls[:len(rows)]
	for _, row := range found {
		found[kept] = row
		if !nulls[row] {
			kept++
		}
	}
	if !b.hasNull {
		return found[:kept]
	}
	// The rows of NULLs go in among the rest, from the back.
	end := kept
	for _, null := range nulls {
		if null {
			end++
		}
	}
	for row, to := len(nulls)-1, end; to > kept; row-- {
		isFound := kept > 0 && rows[kept-1] == int32(row)
		if isFound {
			kept--
		}
		if isFound || nulls[row] {
			to--
			rows[to] = int32(row)
		}
	}
	return rows[:end]
}

// number sets numbers to those of the given rows' keys, which are all in the set.
func (b *bitmap) number(numbers []int32, keys *vector.Vector, rows []int32) {
	blocks, least, values, nulls, null := b.blocks, b.least, keys.Ints, keys.Nulls, int32(b.integers())
	for i, row := range rows[:len(numbers)] {
		if len(nulls) > 0 && nulls[row] {
			numbers[i] = null
			continue
		}
		at := uint64(values[row] - least)
		block := blocks[at/32]
		numbers[i] = int32(block.First) + int32(bits.OnesCount32(block.Bits&(1<<(at%32)-1)))
	}
}
