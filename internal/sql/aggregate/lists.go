package aggregate

import (
	"slices"

	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func appendArray(c *collector, rows []int32, out *vector.Vector) error {
	out.AppendValue(types.Value{})
	out.Spans[out.Len()-1] = vector.NewSpan(out.Elems().Len(), 0)
	return extendArray(c, rows, out)
}

func appendArrayOrNull(c *collector, rows []int32, out *vector.Vector) error {
	if len(rows) == 0 {
		return appendNull(out)
	}
	return appendArray(c, rows, out)
}

func extendArray(c *collector, rows []int32, out *vector.Vector) error {
	array := &out.Spans[out.Len()-1]
	if array.Len()+len(rows) > vector.MaxLength {
		return errTooMany
	}
	*array = vector.NewSpan(array.Start(), array.Len()+len(rows))
	out.Elems().AppendRows(c.values(), rows)
	return nil
}

func resolveArray(args []types.Type) (Signature, bool) {
	if len(args) < 2 || !orderedAfter(1, args) {
		return Signature{}, false
	}
	how := collection{constants: 1, keepsNull: true, finish: appendArrayOrNull, extend: extendArray}
	return how.signature(args, types.ArrayOf(args[0])), true
}

func resolveList(distinct bool) resolver {
	return func(args []types.Type) (Signature, bool) {
		if !orderedAfter(1, args) {
			return Signature{}, false
		}
		how := collection{constants: min(len(args)-1, 1), finish: appendArray}
		if distinct {
			how.prune = (*collector).withoutRepeats
		} else {
			how.extend = extendArray
		}
		return how.signature(args, types.ArrayOf(args[0])), true
	}
}

// fewRows is the most that are quicker to compare in pairs than to hash.
const fewRows = 16

// withoutRepeats keeps the first row that has each value.
func (c *collector) withoutRepeats(rows []int32) []int32 {
	v, kept := c.values(), rows[:0]
	if len(rows) <= fewRows {
		for _, row := range rows {
			if !slices.ContainsFunc(kept, func(other int32) bool {
				return vector.Compare(v, int(row), v, int(other)) == 0
			}) {
				kept = append(kept, row)
			}
		}
		return kept
	}
	c.scratch.Gather(v, rows)
	values := &vector.Batch{Cols: []*vector.Vector{c.scratch}, Rows: len(rows)}
	seen := make([]bool, len(rows))
	for i, number := range hashing.NewTable(values.Types()).Insert(nil, values, hashing.Rows(nil, values)) {
		if !seen[number] {
			kept = append(kept, rows[i])
			seen[number] = true
		}
	}
	return kept
}

func resolveJoin(args []types.Type) (Signature, bool) {
	if !orderedAfter(2, args) {
		return Signature{}, false
	}
	params := append([]types.Type{types.Text, types.Text}, args[2:]...)
	how := collection{constants: min(len(args)-1, 2), joins: true, finish: appendJoined, extend: extendJoined}
	return how.signature(params, types.Text), true
}

func appendJoined(c *collector, rows []int32, out *vector.Vector) error {
	if len(rows) == 0 || c.known[0].Null {
		return appendNull(out)
	}
	out.Append(c.values(), int(rows[0]), int(rows[0])+1)
	return extendJoined(c, rows[1:], out)
}

func extendJoined(c *collector, rows []int32, out *vector.Vector) error {
	if c.known[0].Null {
		return nil
	}
	start := len(out.Bytes) - out.Spans[out.Len()-1].Len()
	for _, row := range rows {
		out.Bytes = append(append(out.Bytes, c.known[0].Text...), c.values().Text(int(row))...)
		if len(out.Bytes)-start > vector.MaxLength {
			return errTooMany
		}
	}
	out.Spans[out.Len()-1] = vector.NewSpan(start, len(out.Bytes)-start)
	return nil
}

// resolveExtremes gives the first values of a group, sorted upwards if sign is 1, and downwards if it is -1.
func resolveExtremes(sign int) resolver {
	return func(args []types.Type) (Signature, bool) {
		if len(args) != 2 || args[1] != types.BigInt {
			return Signature{}, false
		}
		firsts := func(c *collector, rows []int32) []int32 {
			v := c.values()
			slices.SortFunc(rows, func(i, j int32) int { return sign * vector.Compare(v, int(i), v, int(j)) })
			return rows[:min(int64(len(rows)), c.known[0].Int)]
		}
		how := collection{constants: 1, finish: appendArrayOrNull, prune: firsts}
		return how.signature(args, types.ArrayOf(args[0])), true
	}
}
