package expr

import (
	"errors"

	"mrq/internal/data/vector"
	"mrq/internal/files/source"
)

// attempt is try(x). A kernel fails for a whole batch, so that is halved until the rows that fail are alone.
type attempt struct {
	pieces
	arg  Evaluator
	null *vector.Constant
	open undecided
}

func (a *attempt) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if v, err := a.arg.Eval(b, rows); err == nil || count(b, rows) == 0 {
		return v, err
	}
	a.begin(count(b, rows))
	a.open.places = vector.Sequence(a.open.places, count(b, rows))
	if err := a.try(b, rows, a.open.places); err != nil {
		return nil, err
	}
	return a.inOrder(), nil
}

func (a *attempt) try(b *vector.Batch, rows, places []int32) error {
	if err := b.Interrupted(); err != nil {
		return err
	}
	v, err := a.arg.Eval(b, a.open.selection(places, rows, count(b, rows)))
	_, isMiss := errors.AsType[*source.InferenceMiss](err)
	switch {
	case err == nil:
		a.collect(v, places)
	case isMiss:
		return err // the value is sound, and the query has to be planned again for it
	case len(places) == 1:
		a.collect(a.null.Repeat(1), places)
	default:
		half := len(places) / 2
		if err := a.try(b, rows, places[:half]); err != nil {
			return err
		}
		return a.try(b, rows, places[half:])
	}
	return nil
}
