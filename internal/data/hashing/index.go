package hashing

import (
	"sync"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// Index numbers a set of keys that is known in advance, from 0. NULL is a key like any other.
// It never changes, so any number of Probes may read it at once.
//
// Integers that lie close together need no hashing: they are a bitmap, and a key's number is that
// of the bits before it. Other keys are a Table, with a Bloom filter for probes that mostly miss.
type Index struct {
	bitmap *bitmap
	table  *Table
	filter func() *bloom
	// These are nil unless the key is one integer.
	integers func() integerBloom
	bounds   func() (least, greatest int64)
}

// NewIndex indexes the keys of a batch, which it does not keep.
func NewIndex(keys *vector.Batch) *Index {
	if x := indexDense(keys); x != nil {
		return x
	}
	x, _ := indexHashed(keys)
	return x
}

// NumberKeys is NewIndex, and also returns the number of each row's key.
func NumberKeys(keys *vector.Batch) (*Index, []int32) {
	x := indexDense(keys)
	if x == nil {
		return indexHashed(keys)
	}
	numbers := vector.Sequence(nil, keys.Rows)
	x.bitmap.number(numbers, keys.Cols[0], numbers)
	return x, numbers
}

func oneInteger(keys *vector.Batch) bool {
	return len(keys.Cols) == 1 && keys.Cols[0].Type.Layout() == types.Ints
}

func indexDense(keys *vector.Batch) *Index {
	if oneInteger(keys) {
		if b := newBitmap(keys.Cols[0]); b != nil {
			return &Index{bitmap: b}
		}
	}
	return nil
}

func indexHashed(keys *vector.Batch) (*Index, []int32) {
	table, numbers := NewTable(keys.Types()), make([]int32, keys.Rows)
	table.Reserve(keys.Rows)
	table.Keys.Reserve(keys.Rows, keys)
	var view vector.Batch
	var hashes []uint64
	for from := 0; from < keys.Rows; from += vector.BatchRows {
		view.View(keys, from, min(from+vector.BatchRows, keys.Rows))
		hashes = Rows(hashes, &view)
		table.Insert(numbers[from:], &view, hashes)
	}
	x := &Index{table: table, filter: sync.OnceValue(table.bloom)}
	if oneInteger(keys) {
		x.integers = sync.OnceValue(func() integerBloom { return newIntegerBloom(table.Keys.Cols[0].Ints) })
		x.bounds = sync.OnceValues(func() (int64, int64) { return Bounds(table.Keys.Cols[0]) })
	}
	return x, numbers
}

// Len is the number of keys.
func (x *Index) Len() int {
	if x.bitmap != nil {
		return x.bitmap.len()
	}
	return x.table.Len()
}

// MayHaveBetween reports whether some key may be in a range, ends included. It knows only of keys that are one integer,
// and leaves NULL out.
func (x *Index) MayHaveBetween(least, greatest int64) bool {
	switch {
	case x.bitmap != nil:
		return x.bitmap.hasBetween(least, greatest)
	case x.bounds != nil:
		first, last := x.bounds()
		return least <= last && first <= greatest
	}
	return true
}

// Probe looks batches of keys up, in buffers that it uses again.
type Probe struct {
	rows, numbers []int32
	hashes        []uint64
	gathered      *vector.Batch // the keys that passed a Bloom filter
	mostlyMissed  bool          // in the last batch
}

// Present returns the rows whose key is in the index, valid until the next call.
func (p *Probe) Present(x *Index, keys *vector.Batch) []int32 {
	if x.bitmap == nil {
		rows, _ := p.Match(x, keys)
		return rows
	}
	p.rows = x.bitmap.present(vector.Sized(p.rows, keys.Rows), keys.Cols[0])
	return p.rows
}

// Match is Present, and also returns the number of each of those keys.
func (p *Probe) Match(x *Index, keys *vector.Batch) (rows, numbers []int32) {
	if x.bitmap != nil {
		rows = p.Present(x, keys)
		p.numbers = vector.Sized(p.numbers, len(rows))
		x.bitmap.number(p.numbers, keys.Cols[0], rows)
		return rows, p.numbers
	}
	total := keys.Rows
	p.rows = vector.Sized(p.rows, total)
	switch {
	case !p.mostlyMissed:
		p.rows, p.hashes = vector.Sequence(p.rows, total), Rows(p.hashes, keys)
	case x.integers != nil && !keys.Cols[0].HasNulls():
		p.rows = x.integers().candidates(p.rows, keys.Cols[0].Ints)
		keys = p.candidateKeys(keys)
		p.hashes = Rows(p.hashes, keys)
	default:
		p.rows, p.hashes = x.filter().candidates(p.rows, Rows(p.hashes, keys))
		keys = p.candidateKeys(keys)
	}
	p.numbers = x.table.Find(p.numbers, keys, p.hashes)
	rows, numbers = p.rows, p.numbers
	kept := 0
	for i, number := range numbers {
		rows[kept], numbers[kept] = rows[i], number
		kept += 1 + int(number>>31)
	}
	p.mostlyMissed = 2*kept < total
	return rows[:kept], numbers[:kept]
}

func (p *Probe) candidateKeys(keys *vector.Batch) *vector.Batch {
	if p.gathered == nil {
		p.gathered = vector.NewBatch(keys.Types())
	}
	p.gathered.Gather(keys, p.rows)
	return p.gathered
}
