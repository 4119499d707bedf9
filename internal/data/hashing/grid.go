package hashing

import (
	"math"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/prefetch"
)

// grid remembers the numbers of keys whose columns each have few values, in an array with a cell for every
// combination. It is only a cache of a Grouper's table, and is emptied whenever its shape must change.
type grid struct {
	axes  []axis
	cells []int32 // each key's number plus one, or 0

	missedRows, missedCells []int32
}

// axis gives each value of a column a digit: 0 for NULL, and from 1 for the integers from base on, or for texts.
type axis struct {
	size int64 // the digits that it has room for

	base, least, greatest int64

	texts  *spanNumbers
	digits []int32
}

// newGrid returns nil if some column is of a type that has no digits.
func newGrid(keys *vector.Batch) *grid {
	g := &grid{axes: make([]axis, len(keys.Cols))}
	for c, col := range keys.Cols {
		switch col.Type.Layout() {
		case types.Ints:
			g.axes[c].least, g.axes[c].greatest = math.MaxInt64, math.MinInt64
		case types.Bytes:
		case types.Floats, types.Wides, types.Lists:
			return nil
		}
	}
	return g
}

func (g *grid) footprint() (size int64) {
	if g != nil {
		size = 4 * int64(cap(g.cells))
	}
	return size
}

// fit makes room for the values of a batch, and reports whether that changed the digits. It fails past a size.
func (a *axis) fit(col *vector.Vector, most int64) (changed, ok bool) {
	var needed int64
	if col.Type.Layout() == types.Bytes {
		if a.texts == nil {
			a.texts = newSpanNumbers()
		}
		if a.digits = vector.Sized(a.digits, col.Len()); !a.texts.number(a.digits, col) {
			return false, false
		}
		if needed = int64(len(a.texts.texts)); needed <= a.size {
			return false, true
		}
	} else {
		least, greatest := Bounds(col)
		a.least, a.greatest = min(a.least, least), max(a.greatest, greatest)
		if a.least > a.greatest {
			changed, a.size = a.size == 0, 1
			return changed, true
		}
		span := uint64(a.greatest - a.least)
		if span >= uint64(most) {
			return false, false
		}
		if needed = int64(span) + 2; needed <= a.size && uint64(a.least-a.base) <= uint64(a.size-needed) {
			return false, true
		}
	}
	// An axis that has had to grow will likely do so again, at either end.
	spare := min(a.size, needed) / 2
	a.base, a.size = a.least-spare/2, needed+spare
	return true, true
}

// place adds a further digit to each row's cell.
func (a *axis) place(cells []int32, col *vector.Vector) {
	size, before := int32(a.size), a.base-1
	switch {
	case a.texts != nil:
		for i, digit := range a.digits[:len(cells)] {
			cells[i] = cells[i]*size + digit
		}
	case col.HasNulls():
		for i, n := range col.Ints[:len(cells)] {
			if col.Nulls[i] {
				n = before
			}
			cells[i] = cells[i]*size + int32(n-before)
		}
	default:
		for i, n := range col.Ints[:len(cells)] {
			cells[i] = cells[i]*size + int32(n-before)
		}
	}
}

// fit gives g a cell for each key of a batch, or reports false if that takes more than so many.
func (g *grid) fit(keys *vector.Batch, most int64) bool {
	count, anyChanged := int64(1), false
	for c := range g.axes {
		changed, ok := g.axes[c].fit(keys.Cols[c], most)
		if count *= g.axes[c].size; !ok || count > most {
			return false
		}
		anyChanged = anyChanged || changed
	}
	if anyChanged {
		g.cells = vector.Sized(g.cells, int(count))
		clear(g.cells)
	}
	return true
}

// lookUp sets numbers to those that g knows, and notes the rows and cells of the rest.
func (g *grid) lookUp(numbers []int32, keys *vector.Batch) {
	clear(numbers)
	for c := range g.axes {
		g.axes[c].place(numbers, keys.Cols[c])
	}
	cells, missedRows, missedCells := g.cells, g.missedRows[:0], g.missedCells[:0]
	prefetch.Items(cells, numbers)
	for row, cell := range numbers {
		if numbers[row] = cells[cell] - 1; cells[cell] == 0 {
			missedRows, missedCells = append(missedRows, int32(row)), append(missedCells, cell)
		}
	}
	g.missedRows, g.missedCells = missedRows, missedCells
}

// A grid may have so many cells, and so many more for each key.
const (
	spareCells = 1 << 15
	mostCells  = 1 << 22
)

// numberByGrid is Number for keys that a grid can hold. It reports false for any other.
func (g *Grouper) numberByGrid(numbers []int32, keys *vector.Batch) bool {
	if len(keys.Cols) == 1 && g.Len() > mostSpans { // one text, with more values than an axis can have
		return false
	}
	if g.grid == nil {
		g.grid = newGrid(keys)
	}
	if g.grid == nil || !g.grid.fit(keys, min(int64(spareCells+entriesPerKey*g.Len()), mostCells)) {
		g.grid = nil
		return false
	}
	g.grid.lookUp(numbers, keys)
	for i, number := range g.numberRows(keys, g.grid.missedRows) {
		numbers[g.grid.missedRows[i]], g.grid.cells[g.grid.missedCells[i]] = number, number+1
	}
	return true
}
