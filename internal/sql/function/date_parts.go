package function

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mrq/internal/data/lexical"
)

// period is a length of time: some months, or else some microseconds.
type period struct{ months, micros int64 }

// datePart is a field of the calendar or the clock.
type datePart struct {
	extract func(time.Time) int
	unit    period // zero where it is no unit of time
}

const microsPerWeek = 7 * lexical.MicrosPerDay

func microsInMinute(t time.Time) int { return t.Second()*lexical.MicrosPerSecond + t.Nanosecond()/1000 }

func isoYear(t time.Time) int {
	year, _ := t.ISOWeek()
	return year
}

func isoWeek(t time.Time) int {
	_, week := t.ISOWeek()
	return week
}

var dateParts = map[string]datePart{
	"millennium":  {func(t time.Time) int { return (t.Year() + 999) / 1000 }, period{months: 12000}},
	"century":     {func(t time.Time) int { return (t.Year() + 99) / 100 }, period{months: 1200}},
	"decade":      {func(t time.Time) int { return t.Year() / 10 }, period{months: 120}},
	"year":        {time.Time.Year, period{months: 12}},
	"quarter":     {func(t time.Time) int { return int(t.Month()+2) / 3 }, period{months: 3}},
	"month":       {func(t time.Time) int { return int(t.Month()) }, period{months: 1}},
	"week":        {isoWeek, period{micros: microsPerWeek}},
	"day":         {time.Time.Day, period{micros: lexical.MicrosPerDay}},
	"hour":        {time.Time.Hour, period{micros: lexical.MicrosPerHour}},
	"minute":      {time.Time.Minute, period{micros: lexical.MicrosPerMinute}},
	"second":      {time.Time.Second, period{micros: lexical.MicrosPerSecond}},
	"millisecond": {func(t time.Time) int { return microsInMinute(t) / 1000 }, period{micros: 1000}},
	"microsecond": {microsInMinute, period{micros: 1}},
	"isoyear":     {extract: isoYear},
	"yearweek":    {extract: func(t time.Time) int { return isoYear(t)*100 + isoWeek(t) }},
	"dayofweek":   {extract: func(t time.Time) int { return int(t.Weekday()) }},
	"isodow":      {extract: func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }},
	"dayofyear":   {extract: time.Time.YearDay},
}

var datePartAliases = map[string]string{
	"millennia": "millennium", "centuries": "century", "y": "year", "yr": "year", "mon": "month", "w": "week",
	"weekofyear": "week",
	"d":          "day", "dayofmonth": "day", "h": "hour", "hr": "hour", "m": "minute", "min": "minute", "s": "second",
	"sec": "second",
	"ms":  "millisecond", "msec": "millisecond", "us": "microsecond", "usec": "microsecond",
	"dow": "dayofweek", "weekday": "dayofweek", "doy": "dayofyear",
}

func findDatePart(name string) (datePart, error) {
	lower := strings.ToLower(name)
	singular := strings.TrimSuffix(lower, "s")
	part, ok := dateParts[cmp.Or(datePartAliases[lower], datePartAliases[singular], singular)]
	if !ok {
		return part, unknownChoice("date part", name, slices.Sorted(maps.Keys(dateParts)))
	}
	return part, nil
}

func findUnit(name string) (period, error) {
	part, err := findDatePart(name)
	if err == nil && part.unit == (period{}) {
		err = fmt.Errorf("%s is no unit of time; use one such as day, week or month", name)
	}
	return part.unit, err
}

// Unit returns the length of a named unit of time, in months or else in microseconds.
func Unit(name string) (months, micros int64) {
	unit := dateParts[name].unit
	return unit.months, unit.micros
}

func floorDivide(n, d int64) int64 { return n/d - truth(n%d < 0) }

// monthNumber counts months from January of the year 0.
func monthNumber(micros int64) int64 {
	year, month, _ := lexical.Civil(lexical.DayOf(micros))
	return int64(year*12 + month - 1)
}

func startOfMonth(number int64) int64 {
	return time.Date(0, time.Month(number+1), 1, 0, 0, 0, 0, time.UTC).UnixMicro()
}

// aMonday is 2000-01-03, from which periods of fixed length are counted.
const aMonday = 10959 * lexical.MicrosPerDay

// start returns the start of the unit in which a time falls.
func (p period) start(micros int64) int64 {
	if p.months > 0 {
		return startOfMonth(monthNumber(micros) / p.months * p.months)
	}
	return p.bucket(micros, aMonday)
}

// bucket returns the last time, not after micros, that is a whole number of periods from origin.
func (p period) bucket(micros, origin int64) int64 {
	if p.months > 0 {
		first := monthNumber(origin)
		return startOfMonth(first + floorDivide(monthNumber(micros)-first, p.months)*p.months)
	}
	return origin + floorDivide(micros-origin, p.micros)*p.micros
}

// boundaries counts the starts of units after from, up to to. Weeks are counted as seven days.
func (p period) boundaries(from, to int64) int64 {
	switch {
	case p.months > 0:
		return monthNumber(to)/p.months - monthNumber(from)/p.months
	case p.micros == microsPerWeek:
		return (lexical.DayOf(to) - lexical.DayOf(from)) / 7
	}
	return floorDivide(to, p.micros) - floorDivide(from, p.micros)
}

// elapsed counts the whole units between two times.
func (p period) elapsed(from, to int64) int64 {
	switch {
	case p.months == 0:
		return (to - from) / p.micros
	case to < from:
		return -p.elapsed(to, from)
	}
	months := monthNumber(to) - monthNumber(from)
	reached, _ := addMonths(from, months)
	return (months - truth(reached > to)) / p.months
}
