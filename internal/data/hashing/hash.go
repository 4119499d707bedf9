// Package hashing hashes rows and numbers their distinct keys.
//
// The seeds are fixed, so a key hashes the same in the planner, in every task and in every process.
// Values that are equal in SQL hash alike.
package hashing

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/avx2"
)

// Odd constants with no pattern to their bits.
const (
	rowSeed  = 0x243F6A8885A308D3
	nullWord = 0x13198A2E03707345
	spreadA  = 0xA4093822299F31D1
	spreadB  = 0x9E3779B97F4A7C15
)

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// add mixes a word into a hash. The second multiplication spreads keys that count up in steps.
func add(hash, word uint64) uint64 { return fold(hash^word, spreadA) * spreadB }

// Remix derives a hash that is independent of the given one, and of those from other seeds.
// Partitioning uses it, so that the keys of one reducer still fill its hash table evenly.
func Remix(hash, seed uint64) uint64 { return add(hash, (seed+1)*nullWord) }

// Scale maps a hash evenly onto [0, n).
func Scale(hash uint64, n int) int {
	hi, _ := bits.Mul64(hash, uint64(n))
	return int(hi)
}

// Rows returns hashes set to the hash of each of the batch's rows.
func Rows(hashes []uint64, keys *vector.Batch) []uint64 {
	hashes = vector.Sized(hashes, keys.Rows)
	cols := keys.Cols
	if len(cols) > 0 && cols[0].Type.Layout() == types.Ints && !cols[0].HasNulls() {
		for i, n := range cols[0].Ints[:len(hashes)] {
			hashes[i] = add(rowSeed, uint64(n))
		}
		cols = cols[1:]
	} else {
		for i := range hashes {
			hashes[i] = rowSeed
		}
	}
	for _, col := range cols {
		addColumn(hashes, col)
	}
	return hashes
}

func addColumn(hashes []uint64, v *vector.Vector) {
	switch layout := v.Type.Layout(); {
	case layout == types.Ints && !v.HasNulls():
		for i, n := range v.Ints[:len(hashes)] {
			hashes[i] = add(hashes[i], uint64(n))
		}
	case layout == types.Ints:
		for i, n := range v.Ints[:len(hashes)] {
			word := uint64(n)
			if v.Nulls[i] {
				word = nullWord
			}
			hashes[i] = add(hashes[i], word)
		}
	case layout == types.Bytes:
		addTexts(hashes, v)
	default:
		for i := range hashes {
			hashes[i] = addValue(hashes[i], v, i)
		}
	}
}

func addTexts(hashes []uint64, v *vector.Vector) {
	bytes, spans := v.Bytes, v.Spans[:len(hashes)]
	for i := 0; i < len(hashes); i++ {
		if avx2.Enabled && spans[i].Len() <= vector.WordText {
			if i = addShortTexts(hashes, spans, bytes, v.Nulls, i); i == len(hashes) {
				return
			}
		}
		if s := spans[i]; vector.HasWords(bytes, s) && !v.IsNull(i) {
			lo, hi := vector.Words(bytes, s)
			hashes[i] = addWords(hashes[i], lo, hi, s.Len())
		} else {
			hashes[i] = addValue(hashes[i], v, i)
		}
	}
}

func addWords(hash, lo, hi uint64, length int) uint64 {
	return fold(hash^lo, spreadA^hi+uint64(length)<<1) * spreadB
}

func addValue(hash uint64, v *vector.Vector, i int) uint64 {
	if v.IsNull(i) {
		return add(hash, nullWord)
	}
	switch v.Type.Layout() {
	case types.Ints:
		return add(hash, uint64(v.Ints[i]))
	case types.Floats:
		if f := v.Floats[i]; f != 0 && !math.IsNaN(f) {
			return add(hash, math.Float64bits(f))
		}
		return add(hash, 0)
	case types.Wides:
		n := v.Type.Comparable(v.Wides[i])
		return add(add(hash, n.Lo), uint64(n.Hi))
	case types.Bytes:
		text := v.Text(i)
		if len(text) > vector.WordText {
			return add(hash, xxh3.Hash(text))
		}
		lo, hi := vector.WordsByByte(v.Bytes, v.Spans[i])
		return addWords(hash, lo, hi, len(text))
	case types.Lists:
		s := v.Spans[i]
		for e := s.Start(); e < s.End(); e++ {
			for _, child := range v.Children {
				hash = addValue(hash, child, e)
			}
		}
		return add(hash, uint64(s.Len()))
	}
	panic("unknown layout")
}
