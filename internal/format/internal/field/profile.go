package field

import (
	"bytes"
	"math/bits"

	"mrq/internal/source"
)

// numberStyle is a way to spell numbers.
type numberStyle uint8

const (
	withComma numberStyle = 1 << iota // for the decimal mark
	withGroups
	numberStyles = 4
)

// Profile gathers what a column's values could all be.
type Profile struct {
	options *source.Options

	values     int // that are not missing
	numbers    [numberStyles]numberKinds
	point      []byte // the first value with a point
	comma      []byte // and with a comma
	notBoolean bool

	notTime    bool
	clock      bool
	formatted  []byte // the first date that is not ISO 8601
	ruledOut   uint32 // a bit for each of dateFormats
	notStated  bool   // a value is not in the stated date_format
	twoWayDate bool   // a date has its day and month both up to 12, and different

	scratch []byte
}

// NewProfile returns the profile of no values, to be read under the given options.
func NewProfile(options *source.Options) *Profile { return &Profile{options: options} }

// IsText reports whether the values so far can only be text, so that more would tell nothing.
func (p *Profile) IsText() bool {
	return p.notBoolean && p.notTime && p.numbers[0]&p.numbers[1]&p.numbers[2]&p.numbers[3]&notNumber != 0
}

// Add takes in one value.
func (p *Profile) Add(value []byte) {
	if value = trim(value); p.IsText() || Missing(value, p.options.Markers) {
		return
	}
	p.values++
	p.notBoolean = p.notBoolean || !isBoolean(value)
	p.addNumber(value)
	if !p.notTime {
		p.addTime(value)
	}
}

func (p *Profile) addNumber(value []byte) {
	if n := len(value); digitRun(value) == n {
		kind := smallInteger
		if n > 15 || value[0] == '0' {
			kind = classify(value)
		}
		for style := range p.numbers {
			p.numbers[style] |= kind
		}
		return
	}
	for style := range numberStyle(numberStyles) {
		if p.numbers[style]&notNumber != 0 {
			continue
		}
		var ok bool
		if p.scratch, ok = appendPlain(p.scratch[:0], value, style&withComma != 0, style&withGroups != 0); ok {
			p.numbers[style] |= classify(p.scratch)
		} else {
			p.numbers[style] |= notNumber
		}
	}
	if p.point == nil && bytes.IndexByte(value, '.') >= 0 {
		p.point = bytes.Clone(value)
	}
	if p.comma == nil && bytes.IndexByte(value, ',') >= 0 {
		p.comma = bytes.Clone(value)
	}
}

func (p *Profile) addTime(value []byte) {
	stated := p.options.DateFormat
	if stated != "" && !p.notStated {
		_, clock, ok := parseTime(value, stated)
		p.clock, p.notStated = p.clock || clock, !ok
	}
	if _, clock, ok := parseTime(value, ""); ok {
		p.clock = p.clock || clock
		return
	}
	if p.formatted == nil {
		p.formatted = bytes.Clone(value)
	}
	var first int64
	matches := 0
	for i, format := range dateFormats {
		if p.ruledOut>>i&1 != 0 {
			continue
		}
		micros, clock, ok := parseFormatted(value, format)
		// 1.2.10 is more likely a version than a date.
		if !ok || format == "%d.%m.%y" && (value[2] != '.' || value[5] != '.') {
			p.ruledOut |= 1 << i
			continue
		}
		if matches++; matches == 1 {
			first = micros
		} else if micros != first && !p.twoWayDate {
			p.twoWayDate, p.formatted = true, bytes.Clone(value)
		}
		p.clock = p.clock || clock
	}
	p.notTime = matches == 0 && (stated == "" || p.notStated)
}

// formats lists the inferred date formats that every value fits.
func (p *Profile) formats() (formats []string) {
	for left := ^p.ruledOut & (1<<len(dateFormats) - 1); left != 0 && !p.notTime; left &= left - 1 {
		formats = append(formats, dateFormats[bits.TrailingZeros32(left)])
	}
	return formats
}

// style returns the plainest style, with the given decimal mark, in which every value is a number.
func (p *Profile) style(mark numberStyle) (numberStyle, bool) {
	for _, style := range [...]numberStyle{mark, mark | withGroups} {
		if kinds := p.numbers[style]; kinds&notNumber == 0 {
			return style, kinds != notFinite // Nan alone is a name
		}
	}
	return mark, false
}

// IsData reports whether value reads as a number, a code of digits, a date or a boolean, and so
// not as the name of a column.
func IsData(value []byte, options *source.Options) bool {
	if value = trim(value); len(value) > 0 && digitRun(value[1:]) == len(value)-1 &&
		(digitRun(value) > 0 || value[0] == '+' && len(value) > 1) {
		return true
	}
	p := Profile{options: options}
	p.Add(value)
	return p.values > 0 && !p.IsText() && p.numbers[0] != notFinite
}
