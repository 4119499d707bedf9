package function

import (
	"errors"
	"fmt"
	"time"

	"mrq/internal/lexical"
	"mrq/internal/types"
)

func dateArithmetic() []*Scalar {
	timestamp, integer := types.Timestamp, types.BigInt
	return []*Scalar{
		{Name: "add_interval", Usage: "date + INTERVAL n unit",
			Help:    "A TIMESTAMP so much later; with -, earlier. A day that the month lacks becomes its last. Also add_interval(date, months, microseconds).",
			Example: "DATE '2025-01-31' + INTERVAL '1 month 2 hours'", Result: "2025-02-28 02:00:00",
			overloads: []overload{{takes(timestamp, timestamp, integer, integer), always(eachRow(addInterval))}}},
	}
}

// longestSpan is more microseconds than lie between any two TIMESTAMPs.
const longestSpan = (lexical.MaxDate - lexical.MinDate + 1) * lexical.MicrosPerDay

var errTimeRange = errors.New("overflow: a date falls outside the years 1 to 9999")

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

func addMonths(micros, months int64) (_ int64, ok bool) {
	today := lexical.DayOf(micros)
	year, month, day := lexical.Civil(today)
	total := year*12 + month - 1 + int(clampCount(months))
	year, month = total/12, total%12+1
	if day > 28 {
		day = min(day, daysIn(year, time.Month(month)))
	}
	then, ok := lexical.Days(year, month, day)
	return micros + (then-today)*lexical.MicrosPerDay, ok
}

func addInterval(args columns, i int, out column) error {
	micros, ok := args[0].Ints[i], true
	if months := args[1].Ints[i]; months != 0 {
		micros, ok = addMonths(micros, months)
	}
	if out.Ints[i] = micros + max(min(args[2].Ints[i], longestSpan), -longestSpan); !ok || !lexical.ValidTimestamp(out.Ints[i]) {
		return fmt.Errorf("%w, when %s is moved by an interval", errTimeRange, args[0].Value(i))
	}
	return nil
}
