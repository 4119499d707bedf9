package operator

import (
	"context"
	"slices"

	"mrq/exec/internal/shuffle"
	"mrq/internal/hashing"
	"mrq/internal/plan"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// JoinTable is one side of a join, indexed by key. Once built, any number of tasks may probe it.
type JoinTable struct {
	rows *vector.Batch
	keys *hashing.Table
	// The rows of key n are members[starts[n]:starts[n+1]]. Both are nil where each key has one
	// row, whose number is the key's.
	starts, members []int32
}

// TableBytes is about the memory that a JoinTable of the rows takes.
func TableBytes(rows shuffle.Rows) int64 {
	return int64(plan.TableBytes(float64(rows.Count()), float64(rows.Bytes())))
}

// BuildJoinTable indexes the broadcast side of a join.
func BuildJoinTable(ctx context.Context, join *plan.Join, rows shuffle.Rows) (*JoinTable, error) {
	builder := newTableBuilder(types.Of(join.Sides[join.BroadcastSide]), join.Keys[join.BroadcastSide], int(rows.Count()))
	err := rows.Read(ctx, builder.add)
	return builder.finish(), err
}

type tableBuilder struct {
	table      *JoinTable
	keyColumns []int
	expected   int
	keys       keyed
	numbers    []int32 // of each row's key
}

func newTableBuilder(columns []types.Type, keys []int, expected int) *tableBuilder {
	table := &JoinTable{rows: vector.NewBatch(columns), keys: hashing.NewTable(plan.Pick(columns, keys))}
	return &tableBuilder{table: table, keyColumns: keys, expected: expected, numbers: make([]int32, 0, expected)}
}

func (t *tableBuilder) add(b *vector.Batch) error {
	t.keys.load(b, t.keyColumns)
	had := len(t.numbers)
	if had == 0 {
		t.table.rows.Reserve(t.expected, b)
		t.table.keys.Keys.Reserve(t.expected, &t.keys.batch)
		t.table.keys.Reserve(t.expected)
	}
	t.numbers = vector.Extended(t.numbers, b.Rows)
	numbers := t.table.keys.Insert(t.numbers[had:], &t.keys.batch, t.keys.hashes)
	if t.table.keys.Len() < len(t.numbers) || slices.IsSorted(numbers) {
		t.table.rows.Append(b, 0, b.Rows)
		return nil
	}
	// The keys are unique, but one whose hash collided was numbered late. Its row follows it.
	order := make([]int32, b.Rows)
	for row, number := range numbers {
		order[int(number)-had] = int32(row)
	}
	slices.Sort(numbers)
	t.table.rows.AppendRows(b, order)
	return nil
}

func (t *tableBuilder) bytes() int64 {
	return int64(plan.TableBytes(float64(t.table.rows.Rows), float64(t.table.rows.Used())))
}

func (t *tableBuilder) finish() *JoinTable {
	unique := true
	for row, number := range t.numbers {
		unique = unique && int(number) == row
	}
	if unique {
		return t.table
	}
	// Counting two places ahead leaves starts right once the members have been dealt out.
	starts, members := make([]int32, t.table.keys.Len()+2), make([]int32, len(t.numbers))
	for _, number := range t.numbers {
		starts[number+2]++
	}
	for n := 2; n < len(starts); n++ {
		starts[n] += starts[n-1]
	}
	for row, number := range t.numbers {
		members[starts[number+1]] = int32(row)
		starts[number+1]++
	}
	t.table.starts, t.table.members = starts, members
	return t.table
}

// rowsOf returns the rows of the key whose number is the one item of key.
func (t *JoinTable) rowsOf(key []int32) []int32 {
	switch {
	case key[0] == hashing.Missing:
		return nil
	case t.starts == nil:
		return key
	}
	return t.members[t.starts[key[0]]:t.starts[key[0]+1]]
}
