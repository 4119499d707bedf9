package vector

import (
	"slices"

	"mrq/internal/data/types"
)

// BatchRows is the number of rows that producers aim for, so that a few columns stay in cache.
// Consumers accept any number.
const BatchRows = 2048

// Batch is some rows, as columns. It may have rows but no columns, as the input of count(*) does.
type Batch struct {
	Cols []*Vector
	Rows int
	// Place numbers the first row among all that a query's operators are handed. A task sets it,
	// the same each time that it is run, for random() to follow.
	Place uint64
	// Interrupt, if it is set, returns an error once work on the batch should stop, and from then on. It is for the
	// expressions that can do far more work than the batch has rows.
	Interrupt func() error
}

// Interrupted calls Interrupt, if there is one.
func (b *Batch) Interrupted() error {
	if b.Interrupt == nil {
		return nil
	}
	return b.Interrupt()
}

// Consumer takes a batch, under the package's ownership rule.
type Consumer func(*Batch) error

// NewBatch returns an empty batch with columns of the given types.
func NewBatch(columns []types.Type) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Cols[i] = New(t)
	}
	return b
}

// Types lists the types of b's columns.
func (b *Batch) Types() []types.Type {
	list := make([]types.Type, len(b.Cols))
	for i, col := range b.Cols {
		list[i] = col.Type
	}
	return list
}

// Reset empties b and keeps its memory.
func (b *Batch) Reset() {
	b.Rows = 0
	for _, col := range b.Cols {
		col.Reset()
	}
}

// Append copies rows [from, to) of src to the end of b.
func (b *Batch) Append(src *Batch, from, to int) {
	b.Rows += to - from
	for i, col := range b.Cols {
		col.Append(src.Cols[i], from, to)
	}
}

// AppendRows copies the given rows of src to the end of b.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	b.Rows += len(rows)
	for i, col := range b.Cols {
		col.AppendRows(src.Cols[i], rows)
	}
}

// AppendValues adds one row.
func (b *Batch) AppendValues(row []types.Value) {
	b.Rows++
	for i, col := range b.Cols {
		col.AppendValue(row[i])
	}
}

// Values boxes row i.
func (b *Batch) Values(i int) []types.Value {
	row := make([]types.Value, len(b.Cols))
	for c, col := range b.Cols {
		row[c] = col.Value(i)
	}
	return row
}

// Clone returns a copy of b that shares nothing with it.
func (b *Batch) Clone() *Batch {
	clone := NewBatch(b.Types())
	clone.Append(b, 0, b.Rows)
	return clone
}

// Gather sets b to the given rows of src, borrowing their text.
func (b *Batch) Gather(src *Batch, rows []int32) {
	b.Rows = len(rows)
	for i, col := range b.Cols {
		col.Gather(src.Cols[i], rows)
	}
}

// View makes b, which must serve no other use, a window on rows [from, to) of src.
func (b *Batch) View(src *Batch, from, to int) {
	b.Rows, b.Cols = to-from, b.Cols[:min(len(b.Cols), len(src.Cols))]
	for i, col := range src.Cols {
		if i == len(b.Cols) {
			b.Cols = append(b.Cols, new(Vector))
		}
		b.Cols[i].View(col, from, to)
	}
}

// Pick makes b, which must serve no other use, the given columns of src.
func (b *Batch) Pick(src *Batch, columns []int) *Batch {
	b.Rows, b.Cols = src.Rows, b.Cols[:0]
	for _, c := range columns {
		b.Cols = append(b.Cols, src.Cols[c])
	}
	return b
}

// Each hands rows [from, to) of b to consume, BatchRows at a time.
func (b *Batch) Each(from, to int, consume Consumer) error {
	var view Batch
	for ; from < to; from += BatchRows {
		view.View(b, from, min(from+BatchRows, to))
		if err := consume(&view); err != nil {
			return err
		}
	}
	return nil
}

// Footprint is the memory that b owns, in bytes.
func (b *Batch) Footprint() (size int64) {
	for _, col := range b.Cols {
		size += col.Footprint()
	}
	return size
}

// Size is the memory that a copy of rows [from, to) would take, in bytes.
func (b *Batch) Size(from, to int) (size int64) {
	for _, col := range b.Cols {
		size += col.Size(from, to)
	}
	return size
}

// RowSizes returns sizes set to about the Size of each row.
func (b *Batch) RowSizes(sizes []int64) []int64 {
	sizes = Sized(sizes, b.Rows)
	var fixed int64
	for _, col := range b.Cols {
		if col.Type.Layout() == types.Wides {
			fixed += 8
		}
		fixed += 8
	}
	for i := range sizes {
		sizes[i] = fixed
	}
	for _, col := range b.Cols {
		switch col.Type.Layout() {
		case types.Ints, types.Floats, types.Wides:
		case types.Bytes:
			for i, s := range col.Spans[:b.Rows] {
				sizes[i] += int64(s.Len())
			}
		case types.Lists:
			for i := range sizes {
				sizes[i] += col.Size(i, i+1) - 8
			}
		}
	}
	return sizes
}

// HasFixedWidth reports whether all rows take the same memory.
func (b *Batch) HasFixedWidth() bool {
	return !slices.ContainsFunc(b.Cols, func(col *Vector) bool { return !col.Type.HasFixedWidth() })
}

// Sequence returns rows set to 0, 1, ... n-1.
func Sequence(rows []int32, n int) []int32 {
	rows = Sized(rows, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Reserve makes room in an empty batch for so many rows that are like those of sample.
func (b *Batch) Reserve(rows int, sample *Batch) {
	for i, col := range b.Cols {
		col.Resize(rows)
		col.Reset()
		if col.Type.Layout() == types.Bytes && sample.Rows > 0 {
			const margin = 1.05
			perRow := float64(sample.Cols[i].Size(0, sample.Rows))/float64(sample.Rows) - 8
			col.Bytes = Sized(col.Bytes, int(perRow*margin*float64(rows))+shortText)[:0]
		}
	}
}

// MakeRoom makes room for so many rows in all, that are like those b has. It must have been filled by appending.
func (b *Batch) MakeRoom(rows int) {
	had := b.Clone()
	b.Reserve(max(rows, had.Rows), had)
	b.Rows = 0
	b.Append(had, 0, had.Rows)
}

// Used is the part of b's Footprint that holds rows. Unlike Size it takes no pass over them, so it
// serves only for a batch that was filled by appending.
func (b *Batch) Used() (size int64) {
	for _, col := range b.Cols {
		size += col.used()
	}
	return size
}
