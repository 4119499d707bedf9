package aggregate

import (
	"fmt"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/report/fault"
)

// collection describes an aggregate that needs all of its rows. Its arguments are a value, some
// that are the same for every row, and then any keys to sort by.
type collection struct {
	constants int  // the number of constant arguments; the last is Directions if there are keys
	keepsNull bool // a row counts if its last constant is not NULL, whatever its value
	joins     bool // the values become one text, so a group that is too long is refused before it is all held
	// finish appends the answer for one group, whose rows are sorted by the keys.
	finish func(c *collector, rows []int32, out *vector.Vector) error
	// ofValues takes its place where the order of the rows doesn't matter. It may change the values.
	ofValues func(c *collector, values *ranking, out *vector.Vector)
	// extend, if it is set, adds such rows to the answer that ends out: see Signature.Extend.
	extend func(c *collector, rows []int32, out *vector.Vector) error
	// prune, if it is set, returns those of such rows that can be in the answer, whatever rows are still to come.
	prune func(c *collector, rows []int32) []int32
}

// signature has an array in the state for each argument that varies, and then the constants.
func (how collection) signature(params []types.Type, result types.Type) Signature {
	constants, varying := params[1:1+how.constants], slices.Concat(params[:1], params[1+how.constants:])
	var state []types.Type
	for _, t := range varying {
		state = append(state, types.ArrayOf(t))
	}
	signature := Signature{Params: params, State: append(state, constants...), Result: result,
		Arrays: len(varying), Prunes: how.prune != nil}
	signature.New = func() Accumulator {
		c := &collector{
			collection: how, fixedStates: fixedStates[extent]{stateSize: 12}, rows: vector.NewBatch(varying),
			scratch: vector.New(params[0]),
		}
		for _, t := range constants {
			c.known = append(c.known, types.NullOf(t))
		}
		return c
	}
	if how.extend != nil {
		signature.Extend = func(state Accumulator, out *vector.Vector) error {
			c := state.(*collector)
			return how.extend(c, c.rowsOf(0), out)
		}
	}
	return signature
}

// extent is how much a group has, and where its rows are in collector.byGroup.
type extent struct{ start, length, joinedBytes int32 }

// collector keeps the rows of all groups in one batch, so that a group costs no allocation.
type collector struct {
	collection
	fixedStates[extent]
	rows    *vector.Batch
	groupOf []int32 // of each row
	byGroup []int32 // the rows, by group and then as they came; out of date if there are fewer than in groupOf
	known   []types.Value
	kept    int // the rows that the last pruning left
	// apart has the numbers that came for a group in long states, if only its values matter.
	apart    map[int32]*apartValues
	expected int // of those, for the first group to have any: see Expect

	picked  []int32
	scratch *vector.Vector
}

func (c *collector) Reset() {
	c.fixedStates.Reset()
	c.rows.Reset()
	clear(c.apart)
	c.groupOf, c.byGroup, c.kept = c.groupOf[:0], c.byGroup[:0], 0
}

func (c *collector) Footprint() int64 {
	size := c.fixedStates.Footprint() + c.rows.Footprint() + 4*int64(cap(c.groupOf)+len(c.groupOf))
	for _, apart := range c.apart {
		size += apart.values.Footprint()
	}
	return size
}

func (c *collector) values() *vector.Vector { return c.rows.Cols[0] }

// link gives a group the next rows.
func (c *collector) link(group int32, rows int) {
	c.groupOf = vector.Extended(c.groupOf, rows)
	for i := len(c.groupOf) - rows; i < len(c.groupOf); i++ {
		c.groupOf[i] = group
	}
	c.of[group].length += int32(rows)
}

// rowsOf returns a group's rows, in the order in which they came, or in which Result has sorted them.
func (c *collector) rowsOf(group int32) []int32 {
	if len(c.byGroup) != len(c.groupOf) {
		c.sortByGroup()
	}
	return c.byGroup[c.of[group].start:][:c.of[group].length]
}

func (c *collector) sortByGroup() {
	var end int32
	for g := range c.of {
		end += c.of[g].length
		c.of[g].start = end
	}
	c.byGroup = vector.Sized(c.byGroup, len(c.groupOf))
	for row, g := range slices.Backward(c.groupOf) {
		c.of[g].start--
		c.byGroup[c.of[g].start] = int32(row)
	}
}

func (c *collector) measure(group int32, values *vector.Vector, from, to int) {
	if !c.joins {
		return
	}
	// Grown a quarter at a time, as append would, long text leaves five times its size in garbage.
	const long = 32 << 20
	if held := c.values(); len(held.Bytes) > long && cap(held.Bytes)-len(held.Bytes) < long/4 {
		held.Bytes = slices.Grow(held.Bytes, len(held.Bytes))
	}
	for _, s := range values.Spans[from:to] {
		c.of[group].joinedBytes += int32(s.Len())
		if c.of[group].joinedBytes > vector.MaxLength {
			panic(fault.Refusal{Reason: errTooMany})
		}
	}
}

