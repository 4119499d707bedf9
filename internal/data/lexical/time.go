package lexical

import (
	"bytes"
	"time"
)

// Units of a TIMESTAMP.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerDay    = 86400 * MicrosPerSecond
)

// The first and last DATE: 0001-01-01 and 9999-12-31.
const (
	MinDate = -719162
	MaxDate = 2932896
)

var daysBeforeMonth = [...]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// Days returns the DATE of a day of the calendar, if there is such a day.
func Days(year, month, day int) (int64, bool) {
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	before, after := daysBeforeMonth[month-1], daysBeforeMonth[month]
	if month >= 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		after++
		if month > 2 {
			before++
		}
	}
	past := uint32(year - 1)
	return MinDate + int64(past*365+past/4-past/100+past/400) + int64(before+day-1), before+day <= after
}

// DayOf returns the DATE on which a TIMESTAMP falls.
func DayOf(micros int64) int64 {
	if micros < 0 {
		return (micros+1)/MicrosPerDay - 1
	}
	return micros / MicrosPerDay
}

// ValidTimestamp reports whether micros falls between MinDate and MaxDate.
func ValidTimestamp(micros int64) bool {
	return MinDate*MicrosPerDay <= micros && micros < (MaxDate+1)*MicrosPerDay
}

// Civil returns the calendar day of a DATE.
func Civil(days int64) (year, month, day int) {
	year, m, day := time.Unix(days*86400, 0).UTC().Date()
	return year, int(m), day
}

// cursor reads the fields of a date or time. After a mismatch, bad stays set.
type cursor struct {
	rest []byte
	bad  bool
}

func (c *cursor) number(minDigits, maxDigits int) (n int) {
	i := 0
	for ; i < min(maxDigits, len(c.rest)) && c.rest[i]-'0' <= 9; i++ {
		n = n*10 + int(c.rest[i]-'0')
	}
	c.rest, c.bad = c.rest[i:], c.bad || i < minDigits
	return n
}

func (c *cursor) accept(b byte) bool {
	if len(c.rest) == 0 || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) expect(b byte) { c.bad = !c.accept(b) || c.bad }

func (c *cursor) date() int64 {
	year, separator := c.number(4, 4), byte('-')
	if c.accept('/') {
		separator = '/'
	} else {
		c.expect('-')
	}
	month := c.number(1, 2)
	c.expect(separator)
	days, ok := Days(year, month, c.number(1, 2))
	c.bad = c.bad || !ok
	return days
}

// clock reads a time of day as microseconds; finer digits are cut off.
func (c *cursor) clock() int64 {
	hour := c.number(1, 2)
	c.expect(':')
	minute, second, micros := c.number(1, 2), 0, 0
	if c.accept(':') {
		second = c.number(1, 2)
		if c.accept('.') {
			digits, rest := cutDigits(c.rest)
			for i := range 6 {
				micros *= 10
				if i < len(digits) {
					micros += int(digits[i] - '0')
				}
			}
			c.rest, c.bad = rest, c.bad || len(digits) == 0
		}
	}
	c.bad = c.bad || hour > 23 || minute > 59 || second > 59
	return int64(hour*3600+minute*60+second)*MicrosPerSecond + int64(micros)
}

// zone reads an optional offset from UTC as microseconds.
func (c *cursor) zone() int64 {
	c.accept(' ')
	if len(c.rest) == 0 || bytes.EqualFold(c.rest, []byte("Z")) || bytes.EqualFold(c.rest, []byte("UTC")) {
		c.rest = nil
		return 0
	}
	sign := int64(-1)
	if !c.accept('-') {
		sign = 1
		c.expect('+')
	}
	hours, minutes, seconds := c.number(2, 2), 0, 0
	if c.accept(':') || len(c.rest) > 0 {
		minutes = c.number(2, 2)
	}
	if c.accept(':') { // as in the local mean times of the nineteenth century
		seconds = c.number(2, 2)
	}
	c.bad = c.bad || hours > 23 || minutes > 59 || seconds > 59
	return sign * int64(hours*3600+minutes*60+seconds) * MicrosPerSecond
}

// ParseDate reads year-month-day or year/month/day, and nothing after it.
func ParseDate(s []byte) (int64, bool) {
	c := cursor{rest: trim(s)}
	days := c.date()
	return days, !c.bad && len(c.rest) == 0
}

// ParseTimestamp reads a date with an optional time of day and offset, and converts it to UTC.
func ParseTimestamp(s []byte) (int64, bool) {
	clock, offset, ok := parseClockAndOffset(s)
	return clock - offset, ok
}

// ParseDateOf returns the date that is written in any text that ParseTimestamp accepts. An offset does not move it.
func ParseDateOf(text []byte) (days int64, ok bool) {
	clock, _, ok := parseClockAndOffset(text)
	return DayOf(clock), ok
}

