package format

import (
	"context"
	"slices"

	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

// pruner replaces the groups of each of t's files with those whose statistics allow a match, and returns how many row
// groups it took from each.
type pruner func(ctx context.Context, t *source.Table, mayMatch scan.BoundsTest) (dropped []int)

// Prune returns t without the files, and the row groups, that can have no row of interest. mayMatch is asked about
// each, from many goroutines at once, and given the bounds of any column's values there.
func Prune(ctx context.Context, t *source.Table, mayMatch func(bounds func(int) source.Bounds) bool) *source.Table {
	byStatistics := formatNamed(t.Format).prune
	if byStatistics == nil && len(t.Columns) == t.Stored() && (len(t.Files) == 0 || t.Files[0].Overrides == nil) {
		return t
	}
	test := func(f *source.File, stored func(column int) source.Bounds) bool {
		return mayMatch(func(column int) source.Bounds { return boundsIn(t, f, column, stored) })
	}
	unknown := func(column int) source.Bounds { return source.Unbounded(t.Columns[column].Type) }
	pruned := *t
	pruned.Files = slices.DeleteFunc(slices.Clone(t.Files), func(f source.File) bool { return !test(&f, unknown) })
	if byStatistics != nil {
		dropped, files := byStatistics(ctx, &pruned, test), pruned.Files
		pruned.Files = nil
		for i, f := range files {
			if dropped[i] == 0 || len(f.Groups) > 0 {
				pruned.Files, pruned.PrunedGroups = append(pruned.Files, f), pruned.PrunedGroups+dropped[i]
			}
		}
	}
	pruned.PrunedFiles += len(t.Files) - len(pruned.Files)
	return &pruned
}

// boundsIn asks stored only about a column whose values are in the file.
func boundsIn(t *source.Table, f *source.File, column int, stored func(column int) source.Bounds) source.Bounds {
	if value, isConstant := t.Constant(f, column); isConstant {
		return source.Bounds{Min: value, Max: value, OnlyNulls: value.Null, Constant: true}
	}
	if t.Field(f, column) >= 0 {
		return stored(column)
	}
	lacking := source.Unbounded(t.Columns[column].Type)
	lacking.OnlyNulls, lacking.Constant = true, true
	return lacking
}

type groupBounds func(t *source.Table, f *source.File, group source.RowGroup, column int) source.Bounds

// byRowGroup returns the pruner of a format whose footer has a column's statistics in each row group.
func byRowGroup(bounds groupBounds) pruner {
	return func(_ context.Context, t *source.Table, mayMatch scan.BoundsTest) (dropped []int) {
		for i := range t.Files {
			f := &t.Files[i]
			kept := slices.DeleteFunc(slices.Clone(f.Groups), func(group source.RowGroup) bool {
				return !mayMatch(f, func(column int) source.Bounds { return bounds(t, f, group, column) })
			})
			dropped, f.Groups = append(dropped, len(f.Groups)-len(kept)), kept
		}
		return dropped
	}
}
