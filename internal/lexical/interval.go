package lexical

import (
	"fmt"
	"strings"

	"mrq/internal/int128"
)

const (
	microsPerMinute = 60 * MicrosPerSecond
	microsPerHour   = 60 * microsPerMinute
)

var unitMicros = map[string]int64{
	"week": 7 * MicrosPerDay, "day": MicrosPerDay, "hour": microsPerHour, "minute": microsPerMinute, "min": microsPerMinute,
	"second": MicrosPerSecond, "sec": MicrosPerSecond, "millisecond": 1000, "microsecond": 1,
}

// ParseInterval reads a length of time as microseconds: amounts with their units, and then perhaps a
// clock, as in 2 days 03:30:00. Months have no fixed length, and so are no unit.
func ParseInterval(s []byte) (micros int64, ok bool) {
	const fractionDigits = 9
	var total int128.Int // in microseconds, with fractionDigits more
	words := strings.Fields(strings.ToLower(string(s)))
	ok = len(words) > 0
	add := func(amount string, unit int64) {
		n, fit := ParseDecimal([]byte(amount), 19+fractionDigits, fractionDigits)
		whole, fraction := n.QuoRem(int128.Pow10[fractionDigits])
		units, narrow := whole.Int64()
		part, fits := int128.Product(units, unit).Int64()
		ok = ok && fit != Invalid && unit > 0 && narrow && fits
		total = total.Add(int128.Product(part, 1e9)).Add(int128.Product(int64(fraction.Lo), unit))
	}
	for ; len(words) >= 2; words = words[2:] {
		add(words[0], unitMicros[strings.TrimSuffix(words[1], "s")])
	}
	if len(words) == 1 {
		clock := strings.TrimPrefix(words[0], "-")
		fields := strings.SplitN(clock, ":", 3)
		ok = ok && len(fields) > 1 && strings.Trim(clock, "0123456789:.") == ""
		for i, field := range fields {
			add(strings.TrimSuffix(words[0], clock)+field, [...]int64{microsPerHour, microsPerMinute, MicrosPerSecond}[i])
		}
	}
	total, _ = total.Rescale(-fractionDigits)
	micros, fits := total.Int64()
	return micros, ok && fits
}

// AppendInterval spells an INTERVAL as 2 days 03:30:00, or -1 day -00:00:00.5.
func AppendInterval(dst []byte, micros int64) []byte {
	days, clock := micros/MicrosPerDay, micros%MicrosPerDay
	if days != 0 {
		if dst = fmt.Appendf(dst, "%d day", days); days != 1 && days != -1 {
			dst = append(dst, 's')
		}
		if clock == 0 {
			return dst
		}
		dst = append(dst, ' ')
	}
	if clock < 0 {
		dst, clock = append(dst, '-'), -clock
	}
	return appendClock(dst, clock)
}