func (c *collector) noteConstants(constants []*vector.Vector, row int) {
	for k, constant := range constants {
		if c.known[k].Null {
			c.known[k] = constant.Value(row)
		}
	}
}

func (c *collector) Update(groups []int32, args []*vector.Vector) {
	gate := args[0]
	if c.keepsNull {
		gate = args[c.constants]
	}
	c.picked = vector.Sequence(c.picked, len(groups))
	if gate.HasNulls() {
		c.picked = slices.DeleteFunc(c.picked, func(i int32) bool { return gate.Nulls[i] })
	}
	if len(c.picked) == 0 {
		return
	}
	c.groupOf = vector.Extended(c.groupOf, len(c.picked))
	added := c.groupOf[len(c.groupOf)-len(c.picked):]
	vector.Pick(added, groups, c.picked)
	for _, g := range added {
		c.of[g].length++
	}
	if c.joins {
		for _, i := range c.picked {
			c.measure(groups[i], args[0], int(i), int(i)+1)
		}
	}
	c.noteConstants(args[1:1+c.constants], int(c.picked[0]))
	c.values().AppendRows(args[0], c.picked)
	for k, key := range args[1+c.constants:] {
		c.rows.Cols[1+k].AppendRows(key, c.picked)
	}
	c.pruneIfGrown()
}

func (c *collector) Merge(groups []int32, state []*vector.Vector) {
	for i, g := range groups {
		if state[0].Spans[i].Len() == 0 {
			continue
		}
		c.noteConstants(state[len(c.rows.Cols):], i)
		if c.setApart(g, state[0].Elems(), state[0].Spans[i]) {
			continue
		}
		c.link(g, state[0].Spans[i].Len())
		c.measure(g, state[0].Elems(), state[0].Spans[i].Start(), state[0].Spans[i].End())
		for k, column := range c.rows.Cols {
			column.Append(state[k].Elems(), state[k].Spans[i].Start(), state[k].Spans[i].End())
		}
	}
	c.pruneIfGrown()
}

// pruneIfGrown drops the rows that can't be in an answer, once enough have come to pay for going through them all.
func (c *collector) pruneIfGrown() {
	const growth, fewest = 4, 16 * vector.BatchRows
	if c.prune == nil || len(c.groupOf) < growth*c.kept+len(c.of)+fewest {
		return
	}
	var groupOf []int32
	c.picked = c.picked[:0]
	for g := range int32(len(c.of)) {
		rows := c.answering(g)
		c.picked, c.of[g].length = append(c.picked, rows...), int32(len(rows))
		for range rows {
			groupOf = append(groupOf, g)
		}
	}
	kept := vector.NewBatch(c.rows.Types())
	kept.AppendRows(c.rows, c.picked)
	c.rows, c.groupOf, c.byGroup, c.kept = kept, groupOf, c.byGroup[:0], len(groupOf)
}

// answering returns the rows from which a group's answer is made, sorted by the keys.
func (c *collector) answering(group int32) []int32 {
	rows := c.rowsOf(group)
	if keys := c.rows.Cols[1:]; len(keys) > 0 {
		directions := Directions(c.known[c.constants-1].Int)
		slices.SortFunc(rows, func(i, j int32) int {
			if order := directions.compare(keys, int(i), keys, int(j)); order != 0 {
				return order
			}
			return int(i - j)
		})
	}
	if c.prune != nil && len(rows) > 0 {
		return c.prune(c, rows)
	}
	return rows
}

var errTooMany = fmt.Errorf("a group has more than the limit of %d values or bytes for one array or text",
	vector.MaxLength)

func (c *collector) State(groups []int32, out []*vector.Vector) {
	arrays, constants := out[:len(c.rows.Cols)], out[len(c.rows.Cols):]
	resize(arrays, len(groups))
	if len(c.apart) > 0 {
		c.stateWithApart(groups, arrays[0])
	} else {
		c.stateOfRows(groups, arrays)
	}
	for k, constant := range constants {
		constant.Reset()
		for range groups {
			constant.AppendValue(c.known[k])
		}
	}
}

func (c *collector) stateOfRows(groups []int32, arrays []*vector.Vector) {
	c.picked = c.picked[:0]
	for i, g := range groups {
		if c.of[g].length > vector.MaxLength {
			panic(fault.Refusal{Reason: errTooMany})
		}
		rows := c.rowsOf(g)
		if c.prune != nil {
			rows = c.answering(g)
		}
		arrays[0].Spans[i] = vector.NewSpan(len(c.picked), len(rows))
		c.picked = append(c.picked, rows...)
	}
	for k, array := range arrays {
		copy(array.Spans, arrays[0].Spans)
		array.Elems().Gather(c.rows.Cols[k], c.picked)
	}
}

func (c *collector) Result(groups []int32, out *vector.Vector) error {
	out.Reset()
	for _, g := range groups {
		if c.ofValues != nil {
			c.ofValues(c, c.ranked(g), out)
		} else if err := c.finish(c, c.answering(g), out); err != nil {
			return err
		}
	}
	return nil
}

func appendNull(out *vector.Vector) error {
	out.AppendValue(types.NullOf(out.Type))
	return nil
}
