package hashing

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func TestTextsFromADictionaryAreNumberedByValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	grouper, seen := NewGrouper([]types.Type{types.Text}), map[string]int32{}
	for _, entries := range []int{1, 40, 700, 300, 5000, 3} {
		// Each dictionary has other texts at the same spans, and has some twice.
		dictionary, texts := vector.New(types.Text), vector.New(types.Text)
		for range entries {
			dictionary.AppendValue(types.TextValue(fmt.Sprint(random.IntN(2 * entries))[1:]))
		}
		rows := make([]int32, vector.BatchRows)
		for i := range rows {
			rows[i] = int32(random.IntN(entries+1) - 1)
		}
		texts.GatherOrNull(dictionary, rows)
		for row, number := range grouper.Number(nil, &vector.Batch{Cols: []*vector.Vector{texts}, Rows: len(rows)}) {
			key := texts.Value(row).SQL()
			if _, ok := seen[key]; !ok {
				seen[key] = number
			}
			if seen[key] != number || grouper.Keys.Cols[0].Value(int(number)).SQL() != key {
				t.Fatalf("%d entries: %s has the number %d, and had %d", entries, key, number, seen[key])
			}
		}
	}
}

func TestKeysOfSeveralColumnsAreNumberedByValue(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	columns := []types.Type{types.BigInt, types.Text, types.BigInt}
	for range 60 {
		grouper, seen := NewGrouper(columns), map[string]int32{}
		least, width := []int64{0, math.MinInt64, math.MaxInt64 - 40}[random.IntN(3)], 1+random.Int64N(20)
		run, drift := 1+random.IntN(2)*random.IntN(8), random.Int64N(2)*(random.Int64N(41)-20)
		for batch := range int64(8) {
			distinct, keys := vector.NewBatch(columns), vector.NewBatch(columns)
			for range 1 + random.IntN(90) {
				row := []types.Value{types.IntValue(least + batch*drift + random.Int64N(width)),
					types.TextValue(fmt.Sprint(random.IntN(25))[1:]), types.IntValue(random.Int64N(3) << (batch / 7 * 40))}
				row[random.IntN(3)].Null = random.IntN(3) == 0
				row[0].Null = row[0].Null || batch == 0 && drift > 10
				distinct.AppendValues(row)
			}
			var rows []int32
			for size := 1 + random.IntN(600); len(rows) < size; {
				rows = append(rows, slices.Repeat([]int32{int32(random.IntN(distinct.Rows))}, run)...)
			}
			keys.Gather(distinct, rows)
			for row, number := range grouper.Number(nil, keys) {
				key := spellKey(keys, row)
				if _, ok := seen[key]; !ok {
					seen[key] = number
				}
				if seen[key] != number || spellKey(grouper.Keys, int(number)) != key {
					t.Fatalf("%s has the number %d, and had %d", key, number, seen[key])
				}
			}
		}
		if grouper.Len() != len(seen) {
			t.Fatalf("%d keys, want %d", grouper.Len(), len(seen))
		}
	}
}

func spellKey(keys *vector.Batch, row int) (key string) {
	for _, value := range keys.Values(row) {
		key += value.SQL() + ","
	}
	return key
}
