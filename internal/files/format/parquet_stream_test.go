package format

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/source"
)

// largePages returns rows that repeat too little for a dictionary. Only the last column has NULLs.
func largePages(rows int) ([]types.Column, *vector.Batch) {
	columns := []types.Column{{Name: "n", Type: types.BigInt}, {Name: "d", Type: types.Date}, {Name: "s", Type: types.Text}, {Name: "f", Type: types.Double}}
	batch := vector.NewBatch(types.Of(columns))
	for i := range int64(rows) {
		// A stretch of long texts defeats the guess of a batch's bytes.
		text := fmt.Sprint("é", i*i, strings.Repeat("x", int(i/2048%8/7*i%200)))
		batch.AppendValues([]types.Value{{Int: i}, {Int: i - 100}, {Text: text}, {Float: float64(i) / 3, Null: i%20000 == 17000}})
	}
	return columns, batch
}

func TestLargePagesAreReadWithGaps(t *testing.T) {
	columns, batch := largePages(40000)
	file, all := inParquet(t, columns, batch, "snappy"), spell(batch)
	for _, every := range []int64{1, 7, 5000, 39999} {
		var want []string
		for i := 0; i < len(all); i += int(every) {
			want = append(want, all[i])
		}
		filter := &source.Filter{Keep: []int{0, 1, 2, 3}, Predicates: []source.Predicate{where(0, new(int), func(v types.Value) bool { return v.Int%every == 0 })}}
		if got, _, err := readWhere(t, file, filter); err != nil || !slices.Equal(got, want) {
			t.Errorf("one row in %d: %d rows, want %d: %v", every, len(got), len(want), err)
		}
	}
}

func TestNullsInEveryKindOfPageAreReadWithGaps(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	columns, batch := largePages(30000)
	columns = append(columns, types.Column{Name: "few", Type: types.Text}, types.Column{Name: "wide", Type: types.Decimal(30, 2)})
	batch.Cols = append(batch.Cols, vector.New(types.Text), vector.New(types.Decimal(30, 2)))
	for i := range batch.Rows {
		batch.Cols[4].AppendValue(types.TextValue(fmt.Sprint(random.IntN(300))))
		batch.Cols[5].AppendValue(types.Value{Wide: int128.From(random.Int64())})
		// Stretches have no NULL, a few, mostly those, and nothing else.
		for c, col := range batch.Cols[1:] {
			if random.Float64() < []float64{0, 0.05, 0.9, 1}[(i/4500+c)%4] {
				col.NullMask()[i] = true
			}
		}
	}
	all := spell(batch)
	for _, compression := range []string{"snappy", "none"} {
		file := inParquet(t, columns, batch, compression)
		for _, every := range []int64{1, 11, 7001} {
			var want []string
			for i := 0; i < len(all); i += int(every) {
				want = append(want, all[i])
			}
			test := where(0, new(int), func(v types.Value) bool { return v.Int%every == 0 })
			got, _, err := readWhere(t, file, &source.Filter{Keep: []int{0, 1, 2, 3, 4, 5}, Predicates: []source.Predicate{test}})
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, one row in %d: %d rows, want %d: %v", compression, every, len(got), len(want), err)
			}
		}
	}
}

func TestALargePageIsCheckedToItsEnd(t *testing.T) {
	columns, batch := largePages(16000)
	batch.Cols[2].SetText(batch.Rows-1, []byte("?!QWERTY"))
	file := []byte(inParquet(t, columns, batch, "snappy"))
	// The page ends with a literal. Its tag is somewhere before this text, and becomes a copy from nowhere.
	end := strings.Index(string(file), "?!QWERTY")
	copy(file[end-30:], strings.Repeat("\xff", 38))
	table, err := Open(context.Background(), define(write(t, "a.parquet", string(file)), "a.parquet"), nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Read(context.Background(), table, Splits(table, 1<<30)[0], []int{2}, func(*vector.Batch) error { return errors.New("enough") })
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a reader that stopped early got %v", err)
	}
}

func TestOnlyTheStartOfOneLargePageAmongManyIsSampled(t *testing.T) {
	const rows = 16000
	columns, batch := largePages(rows)
	file := inParquet(t, columns, batch, "snappy")
	for count, wantStart := range map[int]bool{4: false, 8: true} {
		var files []string
		for i := range count {
			files = append(files, fmt.Sprint(i, ".parquet"), file)
		}
		table, err := Open(context.Background(), define(write(t, files...), "."), nil)
		if err != nil {
			t.Fatal(err)
		}
		sample, err := Sample(context.Background(), table, []int{0, 1, 2, 3}, 1<<16)
		if err != nil {
			t.Fatal(err)
		}
		numbers, all := sample.Rows.Cols[0].Ints, spell(batch)
		if last := slices.Max(numbers); (last < rows/4) != wantStart {
			t.Errorf("of %d files, the sample reaches row %d", count, last)
		}
		for i, row := range spell(sample.Rows) {
			if row != all[numbers[i]] {
				t.Fatalf("the sample has %s for %s", row, all[numbers[i]])
			}
		}
	}
}
