package sortkey

import (
	"bytes"
	"context"
	"math/bits"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// entry carries a word of its row, so that most passes never touch the columns.
type entry struct {
	word uint64
	row  int32
}

// Bytes is the memory that it takes to sort rows that were appended, beyond their own. A nested key is spelled out.
func Bytes(rows *vector.Batch, keys []plan.SortKey) int64 {
	const rowBytes = 36
	size := int64(rows.Rows) * rowBytes
	for _, key := range keys {
		if rows.Cols[key.Column].Type.Layout() == types.Lists {
			size += new(vector.Batch).Pick(rows, []int{key.Column}).Used()
		}
	}
	return size
}

const (
	insertionRows = 24      // up to this many rows, an insertion sort beats a counting sort
	cancelRows    = 1 << 16 // a range this long is worth a look at the context
	deepestWord   = 256     // past this byte, texts are compared whole
)

// Sorter is a stable radix sort, from the most significant end, of a word at a time. It skips the bits on which a range
// of rows agree, which are most of them, and reads a column only for the rows that tie before it.
type Sorter struct {
	ctx            context.Context
	parts          []part
	entries, spare []entry
	order          []int32
}

// place is a word of the rows: of which part, and in a text from which byte.
type place struct{ part, depth int }

// Order returns the numbers of the rows in the order of some keys, valid until the next call.
func (s *Sorter) Order(ctx context.Context, rows *vector.Batch, keys []plan.SortKey) ([]int32, error) {
	s.ctx, s.parts = ctx, s.parts[:0]
	for _, key := range keys {
		s.parts = appendParts(s.parts, rows, key)
	}
	n := rows.Rows
	s.entries, s.spare, s.order = vector.Sized(s.entries, n), vector.Sized(s.spare, n), vector.Sized(s.order, n)
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	if n > 1 {
		s.sortFrom(s.entries, place{})
	}
	for i, e := range s.entries {
		s.order[i] = e.row
	}
	return s.order, ctx.Err()
}

// sortFrom sorts several entries that agree before a place.
func (s *Sorter) sortFrom(entries []entry, at place) {
	for at.part < len(s.parts) {
		if p := &s.parts[at.part]; p.kind == nullness || !p.col.IsNull(int(entries[0].row)) {
			break
		}
		at.part++ // the values of NULLs mean nothing
	}
	switch {
	case at.part == len(s.parts):
	case at.depth >= deepestWord:
		s.compareRests(entries, at)
	default:
		s.parts[at.part].load(entries, at.depth)
		if len(entries) > insertionRows && inOrder(entries) {
			s.sortTies(entries, at)
		} else {
			s.sortWords(entries, at)
		}
	}
}

// inOrder soon finds that words are not. Those of a log often are, since a shuffle keeps the order of its input.
func inOrder(entries []entry) bool {
	for i := 1; i < len(entries); i++ {
		if entries[i-1].word > entries[i].word {
			return false
		}
	}
	return true
}

// sortAfter sorts several entries that agree up to a place, and in it.
func (s *Sorter) sortAfter(entries []entry, at place) {
	if s.parts[at.part].continues(entries[0].word) {
		s.sortFrom(entries, place{at.part, at.depth + textBytes})
	} else if at.part+1 < len(s.parts) {
		s.sortFrom(entries, place{at.part + 1, 0})
	}
}

// sortTies finishes entries that are in order up to a place, and in it.
func (s *Sorter) sortTies(entries []entry, at place) {
	for start, end := 0, 1; start < len(entries); start, end = end, end+1 {
		for end < len(entries) && entries[end].word == entries[start].word {
			end++
		}
		if end-start > 1 {
			s.sortAfter(entries[start:end], at)
		}
	}
}

// compareRests sorts entries by long texts, and then by the parts after those.
func (s *Sorter) compareRests(entries []entry, at place) {
	p := &s.parts[at.part]
	compare := func(a, b entry) int {
		return bytes.Compare(p.col.Text(int(a.row)), p.col.Text(int(b.row))) * int(p.flip|1)
	}
	slices.SortStableFunc(entries, compare)
	// Each text's word becomes its rank, with a last byte that says that it has ended.
	var rank uint64
	for i := range entries {
		if i > 0 && compare(entries[i-1], entries[i]) != 0 {
			rank++
		}
		entries[i].word = rank<<8 ^ p.flip
	}
	s.sortTies(entries, at)
}

func (s *Sorter) sortWords(entries []entry, at place) {
	if len(entries) <= insertionRows {
		insert(entries)
		s.sortTies(entries, at)
		return
	}
	if len(entries) >= cancelRows && s.ctx.Err() != nil {
		return
	}
	var differing uint64
	for _, e := range entries {
		differing |= e.word ^ entries[0].word
	}
	if differing == 0 {
		s.sortAfter(entries, at)
		return
	}
	width := min(bits.Len(uint(len(entries)))-2, 8)
	shift, mask := uint(max(bits.Len64(differing)-width, 0))&63, uint8(1<<width-1)
	var ends [256]int32
	for _, e := range entries {
		ends[uint8(e.word>>shift)&mask]++
	}
	var total int32
	for digit, count := range ends[:int(mask)+1] {
		ends[digit], total = total, total+count
	}
	for _, e := range entries {
		digit := uint8(e.word>>shift) & mask
		s.spare[ends[digit]] = e
		ends[digit]++
	}
	copy(entries, s.spare)
	var start int32
	for _, end := range ends[:int(mask)+1] {
		if end-start > 1 {
			s.sortWords(entries[start:end], at)
		}
		start = end
	}
}

func insert(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].word > e.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
