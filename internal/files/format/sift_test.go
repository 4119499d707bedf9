package format

import (
	"context"
	"slices"
	"strings"
	"testing"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/source"
)

// where returns a test of one column, which counts the values that it is put to.
func where(column int, asked *int, passes func(types.Value) bool) source.Predicate {
	return source.Predicate{Columns: []int{column}, Select: func(b *vector.Batch) ([]int32, error) {
		*asked += b.Rows
		return slices.DeleteFunc(vector.Sequence(nil, b.Rows), func(row int32) bool { return !passes(b.Cols[0].Value(int(row))) }), nil
	}}
}

func readWhere(t *testing.T, file string, filter *source.Filter) (rows []string, outcome source.Outcome, err error) {
	t.Helper()
	table, err := Open(context.Background(), define(write(t, "a.parquet", file), "a.parquet"), nil)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err = ReadWhere(context.Background(), table, Splits(table, 1<<30)[0], allColumns(table), filter, func(b *vector.Batch) error {
		rows = append(rows, spell(b)...)
		return nil
	})
	return rows, outcome, err
}

func TestAFilterAsksOfEachDictionaryEntryOnce(t *testing.T) {
	columns, batch := everyType(20000)
	var ofNumbers, ofTexts int
	filter := &source.Filter{Keep: make([]int, len(columns)), Predicates: []source.Predicate{
		where(0, &ofNumbers, func(v types.Value) bool { return v.Int%3 > 0 && v.Int/3000 != 2 }),
		where(3, &ofTexts, func(v types.Value) bool { return v.Null || v.Text != "" }),
	}}
	for i := range filter.Keep {
		filter.Keep[i] = i
	}
	var want []string
	for i, row := range spell(batch) {
		if i%3 > 0 && i/3000 != 2 && (batch.Cols[3].IsNull(i) || i%2 == 1) {
			want = append(want, row)
		}
	}
	got, outcome, err := readWhere(t, inParquet(t, columns, batch, "snappy"), filter)
	if err != nil || !slices.Equal(got, want) || int(outcome.Filtered) != batch.Rows-len(want) {
		t.Errorf("%d rows and %d filtered, want %d: %v", len(got), outcome.Filtered, len(want), err)
	}
	if ofNumbers != batch.Rows || ofTexts != 3 {
		t.Errorf("asked of %d numbers and %d texts", ofNumbers, ofTexts)
	}
}

func TestAPageWithNoRowThatPassesIsNotRead(t *testing.T) {
	columns, batch := everyType(20000)
	file := strings.Replace(inParquet(t, columns, batch, "none"), "19999", "1999\xff", 1)
	for last, damaged := range map[int64]bool{10: false, 19999: true} {
		filter := &source.Filter{Keep: []int{4}, Predicates: []source.Predicate{where(0, new(int), func(v types.Value) bool { return v.Int == last })}}
		if rows, _, err := readWhere(t, file, filter); (err != nil) != damaged || !damaged && !slices.Equal(rows, []string{"'10'"}) {
			t.Errorf("row %d: %q, %v", last, rows, err)
		}
	}
}

func TestOptionalTestsGoFirstOrRestByWhatTheyDrop(t *testing.T) {
	columns, batch := largePages(40000)
	var ofRequired, ofIdle, ofSelective int
	idle := where(0, &ofIdle, func(types.Value) bool { return true })
	selective := where(0, &ofSelective, func(v types.Value) bool { return v.Int%100 == 0 })
	idle.Optional, selective.Optional = true, true
	required := where(0, &ofRequired, func(v types.Value) bool { return v.Int%3 > 0 })
	filter := &source.Filter{Keep: []int{0}, Predicates: []source.Predicate{required, idle, selective}}
	got, outcome, err := readWhere(t, inParquet(t, columns, batch, "snappy"), filter)
	if err != nil || len(got) != 266 || int(outcome.Filtered) != batch.Rows-len(got) {
		t.Errorf("%d rows and %d filtered: %v", len(got), outcome.Filtered, err)
	}
	if ofRequired > batch.Rows/5 || ofIdle > batch.Rows/10 {
		t.Errorf("the tests were put to %d, %d and %d rows", ofRequired, ofIdle, ofSelective)
	}
}
