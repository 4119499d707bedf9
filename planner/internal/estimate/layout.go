package estimate

import (
	"maps"
	"math"
	"slices"
	"sync"

	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/sql/expr"
)

// layout is where the values of a column of integers lie in a table's files.
//
// A sample comes from a few row groups. If the table is sorted by a column, as facts are by their date, the sample
// therefore has only a few stretches of its values, and finds either no partners in a month or far too many.
type layout struct {
	extents func() []format.Extent // of each row group; nil if any is unknown
	// uneven is set once rows have been kept or dropped by this column, so that the extents no longer count them.
	uneven bool
}

func newLayout(e *Estimator, table *source.Table, field int) layout {
	return layout{extents: sync.OnceValue(func() []format.Extent { return format.Extents(e.ctx, table, field) })}
}

func (r *Relation) layoutOf(e *expr.Expr) (_ layout, ok bool) {
	l, ok := r.layouts[e.Column]
	return l, ok && e.Op == expr.Column
}

// unevenIn returns r, noting that its rows are chosen by some expressions.
func (r *Relation) unevenIn(exprs ...*expr.Expr) *Relation {
	out := *r
	out.layouts = maps.Clone(r.layouts)
	for _, e := range exprs {
		e.EachColumn(func(ref *expr.Expr) {
			if l, ok := out.layouts[ref.Column]; ok {
				out.layouts[ref.Column] = layout{l.extents, true}
			}
		})
	}
	return &out
}

// unitedExtent returns the extent of a whole table.
func unitedExtent(extents []format.Extent) format.Extent {
	whole := format.Extent{Least: math.MaxInt64, Greatest: math.MinInt64}
	for _, e := range extents {
		whole = format.Extent{Least: min(whole.Least, e.Least), Greatest: max(whole.Greatest, e.Greatest),
			Rows: whole.Rows + e.Rows}
	}
	return whole
}

// isClustered reports whether a row group has only a small part of the table's range.
func isClustered(extents []format.Extent) bool {
	const largestPart = 0.5
	whole, mean := unitedExtent(extents), 0.0
	for _, e := range extents {
		mean += e.Width() * float64(e.Rows) / float64(whole.Rows)
	}
	return len(extents) > 0 && mean < largestPart*whole.Width()
}

// partnersByLayout estimates the mean partners of own's rows in a relation that is known whole, if own's files are
// clustered by the key or its sample has found none. The values in a row group are taken to be spread evenly over the
// keys that the other's table has in the group's extent.
func partnersByLayout(
	own, other *Relation, ownKeys, otherKeys []*expr.Expr, foundNone bool,
) (partners float64, ok bool) {
	if own.Exact || !other.Exact || len(ownKeys) != 1 {
		return 0, false
	}
	ownLayout, ownHasOne := own.layoutOf(ownKeys[0])
	otherLayout, otherHasOne := other.layoutOf(otherKeys[0])
	if !ownHasOne || !otherHasOne || ownLayout.uneven || !foundNone && !isClustered(ownLayout.extents()) {
		return 0, false
	}
	values, domain := other.eval(otherKeys[0]), unitedExtent(otherLayout.extents())
	if values == nil || domain.Rows == 0 {
		return 0, false
	}
	keys := make([]int64, 0, values.Len())
	for row, key := range values.Ints {
		if !values.IsNull(row) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	density, rows := min(float64(domain.Rows)/domain.Width(), 1), unitedExtent(ownLayout.extents()).Rows
	for _, e := range ownLayout.extents() {
		from, _ := slices.BinarySearch(keys, e.Least)
		to, _ := slices.BinarySearch(keys, min(e.Greatest, math.MaxInt64-1)+1)
		partners += float64(to-from) / max(e.Width()*density, 1) * float64(e.Rows) / float64(rows)
	}
	return partners, rows > 0
}
