package sortkey

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

var sortedTypes = []types.Type{types.BigInt, types.Double, types.Decimal(30, 0), types.Blob, types.ArrayOf(types.BigInt)}

// tyingRows have few values in each column. A NULL hides one of them.
func tyingRows(random *rand.Rand, count int) *vector.Batch {
	rows, nullable := vector.NewBatch(sortedTypes), random.IntN(2) == 0
	prefix := strings.Repeat("p", []int{0, 0, 6, deepestWord + 9}[random.IntN(4)])
	for range count {
		n := []int64{0, -1, 1, math.MinInt64, math.MaxInt64, random.Int64N(300)}[random.IntN(6)]
		rows.AppendValues([]types.Value{
			types.IntValue(n), types.FloatValue([]float64{0, math.Copysign(0, -1), math.NaN(), -2.5}[random.IntN(4)]),
			{Type: sortedTypes[2], Wide: int128.Product(n, random.Int64N(4))},
			{Type: types.Blob, Text: prefix + string(runs(random, "\x00", "\xff"))},
			{Type: sortedTypes[4], List: []types.Value{types.IntValue(n % 2), types.NullOf(types.BigInt)}[:random.IntN(3)]},
		})
		if nullable {
			rows.Cols[random.IntN(len(rows.Cols))].SetNull(rows.Rows - 1)
		}
	}
	rows.Cols[3].Bytes = slices.Clip(rows.Cols[3].Bytes)
	return rows
}

func TestRowsAreSortedAsTheirKeysAre(t *testing.T) {
	random, sorter := rand.New(rand.NewPCG(1, 2)), new(Sorter)
	for range 600 {
		rows := tyingRows(random, random.IntN(1<<random.IntN(10)))
		var order []plan.SortKey
		for range 1 + random.IntN(4) {
			order = append(order, plan.SortKey{
				Column: random.IntN(len(sortedTypes)), Desc: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0,
			})
		}
		keys, want := vector.New(types.Text), vector.Sequence(nil, rows.Rows)
		(&Encoder{Order: order}).Append(keys, rows)
		slices.SortStableFunc(want, func(a, b int32) int { return bytes.Compare(keys.Text(int(a)), keys.Text(int(b))) })
		if got, err := sorter.Order(t.Context(), rows, order); err != nil || !slices.Equal(got, want) {
			t.Fatalf("by %+v: got %v, %v; want %v", order, got, err, want)
		}
	}
}

func TestTheMemoryOfANestedKeyIsCounted(t *testing.T) {
	rows, order := vector.NewBatch([]types.Type{types.ArrayOf(types.Text)}), []plan.SortKey{{}}
	for range 100 {
		rows.AppendValues([]types.Value{{Type: rows.Cols[0].Type, List: []types.Value{types.TextValue(strings.Repeat("x", 999))}}})
	}
	keys := vector.New(types.Blob)
	(&Encoder{Order: order}).Append(keys, rows)
	if counted := Bytes(rows, order); counted < int64(len(keys.Bytes)) {
		t.Errorf("%d bytes are counted, and the keys alone take %d", counted, len(keys.Bytes))
	}
}
