package aggregate

import (
	"fmt"
	"iter"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// OfRanksPrefix, before the name of a quantile, names one that is given only some values of its group. After its own
// arguments it takes ascending Directions, each value's rank from 1, and the number of all the values.
// The planner makes such calls; no name in SQL reaches them.
const OfRanksPrefix = "of ranks: "

func resolveOfRanks(name string, args []types.Type) (Signature, error) {
	const added = 3
	own := args[:len(args)-added]
	whole, err := Resolve(name, own)
	if err != nil {
		return whole, err
	}
	return collection{constants: len(own), finish: func(c *collector, rows []int32, out *vector.Vector) error {
		constants := vector.NewBatch(own)
		constants.AppendValues(append([]types.Value{types.NullOf(own[0])}, c.known[:len(own)-1]...))
		ranks := &someRanks{c: c, rows: rows}
		whole.OfRanked(ranks, constants.Cols, 0, out)
		return ranks.err
	}}.signature(args, whole.Result), nil
}

// someRanks is a Ranked that has only some of the values.
type someRanks struct {
	c    *collector
	rows []int32 // in order of rank
	err  error
}

func (r *someRanks) Len() int {
	if len(r.rows) == 0 {
		return 0
	}
	return int(r.c.rows.Cols[2].Ints[r.rows[0]])
}

func (r *someRanks) At(rank int) types.Value {
	ranks := r.c.rows.Cols[1].Ints
	i, found := slices.BinarySearchFunc(r.rows, rank, func(row int32, rank int) int { return int(ranks[row]) - 1 - rank })
	if !found {
		r.err, i = fmt.Errorf("internal error: a quantile wants the value of rank %d, which was left out", rank), 0
	}
	return r.c.values().Value(int(r.rows[i]))
}

func (r *someRanks) Mode() types.Value { panic("the mode of only some values") }

func (r *someRanks) Repeats() iter.Seq[int] { panic("the repeats of only some values") }
