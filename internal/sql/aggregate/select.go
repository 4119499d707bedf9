package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// ranking finds a group's values by their rank. Numbers of one word are selected, in linear time;
// other values have been sorted.
type ranking struct {
	values  *vector.Vector
	numbers []float64 // the values that are floats, without the NaNs, which come last
	placed  int       // the rank that was last put in its place, which divides the others
}

func newRanking(values *vector.Vector) *ranking {
	numbers := values.Floats
	for i := len(numbers) - 1; i >= 0; i-- {
		if math.IsNaN(numbers[i]) {
			last := len(numbers) - 1
			numbers[i], numbers[last], numbers = numbers[last], numbers[i], numbers[:last]
		}
	}
	return &ranking{values: values, numbers: numbers, placed: -1}
}

func (r *ranking) Len() int { return r.values.Len() }

func (r *ranking) At(rank int) types.Value {
	if rank < max(len(r.values.Ints), len(r.numbers)) {
		selectBeside(r.values.Ints, r.placed, rank)
		selectBeside(r.numbers, r.placed, rank)
		r.placed = rank
	}
	return r.values.Value(rank)
}

// selectBeside is selectNth where the value at placed is in its place already.
func selectBeside[T int64 | float64](s []T, placed, n int) {
	switch {
	case len(s) == 0:
	case n < placed:
		selectNth(s[:placed], n)
	case n > placed:
		selectNth(s[placed+1:], n-placed-1)
	}
}

// selectNth puts in its place the value that a sort would put at n, with none greater before it or less after it.
func selectNth[T int64 | float64](s []T, n int) {
	const short = 12
	if n == 0 {
		least := slices.Index(s, slices.Min(s))
		s[0], s[least] = s[least], s[0]
		return
	}
	for roundsLeft := 2 * bits.Len(uint(len(s))); len(s) > short && roundsLeft > 0; roundsLeft-- {
		a, b, c := s[len(s)/4], s[len(s)/2], s[len(s)/4*3]
		pivot := max(min(a, b), min(max(a, b), c))
		less := partition(s, pivot, false)
		if less == 0 { // the pivot is the least, and may be most of the values
			if less = partition(s, pivot, true); n < less {
				return
			}
		}
		if n < less {
			s = s[:less]
		} else {
			s, n = s[less:], n-less
		}
	}
	slices.Sort(s)
}

// partition moves the values below the pivot to the front, and returns how many they are. It moves every value, so
// that its loop has no branch to be mispredicted.
func partition[T int64 | float64](s []T, pivot T, orEqual bool) (front int) {
	if orEqual {
		for i, value := range s {
			s[i], s[front] = s[front], value
			front += oneIf(value <= pivot)
		}
		return front
	}
	for i, value := range s {
		s[i], s[front] = s[front], value
		front += oneIf(value < pivot)
	}
	return front
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
