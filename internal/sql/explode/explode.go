// Package explode turns arrays into rows, for the executor and for the planner's samples.
package explode

import (
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
)

// Exploder runs a plan.Explode.
type Exploder struct {
	spec       *plan.Explode
	evaluators []expr.Evaluator
	arrays     vector.Batch
	parents    []int32 // for each row to give, the row that it comes from,
	positions  []int32 // and its position in that row's arrays
	elems      []int32
	out        *vector.Batch
	next       vector.Consumer
}

// New returns an Exploder that gives next rows with the given columns.
func New(spec *plan.Explode, columns []types.Type, next vector.Consumer) (*Exploder, error) {
	evaluators, err := expr.CompileAll(spec.Arrays)
	return &Exploder{spec: spec, evaluators: evaluators, out: vector.NewBatch(columns), next: next,
		parents: make([]int32, vector.BatchRows), positions: make([]int32, vector.BatchRows)}, err
}

func length(array *vector.Vector, row int) int {
	if array.IsNull(row) {
		return 0
	}
	return array.Spans[row].Len()
}

// Push explodes a batch.
func (e *Exploder) Push(b *vector.Batch) error {
	if err := expr.EvalAll(&e.arrays, e.evaluators, b, nil); err != nil {
		return err
	}
	if from, to, ok := e.onlyElements(); ok {
		elements := vector.Batch{Cols: e.arrays.Cols[0].Children}
		return elements.Each(from, to, e.next)
	}
	parents, positions, n := e.parents, e.positions[:len(e.parents)], 0
	for row := range b.Rows {
		position, longest := 0, 0
		for _, array := range e.arrays.Cols {
			longest = max(longest, length(array, row))
		}
		if longest == 0 && e.spec.Outer {
			position = -1
		}
		for ; position < longest; position++ {
			parents[n], positions[n] = int32(row), int32(position)
			n++
			if n == len(parents) {
				if err := e.emit(b, n); err != nil {
					return err
				}
				n = 0
			}
		}
	}
	if n == 0 {
		return nil
	}
	return e.emit(b, n)
}

// onlyElements reports whether the rows to give are just one stretch of the elements of one array, and which.
func (e *Exploder) onlyElements() (from, to int, ok bool) {
	array := e.arrays.Cols[0]
	if len(e.out.Cols) > 1 || e.spec.Outer || array.HasNulls() || len(array.Spans) == 0 {
		return 0, 0, false
	}
	from = array.Spans[0].Start()
	to = from
	for _, span := range array.Spans {
		if span.Start() != to {
			return 0, 0, false
		}
		to = span.End()
	}
	return from, to, true
}

func (e *Exploder) emit(b *vector.Batch, rows int) error {
	parents, positions, cols := e.parents[:rows], e.positions[:rows], e.out.Cols
	for i, kept := range e.spec.Keep {
		cols[i].Gather(b.Cols[kept], parents)
	}
	cols = cols[len(e.spec.Keep):]
	if e.spec.Position {
		cols[0].Resize(rows)
		for i, position := range positions {
			cols[0].Ints[i] = int64(position)
			if position < 0 {
				cols[0].SetNull(i)
			}
		}
		cols = cols[1:]
	}
	e.elems = vector.Sized(e.elems, rows)
	for a, array := range e.arrays.Cols {
		for i, parent := range parents {
			e.elems[i] = int32(array.Spans[parent].Start()) + positions[i]
		}
		if len(e.arrays.Cols) == 1 && !e.spec.Outer {
			cols[a].Gather(array.Elems(), e.elems)
			continue
		}
		for i, parent := range parents {
			if positions[i] < 0 || int(positions[i]) >= length(array, int(parent)) {
				e.elems[i] = -1
			}
		}
		cols[a].GatherOrNull(array.Elems(), e.elems)
	}
	e.out.Rows = rows
	return e.next(e.out)
}

// Finish does nothing: no rows are held back.
func (e *Exploder) Finish() error { return nil }
