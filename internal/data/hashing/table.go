package hashing

import (
	"math"
	"math/bits"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/avx2"
	"mrq/internal/machine/prefetch"
)

// Table gives each distinct key a dense number, from 0. NULL is a key like any other.
//
// It is open-addressed, and works a batch at a time in two passes. The first matches only the hash
// bits kept in the slots, and the second confirms those matches a column at a time. Each pass can
// then ask for all the memory that it will need, so that its cache misses overlap.
type Table struct {
	Keys *vector.Batch // row n is key n

	slots       []uint64 // the high half of a hash, and its key's number plus one; 0 if free
	shift       uint     // a hash's high bits are its home, so growing needs no key
	added, away []int32
}

const (
	minSlots = 16
	tagMask  = 0xFFFFFFFF_00000000
	// Tables are kept a quarter full while they fit the cache, where a second probe costs a
	// mispredicted branch; and half full after, where the size costs misses.
	sparseSlots = 1 << 16
)

// Missing is the number of a key that a table lacks.
const Missing = -1

// NewTable returns an empty table for keys of the given types.
func NewTable(keys []types.Type) *Table {
	t := &Table{Keys: vector.NewBatch(keys)}
	t.resize(minSlots)
	return t
}

// Len is the number of keys.
func (t *Table) Len() int { return t.Keys.Rows }

// Footprint is the memory that t holds, in bytes.
func (t *Table) Footprint() int64 { return int64(8*len(t.slots)) + t.Keys.Footprint() }

// Reset empties t and keeps its memory.
func (t *Table) Reset() {
	t.Keys.Reset()
	clear(t.slots)
}

// Reserve makes room for so many more keys.
func (t *Table) Reserve(keys int) {
	keys += t.Len()
	if need := max(2*keys, min(4*keys, sparseSlots)); need > len(t.slots) {
		t.resize(1 << bits.Len(uint(need-1)))
	}
}

func (t *Table) resize(size int) {
	old := t.slots
	t.slots, t.shift = vector.Cleared[uint64](size), uint(64-bits.TrailingZeros(uint(size)))
	used := 0
	for _, slot := range old { // with no branch on whether it is free, which no processor could guess
		old[used] = slot
		used += int((slot | -slot) >> 63)
	}
	for _, slot := range old[:used] {
		t.place(slot)
	}
}

func (t *Table) place(slot uint64) {
	at := int(slot >> (t.shift & 63))
	for t.slots[at] != 0 {
		at = (at + 1) & (len(t.slots) - 1)
	}
	t.slots[at] = slot
}

// reindex makes the slots again from the keys.
func (t *Table) reindex() {
	t.slots = nil
	t.Reserve(minSlots)
	for number, hash := range Rows(nil, t.Keys) {
		t.place(hash&tagMask | uint64(number+1))
	}
}

// Insert returns numbers set to the number of each row's key, adding the keys that are new.
func (t *Table) Insert(numbers []int32, keys *vector.Batch, hashes []uint64) []int32 {
	t.Reserve(keys.Rows)
	numbers = vector.Sized(numbers, len(hashes))
	slots, shift, mask, added := t.slots, t.shift&63, uint64(len(t.slots)-1), t.added[:0]
	t.away = t.lookAtHomes(numbers, hashes, vector.Sized(t.away, len(hashes)))
	for _, i := range t.away {
		hash := hashes[i]
		at := hash >> shift
		slot := slots[at]
		for slot != 0 && (slot^hash)&tagMask != 0 {
			at = (at + 1) & mask
			slot = slots[at]
		}
		if slot == 0 {
			added = append(added, i)
			slot = hash&tagMask | uint64(t.Len()+len(added))
			slots[at] = slot
		}
		numbers[i] = int32(slot) - 1
	}
	t.Keys.AppendRows(keys, added)
	t.added = added
	if len(added) < len(hashes) {
		t.confirm(numbers, keys, hashes, true)
	}
	return numbers
}

// lookAtHomes numbers the rows whose keys are in the first slot that they could be in, as most are, and returns away cut
// to the other rows. Its loop has no branch to be guessed wrongly, so its misses of the cache overlap.
func (t *Table) lookAtHomes(numbers []int32, hashes []uint64, away []int32) []int32 {
	slots, shift, count := t.slots, t.shift&63, 0
	prefetch.Shifted(slots, hashes, shift)
	numbers = numbers[:len(hashes)]
	for i, hash := range hashes {
		// With the same tag, this leaves a number; and no number at all where the slot is free.
		number := (slots[hash>>shift] ^ (hash & tagMask)) - 1
		numbers[i], away[count] = int32(number), int32(i)
		_, isAway := bits.Sub64(math.MaxInt32, number, 0)
		count += int(isAway)
	}
	return away[:count]
}

