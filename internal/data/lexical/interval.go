package lexical

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"mrq/internal/data/int128"
)

// Lengths of time. A month is 30 days only where intervals are compared, or a fraction of one is wanted.
const (
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerMonth  = 30 * MicrosPerDay
)

var unitMonths = map[string]int64{"millennium": 12000, "century": 1200, "decade": 120, "year": 12, "quarter": 3, "month": 1}

var unitMicros = map[string]int64{
	"week": 7 * MicrosPerDay, "day": MicrosPerDay, "hour": MicrosPerHour, "minute": MicrosPerMinute,
	"second": MicrosPerSecond, "millisecond": 1000, "microsecond": 1,
}

var unitSpellings = map[string]string{
	"millennia": "millennium", "centurie": "century", "mon": "month", "min": "minute", "sec": "second",
}

// unitAbbreviations count only in text. After a number in a statement they could be names.
var unitAbbreviations = map[string]string{
	"y": "year", "yr": "year", "yrs": "year", "w": "week", "d": "day", "h": "hour", "hr": "hour", "hrs": "hour",
	"m": "minute", "s": "second", "ms": "millisecond", "msec": "millisecond", "us": "microsecond", "usec": "microsecond",
}

// IntervalUnit returns the unit that word spells, or "".
func IntervalUnit(word string) string {
	unit := strings.TrimSuffix(strings.ToLower(word), "s")
	if unitMonths[unit]+unitMicros[unit] > 0 {
		return unit
	}
	return unitSpellings[unit]
}

// IntervalPart is a number, as it was written, of an IntervalUnit.
type IntervalPart struct{ Amount, Unit string }

var clockOfInterval = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+]?)(\d+):([0-5]?\d)(?::([0-5]?\d(?:\.\d*)?))?$`)
})

var amountBesideUnit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d)([a-zA-Z]+)`) })

// SplitInterval takes apart amounts with their units, and then perhaps a clock, as in 1 year 2 days 03:30:00 or 1h30m.
// A last word "ago" turns every sign.
func SplitInterval(text string) (parts []IntervalPart, ok bool) {
	text, isPast := strings.CutSuffix(strings.TrimSpace(text), " ago")
	if parts, ok = splitWords(strings.Fields(text)); !ok {
		parts, ok = splitWords(strings.Fields(amountBesideUnit().ReplaceAllString(text, "$1 $2 ")))
	}
	for i := 0; isPast && i < len(parts); i++ {
		parts[i].Amount = strings.TrimPrefix("-"+strings.TrimPrefix(parts[i].Amount, "+"), "--")
	}
	return parts, ok
}

func splitWords(words []string) (parts []IntervalPart, ok bool) {
	for ; len(words) >= 2; words = words[2:] {
		unit := cmp.Or(IntervalUnit(words[1]), unitAbbreviations[strings.ToLower(words[1])])
		if _, fit := parseAmount(words[0]); fit == Invalid || unit == "" {
			return nil, false
		}
		parts = append(parts, IntervalPart{words[0], unit})
	}
	if len(words) == 1 {
		clock := clockOfInterval().FindStringSubmatch(words[0])
		if clock == nil {
			return nil, false
		}
		for i, unit := range []string{"hour", "minute", "second"} {
			if sign, field := clock[1], clock[2+i]; field != "" {
				parts = append(parts, IntervalPart{sign + field, unit})
			}
		}
	}
	return parts, parts != nil
}

// amountDigits is how many digits of an amount's fraction count.
const amountDigits = 9

func parseAmount(text string) (int128.Int, Fit) {
	return ParseDecimal([]byte(text), 19+amountDigits, amountDigits)
}

// ParseInterval reads what SplitInterval does as microseconds. It refuses months, which have no fixed length.
func ParseInterval(s []byte) (micros int64, ok bool) {
	n, ok := ParseCalendarInterval(s)
	return n.Micros, ok && n.Months == 0
}

