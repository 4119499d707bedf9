package function

import (
	"math"

	"mrq/internal/data/types"
)

// intervalSums and the three functions after it list the overloads of + - * and / for times and intervals.
func intervalSums() []overload {
	interval, calendar := types.Interval, types.CalendarInterval
	timestamp, instant := types.Timestamp, types.TimestampTZ
	return []overload{
		{withInstant(instant, instant, calendar), movingTime(0, 1)},
		{withInstant(instant, calendar, instant), movingTime(1, 1)},
		{takes(interval, interval, interval), always(addInts)},
		{takes(timestamp, timestamp, interval), givingTimes(addInts)},
		{takes(timestamp, interval, timestamp), givingTimes(addInts)},
		{takes(calendar, calendar, calendar), addingIntervals(1)},
		{takes(timestamp, timestamp, calendar), movingTime(0, 1)},
		{takes(timestamp, calendar, timestamp), movingTime(1, 1)},
		{takes(timestamp, types.Date, types.Time), onDate(0)},
		{takes(timestamp, types.Time, types.Date), onDate(1)},
		{takes(types.Time, types.Time, calendar), turningClock(0, 1)},
		{takes(types.Time, calendar, types.Time), turningClock(1, 1)},
	}
}

func intervalDifferences() []overload {
	interval, calendar := types.Interval, types.CalendarInterval
	timestamp, instant := types.Timestamp, types.TimestampTZ
	return []overload{
		{withInstant(interval, instant, instant), always(eachRow(subtractInstants))},
		{withInstant(instant, instant, calendar), movingTime(0, -1)},
		{takes(interval, interval, interval), always(subtractInts)},
		{takes(interval, timestamp, timestamp), safe(always(subtractInts))},
		{takes(timestamp, timestamp, interval), givingTimes(subtractInts)},
		{takes(calendar, calendar, calendar), addingIntervals(-1)},
		{takes(timestamp, timestamp, calendar), movingTime(0, -1)},
		{takes(interval, types.Time, types.Time), safe(always(subtractInts))},
		{takes(types.Time, types.Time, calendar), turningClock(0, -1)},
	}
}

func intervalProducts() []overload {
	interval, calendar := types.Interval, types.CalendarInterval
	return []overload{
		{takes(interval, interval, types.BigInt), always(multiplyInts)},
		{takes(interval, types.BigInt, interval), always(multiplyInts)},
		{takes(interval, interval, types.Double), scaling(0)},
		{takes(interval, types.Double, interval), scaling(1)},
		{takes(calendar, calendar, types.BigInt), multiplyingInterval(0)},
		{takes(calendar, types.BigInt, calendar), multiplyingInterval(1)},
		{takes(calendar, calendar, types.Double), multiplyingInterval(0)},
		{takes(calendar, types.Double, calendar), multiplyingInterval(1)},
	}
}

func intervalQuotients() []overload {
	interval, calendar := types.Interval, types.CalendarInterval
	return []overload{
		{takes(interval, interval, types.BigInt), always(divideInts(false))},
		{takes(interval, interval, types.Double), always(eachRow(func(args columns, i int, out column) error {
			if args[1].Floats[i] == 0 {
				out.SetNull(i)
				return nil
			}
			return setMicros(out, i, float64(args[0].Ints[i])/args[1].Floats[i])
		}))},
		{takes(calendar, calendar, types.BigInt), always(eachRow(divideInterval))},
		{takes(calendar, calendar, types.Double), always(eachRow(divideInterval))},
		{takes(types.Double, calendar, calendar), safe(always(eachRow(func(args columns, i int, out column) error {
			divisor := lengthAt(args[1], i)
			out.Floats[i] = float64(lengthAt(args[0], i)) / float64(divisor)
			if divisor == 0 {
				out.SetNull(i)
			}
			return nil
		})))},
	}
}

func givingTimes(k Kernel) builder {
	inRange := eachRow(func(_ columns, i int, out column) error { return checkTime(out.Ints[i]) })
	return always(func(args columns, out column) error {
		if err := k(args, out); err != nil {
			return err
		}
		return inRange(args, out)
	})
}

// scaling multiplies the interval at a position by the other argument.
func scaling(position int) builder {
	return always(eachRow(func(args columns, i int, out column) error {
		return setMicros(out, i, float64(args[position].Ints[i])*args[1-position].Floats[i])
	}))
}

func setMicros(out column, i int, micros float64) error {
	out.Ints[i] = int64(math.Round(micros))
	if math.Abs(micros) < 1<<63 {
		return nil
	}
	return errIntervalRange
}
