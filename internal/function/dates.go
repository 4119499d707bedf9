package function

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mrq/internal/lexical"
	"mrq/internal/types"
)

// datePart is a unit of the calendar or the clock.
type datePart struct {
	extract  func(time.Time) int
	truncate func(time.Time) time.Time // nil where the unit is no period
}

func startOfMonths(months int) func(time.Time) time.Time {
	return func(t time.Time) time.Time {
		return time.Date(t.Year(), (t.Month()-1)/time.Month(months)*time.Month(months)+1, 1, 0, 0, 0, 0, time.UTC)
	}
}

// startOf relies on Go's zero time being a Monday's midnight.
func startOf(period time.Duration) func(time.Time) time.Time {
	return func(t time.Time) time.Time { return t.Truncate(period) }
}

var dateParts = map[string]datePart{
	"year":      {time.Time.Year, startOfMonths(12)},
	"quarter":   {func(t time.Time) int { return int(t.Month()+2) / 3 }, startOfMonths(3)},
	"month":     {func(t time.Time) int { return int(t.Month()) }, startOfMonths(1)},
	"week":      {func(t time.Time) int { _, week := t.ISOWeek(); return week }, startOf(7 * 24 * time.Hour)},
	"day":       {time.Time.Day, startOf(24 * time.Hour)},
	"hour":      {time.Time.Hour, startOf(time.Hour)},
	"minute":    {time.Time.Minute, startOf(time.Minute)},
	"second":    {time.Time.Second, startOf(time.Second)},
	"dayofweek": {extract: func(t time.Time) int { return int(t.Weekday()) }},
	"dow":       {extract: func(t time.Time) int { return int(t.Weekday()) }},
	"isodow":    {extract: func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }},
	"dayofyear": {extract: time.Time.YearDay},
	"doy":       {extract: time.Time.YearDay},
}

func findDatePart(name string) (datePart, error) {
	part, ok := dateParts[strings.TrimSuffix(strings.ToLower(name), "s")]
	if !ok {
		return part, unknownChoice("date part", name, slices.Sorted(maps.Keys(dateParts)))
	}
	return part, nil
}

func dates() []*Scalar {
	const example = "TIMESTAMP '2025-05-31 08:30:05'"
	field := func(name, help, result string, aliases ...string) *Scalar {
		extract := dateParts[name].extract
		kernel := intOf(func(args columns, i int) int64 { return int64(extract(timeOf(args[0], i))) })
		return &Scalar{Name: name, Aliases: aliases, Usage: name + "(date)", Help: help, Example: name + "(" + example + ")", Result: result,
			overloads: []overload{{takes(types.BigInt, types.Date), kernel}, {takes(types.BigInt, types.Timestamp), kernel}}}
	}
	return []*Scalar{
		field("year", "The year.", "2025"),
		field("quarter", "The quarter, from 1 to 4.", "2"),
		field("month", "The month, from 1 to 12.", "5"),
		field("week", "The ISO week of the year.", "22", "weekofyear"),
		field("day", "The day of the month.", "31", "dayofmonth"),
		field("dayofweek", "The day of the week, from 0 for Sunday.", "6"),
		field("dayofyear", "The day of the year, from 1.", "151"),
		field("hour", "The hour.", "8"),
		field("minute", "The minute.", "30"),
		field("second", "The whole seconds.", "5"),
		{Name: "date_part", Aliases: []string{"datepart", "extract"}, Usage: "date_part(part, date)",
			Help: "A part by name. Also written EXTRACT(part FROM date).", Example: "EXTRACT(month FROM " + example + ")", Result: "5",
			overloads: []overload{{takes(types.BigInt, types.Text, types.Timestamp),
				withDatePart(func(part datePart, t time.Time) (int64, bool) { return int64(part.extract(t)), true })}}},
		{Name: "date_trunc", Aliases: []string{"datetrunc"}, Usage: "date_trunc(part, date)",
			Help:    "The start of the year, quarter, month, week, day, hour, minute or second.",
			Example: "date_trunc('month', " + example + ")", Result: "2025-05-01 00:00:00",
			overloads: []overload{{takes(types.Timestamp, types.Text, types.Timestamp),
				withDatePart(func(part datePart, t time.Time) (int64, bool) {
					if part.truncate == nil {
						return 0, false
					}
					return part.truncate(t).UnixMicro(), true
				})}}},
		{Name: "make_date", Usage: "make_date(year, month, day)", Help: "A date from its parts.",
			Example: "make_date(2024, 2, 29)", Result: "2024-02-29",
			overloads: []overload{{takes(types.Date, types.BigInt, types.BigInt, types.BigInt), always(eachRow(makeDate))}}},
	}
}

func timeOf(v column, i int) time.Time {
	if v.Type == types.Date {
		return time.Unix(v.Ints[i]*86400, 0).UTC()
	}
	return time.UnixMicro(v.Ints[i]).UTC()
}

func withDatePart(f func(datePart, time.Time) (int64, bool)) builder {
	return stateful(func() Kernel {
		parts := memo[datePart]{compile: findDatePart}
		return eachRow(func(args columns, i int, out column) error {
			part, err := parts.get(args[0].Text(i))
			if err != nil {
				return err
			}
			var ok bool
			if out.Ints[i], ok = f(part, timeOf(args[1], i)); !ok {
				return fmt.Errorf("a date cannot be truncated to its %s", args[0].Text(i))
			}
			return nil
		})
	})
}

func makeDate(args columns, i int, out column) error {
	year, month, day := args[0].Ints[i], args[1].Ints[i], args[2].Ints[i]
	var ok bool
	if out.Ints[i], ok = lexical.Days(int(year), int(month), int(clampCount(day))); !ok {
		return fmt.Errorf("there is no date with year %d, month %d and day %d", year, month, day)
	}
	return nil
}

// shiftDates adds or subtracts days; date says which of the two arguments is the date.
func shiftDates(date int, sign int64) Kernel {
	return eachRow(func(args columns, i int, out column) error {
		day := args[date].Ints[i] + sign*clampCount(args[1-date].Ints[i])
		if out.Ints[i] = day; day < lexical.MinDate || day > lexical.MaxDate {
			return fmt.Errorf("overflow: %s moved by %d days is out of range for DATE", args[date].Value(i), args[1-date].Ints[i])
		}
		return nil
	})
}
