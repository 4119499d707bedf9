package function

import (
	"errors"
	"math"

	"mrq/internal/data/vector"
)

// Series is the integers that range or generate_series gives. For a series of times, they are microseconds.
type Series struct {
	From, Step int64
	Count      int64 // capped at the largest BIGINT
}

// NewSeries reads the arguments of range, or of generate_series if the end is included.
func NewSeries(args []int64, inclusive bool) (Series, error) {
	s, to := Series{Step: 1}, args[0]
	if len(args) > 1 {
		s.From, to = args[0], args[1]
	}
	if len(args) > 2 {
		s.Step = args[2]
	}
	if s.Step == 0 {
		return s, errors.New("the step of a series cannot be 0")
	}
	distance, stride := uint64(to-s.From), uint64(s.Step)
	if s.Step < 0 {
		distance, stride = -distance, -stride
	}
	if s.From == to || s.From < to == (s.Step > 0) {
		s.Count = int64(min(distance/stride, math.MaxInt64-1)) + truth(inclusive || distance%stride != 0)
	}
	return s, nil
}

func counting(inclusive bool) builder {
	seriesAt := func(args columns, i int) (Series, error) {
		var values [3]int64
		for k, arg := range args {
			values[k] = arg.Ints[i]
		}
		return NewSeries(values[:len(args)], inclusive)
	}
	return sized(func(args columns, i int) int64 {
		s, _ := seriesAt(args, i) // the kernel reports the error
		return clampCount(s.Count)
	}, always(eachRow(func(args columns, i int, out column) error {
		s, err := seriesAt(args, i)
		first := out.Elems().Len()
		out.Elems().Ints = vector.Extended(out.Elems().Ints, int(s.Count))
		for k := range s.Count {
			out.Elems().Ints[first+int(k)] = s.From + k*s.Step
		}
		out.Spans[i] = vector.NewSpan(first, int(s.Count))
		return err
	})))
}
