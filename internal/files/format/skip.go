package format

import (
	"slices"

	"mrq/internal/files/source"
)

// withoutFailingGroups is for a format that Filters, whose ranges are of row groups. It cuts out those whose bounds show
// that no row would pass, and returns how many rows they have. The planner has done the same for all but a join's keys.
func withoutFailingGroups(
	t *source.Table, ranges []source.Range, columns []int, filter *source.Filter,
) (kept []source.Range, skippedRows int64) {
	bounds := formatNamed(t.Format).bounds
	if bounds == nil { // they would take further reads, but those of a partition's column are known
		bounds = func(t *source.Table, _ *source.File, _ source.RowGroup, column int) source.Bounds {
			return source.Unbounded(t.Columns[column].Type)
		}
	}
	for _, part := range ranges {
		f, start := &t.Files[part.File], part.Start
		keepUpTo := func(end int64) {
			if start < end {
				kept = append(kept, part)
				kept[len(kept)-1].Start, kept[len(kept)-1].End = start, end
			}
		}
		for at := part.Start; at < part.End; at++ {
			group := f.Groups[at]
			rulesOut := func(p source.Predicate) bool {
				if p.MayPass == nil {
					return false
				}
				b := boundsIn(t, f, columns[p.Columns[0]], func(column int) source.Bounds { return bounds(t, f, group, column) })
				return !b.Min.Null && !b.Max.Null && !p.MayPass(b.Min.Int, b.Max.Int)
			}
			if slices.ContainsFunc(filter.Predicates, rulesOut) {
				keepUpTo(at)
				start, skippedRows = at+1, skippedRows+group.Rows
			}
		}
		keepUpTo(part.End)
	}
	return kept, skippedRows
}
