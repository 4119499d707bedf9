package operator

import (
	"bytes"
	"errors"
	"math"

	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/sortkey"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// sortBuffer is rows that wait to be sorted.
type sortBuffer struct {
	env     Env
	rows    *vector.Batch
	encoder sortkey.Encoder
	sorter  sortkey.Sorter
	out     *vector.Batch
}

func newSortBuffer(env Env, order []plan.SortKey, columns []types.Type) *sortBuffer {
	return &sortBuffer{env: env, rows: vector.NewBatch(columns), encoder: sortkey.Encoder{Order: order},
		out: vector.NewBatch(columns)}
}

func (s *sortBuffer) bytes() int64 { return s.rows.Used() + sortkey.Bytes(s.rows, s.encoder.Order) }

// drain hands on the first rows in order, and empties the buffer.
func (s *sortBuffer) drain(limit int64, next vector.Consumer) error {
	defer s.rows.Reset()
	order, err := s.sorter.Order(s.env.Ctx, s.rows, s.encoder.Order)
	for order = order[:min(int64(len(order)), limit)]; len(order) > 0 && err == nil; order = order[s.out.Rows:] {
		s.out.Gather(s.rows, order[:min(len(order), vector.BatchRows)])
		err = next(s.out)
	}
	return err
}

// sorter sorts a task's rows, in sorted runs on disk if they outgrow its memory. Either way, ties keep
// their order. With a limit, it drops the rows that can no longer be among the first.
type sorter struct {
	env     Env
	spec    *plan.Sort
	columns []types.Type
	limit   int64
	buffer  *sortBuffer

	cutoff  []byte // the key of the last row within the limit so far
	arrived *vector.Vector
	better  []int32

	spilled *shuffle.Exchange
	runs    []shuffle.Rows
	next    vector.Consumer
}

func newSorter(env Env, spec *plan.Sort, columns []types.Type, next vector.Consumer) *sorter {
	s := &sorter{env: env, spec: spec, columns: columns, limit: spec.Limit, next: next,
		buffer: newSortBuffer(env, spec.Keys, columns), arrived: vector.New(types.Text)}
	if s.limit == 0 {
		s.limit = math.MaxInt64
	}
	return s
}

func (s *sorter) Push(b *vector.Batch) error {
	s.take(b)
	held := int64(s.buffer.rows.Rows)
	switch {
	case held/2 >= s.limit && held >= vector.BatchRows:
		return s.prune()
	case s.buffer.bytes() > s.env.Memory/2 && held > fewestToSpill:
		return s.spill(func(write vector.Consumer) error { return s.buffer.drain(s.limit, write) })
	}
	return nil
}

func (s *sorter) take(b *vector.Batch) {
	if s.cutoff == nil {
		s.buffer.rows.Append(b, 0, b.Rows)
		s.reserve()
		return
	}
	s.arrived.Reset()
	s.buffer.encoder.Append(s.arrived, b)
	s.better = s.better[:0]
	for row := range b.Rows {
		if bytes.Compare(s.arrived.Text(row), s.cutoff) < 0 {
			s.better = append(s.better, int32(row))
		}
	}
	s.buffer.rows.AppendRows(b, s.better)
}

// reserve makes room for all the rows after the first batch, if it is known how many will come and that they fit.
func (s *sorter) reserve() {
	rows := s.env.InputRows
	s.env.InputRows = 0
	if rows > 0 && rows < s.limit && s.buffer.bytes()/int64(s.buffer.rows.Rows)*rows < s.env.Memory/4 {
		s.buffer.rows.MakeRoom(int(rows))
	}
}

func (s *sorter) prune() error {
	full := s.buffer
	s.buffer, s.cutoff = newSortBuffer(s.env, s.spec.Keys, s.columns), nil
	err := full.drain(s.limit, func(b *vector.Batch) error {
		s.take(b)
		return nil
	})
	if err == nil {
		last, key := new(vector.Batch), vector.New(types.Text)
		last.View(s.buffer.rows, s.buffer.rows.Rows-1, s.buffer.rows.Rows)
		s.buffer.encoder.Append(key, last)
		s.cutoff = key.Text(0)
	}
	return err
}

// spill stores the sorted rows that produce gives as one more run.
func (s *sorter) spill(produce func(vector.Consumer) error) error {
	if s.spilled == nil {
		s.spilled = s.env.Store.NewExchange(1, s.env.Spilled)
	}
	writer := s.spilled.NewWriterTo(0, s.env.Memory)
	produceErr := produce(writer.Push)
	written, err := writer.Finish()
	s.spilled.Commit(written)
	s.runs = append(s.runs, shuffle.RowsOf(written))
	return errors.Join(produceErr, err)
}

func (s *sorter) Finish() error {
	if s.spilled == nil {
		return s.buffer.drain(s.limit, s.next)
	}
	defer s.spilled.Close()
	if err := s.spill(func(write vector.Consumer) error { return s.buffer.drain(s.limit, write) }); err != nil {
		return err
	}
	s.buffer = newSortBuffer(s.env, s.spec.Keys, s.columns)
	for width := int(max(s.env.Memory/bytesPerMergedRun, fewestMergedRuns)); len(s.runs) > width; {
		if err := s.mergeNeighbours(width); err != nil {
			return err
		}
	}
	return merge(s.runs, s.buffer, (&limiter{left: s.limit, next: s.next}).Push)
}

// mergeNeighbours merges width runs at a time, until at most width are left or every run has been merged once.
func (s *sorter) mergeNeighbours(width int) error {
	rest := s.runs
	s.runs = nil
	for len(rest) > 1 && len(s.runs)+len(rest) > width {
		some := rest[:min(width, len(rest))]
		if err := s.spill(func(write vector.Consumer) error { return merge(some, s.buffer, write) }); err != nil {
			return err
		}
		rest = rest[len(some):]
	}
	s.runs = append(s.runs, rest...)
	return nil
}
