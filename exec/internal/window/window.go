// Package window computes window functions over sorted rows.
//
// The rows are stored, in memory or on disk, and only a few bits of each are held: see index. Every row that a
// function looks at, such as the end of a frame, only ever moves forward; so each has its own cursor over the stored
// rows, and a partition larger than memory is no special case. The frames that don't are the exception: see heldPartitions.
//
// A partition may also be split over several tasks: see Piece.
package window

import (
	"context"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// Operator runs a plan.Window over rows that hold the whole of their partitions.
type Operator struct {
	ctx  context.Context
	op   *plan.Op
	next vector.Consumer

	exchange *shuffle.Exchange
	writer   *shuffle.Writer
	index    *index
}

// New returns an operator that stores its rows in an exchange of one partition, which it closes.
func New(ctx context.Context, op *plan.Op, exchange *shuffle.Exchange, memory int64, next vector.Consumer) *Operator {
	return &Operator{ctx: ctx, op: op, next: next, exchange: exchange, writer: exchange.NewWriterTo(0, memory),
		index: newIndex(op.Window)}
}

// Push stores a batch.
func (o *Operator) Push(b *vector.Batch) error {
	o.index.add(b)
	return o.writer.Push(b)
}

// Finish gives the stored rows with their new columns.
func (o *Operator) Finish() error {
	defer o.exchange.Close()
	runs, err := o.writer.Finish()
	o.exchange.Commit(runs)
	if err != nil {
		return err
	}
	stored := o.exchange.Partition(0)
	whole := &evaluation{ctx: o.ctx, op: o.op, stored: stored, index: o.index, own: span{0, o.index.rows}}
	return whole.run(stored, o.next)
}

// span is the rows [start, end).
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// evaluation gives their values to a task's own rows.
type evaluation struct {
	ctx    context.Context
	op     *plan.Op
	stored shuffle.Rows // the own rows, and any of the neighbouring pieces
	index  *index       // of stored
	own    span
	beyond [2]Beyond
}

// place is where a row stands. Its partition and its peers may reach outside the stored rows.
type place struct {
	row              int
	partition, peers span
	peerGroup        int // counted from 1 in the partition
}

// advance moves p to the next row.
func (e *evaluation) advance(p *place) {
	p.row++
	if p.row < p.peers.end {
		return
	}
	if p.row == p.partition.end {
		p.partition, p.peerGroup = span{p.row, e.endOf(e.index.partitions, p.row, e.beyond[1].Rows)}, 0
	}
	p.peers = span{p.row, e.endOf(e.index.peers, p.row, e.beyond[1].Peers)}
	p.peerGroup++
	if before := &e.beyond[0]; p.row == e.own.start {
		p.partition.start -= before.Rows
		p.peers.start -= before.Peers
		p.peerGroup += before.PeerGroups
	}
}

// endOf returns the end of the partition or the peers that a row begins. The last go on for some rows beyond.
func (e *evaluation) endOf(starts bitset, row, beyond int) int {
	end := starts.next(row+1, e.own.end)
	if end == e.own.end {
		end += beyond
	}
	return end
}

// function sets out to its value for each row of b.
type function func(places []place, b *vector.Batch, out *vector.Vector) error

func (e *evaluation) run(own shuffle.Rows, next vector.Consumer) (err error) {
	functions := make([]function, len(e.op.Window.Calls))
	for c := range functions {
		if functions[c], err = e.function(c); err != nil {
			return err
		}
	}
	results := vector.NewBatch(types.Of(e.op.Columns[len(e.op.Columns)-len(functions):]))
	at := place{row: e.own.start - 1, partition: span{end: e.own.start}, peers: span{end: e.own.start}}
	var places []place
	var out vector.Batch
	return own.Read(e.ctx, func(b *vector.Batch) error {
		places = vector.Sized(places, b.Rows)
		for i := range places {
			e.advance(&at)
			places[i] = at
		}
		results.Reset()
		for c, f := range functions {
			if err := f(places, b, results.Cols[c]); err != nil {
				return err
			}
		}
		out.Rows, out.Cols = b.Rows, append(append(out.Cols[:0], b.Cols...), results.Cols...)
		return next(&out)
	})
}

func (e *evaluation) newReader() *reader { return newReader(e.ctx, e.stored) }

func (e *evaluation) function(c int) (_ function, err error) {
	call := e.op.Window.Calls[c]
	if call.IsRanking() {
		return ranking(call), nil
	}
	if call.IsIrregular() {
		return newHeldPartitions(e, c).evaluate, nil
	}
	var carried [2]*vector.Batch
	for side, beyond := range e.beyond {
		if beyond.Carried != nil {
			if carried[side], err = shuffle.Unmarshal(beyond.Carried[c], carriedTypes(e.op, c)); err != nil {
				return nil, err
			}
		}
	}
	reach := e.own
	if call.IsBounded() {
		reach = span{0, e.index.rows}
	}
	newFunction := func() function {
		frames := newFramer(call.Frame, e.op.Window.Order, reach, e.newReader)
		if call.IsNavigation() {
			return newNavigation(call, frames, e.index.counting(c), e.newReader(), carried).evaluate
		}
		return newFrameAggregate(e.ctx, call, frames, e.newReader, carried).evaluate
	}
	if limits := timeLimits(e.op, call); limits != nil {
		return (&lanes{limits: limits, desc: e.op.Window.Order[0].Desc, newFunction: newFunction}).evaluate, nil
	}
	return newFunction(), nil
}
