package window

import (
	"mrq/internal/aggregate"
	"mrq/internal/hashing"
	"mrq/internal/plan"
	"mrq/internal/vector"
)

// shortFrame is the most rows that are quicker to aggregate afresh than to merge from states.
const shortFrame = 64

// frameAggregate is an aggregate over each row's frame.
//
// A frame that only grows takes in its new rows. One that slides keeps its arguments in memory, and
// is cut in two: the front has a state for each of its suffixes, and the back grows. The answer
// merges one of each, and when the front is used up the back becomes it. So each row costs the same
// however wide the frame is, and nothing is ever subtracted.
type frameAggregate struct {
	call      plan.WindowCall
	signature aggregate.Signature
	frame     *frame
	rows      *reader

	start, end int // the frame that result is for
	result     *vector.Vector

	back       aggregate.Accumulator
	seen       *hashing.Table // of a DISTINCT call: the arguments in back
	front, all aggregate.Accumulator
	frontStart int
	middle     int // where the back starts
	backEnd    int

	held      *vector.Batch // the arguments of a sliding frame
	heldStart int

	args, view      vector.Batch
	fresh, state    *vector.Batch
	hashes          []uint64
	zeros, numbered []int32
}

func newFrameAggregate(call plan.WindowCall, frame *frame, rows *reader) *frameAggregate {
	signature := plan.Call{Name: call.Name, Params: call.Params}.Signature()
	return &frameAggregate{call: call, signature: signature, frame: frame, rows: rows, start: -1, zeros: []int32{0},
		result: vector.New(signature.Result), back: signature.New(), front: signature.New(), all: signature.New(),
		held: vector.NewBatch(call.Params), fresh: vector.NewBatch(call.Params), state: vector.NewBatch(signature.State)}
}

func (a *frameAggregate) append(p *place, b *vector.Batch, i int, out *vector.Vector) error {
	start, end, err := a.frame.of(p, b, i)
	switch {
	case err != nil || start == a.start && end == a.end:
	case a.call.Frame[0].Kind == plan.Unbounded:
		err = a.grow(start, end)
	default:
		err = a.slide(start, end)
	}
	if a.start, a.end = start, end; err == nil {
		out.Append(a.result, 0, 1)
	}
	return err
}

// read hands consume the arguments of the stored rows [from, to).
func (a *frameAggregate) read(from, to int, consume func(*vector.Batch)) error {
	for from < to {
		b, i, err := a.rows.at(from)
		if err != nil {
			return err
		}
		a.view.View(a.args.Pick(b, a.call.Args), i, min(b.Rows, i+to-from))
		consume(&a.view)
		from += a.view.Rows
	}
	return nil
}

func (a *frameAggregate) restartBack(at int) {
	a.back.Reset()
	a.back.Grow(1)
	if a.middle, a.backEnd = at, at; a.call.Distinct {
		a.seen = hashing.NewTable(a.call.Params)
	}
}

func (a *frameAggregate) addToBack(args *vector.Batch) {
	if a.backEnd += args.Rows; a.call.Distinct {
		known := a.seen.Len()
		a.hashes = hashing.Rows(a.hashes, args)
		a.numbered = a.seen.Insert(a.numbered, args, a.hashes)
		a.fresh.Reset()
		a.fresh.Append(a.seen.Keys, known, a.seen.Len())
		args = a.fresh
	}
	for len(a.zeros) < args.Rows {
		a.zeros = append(a.zeros, 0)
	}
	a.back.Update(a.zeros[:args.Rows], args.Cols)
}

func (a *frameAggregate) grow(start, end int) error {
	if start != a.start {
		a.restartBack(start)
	}
	if err := a.read(a.backEnd, end, a.addToBack); err != nil {
		return err
	}
	return a.back.Result(a.zeros[:1], a.result)
}

// hold makes sure that the arguments of [start, end) are in memory, and few others.
func (a *frameAggregate) hold(start, end int) error {
	if behind := start - a.heldStart; behind >= a.held.Rows {
		a.held.Reset()
		a.heldStart = start
	} else if behind > max(a.held.Rows/2, vector.BatchRows) {
		kept := vector.NewBatch(a.call.Params)
		kept.Append(a.held, behind, a.held.Rows)
		a.held, a.heldStart = kept, start
	}
	return a.read(a.heldStart+a.held.Rows, end, func(args *vector.Batch) { a.held.Append(args, 0, args.Rows) })
}

func (a *frameAggregate) heldRows(from, to int) *vector.Batch {
	a.view.View(a.held, from-a.heldStart, to-a.heldStart)
	return &a.view
}

func (a *frameAggregate) slide(start, end int) error {
	if err := a.hold(start, end); err != nil {
		return err
	}
	if end-start <= shortFrame || a.call.Distinct || a.signature.Grows {
		a.restartBack(start)
		a.addToBack(a.heldRows(start, end))
		return a.back.Result(a.zeros[:1], a.result)
	}
	if start >= a.middle {
		a.rebuildFront(start, end)
	}
	a.addToBack(a.heldRows(a.backEnd, end))
	a.all.Reset()
	a.all.Grow(1)
	a.mergeState(a.all, 0, a.front, start-a.frontStart)
	a.mergeState(a.all, 0, a.back, 0)
	return a.all.Result(a.zeros[:1], a.result)
}

func (a *frameAggregate) rebuildFront(start, end int) {
	a.front.Reset()
	a.front.Grow(end - start)
	a.numbered = vector.Sequence(a.numbered, end-start)
	a.front.Update(a.numbered, a.heldRows(start, end).Cols)
	for group := end - start - 2; group >= 0; group-- {
		a.mergeState(a.front, group, a.front, group+1)
	}
	a.frontStart = start
	a.restartBack(end)
}

func (a *frameAggregate) mergeState(into aggregate.Accumulator, group int, from aggregate.Accumulator, other int) {
	a.numbered = append(a.numbered[:0], int32(other), int32(group))
	from.State(a.numbered[:1], a.state.Cols)
	into.Merge(a.numbered[1:], a.state.Cols)
}
