package aggregate

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/report/fault"
)

// This file has the part of a collector for the aggregates that need only a group's values, in no order.

// fewestApart is the length of a state that is worth a vector of its own.
const fewestApart = 16 * vector.BatchRows

func (c *collector) hasNumbers() bool {
	layout := c.values().Type.Layout()
	return layout == types.Ints || layout == types.Floats
}

// apartValues are numbers of one group that need no groupOf, and are ranked where they lie.
type apartValues struct {
	values *vector.Vector
	copied int // how many of the group's ordinary rows are among them too
}

// Expect tells an accumulator about how many bytes of states it will merge. If some are long, most are of one hot group,
// whose values then need not be moved again and again as they grow.
func Expect(a Accumulator, bytes int) {
	if c, isCollector := a.(*collector); isCollector {
		c.expected = bytes / 8
	}
}

// setApart takes in the values of a long state, and reports whether it did.
func (c *collector) setApart(group int32, values *vector.Vector, state vector.Span) bool {
	if state.Len() < fewestApart || c.ofValues == nil || !c.hasNumbers() {
		return false
	}
	if c.apart == nil {
		c.apart = map[int32]*apartValues{}
	}
	if c.apart[group] == nil {
		c.apart[group] = &apartValues{values: vector.New(values.Type)}
		c.apart[group].values.Resize(c.expected)
		c.apart[group].values.Reset()
		c.expected = 0
	}
	c.apart[group].values.Append(values, state.Start(), state.End())
	return true
}

// allApart returns every value of a group that has some apart, or else nil.
func (c *collector) allApart(group int32) *vector.Vector {
	apart := c.apart[group]
	if apart == nil {
		return nil
	}
	rows := c.rowsOf(group)
	apart.values.AppendRows(c.values(), rows[apart.copied:])
	apart.copied = len(rows)
	return apart.values
}

// stateWithApart fills the one array of the groups' states.
func (c *collector) stateWithApart(groups []int32, array *vector.Vector) {
	elements := array.Elems()
	elements.Reset()
	for i, g := range groups {
		start := elements.Len()
		if values := c.allApart(g); values != nil {
			elements.Append(values, 0, values.Len())
		} else {
			elements.AppendRows(c.values(), c.rowsOf(g))
		}
		if elements.Len()-start > vector.MaxLength {
			panic(fault.Refusal{Reason: errTooMany})
		}
		array.Spans[i] = vector.NewSpan(start, elements.Len()-start)
	}
}

// ranked returns the values of a group.
func (c *collector) ranked(group int32) *ranking {
	if values := c.allApart(group); values != nil {
		return newRanking(values)
	}
	rows, v := c.rowsOf(group), c.values()
	if !c.hasNumbers() {
		slices.SortFunc(rows, func(i, j int32) int { return vector.Compare(v, int(i), v, int(j)) })
	}
	c.scratch.Gather(v, rows)
	return newRanking(c.scratch)
}
