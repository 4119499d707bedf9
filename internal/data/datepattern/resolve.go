package datepattern

import (
	"time"

	"mrq/internal/data/lexical"
)

const (
	secondsPerDay = 86400
	isoSunday     = 7
)

// resolve makes a time of the fields that have been read.
func (p *Pattern) resolve(r *reading) (micros int64, ok bool) {
	days, dayExists := p.resolveDay(r)
	clock, clockExists := p.resolveClock(r)
	seconds := days*secondsPerDay + clock
	if seconds < lexical.MinDate*secondsPerDay || seconds >= (lexical.MaxDate+2)*secondsPerDay {
		return 0, false
	}
	if r.zone != nil {
		seconds -= r.zone.offsetNear(seconds)
	}
	micros = (seconds-int64(r.values[offset]))*lexical.MicrosPerSecond + int64(r.values[fraction]/1000)
	return micros, (dayExists && clockExists || !r.strict) && lexical.ValidTimestamp(micros)
}

// resolveClock returns the seconds since midnight, and whether every field is in its range.
func (p *Pattern) resolveClock(r *reading) (seconds int64, exists bool) {
	v := &r.values
	hours := v[hour]
	switch {
	case p.byHalves:
		hours = v[clockHour] + 12*max(v[meridiem], 0)
	case !p.lenient && v[meridiem] >= 0 && hours <= 12:
		hours = hours%12 + 12*v[meridiem]
	}
	exists = v[clockHour] < 12 && hours < 24 && v[minute] < 60 && v[second] < 60
	return int64(hours)*3600 + int64(v[minute])*60 + int64(v[second]), exists
}

// resolveDay returns a DATE, and whether every field is in its range.
func (p *Pattern) resolveDay(r *reading) (days int64, exists bool) {
	if !r.shortYear {
		return p.dayIn(r.values[year], r)
	}
	first, _, _ := lexical.Civil(p.century)
	full := first + (r.values[year]-first%100+100)%100
	days, exists = p.dayIn(full, r)
	if full == first && days < p.century && p.lenient {
		return p.dayIn(full+100, r)
	}
	return days, exists
}

func (p *Pattern) dayIn(year int, r *reading) (days int64, exists bool) {
	v := &r.values
	if p.dayBy == day {
		if days, exists = lexical.Days(year, v[month], v[day]); exists {
			return days, true
		}
		return firstOf(year, v[month]) + int64(v[day]) - 1, false
	}
	if p.dayBy == isoWeek {
		days = firstISOMonday(year) + int64(v[isoWeek]-1)*7 + int64(v[isoWeekday]-1)
		inYear := firstISOMonday(year) <= days && days < firstISOMonday(year+1)
		return days, inYear && 1 <= v[isoWeekday] && v[isoWeekday] <= isoSunday
	}
	// The day is counted from the start of a year or of a month, and must fall before its end.
	start, end, weekday := firstOf(year, 1), firstOf(year+1, 1), int64(v[isoWeekday]%7)
	if p.dayBy == weekOfMonth || p.dayBy == weekdayInMonth {
		start, end = firstOf(year, v[month]), firstOf(year, v[month]+1)
	}
	weeks := int64(v[p.dayBy]-1) * 7
	switch p.dayBy {
	case dayOfYear:
		days = start + int64(v[dayOfYear]) - 1
	case weekdayInMonth:
		days = start + (weekday-weekdayOf(start)+7)%7 + weeks
	default:
		start -= weekdayOf(start) // the first week is the one, from Sunday, that has the first day
		days = start + weekday + weeks
	}
	return days, start <= days && days < end && 1 <= v[month] && v[month] <= 12 && v[isoWeekday] <= 7
}

// firstOf is the DATE on which a month starts. A month past its range carries into the year.
func firstOf(year, month int) int64 {
	return time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
}

// firstISOMonday is the DATE on which the first ISO week of a year starts. That week has the 4th of January.
func firstISOMonday(year int) int64 {
	fourth := firstOf(year, 1) + 3
	return fourth - (weekdayOf(fourth)+6)%7
}

// weekdayOf counts from 0 for Sunday.
func weekdayOf(days int64) int64 {
	const thursday = 4 // as 1970-01-01 was
	return (days%7 + 7 + thursday) % 7
}
