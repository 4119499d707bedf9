package function

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

func dateArithmetic() []*Scalar {
	text, timestamp, integer := types.Text, types.Timestamp, types.BigInt
	instant := types.TimestampTZ
	counting := func(
		count func(period, int64, int64) int64, inZone func(period, *time.Location, int64, int64) int64,
	) []overload {
		ofClocks := compiled(0, findUnit, func(unit period, args columns, i int, out column) error {
			out.Ints[i] = count(unit, args[1].Ints[i], args[2].Ints[i])
			return nil
		})
		return []overload{
			{withInstant(integer, text, instant, instant),
				compiled(0, findUnit, func(unit period, args columns, i int, out column) error {
					out.Ints[i] = inZone(unit, args[1].Type.Zone(), args[1].Ints[i], args[2].Ints[i])
					return nil
				})},
			{takes(integer, text, timestamp, timestamp), ofClocks}, {takes(integer, text, types.Time, types.Time), ofClocks},
		}
	}
	return []*Scalar{
		{Name: "add_interval", Usage: "date + INTERVAL n unit",
			Help:    "A TIMESTAMP so much later; with -, earlier. A day that the month lacks becomes its last.",
			Example: "DATE '2025-01-31' + INTERVAL '1 month 2 hours'", Result: "2025-02-28 02:00:00",
			overloads: []overload{
				{withInstant(instant, instant, integer, integer), always(eachRow(addInterval))},
				{takes(timestamp, timestamp, integer, integer), always(eachRow(addInterval))},
			}},
		{Name: "age", Usage: "age([to, ] from)", Help: "The years, months, days and time between two times, or from one to today.",
			Example: "age(DATE '2025-03-01', DATE '2024-01-15')", Result: "1 year 1 month 17 days",
			Expansions: ByArity{1: "age(current_date, a)"},
			overloads:  []overload{{takes(types.CalendarInterval, timestamp, timestamp), always(eachRow(age))}}},
		{Name: "date_add", Aliases: []string{"dateadd"}, Usage: "date_add(date, days), date_add(unit, n, date)",
			Help:    "A DATE some days later, or a TIMESTAMP some units later. An interval may stand for the days.",
			Example: "date_add('2025-03-01', 30)", Result: "2025-03-31", DateArgs: map[int]int{2: 1},
			Expansions: ByArity{2: "CAST(a AS DATE) + b"},
			overloads: []overload{
				{withInstant(instant, text, integer, instant), compiled(0, findUnit, addUnits)},
				{takes(timestamp, text, integer, timestamp), compiled(0, findUnit, addUnits)},
			}},
		{Name: "date_sub", Aliases: []string{"datesub"}, Usage: "date_sub(date, days), date_sub(unit, from, to)",
			Help:    "A DATE some days earlier; or the whole units between two times.",
			Example: "date_sub('year', DATE '2000-06-01', DATE '2025-05-31')", Result: "24",
			DateArgs:   map[int]int{2: 1},
			Expansions: ByArity{2: "CAST(a AS DATE) - CAST(b AS BIGINT)"}, overloads: counting(period.elapsed, period.elapsedInZone)},
		{Name: "date_diff", Aliases: []string{"datediff"}, Usage: "date_diff(unit, from, to), datediff(to, from)",
			Help:    "How many units start between two times; with two arguments, how many days.",
			Example: "date_diff('month', DATE '2025-01-31', DATE '2025-02-01')", Result: "1",
			DateArgs: map[int]int{2: 2}, HiveInt: true,
			Expansions: ByArity{2: "CAST(a AS DATE) - CAST(b AS DATE)"}, overloads: counting(period.boundaries, period.boundariesInZone)},
		{Name: "time_bucket", Aliases: []string{"date_bin"}, Usage: "time_bucket(interval, date [, origin | offset | zone])",
			Help: "The start of the interval in which a time falls, counted from an origin or else from " +
				"Monday 2000-01-03. A TIMESTAMPTZ is counted in UTC, unless a zone is given.",
			Example: "time_bucket(INTERVAL 20 MINUTE, " + exampleTime + ")", Result: "2025-05-31 08:20:00",
			overloads: []overload{
				{zoned(3, instant, integer, integer, instant, instant), always(eachRow(timeBucket))},
				{optional(3, timestamp, integer, integer, timestamp, timestamp), always(eachRow(timeBucket))},
			}},
		{Name: "add_months", Usage: "add_months(date, n [, pattern])",
			Help: "A DATE some months later. The last day of a month stays a last day. " +
				"With a pattern it is text, as date_format gives, and keeps its time of day.",
			Example: "add_months(DATE '2025-02-28', 1)", Result: "2025-03-31", DateArgs: map[int]int{2: 1},
			Expansions: ByArity{2: "if(CAST(a AS DATE) = last_day(a), last_day(a + INTERVAL (b) MONTH), CAST(a + " +
				"INTERVAL (b) MONTH AS DATE))",
				3: "date_format(CAST(add_months(a, b) AS TIMESTAMP) + " +
					"(CAST(a AS TIMESTAMP) - date_trunc('day', a)), c)"}},
		{Name: "months_between", Usage: "months_between(to, from)",
			Help:    "The months between two times, with what is left as a fraction of 31 days.",
			Example: "months_between(DATE '2025-03-31', DATE '2025-02-28')", Result: "1.0",
			Expansions: ByArity{2: `date_diff('month', b, a) + if(day(a) = day(b) OR day(a) = day(last_day(a)) AND day(b) = day(last_day(b)), 0,
				round((date_diff('second', date_trunc('month', a), a) - date_diff('second', date_trunc('month', b), b)) / (31 * 86400), 8))`}},
		{Name: "last_day", Usage: "last_day(date)", Help: "The last day of the month.",
			Example: "last_day(DATE '2024-02-10')", Result: "2024-02-29", DateArgs: map[int]int{1: 1},
			overloads: []overload{{takes(types.Date, timestamp), intOf(func(args columns, i int) int64 {
				return lexical.DayOf(startOfMonth(monthNumber(args[0].Ints[i])+1)) - 1
			})}}},
		{Name: "days_in_month", Usage: "days_in_month(date)", Help: "The number of days in its month.",
			Example: "days_in_month(DATE '2024-02-10')", Result: "29", Expansions: ByArity{1: "day(last_day(a))"}},
		{Name: "next_day", Usage: "next_day(date, weekday)",
			Help:    "The first later DATE that is a day of the week, given by two letters or more.",
			Example: "next_day(DATE '2025-05-31', 'TU')", Result: "2025-06-03", DateArgs: map[int]int{2: 1},
			overloads: []overload{{takes(types.Date, timestamp, text),
				compiled(1, findWeekday, func(want time.Weekday, args columns, i int, out column) error {
					out.Ints[i] = lexical.DayOf(args[0].Ints[i]) + int64((want-timeOf(args[0], i).Weekday()+6)%7+1)
					return checkTime(out.Ints[i] * lexical.MicrosPerDay)
				})}}},
	}
}

