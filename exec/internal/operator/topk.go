package operator

import (
	"bytes"

	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// leastPrunedRows is how many rows are collected before any are dropped.
const leastPrunedRows = 4 * vector.BatchRows

// topK keeps the first rows of each key in a map task, so that a hot partition of a window costs its
// reducer little. Like a combiner it never spills: when full, it hands on what it has.
type topK struct {
	env      Env
	spec     *plan.TopK
	columns  []types.Type
	order    []plan.SortKey // by the key, then within it
	buffer   *sortBuffer
	sortKeys *vector.Vector // of the buffer's rows
	kept     int            // the rows that the last pruning left

	// A key that has enough rows has a cutoff: the sort key of its last one.
	cutoffKeys *hashing.Table
	cutoffs    *vector.Vector

	keys    keyed
	numbers []int32
	arrived *vector.Vector
	rows    []int32
	next    vector.Consumer
}

func newTopK(env Env, spec *plan.TopK, columns []types.Type, next vector.Consumer) *topK {
	t := &topK{env: env, spec: spec, columns: columns, arrived: vector.New(types.Text), next: next}
	for _, column := range spec.Partition {
		t.order = append(t.order, plan.SortKey{Column: column})
	}
	t.order = append(t.order, spec.Order...)
	t.restart()
	return t
}

func (t *topK) restart() {
	t.buffer, t.sortKeys, t.kept = newSortBuffer(t.env, t.order, t.columns), vector.New(types.Text), 0
	t.cutoffKeys, t.cutoffs = hashing.NewTable(plan.Pick(t.columns, t.spec.Partition)), vector.New(types.Text)
}

func (t *topK) Push(in *vector.Batch) error {
	t.keys.load(in, t.spec.Partition)
	t.numbers = t.cutoffKeys.Find(t.numbers, &t.keys.batch, t.keys.hashes)
	t.arrived.Reset()
	t.buffer.encoder.Append(t.arrived, in)
	beaten := 1 // a row that ties with the cutoff has the same rank, and is kept
	if t.spec.Ranking == plan.RowNumber {
		beaten = 0
	}
	t.rows = t.rows[:0]
	for row, number := range t.numbers {
		if number == hashing.Missing || bytes.Compare(t.arrived.Text(row), t.cutoffs.Text(int(number))) < beaten {
			t.rows = append(t.rows, int32(row))
		}
	}
	t.buffer.rows.AppendRows(in, t.rows)
	t.sortKeys.AppendRows(t.arrived, t.rows)
	switch {
	case t.buffer.bytes()+t.sortKeys.Footprint() > min(t.env.Memory, combinerMemory)/4 && t.buffer.rows.Rows > fewestToSpill:
		return t.Finish()
	case t.buffer.rows.Rows > max(2*t.kept, leastPrunedRows):
		return t.prune()
	}
	return nil
}

func (t *topK) prune() error {
	full, sortKeys := t.buffer, t.sortKeys
	order, err := full.sorter.Order(t.env.Ctx, full.rows, t.order)
	t.restart()
	keys := new(vector.Batch).Pick(full.rows, t.spec.Partition)
	var kept, cutoffs []int32
	var position, rank int64
	for i, row := range order {
		if i == 0 || !sameRow(keys, int(row), int(order[i-1])) {
			position, rank = 0, 0
		}
		before := rank
		position++
		switch {
		case position > 1 && t.spec.Ranking != plan.RowNumber &&
			bytes.Equal(sortKeys.Text(int(row)), sortKeys.Text(int(order[i-1]))):
		case t.spec.Ranking == plan.DenseRank:
			rank++
		default:
			rank = position
		}
		if rank <= t.spec.Count {
			kept = append(kept, row)
		}
		if t.spec.Ranking == plan.DenseRank && rank == t.spec.Count && before != rank ||
			t.spec.Ranking != plan.DenseRank && position == t.spec.Count {
			cutoffs = append(cutoffs, row)
		}
	}
	t.buffer.rows.AppendRows(full.rows, kept)
	t.sortKeys.AppendRows(sortKeys, kept)
	t.kept = len(kept)
	t.setCutoffs(keys, sortKeys, cutoffs)
	return err
}

func (t *topK) setCutoffs(keys *vector.Batch, sortKeys *vector.Vector, rows []int32) {
	picked := vector.NewBatch(keys.Types())
	picked.Gather(keys, rows)
	byNumber := make([]int32, len(rows))
	for i, number := range t.cutoffKeys.Insert(nil, picked, hashing.Rows(nil, picked)) {
		byNumber[number] = rows[i]
	}
	t.cutoffs.AppendRows(sortKeys, byNumber)
}

func sameRow(b *vector.Batch, i, j int) bool {
	for _, col := range b.Cols {
		if vector.Compare(col, i, col, j) != 0 {
			return false
		}
	}
	return true
}

func (t *topK) Finish() error {
	err := t.prune()
	if err == nil {
		err = t.buffer.rows.Each(0, t.kept, t.next)
	}
	t.restart()
	return err
}