// ParseTime reads a time of day, up to 24:00:00, or that of a timestamp. An offset does not move it.
func ParseTime(text []byte) (micros int64, ok bool) {
	c := cursor{rest: trim(text)}
	if string(c.rest) == "24:00" || string(c.rest) == "24:00:00" {
		return MicrosPerDay, true
	}
	micros = c.clock()
	c.zone()
	if !c.bad && len(c.rest) == 0 {
		return micros, true
	}
	clock, _, ok := parseClockAndOffset(text)
	return TimeOfDay(clock), ok && len(trim(text)) > len("2025-01-31")
}

// TimeOfDay returns the TIME of a TIMESTAMP.
func TimeOfDay(micros int64) int64 { return micros - DayOf(micros)*MicrosPerDay }

// CutClock reads a date and perhaps a time of day, and returns what follows them, which may be an offset or a zone.
func CutClock(text []byte) (clock int64, rest []byte, ok bool) {
	c := cursor{rest: trim(text)}
	clock = c.date() * MicrosPerDay
	if len(c.rest) > 1 && c.rest[1]-'0' <= 9 && (c.accept(' ') || c.accept('T')) {
		clock += c.clock()
	}
	return clock, trim(c.rest), !c.bad
}

// ParseOffset reads an offset from UTC, such as Z or +05:30, as microseconds.
func ParseOffset(text []byte) (micros int64, ok bool) {
	c := cursor{rest: text}
	micros = c.zone()
	return micros, !c.bad && len(c.rest) == 0
}

// AppendOffset spells some seconds ahead of UTC as +08 or -03:30.
func AppendOffset(dst []byte, seconds int) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = appendPair(append(dst, sign), seconds/3600)
	if seconds%3600 != 0 {
		dst = appendPair(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = appendPair(append(dst, ':'), seconds%60)
	}
	return dst
}

// ParseLeadingTime reads a date and perhaps a time of day, which may be an hour alone. It ignores
// whatever follows the time, such as an offset.
func ParseLeadingTime(text []byte) (micros int64, ok bool) {
	c := cursor{rest: trim(text)}
	micros = c.date() * MicrosPerDay
	switch {
	case !c.accept(' ') && !c.accept('T'):
		return micros, !c.bad && len(c.rest) == 0
	case len(c.rest) <= len("23"):
		hour := c.number(1, 2)
		return micros + int64(hour)*3600*MicrosPerSecond, !c.bad && hour < 24
	}
	micros += c.clock()
	return micros, !c.bad
}

// ParseLeadingDate reads a date, and ignores whatever follows it after a space or a T.
func ParseLeadingDate(text []byte) (days int64, ok bool) {
	c := cursor{rest: trim(text)}
	days = c.date()
	return days, !c.bad && (len(c.rest) == 0 || c.accept(' ') || c.accept('T'))
}

// parseClockAndOffset returns a time as it is written and its offset from UTC, both in microseconds.
func parseClockAndOffset(s []byte) (clock, offset int64, ok bool) {
	c := cursor{rest: trim(s)}
	clock = c.date() * MicrosPerDay
	if c.accept(' ') || c.accept('T') {
		clock += c.clock()
		offset = c.zone()
	}
	return clock, offset, !c.bad && len(c.rest) == 0 && ValidTimestamp(clock-offset)
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// AppendDate spells a DATE as 2025-01-31.
func AppendDate(dst []byte, days int64) []byte {
	if days < MinDate || days > MaxDate {
		return time.Unix(days*86400, 0).UTC().AppendFormat(dst, time.DateOnly)
	}
	year, month, day := Civil(days)
	dst = appendPair(appendPair(dst, year/100), year%100)
	return appendPair(append(appendPair(append(dst, '-'), month), '-'), day)
}

// AppendTimestamp spells a TIMESTAMP as 2025-01-31 08:00:05, with any fraction cut of trailing zeros.
func AppendTimestamp(dst []byte, micros int64) []byte {
	days := DayOf(micros)
	return AppendTime(append(AppendDate(dst, days), ' '), micros-days*MicrosPerDay)
}

// AppendTime spells a TIME as 08:00:05, with any fraction cut of trailing zeros.
func AppendTime(dst []byte, clock int64) []byte {
	seconds, fraction := int(clock/MicrosPerSecond), int(clock%MicrosPerSecond)
	dst = appendPair(dst, seconds/3600)
	dst = appendPair(append(appendPair(append(dst, ':'), seconds/60%60), ':'), seconds%60)
	if fraction == 0 {
		return dst
	}
	dst = appendPair(appendPair(appendPair(append(dst, '.'), fraction/10000), fraction/100%100), fraction%100)
	return bytes.TrimRight(dst, "0")
}
