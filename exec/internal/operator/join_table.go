package operator

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/prefetch"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/report/fault"
)

// JoinTable is one side of a join, indexed by key. Once built, any number of tasks may probe it.
type JoinTable struct {
	rows       *vector.Batch
	keys       *hashing.Index
	hasNullKey bool
	// The rows of key n are members[starts[n]:starts[n+1]]. Where each key has one row, starts is
	// nil; and so is members, if the row's number is the key's.
	starts, members []int32

	// These find partners among the rows of a key that has many. They are nil unless the join can use them.
	ranges       *rangeIndex
	alternatives []*JoinTable
}

// TableBytes is about the memory that a JoinTable of the rows takes.
func TableBytes(rows interface {
	Count() int64
	Bytes() int64
}) int64 {
	return int64(budget.TableBytes(float64(rows.Count()), float64(rows.Bytes())))
}

// rowsWorthAThread is the size of a table from which more than one thread builds it.
const rowsWorthAThread = 8 * vector.BatchRows

// BuildJoinTable indexes the broadcast side of a join. Every task waits for the table, so one thread collects and
// indexes the keys while the other threads share out the remaining columns.
func BuildJoinTable(ctx context.Context, join *plan.Join, rows shuffle.Rows, threads int) (*JoinTable, error) {
	side, count := join.BroadcastSide, int(rows.Count())
	all := vector.NewBatch(types.Of(join.Sides[side]))
	all.Rows = count
	shares, turn := make([][]int, min(threads, 1+count/rowsWorthAThread, len(all.Cols)+1)), 0
	for column := range all.Cols {
		share := 0
		if !slices.Contains(join.Indexed(side), column) {
			turn++
			share = turn % len(shares)
		}
		shares[share] = append(shares[share], column)
	}
	var table *JoinTable
	var builders errgroup.Group
	for i, columns := range shares {
		builders.Go(func() (err error) {
			defer fault.Catch(&err)
			builder, view := &tableBuilder{new(vector.Batch).Pick(all, columns), count}, new(vector.Batch)
			builder.rows.Rows = 0
			if len(columns) > 0 {
				err = rows.Read(ctx, func(b *vector.Batch) error { return builder.add(view.Pick(b, columns)) })
			}
			if err == nil && i == 0 {
				table = indexRows(all, join, side)
			}
			return err
		})
	}
	err := builders.Wait()
	return table, err
}

// tableBuilder collects a table's rows. How best to index them is known only once all have come.
type tableBuilder struct {
	rows     *vector.Batch
	expected int
}

func newTableBuilder(columns []types.Type, expected int) *tableBuilder {
	return &tableBuilder{vector.NewBatch(columns), expected}
}

func (t *tableBuilder) add(b *vector.Batch) error {
	if t.rows.Rows == 0 {
		t.rows.Reserve(t.expected, b)
	}
	t.rows.Append(b, 0, b.Rows)
	return nil
}

func (t *tableBuilder) bytes() int64 {
	return int64(budget.TableBytes(float64(t.rows.Rows), float64(t.rows.Used())))
}

// keysSuffice reports whether a join needs to know only which keys a side has, and none of that side's rows.
func keysSuffice(join *plan.Join, side int) bool {
	return side == 1 && !join.Kind.Pairs() && join.Residual == nil
}

func (t *tableBuilder) finish(join *plan.Join, side int) *JoinTable {
	return indexRows(t.rows, join, side)
}

// indexRows reads only the indexed columns of the rows.
func indexRows(rows *vector.Batch, join *plan.Join, side int) *JoinTable {
	keys := new(vector.Batch).Pick(rows, join.Keys[side])
	hasNullKey := slices.ContainsFunc(keys.Cols, hasNull)
	if keysSuffice(join, side) {
		return &JoinTable{keys: hashing.NewIndex(keys), hasNullKey: hasNullKey}
	}
	index, numbers := hashing.NumberKeys(keys)
	table := &JoinTable{rows: rows, keys: index, hasNullKey: hasNullKey}
	switch {
	case index.Len() < len(numbers):
		table.group(numbers)
		table.alternatives = indexAlternatives(rows, join, side)
		if join.Inequalities != nil {
			table.ranges = newRangeIndex(table, join.Inequalities, side)
		}
	case !slices.IsSorted(numbers):
		table.members = make([]int32, len(numbers))
		for row, number := range numbers {
			table.members[number] = int32(row)
		}
	}
	return table
}

func (t *JoinTable) group(numbers []int32) {
	// Each key is counted two places ahead. Placing the members advances the counts, which leaves starts right.
	starts, members := vector.Cleared[int32](t.keys.Len()+2), make([]int32, len(numbers))
	for _, number := range numbers {
		starts[number+2]++
	}
	for n := 2; n < len(starts); n++ {
		starts[n] += starts[n-1]
	}
	for row, number := range numbers {
		members[starts[number+1]] = int32(row)
		starts[number+1]++
	}
	t.starts, t.members = starts, members
}

// toRows replaces key numbers with row numbers, in a table where each key has one row.
func (t *JoinTable) toRows(numbers []int32) {
	if t.members == nil {
		return
	}
	prefetch.Items(t.members, numbers)
	for i, number := range numbers {
		numbers[i] = t.members[number]
	}
}

// rowsOf returns the rows of a key, in a table where some key has several rows.
func (t *JoinTable) rowsOf(number int32) []int32 {
	return t.members[t.starts[number]:t.starts[number+1]]
}
