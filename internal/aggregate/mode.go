package aggregate

import (
	"slices"

	"mrq/internal/types"
	"mrq/internal/vector"
)

func resolveMode(args []types.Type) (Signature, bool) {
	if len(args) != 1 {
		return Signature{}, false
	}
	return collection{finish: appendMode}.signature(args, args[0]), true
}

func appendMode(c *collector, rows []int32, out *vector.Vector) error {
	if len(rows) == 0 {
		return appendNull(out)
	}
	sorted := c.ranked(rows).values
	slices.Sort(sorted.Ints)
	slices.SortFunc(sorted.Floats, vector.CompareFloats)
	best, longest := 0, 0
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && vector.Compare(sorted, start, sorted, end) == 0 {
			end++
		}
		if end-start > longest {
			best, longest = start, end-start
		}
	}
	out.Append(sorted, best, best+1)
	return nil
}
