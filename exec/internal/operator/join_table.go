package operator

import (
	"context"
	"slices"

	"mrq/exec/internal/shuffle"
	"mrq/internal/hashing"
	"mrq/internal/plan"
	"mrq/internal/prefetch"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// JoinTable is one side of a join, indexed by key. Once built, any number of tasks may probe it.
type JoinTable struct {
	rows *vector.Batch
	keys *hashing.Index
	// The rows of key n are members[starts[n]:starts[n+1]]. Where each key has one row, starts is
	// nil; and so is members, if the row's number is the key's.
	starts, members []int32
}

// TableBytes is about the memory that a JoinTable of the rows takes.
func TableBytes(rows shuffle.Rows) int64 {
	return int64(plan.TableBytes(float64(rows.Count()), float64(rows.Bytes())))
}

// BuildJoinTable indexes the broadcast side of a join.
func BuildJoinTable(ctx context.Context, join *plan.Join, rows shuffle.Rows) (*JoinTable, error) {
	builder := newTableBuilder(types.Of(join.Sides[join.BroadcastSide]), int(rows.Count()))
	if err := rows.Read(ctx, builder.add); err != nil {
		return nil, err
	}
	return builder.finish(join, join.BroadcastSide), nil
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
	return int64(plan.TableBytes(float64(t.rows.Rows), float64(t.rows.Used())))
}

// keysSuffice reports whether a join asks of a side only which keys it has.
func keysSuffice(join *plan.Join, side int) bool {
	return side == 1 && !join.Kind.Pairs() && join.Residual == nil
}

func (t *tableBuilder) finish(join *plan.Join, side int) *JoinTable {
	keys := new(vector.Batch).Pick(t.rows, join.Keys[side])
	if keysSuffice(join, side) {
		return &JoinTable{keys: hashing.NewIndex(keys)}
	}
	index, numbers := hashing.NumberKeys(keys)
	table := &JoinTable{rows: t.rows, keys: index}
	switch {
	case index.Len() < len(numbers):
		table.group(numbers)
	case !slices.IsSorted(numbers):
		table.members = make([]int32, len(numbers))
		for row, number := range numbers {
			table.members[number] = int32(row)
		}
	}
	return table
}

func (t *JoinTable) group(numbers []int32) {
	// Counting two places ahead leaves starts right once the members have been dealt out.
	starts, members := make([]int32, t.keys.Len()+2), make([]int32, len(numbers))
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

// toRows replaces the numbers of keys with their rows, in a table where each has one.
func (t *JoinTable) toRows(numbers []int32) {
	if t.members == nil {
		return
	}
	prefetch.Items(t.members, numbers)
	for i, number := range numbers {
		numbers[i] = t.members[number]
	}
}

// rowsOf returns the rows of a key, in a table where some have several.
func (t *JoinTable) rowsOf(number int32) []int32 {
	return t.members[t.starts[number]:t.starts[number+1]]
}