// Find returns numbers set to the number of each row's key, or Missing. It does not change the
// table, so many goroutines may call it at once.
func (t *Table) Find(numbers []int32, keys *vector.Batch, hashes []uint64) []int32 {
	numbers = vector.Sized(numbers, len(hashes))
	slots, shift, mask := t.slots, t.shift&63, uint64(len(t.slots)-1)
	prefetch.Shifted(slots, hashes, shift)
	for i, hash := range hashes {
		at := hash >> shift
		slot := slots[at]
		for slot != 0 && (slot^hash)&tagMask != 0 {
			at = (at + 1) & mask
			slot = slots[at]
		}
		numbers[i] = int32(slot) - 1
	}
	t.confirm(numbers, keys, hashes, false)
	return numbers
}

// confirm corrects the rare numbers for which the hash bits matched and the key does not.
func (t *Table) confirm(numbers []int32, keys *vector.Batch, hashes []uint64, insert bool) {
	for c, col := range keys.Cols {
		stored := t.Keys.Cols[c]
		for i := nullMismatch(numbers, col, stored, 0); i < len(numbers); i = nullMismatch(numbers, col, stored, i+1) {
			numbers[i] = t.search(keys, i, hashes[i], insert)
		}
		if col.HasNulls() && !slices.Contains(col.Nulls, false) {
			continue
		}
		stored.Prefetch(numbers)
		for i := mismatch(numbers, col, stored, 0); i < len(numbers); i = mismatch(numbers, col, stored, i+1) {
			if !col.IsNull(i) {
				numbers[i] = t.search(keys, i, hashes[i], insert)
			}
		}
	}
}

// nullMismatch returns the first row, from the given one, that is NULL where its numbered key is not, or the reverse.
func nullMismatch(numbers []int32, col, stored *vector.Vector, i int) int {
	if !col.HasNulls() && !stored.HasNulls() {
		return len(numbers)
	}
	for ; i < len(numbers); i++ {
		if n := numbers[i]; n >= 0 && col.IsNull(i) != stored.IsNull(int(n)) {
			break
		}
	}
	return i
}

// mismatch returns the first row, from the given one, whose value is not that of its numbered key. It may stop at a
// NULL, whose value means nothing.
func mismatch(numbers []int32, col, stored *vector.Vector, i int) int {
	switch col.Type.Layout() {
	case types.Ints:
		return intMismatch(numbers, col.Ints, stored.Ints, i)
	case types.Bytes:
		return textMismatch(numbers, col, stored, i)
	case types.Floats, types.Wides, types.Lists:
		for i < len(numbers) && (numbers[i] < 0 || vector.Compare(col, i, stored, int(numbers[i])) == 0) {
			i++
		}
	}
	return i
}

func intMismatch(numbers []int32, values, keys []int64, i int) int {
	for values = values[:len(numbers)]; i < len(numbers); i++ {
		if n := numbers[i]; n >= 0 && values[i] != keys[n] {
			break
		}
	}
	return i
}

func textMismatch(numbers []int32, col, stored *vector.Vector, i int) int {
	const longestInKernel = 32
	for spans := col.Spans[:len(numbers)]; i < len(numbers); i++ {
		if avx2.Enabled && spans[i].Len() <= longestInKernel {
			if i = sameShortTexts(numbers, spans, col.Bytes, stored.Spans, stored.Bytes, i); i == len(numbers) {
				break
			}
		}
		if n := numbers[i]; n >= 0 && !vector.EqualText(col.Bytes, spans[i], stored.Bytes, stored.Spans[n]) {
			break
		}
	}
	return i
}

// search finds one row's key by comparing whole keys.
func (t *Table) search(keys *vector.Batch, row int, hash uint64, insert bool) int32 {
	at := int(hash >> t.shift)
	for ; t.slots[at] != 0; at = (at + 1) & (len(t.slots) - 1) {
		if n := int32(t.slots[at]) - 1; (t.slots[at]^hash)&tagMask == 0 && t.holds(int(n), keys, row) {
			return n
		}
	}
	if !insert {
		return Missing
	}
	t.Keys.Append(keys, row, row+1)
	t.slots[at] = hash&tagMask | uint64(t.Len())
	return int32(t.Len() - 1)
}

func (t *Table) holds(number int, keys *vector.Batch, row int) bool {
	for c, col := range keys.Cols {
		if vector.Compare(col, row, t.Keys.Cols[c], number) != 0 {
			return false
		}
	}
	return true
}
