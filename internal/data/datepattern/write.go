package datepattern

import (
	"strconv"
	"strings"
	"time"

	"mrq/internal/data/lexical"
)

// Append spells a time. One that has no zone is in time.UTC itself.
func (p *Pattern) Append(dst []byte, t time.Time) []byte {
	for _, it := range p.items {
		switch it.field {
		case literal, era:
			dst = append(dst, it.text...)
		case offset, zoneID:
			dst = it.appendZone(dst, t)
		case monthName:
			dst = it.appendName(dst, t.Month().String())
		case dayName:
			dst = it.appendName(dst, t.Weekday().String())
		case meridiem:
			dst = item{recase: it.recase}.appendName(dst, meridiems[t.Hour()/12])
		case fraction:
			dst = appendNumber(dst, t.Nanosecond(), 9)[:len(dst)+min(it.width, 9)]
		default:
			dst = appendNumber(dst, it.number(t), it.width)
		}
	}
	return dst
}

var meridiems = []string{"AM", "PM"}

func (it item) appendName(dst []byte, name string) []byte {
	if it.width > 0 {
		name = name[:it.width]
	}
	if it.recase != nil {
		name = strings.Map(it.recase, name)
	}
	dst = append(dst, name...)
	for range it.padded - len(name) {
		dst = append(dst, ' ')
	}
	return dst
}

func appendNumber(dst []byte, n, width int) []byte {
	for rest := n; rest >= 10; rest /= 10 {
		width--
	}
	for ; width > 1; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func (it item) number(t time.Time) int {
	switch it.field {
	case year:
		return t.Year()
	case shortYear:
		return t.Year() % 100
	case quarter:
		return int(t.Month()+2) / 3
	case month:
		return int(t.Month())
	case day:
		return t.Day()
	case dayOfYear:
		return t.YearDay()
	case hour:
		return t.Hour()
	case clockHour:
		return (t.Hour()+11)%12 + 1
	case hourFromOne:
		return (t.Hour()+23)%24 + 1
	case clockHourFromZero:
		return t.Hour() % 12
	case weekdayInMonth:
		return (t.Day() + 6) / 7
	case minute:
		return t.Minute()
	case second:
		return t.Second()
	}
	return it.weekNumber(t)
}

func (it item) weekNumber(t time.Time) int {
	sinceSunday := int(t.Weekday())
	sinceMonday := (sinceSunday + 6) % 7
	// Java's weeks, in the United States, end on Saturday and belong to the year in which they do.
	saturday := t.AddDate(0, 0, 6-sinceSunday)
	switch year, week := t.ISOWeek(); it.field {
	case weekday:
		return sinceSunday
	case isoWeekday:
		return sinceMonday + 1
	case isoWeek:
		return week
	case isoYear:
		return year
	case sundayWeek:
		return (t.YearDay() + 6 - sinceSunday) / 7
	case mondayWeek:
		return (t.YearDay() + 6 - sinceMonday) / 7
	case weekOfMonth:
		return (t.Day() + 12 - sinceSunday) / 7
	case javaWeek:
		return (saturday.YearDay() + 6) / 7
	}
	if it.width == 2 {
		return saturday.Year() % 100
	}
	return saturday.Year()
}

// appendZone spells the zone of a time. The item's text, which is how it spells UTC, tells its style.
func (it item) appendZone(dst []byte, t time.Time) []byte {
	name, seconds := t.Zone()
	switch {
	case t.Location() == time.UTC, seconds == 0 && it.text == "Z":
		return append(dst, it.text...)
	case it.text == "+00":
		return lexical.AppendOffset(dst, seconds)
	case it.text == "UTC":
		return append(dst, name...)
	case it.text == "Z" && it.width == 1:
		return t.AppendFormat(dst, "-07")
	case it.text == "Z" && it.width > 2:
		return t.AppendFormat(dst, "-07:00")
	case it.text == "Z", it.text == "+0000":
		return t.AppendFormat(dst, "-0700")
	}
	return append(dst, t.Location().String()...)
}