// longestSpan is more microseconds than lie between any two TIMESTAMPs.
const longestSpan = (lexical.MaxDate - lexical.MinDate + 2) * lexical.MicrosPerDay

// clampSpan returns n units as microseconds, or else a span too long for any time, without wrapping.
func clampSpan(n, unit int64) int64 {
	most := longestSpan/max(unit, 1) + 1
	return max(min(n, most), -most) * unit
}

var errTimeRange = errors.New("overflow: a date would fall outside the years 1 to 9999")

func checkTime(micros int64) error {
	if !lexical.ValidTimestamp(micros) {
		return errTimeRange
	}
	return nil
}

func addMonths(micros, months int64) (_ int64, ok bool) {
	today := lexical.DayOf(micros)
	year, month, day := lexical.Civil(today)
	number := year*12 + month - 1 + int(clampCount(months))
	if day > 28 {
		day = min(day, time.Date(0, time.Month(number+2), 0, 0, 0, 0, 0, time.UTC).Day())
	}
	then, ok := lexical.Days(number/12, number%12+1, day)
	return micros + (then-today)*lexical.MicrosPerDay, ok
}

// after moves a time by the months, and then by the microseconds.
func (p period) after(micros int64) (int64, error) {
	if p.months != 0 {
		var ok bool
		if micros, ok = addMonths(micros, p.months); !ok {
			return 0, errTimeRange
		}
	}
	micros += clampSpan(p.micros, 1)
	return micros, checkTime(micros)
}

func addInterval(args columns, i int, out column) (err error) {
	out.Ints[i], err = period{args[1].Ints[i], clampSpan(args[2].Ints[i], 1)}.moved(out.Type, args[0].Ints[i])
	return err
}

func addUnits(unit period, args columns, i int, out column) (err error) {
	n, t := args[1].Ints[i], out.Type
	if unit.isShorterThanADay() {
		t = types.Timestamp // so that 24 hours are never taken for a day
	}
	out.Ints[i], err = period{clampCount(n) * unit.months, clampSpan(n, unit.micros)}.moved(t, args[2].Ints[i])
	return err
}

func timeBucket(args columns, i int, out column) error {
	width := period{clampCount(args[0].Ints[i]), clampSpan(args[1].Ints[i], 1)}
	if min(width.months, width.micros) != 0 || width == (period{}) {
		return errors.New("the interval of a time_bucket must be positive, and either months or a fixed length")
	}
	out.Ints[i] = width.bucket(args[2].Ints[i], intOr(args, 3, i, aMonday))
	if width.months > longestSpan/lexical.MicrosPerDay {
		return errTimeRange
	}
	return checkTime(out.Ints[i])
}

func findWeekday(name string) (time.Weekday, error) {
	for day := range time.Weekday(7) {
		if len(name) >= 2 && strings.HasPrefix(strings.ToLower(day.String()), strings.ToLower(name)) {
			return day, nil
		}
	}
	return 0, fmt.Errorf("%q is no day of the week; write it like 'MO' or 'Monday'", name)
}

// truncateDate is trunc as Hive has it.
func truncateDate() overload {
	find := func(name string) (period, error) {
		months := map[string]int64{
			"YEAR": 12, "YYYY": 12, "YY": 12, "QUARTER": 3, "Q": 3, "MONTH": 1, "MON": 1, "MM": 1,
		}[strings.ToUpper(name)]
		if strings.EqualFold(name, "WEEK") {
			return period{micros: microsPerWeek}, nil
		}
		if months == 0 {
			return period{}, fmt.Errorf(
				"trunc cuts a date to 'YYYY', 'Q', 'MM' or 'WEEK', not to %q; date_trunc has other units", name)
		}
		return period{months: months}, nil
	}
	return overload{takes(types.Date, types.Timestamp, types.Text),
		compiled(1, find, func(unit period, args columns, i int, out column) error {
			out.Ints[i] = lexical.DayOf(unit.start(args[0].Ints[i]))
			return nil
		})}
}

// shiftDates adds or subtracts days; date says which of the two arguments is the date.
func shiftDates(date int, sign int64) Kernel {
	return eachRow(func(args columns, i int, out column) error {
		day := args[date].Ints[i] + sign*clampCount(args[1-date].Ints[i])
		out.Ints[i] = day
		if day < lexical.MinDate || day > lexical.MaxDate {
			return fmt.Errorf("overflow: %s moved by %d days is out of range for DATE", args[date].Value(i),
				args[1-date].Ints[i])
		}
		return nil
	})
}
