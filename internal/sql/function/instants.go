package function

import (
	"time"

	"mrq/internal/data/datepattern"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

// This file has the functions of zones, and the arithmetic of TIMESTAMPTZ. There, days and months are those of the
// zone's calendar, and shorter units are time that passes.

func zoneFunctions() []*Scalar {
	text, integer, timestamp, instant := types.Text, types.BigInt, types.Timestamp, types.TimestampTZ
	const example = "TIMESTAMPTZ '2025-05-31 08:30:05+00'"
	fromUTC, toUTC := shiftingZone(datepattern.ClockAt), shiftingZone(datepattern.InstantAt)
	return []*Scalar{
		{Name: "timezone", Usage: "timezone(zone, t), timezone(t)",
			Help: "t AT TIME ZONE zone: what the zone's clocks show at a TIMESTAMPTZ, or when they show a TIMESTAMP. " +
				"With no zone, the seconds by which the session's is then ahead of UTC.",
			Example: example + " AT TIME ZONE 'Asia/Tokyo'", Result: "2025-05-31 17:30:05",
			overloads: []overload{
				{withInstant(timestamp, text, instant), fromUTC(0)},
				{takes(instant, text, timestamp), toUTC(0)},
				{withInstant(integer, instant), intOf(func(args columns, i int) int64 {
					return datepattern.OffsetAt(args[0].Type.Zone(), args[0].Ints[i])
				})},
				{takes(integer, timestamp), intOf(func(columns, int) int64 { return 0 })},
			}},
		{Name: "timezone_hour", Usage: "timezone_hour(t)", Help: "The hours of that offset.",
			Example: "timezone_hour(" + example + ")", Result: "0", Expansions: ByArity{1: "timezone(a) // 3600"}},
		{Name: "timezone_minute", Usage: "timezone_minute(t)", Help: "Its minutes.",
			Example: "timezone_minute(" + example + ")", Result: "0", Expansions: ByArity{1: "timezone(a) // 60 % 60"}},
		{Name: "make_timestamptz", Usage: "make_timestamptz(year, month, day, hour, minute, seconds [, zone])",
			Help:    "A TIMESTAMPTZ from its parts, in a zone or the session's; or from microseconds since 1970.",
			Example: "make_timestamptz(2025, 1, 2, 9, 0, 0, 'Asia/Tokyo')", Result: "2025-01-02 00:00:00+00",
			Expansions: ByArity{
				1: "timezone('UTC', make_timestamp(a))", 6: "CAST(make_timestamp(a, b, c, d, e, f) AS TIMESTAMPTZ)",
				7: "timezone(g, make_timestamp(a, b, c, d, e, f))",
			}},
		{Name: "from_utc_timestamp", Usage: "from_utc_timestamp(date, zone)",
			Help: "What the clocks of a zone show at a time in UTC. " +
				"A zone is an id such as Asia/Tokyo or Java's PST, or an offset.",
			Example: "from_utc_timestamp(" + exampleTime + ", 'Asia/Shanghai')", Result: "2025-05-31 16:30:05",
			overloads: []overload{
				{withInstant(timestamp, instant, text), fromUTC(1)}, {takes(timestamp, timestamp, text), fromUTC(1)},
			}},
		{Name: "to_utc_timestamp", Usage: "to_utc_timestamp(date, zone)",
			Help: "The time in UTC at which they show a time. " +
				"One that they skip moves forward, and one that they repeat is the later.",
			Example: "to_utc_timestamp(" + exampleTime + ", 'GMT+8')", Result: "2025-05-31 00:30:05",
			overloads: []overload{{takes(timestamp, timestamp, text), toUTC(1)}}},
	}
}

// shiftingZone builds kernels of a time and of a zone, which is the argument at a position.
func shiftingZone(shift func(*time.Location, int64) int64) func(position int) builder {
	return func(position int) builder {
		return compiled(position, datepattern.Zone, func(zone *time.Location, args columns, i int, out column) error {
			out.Ints[i] = shift(zone, args[1-position].Ints[i])
			return checkTime(out.Ints[i])
		})
	}
}

// moved returns a TIMESTAMP or a TIMESTAMPTZ, as t says, a period later.
func (p period) moved(t types.Type, micros int64) (_ int64, err error) {
	if t.Kind != types.KindTimestampTZ {
		return p.after(micros)
	}
	elapsed := p.micros % lexical.MicrosPerDay
	if days := (period{p.months, p.micros - elapsed}); days != (period{}) {
		zone := t.Zone()
		if micros, err = days.after(datepattern.ClockAt(zone, micros)); err != nil {
			return 0, err
		}
		micros = datepattern.InstantAt(zone, micros)
	}
	return period{micros: elapsed}.after(micros)
}

func (p period) isShorterThanADay() bool { return p.months == 0 && p.micros < lexical.MicrosPerDay }

// subtractInstants gives the interval that moves the second to the first.
func subtractInstants(args columns, i int, out column) error {
	to, from, t := args[0].Ints[i], args[1].Ints[i], args[0].Type
	sign := int64(1)
	if to < from {
		to, from, sign = from, to, -1
	}
	days := period{micros: lexical.MicrosPerDay}.elapsedInZone(t.Zone(), from, to) * lexical.MicrosPerDay
	reached, err := period{micros: days}.moved(t, from)
	if reached > to { // in an hour that the clocks repeat
		days -= lexical.MicrosPerDay
		reached, err = period{micros: days}.moved(t, from)
	}
	out.Ints[i] = sign * (days + to - reached)
	return err
}

func (p period) elapsedInZone(zone *time.Location, from, to int64) int64 {
	if p.isShorterThanADay() {
		return p.elapsed(from, to)
	}
	return p.elapsed(datepattern.ClockAt(zone, from), datepattern.ClockAt(zone, to))
}

func (p period) boundariesInZone(zone *time.Location, from, to int64) int64 {
	if p.isShorterThanADay() {
		return (p.startInZone(zone, to) - p.startInZone(zone, from)) / p.micros
	}
	return p.boundaries(datepattern.ClockAt(zone, from), datepattern.ClockAt(zone, to))
}

// startInZone is start for an instant. An hour that the clocks repeat stays apart from its twin.
func (p period) startInZone(zone *time.Location, instant int64) int64 {
	clock := datepattern.ClockAt(zone, instant)
	if p.isShorterThanADay() {
		return instant - (clock - p.start(clock))
	}
	return datepattern.InstantAt(zone, p.start(clock))
}
