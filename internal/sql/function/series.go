package function

import (
	"cmp"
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

// stepping makes a series of times whose steps differ in length, so that each starts from the one before.
func stepping(inclusive bool) builder {
	return sized(func(args columns, i int) int64 {
		length := lengthAt(args[2], i)
		return max((args[1].Ints[i]-args[0].Ints[i])/cmp.Or(length, math.MaxInt64), 0) + 1
	}, always(eachRow(func(args columns, i int, out column) error {
		by, times := intervalAt(args[2], i), out.Elems()
		direction := cmp.Compare(lengthAt(args[2], i), 0)
		if direction == 0 || cmp.Compare(by.Months, 0)*cmp.Compare(by.Micros, 0) < 0 {
			return errors.New("the step of a series of times must be all of one sign, and not 0")
		}
		first, step := times.Len(), period{by.Months, clampSpan(by.Micros, 1)}
		for at := args[0].Ints[i]; ; {
			if past := cmp.Compare(at, args[1].Ints[i]) * direction; past > 0 || past == 0 && !inclusive {
				break
			}
			times.Ints = append(times.Ints, at)
			next, err := step.moved(times.Type, at)
			// A step back to a day that a zone has skipped lands where it began.
			if err == nil && next == at {
				next, err = period{micros: 2 * step.micros}.moved(times.Type, at)
			}
			if err != nil || cmp.Compare(next, at) != direction { // it has left the calendar, and so passed the end
				break
			}
			at = next
		}
		out.Spans[i] = vector.NewSpan(first, times.Len()-first)
		return nil
	})))
}
