package expr

import (
	"mrq/internal/data/vector"
	"mrq/internal/sql/function"
)

// fold evaluates list_reduce a place at a time, for all the arrays that are so long.
type fold struct {
	pieces
	args []Evaluator
	body Evaluator

	values vector.Batch  // of args
	step   *vector.Batch // the body's columns, for the rows that are left
	soFar  *vector.Vector
	left   []int32 // the rows whose arrays go on
	picks  []int32
}

func compileFold(e *Expr, args []Evaluator) (Evaluator, error) {
	body, err := Compile(e.Body)
	return &fold{
		pieces: newPieces(e.Type), args: args, body: body,
		step: vector.NewBatch(e.bodyColumns()), soFar: vector.New(e.Type),
	}, err
}

func (f *fold) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	f.step.Interrupt = b.Interrupt
	if err := EvalAll(&f.values, f.args, b, rows); err != nil {
		return nil, err
	}
	f.begin(f.values.Rows)
	f.left = vector.Sequence(f.left, f.values.Rows)
	latest := f.values.Cols[1]
	for place := 0; ; place++ {
		f.setAside(latest, place)
		if len(f.left) == 0 {
			return f.inOrder(), nil
		}
		var err error
		if latest, err = f.advance(place); err != nil {
			return nil, err
		}
	}
}

// setAside collects the latest values of the rows whose arrays end before a place, and keeps those of the others.
func (f *fold) setAside(latest *vector.Vector, place int) {
	arrays, rows := f.values.Cols[0], f.left
	f.left, f.picks = f.left[:0], f.picks[:0]
	for i, row := range rows {
		f.origins[row] = int32(f.pieces.values.Len())
		switch {
		case arrays.IsNull(int(row)):
			f.pieces.values.AppendNull()
		case arrays.Spans[row].Len() == place:
			f.pieces.values.Append(latest, i, i+1)
		default:
			f.left, f.picks = append(f.left, row), append(f.picks, int32(i))
		}
	}
	// The latest values may refer to those before them, so they are copied to the other of two vectors.
	f.soFar.Reset()
	f.soFar.AppendRows(latest, f.picks)
	f.soFar, f.step.Cols[FirstCaptured] = f.step.Cols[FirstCaptured], f.soFar
}

// advance evaluates the body for the elements at a place, counted from 0.
func (f *fold) advance(place int) (*vector.Vector, error) {
	arrays, cols := f.values.Cols[0], f.step.Cols
	f.step.Rows = len(f.left)
	cols[PlaceColumn].Resize(len(f.left))
	for i, row := range f.left {
		f.picks[i] = int32(arrays.Spans[row].Start() + place)
		cols[PlaceColumn].Ints[i] = int64(place + 1)
	}
	cols[ElementColumn].Gather(arrays.Elems(), f.picks)
	for i, captured := range f.values.Cols[2:] {
		cols[FirstCaptured+1+i].Gather(captured, f.left)
	}
	if err := f.step.Interrupted(); err != nil {
		return nil, err
	}
	latest, err := f.body.Eval(f.step, nil)
	if err != nil {
		return nil, err
	}
	return latest, function.CheckBatch(f.values.Cols, latest.Size(0, len(f.left)))
}
