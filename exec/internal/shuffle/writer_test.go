package shuffle

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

var everyLayout = []types.Type{types.BigInt, types.Double, types.Decimal(30, 0), types.Text, types.ArrayOf(types.Text)}

func randomRows(random *rand.Rand, count int) *vector.Batch {
	b, shift := vector.NewBatch(everyLayout), random.IntN(64)
	text := func() types.Value { return types.TextValue(strings.Repeat("ab", random.IntN(1<<random.IntN(9)))) }
	for range count {
		n := int64(random.Uint64()) >> shift
		row := []types.Value{
			types.IntValue(n), types.FloatValue([]float64{float64(n), math.Inf(-1)}[random.IntN(2)]),
			{Type: everyLayout[2], Wide: int128.From(n)}, text(),
			{Type: everyLayout[4], List: []types.Value{text(), types.NullOf(types.Text)}[:random.IntN(3)]},
		}
		if column := random.IntN(200); column < len(row) {
			row[column] = types.NullOf(everyLayout[column])
		}
		b.AppendValues(row)
	}
	return b
}

// The limits keep all of the runs in memory, some, and none; and then those that were kept are evicted.
func TestEachPartitionHasItsRowsInOrder(t *testing.T) {
	for _, c := range []struct{ partitions, limit int }{{2, 1 << 30}, {300, 1 << 30}, {7, 200 << 10}, {5000, 0}} {
		random := rand.New(rand.NewPCG(1, uint64(c.partitions)))
		store := NewStore(int64(c.limit), t.TempDir())
		exchange := store.NewExchange(c.partitions, new(atomic.Int64))
		writer, want := exchange.NewWriter(2<<20), make([][]string, c.partitions)
		for range 20 {
			b := randomRows(random, 1+random.IntN(1<<random.IntN(13)))
			partitions := make([]int32, b.Rows)
			for row := range partitions {
				p := random.IntN(c.partitions) * random.IntN(2)
				partitions[row], want[p] = int32(p), append(want[p], fmt.Sprint(b.Values(row)))
			}
			if err := writer.Add(b, nil, partitions); err != nil {
				t.Fatal(err)
			}
		}
		runs, err := writer.Finish()
		if err != nil {
			t.Fatal(err)
		}
		exchange.Commit(runs)
		wantPartitions(t, exchange, want)
		if err := store.Hold(store.limit); err != nil {
			t.Fatal(err)
		}
		wantPartitions(t, exchange, want)
		store.Close()
		if left := store.used.Load() - store.limit; left != 0 {
			t.Errorf("%d bytes were not given back", left)
		}
	}
}

func wantPartitions(t *testing.T, exchange *Exchange, want [][]string) {
	t.Helper()
	for p := range want {
		var got []string
		err := exchange.Partition(p).Read(t.Context(), func(b *vector.Batch) error {
			for row := range b.Rows {
				got = append(got, fmt.Sprint(b.Values(row)))
			}
			return nil
		})
		if err != nil || !slices.Equal(got, want[p]) || exchange.Partition(p).Count() != int64(len(got)) {
			t.Fatalf("partition %d of %d has other rows than were written: %v", p, len(want), err)
		}
	}
}
