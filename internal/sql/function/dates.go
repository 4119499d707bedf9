package function

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

const exampleTime = "TIMESTAMP '2025-05-31 08:30:05'"

func dates() []*Scalar {
	text, integer, date, timestamp := types.Text, types.BigInt, types.Date, types.Timestamp
	instant := types.TimestampTZ
	countingSinceEpoch := func(unit int64) []overload {
		count := intOf(func(args columns, i int) int64 { return floorDivide(args[0].Ints[i], unit) })
		return []overload{
			{withInstant(integer, instant), count}, {takes(integer, timestamp), count},
			{takes(integer, types.Interval), intOf(func(args columns, i int) int64 { return args[0].Ints[i] / unit })},
			{takes(integer, types.CalendarInterval), intOf(func(args columns, i int) int64 {
				return lengthAt(args[0], i) / unit
			})},
			{takes(integer, types.Time), count},
		}
	}
	field := func(name, help, result string, aliases ...string) *Scalar {
		extract := dateParts[name].extract
		kernel := intOf(func(args columns, i int) int64 { return int64(extract(timeOf(args[0], i))) })
		overloads := []overload{{takes(integer, date), kernel}, {takes(integer, timestamp), kernel}}
		if ofInterval, err := partOfInterval(name); err == nil {
			overloads = append(overloads,
				overload{takes(integer, types.CalendarInterval), intOf(func(args columns, i int) int64 {
					return ofInterval(intervalAt(args[0], i))
				})})
		}
		if _, err := findClockPart(name); err == nil {
			overloads = append(overloads, overload{takes(integer, types.Time), kernel})
		}
		f := &Scalar{Name: name, Aliases: aliases, Usage: name + "(date)", Help: help,
			Example: name + "(" + exampleTime + ")", Result: result, overloads: overloads}
		f.HiveInt = slices.Contains(strings.Fields("year quarter month week day dayofweek hour minute second"), name)
		if unit := dateParts[name].unit.micros; unit == 0 || unit >= lexical.MicrosPerDay {
			f.DateArgs = map[int]int{1: 1}
		}
		return f
	}
	return []*Scalar{
		{Name: "now", Aliases: []string{"current_timestamp", "get_current_timestamp", "transaction_timestamp"}, Usage: "now()",
			Help:    "When the query was planned. Also written CURRENT_TIMESTAMP.",
			Example: "now() = CURRENT_TIMESTAMP", Result: "true"},
		{Name: "current_date", Aliases: []string{"today"}, Usage: "CURRENT_DATE", Help: "The day of now().",
			Example: "CURRENT_DATE <= now()", Result: "true", Expansions: ByArity{0: "CAST(now() AS DATE)"}},
		field("millennium", "The millennium, which starts with a year such as 2001.", "3"),
		field("century", "The century, which starts with a year such as 2001.", "21"),
		field("decade", "The year without its last digit.", "202"),
		field("year", "The year.", "2025"),
		field("isoyear", "The year to which the ISO week belongs.", "2025"),
		field("quarter", "The quarter, from 1 to 4.", "2"),
		field("month", "The month, from 1 to 12.", "5"),
		field("week", "The ISO week of the year.", "22", "weekofyear"),
		field("yearweek", "The ISO year and week as one number.", "202522"),
		field("day", "The day of the month.", "31", "dayofmonth"),
		field("dayofweek", "The day of the week, from 0 for Sunday.", "6", "weekday"),
		field("isodow", "The day of the week, from 1 for Monday to 7.", "6"),
		field("dayofyear", "The day of the year, from 1.", "151"),
		field("hour", "The hour.", "8"),
		field("minute", "The minute.", "30"),
		field("second", "The whole seconds.", "5"),
		field("millisecond", "The milliseconds since the start of the minute.", "5000"),
		field("microsecond", "The microseconds since the start of the minute.", "5000000"),
		{Name: "dayname", Usage: "dayname(date)", Help: "The day of the week, in English.",
			Example: "dayname(" + exampleTime + ")", Result: "Saturday", DateArgs: map[int]int{1: 1},
			Expansions: ByArity{1: "strftime(a, '%A')"}},
		{Name: "monthname", Usage: "monthname(date)", Help: "The month, in English.",
			Example: "monthname(" + exampleTime + ")", Result: "May", DateArgs: map[int]int{1: 1},
			Expansions: ByArity{1: "strftime(a, '%B')"}},
		{Name: "date_part", Aliases: []string{"datepart", "extract"}, Usage: "date_part(part, date)",
			Help: "Any part above by its name, or dow, doy, epoch or timezone. " +
				"An INTERVAL and a TIME have those that they show. Also written EXTRACT(part FROM date).",
			Example: "EXTRACT(month FROM " + exampleTime + ")", Result: "5",
			overloads: []overload{
				{takes(integer, text, timestamp), compiled(0, findDatePart, extractPart)},
				{takes(integer, text, types.CalendarInterval), compiled(0, partOfInterval,
					func(extract func(lexical.Interval) int64, args columns, i int, out column) error {
						out.Ints[i] = extract(intervalAt(args[1], i))
						return nil
					})},
				{takes(integer, text, types.Time), compiled(0, findClockPart, extractPart)},
			}},
		{Name: "date_trunc", Aliases: []string{"datetrunc"}, Usage: "date_trunc(unit, date)",
			Help:    "The start of the unit, which is any from millennium to microsecond. A week starts on Monday.",
			Example: "date_trunc('month', " + exampleTime + ")", Result: "2025-05-01 00:00:00",
			overloads: []overload{
				{withInstant(instant, text, instant),
					compiled(0, findUnit, func(unit period, args columns, i int, out column) error {
						out.Ints[i] = unit.startInZone(out.Type.Zone(), args[1].Ints[i])
						return checkTime(out.Ints[i])
					})},
				{takes(timestamp, text, timestamp),
					compiled(0, findUnit, func(unit period, args columns, i int, out column) error {
						out.Ints[i] = unit.start(args[1].Ints[i])
						return checkTime(out.Ints[i])
					})},
				{takes(types.CalendarInterval, text, types.CalendarInterval), compiled(0, findUnit, truncateInterval)},
			}},
		{Name: "epoch", Usage: "epoch(date)", Help: "The seconds since 1970, as a DOUBLE; or those in an INTERVAL.",
			Example: "epoch(" + exampleTime + " - DATE '2025-05-31')", Result: "30605.0",
			Expansions: ByArity{1: "epoch_us(a) / 1000000"}},
		{Name: "epoch_ms", Usage: "epoch_ms(date), epoch_ms(n)",
			Help:    "The milliseconds since 1970; or the TIMESTAMP of so many.",
			Example: "epoch_ms(1500)", Result: "1970-01-01 00:00:01.5",
			overloads: append([]overload{{takes(timestamp, integer), sinceEpoch(1000)}}, countingSinceEpoch(1000)...)},
		{Name: "epoch_us", Usage: "epoch_us(date)", Help: "The microseconds since 1970.",
			Example: "epoch_us(DATE '1970-01-02')", Result: "86400000000",
			overloads: countingSinceEpoch(1)},
		{Name: "to_microseconds", Usage: "to_microseconds(n)",
			Help:    "INTERVAL n MICROSECOND. Every unit has such a function, as to_days and to_months.",
			Example: "to_microseconds(1500) + to_hours(36)", Result: "1 day 12:00:00.0015",
			overloads: []overload{{takes(types.Interval, integer), intOf(firstInt)}}},
		{Name: "epoch_ns", Usage: "epoch_ns(t)", Help: "Nanoseconds since 1970, which fit until 2262.",
			Example: "epoch_ns(TIMESTAMP '1970-01-01 00:00:01')", Result: "1000000000",
			Expansions: ByArity{1: "epoch_us(a) * 1000"}},
		{Name: "julian", Usage: "julian(t)", Help: "The Julian day, counted from midnight, with its fraction.",
			Example: "julian(TIMESTAMP '2000-01-01 12:00:00')", Result: "2451545.5",
			Expansions: ByArity{1: "epoch(CAST(a AS TIMESTAMP)) / 86400 + 2440588"}},
		{Name: "make_timestamp_ms", Usage: "make_timestamp_ms(n)", Help: "The time so many milliseconds after 1970.",
			Example: "make_timestamp_ms(1500)", Result: "1970-01-01 00:00:01.5",
			Expansions: ByArity{1: "make_timestamp(a * 1000)"}},
		{Name: "make_date", Usage: "make_date(year, month, day)", Help: "A date from its parts.",
			Example: "make_date(2024, 2, 29)", Result: "2024-02-29",
			overloads: []overload{{takes(date, integer, integer, integer), always(eachRow(makeDate))}}},
		{Name: "make_timestamp", Usage: "make_timestamp(year, month, day, hour, minute, seconds)",
			Help:    "A TIMESTAMP from its parts; or, with one argument, from microseconds since 1970.",
			Example: "make_timestamp(2025, 1, 2, 3, 4, 5.5)", Result: "2025-01-02 03:04:05.5",
			overloads: []overload{
				{takes(timestamp, integer), sinceEpoch(1)},
				{takes(timestamp, integer, integer, integer, integer, integer, types.Double),
					always(eachRow(makeTimestamp))},
			}},
	}
}