// ParseCalendarInterval reads what SplitInterval does.
func ParseCalendarInterval(s []byte) (n Interval, ok bool) {
	parts, ok := SplitInterval(string(s))
	var months, micros int128.Int // each with amountDigits more
	for _, part := range parts {
		total, unit := &micros, unitMicros[part.Unit]
		if unit == 0 {
			total, unit = &months, unitMonths[part.Unit]
		}
		amount, fit := parseAmount(part.Amount)
		whole, fraction := amount.QuoRem(int128.Pow10[amountDigits])
		units, narrow := whole.Int64()
		product, fits := int128.Product(units, unit).Int64()
		ok = ok && fit != Invalid && narrow && fits
		*total = total.Add(int128.Product(product, 1e9)).Add(int128.Product(int64(fraction.Lo), unit))
	}
	months, fraction := months.QuoRem(int128.Pow10[amountDigits])
	micros, _ = micros.Add(int128.Product(int64(fraction.Lo), MicrosPerMonth)).Rescale(-amountDigits)
	var monthsFit, microsFit bool
	n.Months, monthsFit = months.Int64()
	n.Micros, microsFit = micros.Int64()
	_, fits := n.Pack()
	return n, ok && monthsFit && microsFit && fits
}

// Interval is some months, and a fixed length besides.
type Interval struct{ Months, Micros int64 }

// Pack returns n as its length times 2^64, plus its months. So the sum of packed intervals is their sum, packed.
func (n Interval) Pack() (packed int128.Int, fits bool) {
	months, monthsFit := int128.Product(n.Months, MicrosPerMonth).Int64()
	length, lengthFits := int128.From(months).Add(int128.From(n.Micros)).Int64()
	return int128.Int{Hi: length}.Add(int128.From(n.Months)), monthsFit && lengthFits
}

// PackedLength returns the microseconds by which a packed interval is compared, at 30 days to a month.
func PackedLength(packed int128.Int) int64 { return packed.Hi + int64(packed.Lo>>63) }

// UnpackInterval undoes Pack. A sum of many may not fit.
func UnpackInterval(packed int128.Int) (n Interval, fits bool) {
	n.Months = int64(packed.Lo)
	n.Micros, fits = int128.From(PackedLength(packed)).Add(int128.Product(n.Months, -MicrosPerMonth)).Int64()
	_, packs := n.Pack()
	return n, fits && packs
}

// Divide returns one of some equal parts of n. What is left of the months becomes days.
func (n Interval) Divide(parts int64) Interval {
	rest := int128.Product(n.Months%parts, MicrosPerMonth).Add(int128.From(n.Micros))
	micros, _ := rest.QuoRem(int128.From(parts))
	return Interval{n.Months / parts, int64(micros.Lo)}
}

// Append spells n as 1 year 2 months 3 days 04:00:00.
func (n Interval) Append(dst []byte) []byte {
	if n.Months == 0 {
		return AppendInterval(dst, n.Micros)
	}
	dst = appendAmount(appendAmount(dst, n.Months/12, "year"), n.Months%12, "month")
	if n.Micros == 0 {
		return dst[:len(dst)-1]
	}
	return AppendInterval(dst, n.Micros)
}

// appendAmount spells some units, and then a space; or nothing, for none.
func appendAmount(dst []byte, amount int64, unit string) []byte {
	switch amount {
	case 0:
		return dst
	case 1, -1:
		return fmt.Appendf(dst, "%d %s ", amount, unit)
	}
	return fmt.Appendf(dst, "%d %ss ", amount, unit)
}

// AppendInterval spells an INTERVAL as 2 days 03:30:00, or -1 day -00:00:00.5.
func AppendInterval(dst []byte, micros int64) []byte {
	days, clock := micros/MicrosPerDay, micros%MicrosPerDay
	dst = appendAmount(dst, days, "day")
	if days != 0 && clock == 0 {
		return dst[:len(dst)-1]
	}
	if clock < 0 {
		dst, clock = append(dst, '-'), -clock
	}
	return AppendTime(dst, clock)
}
