package hashing

import (
	"math/bits"

	"mrq/internal/machine/prefetch"
)

// bloom is a Bloom filter that keeps the three bits of a key in one word. It is made from the half
// of each hash that a table's slots hold. A miss costs no mispredicted branch, as it does there.
type bloom struct {
	words []uint64
	shift uint
}

const keysPerBloomWord = 4

func (t *Table) bloom() *bloom {
	size := bits.Len(uint(t.Len()/keysPerBloomWord) | 1)
	b := &bloom{make([]uint64, 1<<size), uint(64 - size)}
	for _, slot := range t.slots {
		if slot != 0 {
			b.words[slot>>b.shift] |= bloomBits(slot)
		}
	}
	return b
}

func bloomMix(hash uint64) uint64 { return hash >> 32 * spreadB }

func bloomBits(hash uint64) uint64 {
	mixed := bloomMix(hash)
	return 1<<(mixed>>58) | 1<<(mixed>>52&63) | 1<<(mixed>>46&63)
}

// candidates returns the rows that may be present, and their hashes.
func (b *bloom) candidates(rows []int32, hashes []uint64) ([]int32, []uint64) {
	words, shift, kept := b.words, b.shift&63, 0
	prefetch.Shifted(words, hashes, shift)
	for i, hash := range hashes {
		rows[kept], hashes[kept] = int32(i), hash
		word, mixed := words[hash>>shift], bloomMix(hash)
		kept += int(word >> (mixed >> 58) & (word >> (mixed >> 52 & 63)) & (word >> (mixed >> 46 & 63)) & 1)
	}
	return rows[:kept], hashes[:kept]
}

// integerBloom is a Bloom filter of keys that are one integer. It spares them their hash: one
// multiplication gives both a word and two bits in it.
type integerBloom []uint64

func newIntegerBloom(keys []int64) integerBloom {
	const fewestWords = 256 // which leaves a few keys almost no false matches
	b := make(integerBloom, 1<<bits.Len(uint(max(len(keys)/keysPerBloomWord, fewestWords-1))))
	for _, n := range keys {
		mixed := uint64(n) * spreadB
		b[mixed>>32&uint64(len(b)-1)] |= 1<<(mixed>>58) | 1<<(mixed>>52&63)
	}
	return b
}

// candidates returns rows cut to those that may be present.
func (b integerBloom) candidates(rows []int32, keys []int64) []int32 {
	mask, kept := uint64(len(b)-1), 0
	for i, n := range keys[:len(rows)] {
		mixed := uint64(n) * spreadB
		word := b[mixed>>32&mask]
		rows[kept] = int32(i)
		kept += int(word >> (mixed >> 58) & (word >> (mixed >> 52 & 63)) & 1)
	}
	return rows[:kept]
}
