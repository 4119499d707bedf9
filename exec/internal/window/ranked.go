package window

import (
	"bytes"
	"context"
	"iter"

	"mrq/exec/internal/sortkey"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/aggregate"
)

// rankedFrame aggregates a wide frame that moves, for the calls whose states can't simply be merged: quantiles, mode
// and DISTINCT. A row that enters or leaves costs the logarithm of the frame's width.
//
// It holds the frame and as many rows again of what follows, and sorts those once, so that each has the number of its
// value. A tree over the numbers then counts the rows in the frame. When the frame passes what is held, it starts
// again; by then it has moved far enough to pay for that.
type rankedFrame struct {
	ctx       context.Context
	signature aggregate.Signature
	rows      *arguments

	held       *vector.Batch
	heldStart  int
	numbers    []int32 // of each held row's value; -1 for a row that doesn't count
	examples   []int32 // a held row with each value
	start, end int     // the rows that are counted

	counts countTree
	states *stateTree // nil if the answer follows from counts

	encoder sortkey.Encoder
	sorter  sortkey.Sorter
	keys    *vector.Vector
}

// newRankedFrame returns nil for a call that it would not help, or whose answer depends on the order of its rows.
func newRankedFrame(
	ctx context.Context, call plan.WindowCall, signature aggregate.Signature, rows *arguments,
) *rankedFrame {
	function, _ := aggregate.Lookup(call.Name)
	grows := call.Frame[0].Kind == plan.Unbounded
	switch {
	case grows && (!signature.Grows() || call.Frame[1].Kind == plan.Unbounded), !call.Distinct && !signature.Grows():
		return nil
	case signature.OfRanked == nil && (signature.Grows() || function.Ordered || function.IgnoresRepeats):
		return nil
	}
	f := &rankedFrame{
		ctx: ctx, signature: signature, rows: rows, held: vector.NewBatch(call.Params), keys: vector.New(types.Text),
		counts: countTree{isDistinct: call.Distinct},
	}
	for column := range call.Params {
		f.encoder.Order = append(f.encoder.Order, plan.SortKey{Column: column})
	}
	if signature.OfRanked == nil {
		f.states = newStateTree(signature)
	}
	return f
}

// aggregate sets result to the answer for the rows [start, end), of a partition that ends at limit.
func (f *rankedFrame) aggregate(start, end, limit int, result *vector.Vector) error {
	if end > f.heldStart+f.held.Rows {
		if err := f.hold(start, min(end+max(end-start, vector.BatchRows), limit)); err != nil {
			return err
		}
	}
	for ; f.start < min(start, f.end); f.start++ {
		f.count(f.start, -1)
	}
	f.start, f.end = start, max(f.end, start)
	for ; f.end < end; f.end++ {
		f.count(f.end, +1)
	}
	if f.states != nil {
		return f.states.result(f, result)
	}
	example := 0
	if f.Len() > 0 {
		example = int(f.examples[0])
	}
	result.Reset()
	f.signature.OfRanked(f, f.held.Cols, example, result)
	return nil
}

func (f *rankedFrame) count(row int, change int32) {
	number := f.numbers[row-f.heldStart]
	if number >= 0 && f.counts.add(number, change) && f.states != nil {
		f.states.touch(number)
	}
}

// hold takes the rows [start, end), of which none is yet counted, and numbers their values.
func (f *rankedFrame) hold(start, end int) error {
	kept := vector.NewBatch(f.signature.Params)
	kept.Append(f.held, min(start-f.heldStart, f.held.Rows), f.held.Rows)
	f.held, f.heldStart, f.start, f.end = kept, start, start, start
	err := f.rows.read(start+kept.Rows, end, func(args *vector.Batch) { kept.Append(args, 0, args.Rows) })
	if err != nil {
		return err
	}
	f.keys.Reset()
	f.encoder.Append(f.keys, kept)
	order, err := f.sorter.Order(f.ctx, kept, f.encoder.Order)
	if err != nil {
		return err
	}
	f.numbers, f.examples = vector.Sized(f.numbers, kept.Rows), f.examples[:0]
	for _, row := range order {
		last := len(f.examples) - 1
		switch {
		case f.states == nil && kept.Cols[0].IsNull(int(row)):
			f.numbers[row] = -1
			continue
		case last < 0 || !bytes.Equal(f.keys.Text(int(row)), f.keys.Text(int(f.examples[last]))):
			f.examples = append(f.examples, row)
		}
		f.numbers[row] = int32(len(f.examples) - 1)
	}
	f.counts.reset(len(f.examples))
	if f.states != nil {
		f.states.reset(f.counts.leaves)
	}
	return nil
}

// Len implements aggregate.Ranked.
func (f *rankedFrame) Len() int { return int(f.counts.nodes[1].total) }

// At implements aggregate.Ranked.
func (f *rankedFrame) At(rank int) types.Value { return f.value(f.counts.at(int32(rank))) }

// Mode implements aggregate.Ranked.
func (f *rankedFrame) Mode() types.Value { return f.value(f.counts.commonest()) }

// Repeats implements aggregate.Ranked.
func (f *rankedFrame) Repeats() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, leaf := range f.counts.nodes[f.counts.leaves:] {
			if leaf.total > 0 && !yield(int(leaf.total)) {
				return
			}
		}
	}
}

func (f *rankedFrame) value(number int) types.Value {
	return f.held.Cols[0].Value(int(f.examples[number]))
}
