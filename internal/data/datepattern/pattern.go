// Package datepattern writes and reads times by the patterns of C's strftime, of Java and of PostgreSQL.
package datepattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Pattern is a compiled pattern. Several goroutines may use one.
type Pattern struct {
	items       []item
	monthAdvice string // how its kind of pattern spells a month and minutes

	// The rest says how text is read.
	prefix   bool  // reading starts from 1970 and not 1900, and ignores text after the pattern
	java     bool  // blanks may come before a field, and zones have names
	lenient  bool  // a field past its range carries into the next, as 30 February does into March
	dayBy    field // the field that places the day: day, dayOfYear, isoWeek, javaWeek, weekOfMonth or weekdayInMonth
	century  int64 // a year of two digits is in the hundred years from this DATE
	byHalves bool  // the hour is read from the 12-hour clock
}

// item is one field, or some text.
type item struct {
	field field
	width int // the least digits of a number; for a name, its letters or 0 for all
	text  string

	// In a Java pattern, numbers with nothing between them share one run of digits.
	joined   bool // another number comes just before
	reserved int  // the widths of the numbers that come just after

	padded int             // the least letters and spaces of a name
	recase func(rune) rune // of a name; nil leaves it capitalised
}

type field uint8

const (
	literal field = iota
	year
	shortYear
	month
	day
	dayOfYear
	hour
	clockHour
	hourFromOne       // 1 to 24
	clockHourFromZero // 0 to 11
	minute
	second
	fraction
	isoWeekday
	isoWeek
	isoYear
	javaWeek
	javaWeekYear
	weekOfMonth
	weekdayInMonth // 2 for the month's second Monday
	monthName
	dayName
	meridiem
	era
	offset
	zoneID

	// The rest can be written but not read.
	quarter
	weekday
	sundayWeek
	mondayWeek
)

var cCodes = map[byte]item{
	'Y': {field: year, width: 4}, 'y': {field: shortYear, width: 2}, 'm': {field: month, width: 2},
	'd': {field: day, width: 2},
	'j': {field: dayOfYear, width: 3}, 'H': {field: hour, width: 2}, 'I': {field: clockHour, width: 2},
	'M': {field: minute, width: 2}, 'S': {field: second, width: 2}, 'f': {field: fraction, width: 6},
	'g': {field: fraction, width: 3},
	'b': {field: monthName, width: 3}, 'h': {field: monthName, width: 3}, 'B': {field: monthName},
	'a': {field: dayName, width: 3}, 'A': {field: dayName}, 'p': {field: meridiem}, 'z': {field: offset, text: "+00"},
	'w': {field: weekday}, 'u': {field: isoWeekday}, 'V': {field: isoWeek, width: 2}, 'G': {field: isoYear, width: 4},
	'U': {field: sundayWeek, width: 2}, 'W': {field: mondayWeek, width: 2}, '%': {text: "%"},
	'Z': {field: zoneID},
}

var cShorthands = strings.NewReplacer("%%", "%%", "%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%F", "%Y-%m-%d", "%X",
	"%H:%M:%S", "%T", "%H:%M:%S")

// C compiles a pattern such as %Y-%m-%d.
func C(pattern string) (*Pattern, error) {
	p := newPattern("%m is the month, and %M the minutes")
	for rest := cShorthands.Replace(pattern); rest != ""; {
		text, code, found := strings.Cut(rest, "%")
		p.items = append(p.items, item{text: text})
		if !found {
			break
		}
		code, bare := strings.CutPrefix(code, "-")
		it, ok := cCodes[(code + "\x00")[0]]
		if !ok {
			return nil, fmt.Errorf("the pattern '%s' has the unknown code %%%.1s; write it like '%%Y-%%m-%%d %%H:%%M:%%S'", pattern, code)
		}
		if bare && it.field < fraction {
			it.width = 1
		}
		p.items, rest = append(p.items, it), code[1:]
	}
	p.byHalves = p.has(clockHour)
	return p.placingDays(), nil
}

func newPattern(monthAdvice string) *Pattern {
	const startOf1969 = -365
	return &Pattern{monthAdvice: monthAdvice, dayBy: day, century: startOf1969}
}

// placingDays lets an ISO week or the day of the year, if the pattern has one, overrule the month and its day.
func (p *Pattern) placingDays() *Pattern {
	switch {
	case p.has(isoWeek):
		p.dayBy = isoWeek
	case p.has(dayOfYear):
		p.dayBy = dayOfYear
	}
	return p
}

// HasZone reports whether the pattern has an offset or a zone, so that what it reads is a time in UTC.
func (p *Pattern) HasZone() bool { return p.has(offset, zoneID) }

// CheckReadable reports a field from which no time can be worked out.
func (p *Pattern) CheckReadable() error {
	if slices.ContainsFunc(p.items, func(it item) bool { return it.field >= quarter }) {
		return errors.New("a time cannot be read by its quarter, %U, %W or %w; " +
			"use the year, month and day, as in %Y-%m-%d, or the ISO week, as in %G-%V-%u")
	}
	mentionsISOWeek := p.has(isoWeek, isoYear) || !p.java && p.has(isoWeekday)
	onlyByISOWeek := p.has(isoWeek) && p.has(isoYear) && !p.has(year, shortYear, month, monthName, day, dayOfYear)
	if mentionsISOWeek && !onlyByISOWeek {
		return errors.New("an ISO week is read with its own year, and no other year, month or date; " +
			"write it as in %G-%V-%u or IYYY-IW-ID")
	}
	if p.has(javaWeekYear) && !p.has(javaWeek) {
		return errors.New("the letter Y is the year of a week, and needs w; write the calendar's year as in yyyy-MM-dd")
	}
	return nil
}

// CheckMonth reports a pattern that has minutes where a month must have been meant. By such a
// pattern, every date would be read as one of January.
func (p *Pattern) CheckMonth() error {
	if !p.has(minute) || p.has(month, monthName, dayOfYear, isoWeek, javaWeek) {
		return nil
	}
	hasYear, hasDay := p.has(year, shortYear), p.has(day)
	hasHour := p.has(hour, clockHour, hourFromOne, clockHourFromZero)
	if hasYear && hasDay || (hasYear || hasDay) && !hasHour {
		return errors.New("the pattern has minutes but no month; " + p.monthAdvice)
	}
	return nil
}

func (p *Pattern) has(fields ...field) bool {
	return slices.ContainsFunc(p.items, func(it item) bool { return slices.Contains(fields, it.field) })
}
