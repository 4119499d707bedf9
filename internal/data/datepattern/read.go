package datepattern

import (
	"bytes"
	"cmp"
	"time"
)

// reading is what has been read of a time.
type reading struct {
	values    [quarter]int // by field; the forms of a year, an hour, a month and a weekday share one each
	shortYear bool         // the year had two digits
	strict    bool         // every field must be in its range
	zone      *zoneName    // nil unless a zone was named
}

var mostDigits = [quarter]int{
	year: 4, shortYear: 2, month: 2, day: 2, dayOfYear: 3, hour: 2, clockHour: 2, hourFromOne: 2, clockHourFromZero: 2,
	minute: 2, second: 2, fraction: 9, isoWeekday: 1, isoWeek: 2, isoYear: 4, javaWeek: 2, javaWeekYear: 4,
	weekOfMonth: 1, weekdayInMonth: 1,
}

var monthNames, dayNames = func() (months, days []string) {
	for i := range 12 {
		months = append(months, time.Month(i+1).String())
	}
	for day := range time.Weekday(7) {
		days = append(days, day.String())
	}
	return months, days
}()

// eras leaves out BC, since no TIMESTAMP is so early.
var eras = []string{"AD"}

// Parse reads a time as microseconds since 1970 in UTC. The pattern has passed CheckReadable.
func (p *Pattern) Parse(text []byte) (micros int64, ok bool) {
	r := reading{strict: !p.lenient}
	r.values = [quarter]int{year: 1900, month: 1, day: 1, weekdayInMonth: 1, meridiem: -1}
	if p.prefix {
		r.values[year] = 1970
	}
	if p.dayBy == isoWeek {
		r.values[isoWeekday] = int(time.Monday)
	}
	if !p.java {
		text = bytes.TrimSpace(text)
	}
	for i := range p.items {
		it := &p.items[i]
		if p.java && (it.field != literal || i == 0 && it.text[0] > ' ') {
			text = withoutBlanks(text)
		}
		if text, ok = p.cutItem(&r, it, text); !ok {
			return 0, false
		}
	}
	micros, ok = p.resolve(&r)
	return micros, ok && (p.prefix && len(p.items) > 0 || len(text) == 0)
}

func withoutBlanks(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

func (p *Pattern) cutItem(r *reading, it *item, text []byte) (rest []byte, ok bool) {
	switch it.field {
	case literal:
		return cutLiteral(text, it.text)
	case monthName:
		r.values[month], rest, ok = cutName(text, monthNames)
		r.values[month]++
	case dayName:
		r.values[isoWeekday], rest, ok = cutName(text, dayNames)
		r.values[isoWeekday] = cmp.Or(r.values[isoWeekday], isoSunday)
	case meridiem:
		r.values[meridiem], rest, ok = cutName(text, meridiems)
	case era:
		_, rest, ok = cutName(text, eras)
	case offset:
		r.values[offset], rest, ok = cutOffset(text)
		if p.java && !ok {
			r.zone, rest, ok = cutZoneName(text)
		}
	case zoneID:
		r.zone, rest, ok = cutZoneID(text)
	default:
		return p.cutField(r, it, text)
	}
	return rest, ok
}

func (p *Pattern) cutField(r *reading, it *item, text []byte) (rest []byte, ok bool) {
	most := mostDigits[it.field]
	if p.java {
		most = p.javaDigits(it, text)
	}
	n, rest, ok := cutNumber(text, most)
	digits := len(text) - len(rest)
	switch it.field {
	case year, shortYear, isoYear, javaWeekYear:
		r.values[year] = n
		r.shortYear = it.width <= 2 && digits == 2 && p.java || it.field == shortYear && digits <= 2 && !p.lenient
	case fraction:
		for ; digits < 9; digits++ {
			n *= 10
		}
		r.values[fraction] = n
	case hourFromOne:
		r.values[hour] = zeroFor(24, n)
	case clockHour, clockHourFromZero:
		r.values[clockHour] = n
		if it.field == clockHour {
			r.values[clockHour] = zeroFor(12, n)
		}
	default:
		r.values[it.field] = n
	}
	// Digits that are left over suggest another pattern, so no field may make up for that by carrying.
	if it.reserved == 0 && it.field != fraction && len(rest) > 0 && rest[0]-'0' <= 9 {
		r.strict = true
	}
	return rest, ok
}

func zeroFor(top, n int) int {
	if n == top {
		return 0
	}
	return n
}

// javaDigits is the most digits that a number of a Java pattern takes from the start of text.
func (p *Pattern) javaDigits(it *item, text []byte) int {
	const longest = 9 // which fit a 32-bit integer, and are nanoseconds in a fraction
	run, usual := 0, max(mostDigits[it.field], it.width)
	for run < len(text) && text[run]-'0' <= 9 {
		run++
	}
	switch {
	case it.reserved > 0:
		return min(max(run-it.reserved, it.width), usual, longest)
	case it.field == shortYear && run == 4:
		return run
	case p.lenient && !it.joined:
		return longest
	}
	return min(usual, longest)
}

// cutLiteral lets any run of spaces stand for another.
func cutLiteral(text []byte, want string) ([]byte, bool) {
	for i := range len(want) {
		switch {
		case want[i] == ' ' && i > 0 && want[i-1] == ' ':
		case len(text) == 0 || text[0] != want[i]:
			return nil, false
		case want[i] == ' ':
			text = bytes.TrimLeft(text, " ")
		default:
			text = text[1:]
		}
	}
	return text, true
}

func cutNumber(text []byte, most int) (n int, rest []byte, ok bool) {
	digits := 0
	for ; digits < min(most, len(text)) && text[digits]-'0' <= 9; digits++ {
		n = n*10 + int(text[digits]-'0')
	}
	return n, text[digits:], digits > 0
}

// cutName reads one of some names, in any letter case, whole or by its first three letters.
func cutName(text []byte, names []string) (index int, rest []byte, ok bool) {
	for i, name := range names {
		for _, form := range [2]string{name, name[:min(3, len(name))]} {
			if len(text) >= len(form) && bytes.EqualFold(text[:len(form)], []byte(form)) {
				return i, text[len(form):], true
			}
		}
	}
	return 0, text, false
}
