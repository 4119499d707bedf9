package aggregate

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// This file has the part of a collector for the aggregates that need only a group's values, in no order.

// fewestApart is the length of a state that is worth a vector of its own.
const fewestApart = 16 * vector.BatchRows

func (c *collector) hasNumbers() bool {
	layout := c.values().Type.Layout()
	return layout == types.Ints || layout == types.Floats
}

// setApart takes in the values of a long state, and reports whether it did.
func (c *collector) setApart(group int32, values *vector.Vector, state vector.Span) bool {
	if state.Len() < fewestApart || c.ofValues == nil || !c.hasNumbers() {
		return false
	}
	if c.apart == nil {
		c.apart = map[int32]*vector.Vector{}
	}
	if c.apart[group] == nil {
		c.apart[group] = vector.New(values.Type)
	}
	c.apart[group].Append(values, state.Start(), state.End())
	return true
}

// takeBackApart makes ordinary rows of the values that were set apart.
func (c *collector) takeBackApart() {
	for group, values := range c.apart {
		c.link(group, values.Len())
		c.values().Append(values, 0, values.Len())
	}
	clear(c.apart)
}

// ranked returns the values of a group. A group that has some apart can be asked for only once.
func (c *collector) ranked(group int32) *ranking {
	rows, v := c.rowsOf(group), c.values()
	if values := c.apart[group]; values != nil {
		values.AppendRows(v, rows)
		return newRanking(values)
	}
	if !c.hasNumbers() {
		slices.SortFunc(rows, func(i, j int32) int { return vector.Compare(v, int(i), v, int(j)) })
	}
	c.scratch.Gather(v, rows)
	return newRanking(c.scratch)
}
