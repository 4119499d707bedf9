package format

import (
	"context"

	"mrq/internal/files/source"
)

// Extent is the range of a column's integers in some rows.
type Extent struct {
	Least, Greatest int64
	Rows            int64
}

// Width is the number of integers in the range.
func (e Extent) Width() float64 { return float64(e.Greatest) - float64(e.Least) + 1 }

// mostExtents keeps planning from reading the statistics of every row group of a huge table.
const mostExtents = 512

// Extents returns the extent of a column of integers in each row group, or in an even choice of very many. It
// returns nil if the footers don't say.
func Extents(ctx context.Context, t *source.Table, column int) (extents []Extent) {
	bounds := formatNamed(t.Format).bounds
	if bounds == nil {
		return nil
	}
	groups, seen := 0, 0
	for _, f := range t.Files {
		groups += len(f.Groups)
	}
	for i := range t.Files {
		f := &t.Files[i]
		for _, group := range f.Groups {
			if seen++; seen%(groups/mostExtents+1) != 0 {
				continue
			}
			b := boundsIn(t, f, column, func(column int) source.Bounds { return bounds(t, f, group, column) })
			switch {
			case b.OnlyNulls || group.Rows == 0:
			case b.Min.Null || b.Max.Null || ctx.Err() != nil:
				return nil
			default:
				extents = append(extents, Extent{b.Min.Int, b.Max.Int, group.Rows})
			}
		}
	}
	return extents
}
