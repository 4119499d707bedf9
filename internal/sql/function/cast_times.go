package function

import (
	"mrq/internal/data/datepattern"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

// timeConversion goes between dates, times and intervals. Those with a date meet in the time that a clock shows.
func timeConversion(from, to types.Type) conversion {
	switch {
	case from == types.Interval && to == types.CalendarInterval:
		return func(in column, i int, out column) (ok bool) {
			out.Wides[i], ok = lexical.Interval{Micros: in.Ints[i]}.Pack()
			return ok
		}
	case from == types.CalendarInterval && to == types.Interval:
		return func(in column, i int, out column) bool {
			n := intervalAt(in, i)
			out.Ints[i] = n.Micros
			return n.Months == 0
		}
	case !from.HasDate() || !to.HasDate() && (to != types.Time || from == types.Date):
		return nil
	}
	toClock, fromClock := clockOf(from), ofClock(to)
	return func(in column, i int, out column) bool {
		clock := toClock(in.Ints[i])
		out.Ints[i] = fromClock(clock)
		return lexical.ValidTimestamp(clock) && (to.Kind != types.KindTimestampTZ || lexical.ValidTimestamp(out.Ints[i]))
	}
}

func clockOf(t types.Type) func(int64) int64 {
	switch t.Kind {
	case types.KindDate:
		return func(days int64) int64 { return days * lexical.MicrosPerDay }
	case types.KindTimestampTZ:
		zone := t.Zone()
		return func(instant int64) int64 { return datepattern.ClockAt(zone, instant) }
	}
	return func(clock int64) int64 { return clock }
}

func ofClock(t types.Type) func(int64) int64 {
	switch t.Kind {
	case types.KindDate:
		return lexical.DayOf
	case types.KindTime:
		return lexical.TimeOfDay
	case types.KindTimestampTZ:
		zone := t.Zone()
		return func(clock int64) int64 { return datepattern.InstantAt(zone, clock) }
	}
	return func(clock int64) int64 { return clock }
}