func firstInt(args columns, i int) int64 { return args[0].Ints[i] }

func timeOf(v column, i int) time.Time {
	switch v.Type.Kind {
	case types.KindDate:
		return time.Unix(v.Ints[i]*86400, 0).UTC()
	case types.KindTimestampTZ:
		return time.UnixMicro(v.Ints[i]).In(v.Type.Zone())
	}
	return time.UnixMicro(v.Ints[i]).UTC()
}

func extractPart(part datePart, args columns, i int, out column) error {
	out.Ints[i] = int64(part.extract(timeOf(args[1], i)))
	return nil
}

func sinceEpoch(unit int64) builder {
	return always(eachRow(func(args columns, i int, out column) error {
		out.Ints[i] = clampSpan(args[0].Ints[i], unit)
		return checkTime(out.Ints[i])
	}))
}

func makeDate(args columns, i int, out column) error {
	year, month, day := args[0].Ints[i], args[1].Ints[i], args[2].Ints[i]
	var ok bool
	if out.Ints[i], ok = lexical.Days(int(year), int(month), int(clampCount(day))); !ok {
		return fmt.Errorf("there is no date with year %d, month %d and day %d", year, month, day)
	}
	return nil
}

func makeTimestamp(args columns, i int, out column) error {
	if err := makeTime(args[3:], i, out); err != nil {
		return err
	}
	clock := out.Ints[i]
	err := makeDate(args, i, out)
	out.Ints[i] = out.Ints[i]*lexical.MicrosPerDay + clock
	return err
}

// timeFloors lists Hive's names for date_trunc, each of which is also written floor(time TO unit).
func timeFloors() (floors []*Scalar) {
	for _, unit := range []struct{ name, start string }{
		{"year", "2025-01-01 00:00:00"}, {"quarter", "2025-04-01 00:00:00"}, {"month", "2025-05-01 00:00:00"},
		{"week", "2025-05-26 00:00:00"}, {"day", "2025-05-31 00:00:00"}, {"hour", "2025-05-31 08:00:00"},
		{"minute", "2025-05-31 08:30:00"}, {"second", "2025-05-31 08:30:05"},
	} {
		written := " TO " + strings.ToUpper(unit.name) + ")"
		floors = append(floors, &Scalar{Name: "floor_" + unit.name, Usage: "floor_" + unit.name + "(date)",
			Help: "The start of the " + unit.name + ".", Example: "floor(" + exampleTime + written, Result: unit.start,
			Expansions: ByArity{1: "date_trunc('" + unit.name + "', a)"}})
	}
	return floors
}
