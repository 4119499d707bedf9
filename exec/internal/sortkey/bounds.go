package sortkey

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"sort"

	"mrq/internal/data/vector"
	"mrq/internal/machine/avx2"
)

// Bounds finds the range that each key falls in, between sorted bounds. It keeps buffers, so it serves one
// goroutine.
type Bounds struct {
	keys   [][]byte
	shared []byte // the prefix of all the bounds
	heads  []head // the bytes of each bound after shared, padded with greatestHead to a power of two
	own    []head // of the keys being placed
}

type head struct{ high, low uint64 }

var greatestHead = head{math.MaxUint64, math.MaxUint64}

func headOf(key []byte) head {
	if len(key) < 2*wordBytes {
		var padded [2 * wordBytes]byte
		copy(padded[:], key)
		return head{binary.BigEndian.Uint64(padded[:]), binary.BigEndian.Uint64(padded[wordBytes:])}
	}
	return head{binary.BigEndian.Uint64(key), binary.BigEndian.Uint64(key[wordBytes:])}
}

// NewBounds returns Bounds of sorted keys.
func NewBounds(keys [][]byte) *Bounds {
	b := &Bounds{keys: keys, heads: make([]head, 1<<bits.Len(uint(len(keys))))}
	if len(keys) > 0 {
		b.shared = keys[0]
		for !bytes.HasPrefix(keys[len(keys)-1], b.shared) {
			b.shared = b.shared[:len(b.shared)-1]
		}
	}
	for i := range b.heads {
		b.heads[i] = greatestHead
		if i < len(keys) {
			b.heads[i] = headOf(keys[i][len(b.shared):])
		}
	}
	return b
}

// Reached returns counts set to the number of bounds that are at most each key.
//
// Several keys take each step of a binary search together, so that no step waits for the one before.
// That compares only heads, and leaves the few that tie to be compared whole.
func (b *Bounds) Reached(counts []int32, keys *vector.Vector) []int32 {
	counts, b.own = vector.Sized(counts, keys.Len()), vector.Sized(b.own, keys.Len())
	b.loadHeads(keys)
	done := 0
	if avx2.Enabled {
		done = len(counts) &^ 3
		searchHeads(counts[:done], b.own, b.heads)
	}
	clear(counts[done:])
	for step := len(b.heads) / 2; step > 0; step /= 2 {
		advance(counts[done:], b.own[done:], b.heads[step-1:], int32(step))
	}
	for i, own := range b.own {
		if below := int(counts[i]); own == b.heads[below] {
			counts[i] += int32(sort.Search(len(b.keys)-below, func(n int) bool {
				return b.heads[below+n] != own || bytes.Compare(b.keys[below+n], keys.Text(i)) > 0
			}))
		}
	}
	return counts
}

func (b *Bounds) loadHeads(keys *vector.Vector) {
	order, skip := binary.BigEndian, len(b.shared)
	// A short prefix is compared as a word, which saves a call for each key.
	prefix, mask := headOf(b.shared).high, ^(^uint64(0) >> (8 * min(skip, wordBytes)))
	for i := range b.own {
		switch key := keys.Text(i); {
		case skip <= wordBytes && len(key) >= skip+2*wordBytes && order.Uint64(key)&mask == prefix:
			rest := (*[2 * wordBytes]byte)(key[skip:])
			b.own[i] = head{order.Uint64(rest[:]), order.Uint64(rest[wordBytes:])}
		case bytes.HasPrefix(key, b.shared):
			b.own[i] = headOf(key[skip:])
		case bytes.Compare(key, b.shared) < 0:
			b.own[i] = head{}
		default:
			b.own[i] = greatestHead
		}
	}
}

// advance adds step to the count of each key whose head is greater than heads[count].
func advance(counts []int32, own, heads []head, step int32) {
	for i, h := range own[:len(counts)] {
		bound := &heads[counts[i]]
		_, past := bits.Sub64(bound.low, h.low, 0)
		_, past = bits.Sub64(bound.high, h.high, past)
		counts[i] += step & -int32(past)
	}
}
