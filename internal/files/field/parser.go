// Package field turns the text of fields into typed columns, and infers the type that some text has.
package field

import (
	"bytes"
	"math"
	"strings"

	"mrq/internal/data/datepattern"
	"mrq/internal/data/int128"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/source"
)

// Parser reads the values of one column. It is not safe for concurrent use.
type Parser struct {
	Type types.Type
	source.ColumnFormat
	Markers    bool   // NA and its like are NULL
	Rounds     bool   // a fraction is rounded into an integer, as CAST does
	Collection string // separates an array's elements; if "", an array is in brackets

	CutNanoseconds bool // set once a value has had digits finer than the microseconds that a TIMESTAMP holds

	scratch []byte
	keyRows []int32
	kernel  kernelState
}

// NewParser returns the parser of one of t's stored columns.
func NewParser(t *source.Table, column int) Parser {
	return Parser{
		Type: t.Columns[column].Type, ColumnFormat: t.ColumnFormats[column],
		Markers: t.Options.Markers, Collection: t.Options.Collection,
	}
}

func setNull(dst *vector.Vector, row int) {
	dst.SetNull(row)
	switch dst.Type.Layout() {
	case types.Ints:
		dst.Ints[row] = 0
	case types.Floats:
		dst.Floats[row] = 0
	case types.Wides:
		dst.Wides[row] = int128.Int{}
	case types.Bytes, types.Lists:
		dst.Spans[row] = 0
	}
}

// Missing reports whether value, among numbers or dates, stands for NULL.
func Missing(value []byte, markers bool) bool {
	switch string(trim(value)) {
	case "":
		return true
	case "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "Null", "None", `\N`, "NaT":
		return markers
	}
	return false
}

// trim removes white space, the no-break kind included.
func trim(value []byte) []byte { return bytes.TrimSpace(value) }

// Set sets a row of dst, which has p's type, to value, and reports whether it could.
func (p *Parser) Set(dst *vector.Vector, row int, value []byte) (ok bool) {
	switch p.Type.Kind {
	case types.KindText, types.KindJSON:
		dst.SetText(row, value)
		return true
	case types.KindBlob:
		p.scratch, ok = lexical.AppendParsedBlob(p.scratch[:0], value)
		dst.SetText(row, p.scratch)
		return ok
	case types.KindArray:
		return p.setArray(dst, row, value)
	case types.KindStruct:
		return p.setStruct(dst, row, trim(value))
	case types.KindMap:
		return p.setMap(dst, row, trim(value))
	case types.KindBoolean:
		dst.Ints[row], ok = lexical.ParseBool(trim(value))
		return ok && (!p.Inferred || isBoolean(trim(value)))
	case types.KindDate:
		micros, clock, ok := parseTime(trim(value), p.DateFormat)
		dst.Ints[row] = lexical.DayOf(micros)
		return ok && micros%lexical.MicrosPerDay == 0 && (!clock || !p.Inferred)
	case types.KindTimestamp:
		dst.Ints[row], _, ok = parseTime(trim(value), p.DateFormat)
		p.CutNanoseconds = p.CutNanoseconds || ok && hasNanoseconds(value)
		return ok
	case types.KindInterval:
		dst.Ints[row], ok = lexical.ParseInterval(value)
		return ok
	case types.KindTime:
		dst.Ints[row], ok = lexical.ParseTime(value)
		return ok
	case types.KindTimestampTZ:
		dst.Ints[row], ok = p.parseInstant(trim(value))
		p.CutNanoseconds = p.CutNanoseconds || ok && hasNanoseconds(value)
		return ok
	case types.KindCalendarInterval:
		n, ok := lexical.ParseCalendarInterval(value)
		dst.Wides[row], _ = n.Pack()
		return ok
	case types.KindNull:
		return false
	}
	numeral, ok := p.plain(value)
	return ok && (!p.Inferred || classify(numeral).fits(p.Type)) && setNumber(dst, row, numeral, p.Rounds)
}

func (p *Parser) parseInstant(value []byte) (instant int64, ok bool) {
	if p.DateFormat != "" {
		if instant, _, ok = parseFormatted(value, p.DateFormat); ok && !strings.Contains(p.DateFormat, "%z") {
			instant = datepattern.InstantAt(p.Type.Zone(), instant)
		}
	}
	if !ok {
		return datepattern.ParseInstant(p.Type.Zone(), value)
	}
	return instant, true
}

func hasNanoseconds(timestamp []byte) bool {
	const microDigits = 6
	mark := bytes.LastIndexAny(timestamp, ".,")
	fraction := timestamp[mark+1:]
	return mark >= 0 && len(bytes.TrimRight(fraction[:digitRun(fraction)], "0")) > microDigits
}

// NoteLosses has the user told if p, which reads the named column, has changed any value.
func (p *Parser) NoteLosses(notes *source.Skipped, column string) {
	if p.CutNanoseconds {
		notes.NoteCutNanoseconds(column)
	}
}

func (p *Parser) plain(value []byte) (numeral []byte, ok bool) {
	p.scratch, ok = appendPlain(p.scratch[:0], trim(value), p.DecimalComma, p.Grouped)
	return p.scratch, ok
}

func setNumber(dst *vector.Vector, row int, numeral []byte, rounds bool) (ok bool) {
	switch dst.Type.Kind {
	case types.KindDouble:
		dst.Floats[row], ok = lexical.ParseFloat(numeral)
		return ok
	case types.KindFloat:
		dst.Floats[row], ok = lexical.ParseFloat32(numeral)
		return ok
	case types.KindBigInt: // 2.0 is an integer, but in a file 2.5 is never rounded into one
		whole, fit := lexical.ParseDecimal(numeral, types.MaxPrecision, 0)
		dst.Ints[row], ok = whole.Int64()
		return ok && (fit == lexical.Exact || rounds && fit != lexical.Invalid)
	}
	unscaled, fit := lexical.ParseDecimal(numeral, int(dst.Type.Precision), int(dst.Type.Scale))
	dst.SetUnscaled(row, unscaled)
	return fit != lexical.Invalid
}

// Wider returns the narrowest type that holds both p's values and value, which is not one of them.
func (p *Parser) Wider(value []byte) types.Type {
	if _, _, ok := parseTime(trim(value), p.DateFormat); ok && p.Type == types.Date {
		return types.Timestamp
	}
	if numeral, ok := p.plain(value); ok && p.Type == types.BigInt {
		return (classify(numeral) | smallInteger).narrowest()
	}
	return types.Text
}

func isBoolean(value []byte) bool {
	return bytes.EqualFold(value, []byte("true")) || bytes.EqualFold(value, []byte("false"))
}

// Append adds a row to dst, and returns it for the caller to set.
func Append(dst *vector.Vector) (row int) {
	row = dst.Len()
	dst.AppendValue(types.Value{})
	return row
}

// exactFloat is the largest integer up to which a DOUBLE holds every integer exactly.
const exactFloat = 1 << 53

var powersOfTen = func() (powers [19]int64) {
	for i := range powers {
		powers[i] = int64(math.Pow10(i))
	}
	return powers
}()
