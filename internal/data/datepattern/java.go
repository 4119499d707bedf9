package datepattern

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var javaLetters = map[byte]field{
	'G': era, 'y': year, 'Y': javaWeekYear, 'Q': quarter, 'M': month, 'L': month, 'w': javaWeek, 'W': weekOfMonth,
	'd': day, 'D': dayOfYear, 'F': weekdayInMonth, 'E': dayName, 'u': isoWeekday,
	'a': meridiem, 'H': hour, 'k': hourFromOne, 'h': clockHour, 'K': clockHourFromZero,
	'm': minute, 's': second, 'S': fraction, 'Z': offset, 'X': offset, 'z': offset,
}

var (
	javaText = regexp.MustCompile(`^(?:'(')|'((?:[^']|'')+)'|([^a-zA-Z']+))`)
	cCode    = regexp.MustCompile(`%[a-zA-Z]`)
)

// Java compiles a pattern such as yyyy-MM-dd. It reads only times that the calendar has.
func Java(pattern string) (*Pattern, error) {
	if cCode.MatchString(pattern) {
		return nil, fmt.Errorf("'%s' is no Java pattern; write it like 'yyyy-MM-dd', or use strftime or strptime",
			pattern)
	}
	p := newPattern("MM is the month, and mm the minutes")
	p.prefix, p.java = true, true
	for rest := pattern; rest != ""; {
		if m := javaText.FindStringSubmatch(rest); m != nil {
			p.items = append(p.items, item{text: m[1] + strings.ReplaceAll(m[2], "''", "'") + m[3]})
			rest = rest[len(m[0]):]
			continue
		}
		letter, after := rest[0], strings.TrimLeft(rest, rest[:1])
		f, ok := javaLetters[letter]
		if !ok {
			return nil, fmt.Errorf("the pattern '%s' has a stray %c; write it like 'yyyy-MM-dd HH:mm:ss', "+
				"with other letters in quotes", pattern, letter)
		}
		p.items, rest = append(p.items, javaItem(letter, f, len(rest)-len(after))), after
	}
	p.joinNumbers()
	p.dayBy, p.byHalves = p.javaDayField(), p.has(clockHour, clockHourFromZero)
	return p, nil
}

// LenientJava compiles a pattern that reads as Java's SimpleDateFormat does by default. A field past
// its range carries into the next, and a year of two digits is at most 80 years before now.
func LenientJava(pattern string, now time.Time) (*Pattern, error) {
	p, err := Java(pattern)
	if err != nil {
		return nil, err
	}
	p.lenient, p.century = true, now.AddDate(-80, 0, 0).Unix()/secondsPerDay
	if whole := p.place(hour, hourFromOne); whole > 0 {
		p.byHalves = p.placeOfBoth(p.place(clockHour, clockHourFromZero), meridiem) > whole
	} else {
		p.byHalves = true
	}
	return p, nil
}

func javaItem(letter byte, f field, count int) item {
	switch {
	case f == year && count == 2:
		f = shortYear
	case f == month && count > 2:
		f = monthName
	case f == era:
		return item{field: f, text: "AD"}
	case letter == 'z' && count > 3:
		return item{field: f, text: "Coordinated Universal Time"}
	case f == offset:
		return item{field: f, width: count, text: map[byte]string{'Z': "+0000", 'X': "Z", 'z': "UTC"}[letter]}
	}
	if f == monthName || f == dayName {
		if count > 3 {
			return item{field: f}
		}
		count = 3
	}
	return item{field: f, width: count}
}

func (it item) isNumber() bool { return literal < it.field && it.field < monthName }

func (p *Pattern) joinNumbers() {
	for i := len(p.items) - 1; i > 0; i-- {
		before, it := &p.items[i-1], &p.items[i]
		if before.isNumber() && it.isNumber() {
			before.reserved, it.joined = it.width+it.reserved, true
		}
	}
}

// place is where the last of some fields stands in the pattern, counted from 1; 0 if none is there.
func (p *Pattern) place(fields ...field) (last int) {
	for i, it := range p.items {
		for _, f := range fields {
			if it.field == f {
				last = i + 1
			}
		}
	}
	return last
}

// placeOfBoth is the later of a place and that of some fields; 0 unless the pattern has both.
func (p *Pattern) placeOfBoth(place int, fields ...field) int {
	other := p.place(fields...)
	if min(place, other) == 0 {
		return 0
	}
	return max(place, other)
}

// javaDayField chooses among the ways to place a day. The one that is completed last wins, and a
// week is complete only with a day of the week.
func (p *Pattern) javaDayField() field {
	if p.has(javaWeekYear) && p.place(javaWeekYear) > p.place(year, shortYear) {
		return javaWeek
	}
	best, latest := day, p.place(day)
	consider := func(f field, place int) {
		if place > latest || place == latest && place > 0 && p.place(f) > p.place(best) {
			best, latest = f, place
		}
	}
	consider(dayOfYear, p.place(dayOfYear))
	weeks := []field{weekOfMonth, weekdayInMonth, javaWeek}
	for _, f := range weeks {
		consider(f, p.placeOfBoth(p.place(f), dayName, isoWeekday))
	}
	if latest > 0 {
		return best
	}
	for _, f := range weeks {
		consider(f, p.place(f))
	}
	if latest == 0 && p.has(dayName, isoWeekday) {
		return weekdayInMonth
	}
	return best
}
