package operator

import (
	"errors"
	"iter"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// storedRanks is an aggregate.Ranked over sorted rows of one column.
type storedRanks struct {
	env    Env
	sorted shuffle.Rows
	of     types.Type
	err    error // after which the values are NULL
}

func (r *storedRanks) Len() int { return int(r.sorted.Count()) }

func (r *storedRanks) At(rank int) types.Value {
	cursor := r.sorted.Cursor()
	rank -= cursor.Skip(rank)
	for {
		b, err := cursor.Next(r.env.Ctx)
		if err != nil {
			r.err = err
			return types.NullOf(r.of)
		}
		if rank < b.Rows {
			return b.Cols[0].Value(rank)
		}
		rank -= b.Rows
	}
}

func (r *storedRanks) Mode() types.Value {
	best, longest, rank := 0, 0, 0
	for repeats := range r.Repeats() {
		if repeats > longest {
			best, longest = rank, repeats
		}
		rank += repeats
	}
	return r.At(best)
}

func (r *storedRanks) Repeats() iter.Seq[int] {
	return func(yield func(int) bool) {
		last, repeats := vector.New(r.of), 0
		err := r.sorted.Read(r.env.Ctx, func(b *vector.Batch) error {
			v := b.Cols[0]
			for i := range b.Rows {
				before, j := v, i-1
				if i == 0 {
					before, j = last, 0
				}
				if repeats > 0 && vector.Compare(v, i, before, j) != 0 {
					if !yield(repeats) {
						return ErrEnough
					}
					repeats = 0
				}
				repeats++
			}
			last.Reset()
			last.Append(v, b.Rows-1, b.Rows)
			return nil
		})
		switch {
		case err == nil && repeats > 0:
			yield(repeats)
		case !errors.Is(err, ErrEnough):
			r.err = errors.Join(r.err, err)
		}
	}
}
