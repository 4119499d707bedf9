package aggregate

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The values are all at the edge of some power of two, so that those of one group come as near to overflow as they can.
func TestSumsOfFewGroupsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 1000 {
		count, edge := []int{600, 2048, 4095, 4096}[round%4], int64(1)<<(30+random.IntN(14))-random.Int64N(2)
		signs := [][]int64{{1}, {-1}, {1, -1}}[round%3]
		got := make([]exactTotal, []int{2, fewGroups}[random.IntN(2)])
		want, spread := slices.Clone(got), 1+random.IntN(len(got))
		groups, values := make([]int32, count), make([]int64, count)
		for i := range values {
			groups[i], values[i] = int32(random.IntN(spread)), edge*signs[random.IntN(len(signs))]
			want[groups[i]].add(values[i])
		}
		if addInts(got, groups, values); !slices.Equal(got, want) {
			t.Fatalf("%d values of %d: got %v, want %v", count, edge, got, want)
		}
	}
}
