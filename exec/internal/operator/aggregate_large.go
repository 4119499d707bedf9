package operator

import (
	"cmp"
	"errors"
	"slices"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/aggregate"
)

// notableState is the size from which a stored state counts towards a large group. Smaller ones are too many to tally.
const notableState = 4 << 10

// largeGroup is a group whose values don't fit in memory. They are sorted, on disk if need be, and then read back
// by their ranks, as for a quantile, or a few at a time into an answer such as that of array_agg.
type largeGroup struct {
	*aggregator
	states shuffle.Rows // with those of other groups
	key    *vector.Batch
	hash   uint64
}

// findLargeGroup returns the largest group among some stored states, or nil if that fits in memory.
func (a *aggregator) findLargeGroup(states shuffle.Rows) (*largeGroup, error) {
	most := max(a.env.Memory/8, largeStates/4)
	if !a.keepsValues || states.Bytes() <= most {
		return nil, nil
	}
	var large *largeGroup
	sizes := map[uint64]int64{}
	err := states.Read(a.env.Ctx, func(b *vector.Batch) error {
		a.keys.load(b, a.groups.spec.Keys)
		for i, hash := range a.keys.hashes {
			if size := b.Size(i, i+1); size >= notableState {
				sizes[hash] += size
			}
			if sizes[hash] <= most {
				continue
			}
			most = sizes[hash]
			if large == nil || large.hash != hash {
				large = &largeGroup{aggregator: a, states: states, key: vector.NewBatch(a.keys.batch.Types()), hash: hash}
				large.key.Append(&a.keys.batch, i, i+1)
			}
		}
		return nil
	})
	return large, err
}

// read hands on the states of the group, or else those of all the others.
func (g *largeGroup) read(own bool, consume vector.Consumer) error {
	picked := vector.NewBatch(g.groups.states.Types())
	var rows []int32
	return g.states.Read(g.env.Ctx, func(b *vector.Batch) error {
		rows = rows[:0]
		for i := range b.Rows {
			isOwn := true
			for k, key := range g.key.Cols {
				isOwn = isOwn && vector.Compare(key, 0, b.Cols[k], i) == 0
			}
			if isOwn == own {
				rows = append(rows, int32(i))
			}
		}
		if len(rows) == 0 {
			return nil
		}
		picked.Gather(b, rows)
		return consume(picked)
	})
}

// finish gives the group's row, or its states to the follow-up job if it is only part of a salted key.
func (g *largeGroup) finish() error {
	if g.env.SideOut.splitKeys()[g.hash] {
		return g.read(true, g.env.SideOut.Push)
	}
	result := vector.NewBatch(g.groups.columns)
	result.Rows = 1
	copy(result.Cols, g.key.Cols)
	for c, call := range g.groups.spec.Calls {
		answer := g.merge
		switch signature := call.Signature(); {
		case signature.RanksValues():
			answer = g.rank
		case signature.Extend != nil:
			answer = g.concatenate
		}
		if err := answer(call, result.Cols[len(g.key.Cols)+c]); err != nil {
			return err
		}
	}
	return g.next(result)
}

func (g *largeGroup) merge(call plan.Call, out *vector.Vector) error {
	state := call.Signature().New()
	state.Grow(1)
	var args vector.Batch
	err := g.read(true, func(b *vector.Batch) error {
		state.Merge(make([]int32, b.Rows), args.Pick(b, call.Args).Cols)
		return nil
	})
	if err != nil {
		return err
	}
	return state.Result([]int32{0}, out)
}

// constants returns a row of the constants in a call's state, or none if the group has no values.
func (g *largeGroup) constants(call plan.Call) (*vector.Batch, error) {
	signature := call.Signature()
	constants := vector.NewBatch(signature.State[signature.Arrays:])
	var picked vector.Batch
	err := g.read(true, func(b *vector.Batch) error {
		i := slices.IndexFunc(b.Cols[call.Args[0]].Spans, func(array vector.Span) bool { return array.Len() > 0 })
		if i < 0 {
			return nil
		}
		constants.Append(picked.Pick(b, call.Args[signature.Arrays:]), i, i+1)
		return ErrEnough
	})
	if errors.Is(err, ErrEnough) {
		err = nil
	}
	return constants, err
}

// values hands on the elements of the arrays in a call's states, as rows. They are sorted if there is an order.
func (g *largeGroup) values(call plan.Call, order []plan.SortKey, consume vector.Consumer) error {
	signature := call.Signature()
	finish := func() error { return nil }
	if len(order) > 0 {
		var columns []types.Type
		for _, array := range signature.State[:signature.Arrays] {
			columns = append(columns, array.Elem())
		}
		sorter := newSorter(g.env, &plan.Sort{Keys: order}, columns, consume)
		consume, finish = sorter.Push, sorter.Finish
	}
	elements := vector.Batch{Cols: make([]*vector.Vector, signature.Arrays)}
	for k := range elements.Cols {
		elements.Cols[k] = new(vector.Vector)
	}
	err := g.read(true, func(b *vector.Batch) error {
		for i := range b.Rows {
			for k, column := range call.Args[:signature.Arrays] {
				array := b.Cols[column].Spans[i]
				elements.Cols[k].View(b.Cols[column].Elems(), array.Start(), array.End())
				elements.Rows = array.Len()
			}
			if err := elements.Each(0, elements.Rows, consume); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}

// rank answers a call from its values in order.
func (g *largeGroup) rank(call plan.Call, out *vector.Vector) error {
	constants, err := g.constants(call)
	if err != nil {
		return err
	}
	stored := g.env.Store.NewExchange(1, g.env.Spilled)
	defer stored.Close()
	writer := stored.NewWriterTo(0, g.env.Memory/2)
	err = g.values(call, []plan.SortKey{{}}, writer.Push)
	runs, unwritten := writer.Finish()
	stored.Commit(runs)
	if err := cmp.Or(err, unwritten); err != nil {
		return err
	}
	ranked := &storedRanks{env: g.env, sorted: stored.Partition(0), of: call.Params[0]}
	call.Signature().OfRanked(ranked, append([]*vector.Vector{nil}, constants.Cols...), 0, out)
	return ranked.err
}

// concatenate answers a call whose answer is its values one after another. Only that answer is ever whole in memory.
func (g *largeGroup) concatenate(call plan.Call, out *vector.Vector) error {
	constants, err := g.constants(call)
	if err != nil || constants.Rows == 0 {
		return cmp.Or(err, g.merge(call, out))
	}
	signature := call.Signature()
	order := make([]plan.SortKey, signature.Arrays-1)
	for k := range order {
		directions := aggregate.Directions(constants.Cols[len(constants.Cols)-1].Ints[0])
		order[k].Column = 1 + k
		order[k].Desc, order[k].NullsFirst = directions.Of(k)
	}
	state, first := signature.New(), []int32{0}
	arrays := vector.NewBatch(signature.State[:signature.Arrays])
	return g.values(call, order, func(b *vector.Batch) error {
		for k, array := range arrays.Cols {
			array.Spans, array.Children[0] = append(array.Spans[:0], vector.NewSpan(0, b.Rows)), b.Cols[k]
		}
		state.Reset()
		state.Grow(1)
		state.Merge(first, slices.Concat(arrays.Cols, constants.Cols))
		if out.Len() == 0 {
			return state.Result(first, out)
		}
		return signature.Extend(state, out)
	})
}
