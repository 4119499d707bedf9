package function

import (
	"fmt"
	"math"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

func timesOfDay() []*Scalar {
	return []*Scalar{
		{Name: "make_time", Usage: "make_time(hour, minute, seconds)", Help: "A TIME from its parts.",
			Example: "make_time(8, 30, 5.5)", Result: "08:30:05.5",
			overloads: []overload{{takes(types.Time, types.BigInt, types.BigInt, types.Double), always(eachRow(makeTime))}}},
		{Name: "current_localtime", Aliases: []string{"localtime"}, Usage: "current_localtime()", Help: "The TIME of now().",
			Example: "current_localtime() = now()::TIME", Result: "true", Expansions: ByArity{0: "CAST(now() AS TIME)"}},
		{Name: "current_localtimestamp", Aliases: []string{"localtimestamp"}, Usage: "current_localtimestamp()",
			Help:    "What the clocks of the session's zone show at now().",
			Example: "current_localtimestamp() = now()", Result: "true", Expansions: ByArity{0: "CAST(now() AS TIMESTAMP)"}},
	}
}

func makeTime(args columns, i int, out column) error {
	hour, minute, seconds := args[0].Ints[i], args[1].Ints[i], args[2].Floats[i]
	if valid := uint64(hour) < 24 && uint64(minute) < 60 && 0 <= seconds && seconds < 60; !valid {
		return fmt.Errorf("there is no time with hour %d, minute %d and second %v", hour, minute, seconds)
	}
	out.Ints[i] = (hour*60+minute)*lexical.MicrosPerMinute + int64(math.Round(seconds*lexical.MicrosPerSecond))
	return nil
}

// turningClock moves the TIME at a position round the clock, by the interval that is the other argument.
func turningClock(position int, sign int64) builder {
	return intOf(func(args columns, i int) int64 {
		by := intervalAt(args[1-position], i).Micros % lexical.MicrosPerDay
		return lexical.TimeOfDay(args[position].Ints[i] + sign*by)
	})
}

// onDate puts the TIME that is the other argument on the DATE at a position.
func onDate(position int) builder {
	return always(eachRow(func(args columns, i int, out column) error {
		out.Ints[i] = args[position].Ints[i]*lexical.MicrosPerDay + args[1-position].Ints[i]
		return checkTime(out.Ints[i])
	}))
}

// findClockPart is findDatePart for the parts that a TIME has.
func findClockPart(name string) (datePart, error) {
	part, err := findDatePart(name)
	if err == nil && (part.unit == period{} || !part.unit.isShorterThanADay()) {
		err = fmt.Errorf("a TIME has no %s; its parts are those from hour down, and epoch", name)
	}
	return part, err
}
