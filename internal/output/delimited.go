package output

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"mrq/internal/types"
	"mrq/internal/vector"
)

// path is the code that spells a column. All but anyPath write in place, with no call that allocates.
type path uint8

const (
	anyPath path = iota
	intPath
	decimalPath
	textPath
)

type field struct {
	*vector.Vector
	path path
	end  byte // the delimiter, or after the last field a line feed
}

// delimited encodes RFC 4180 text.
type delimited struct {
	options
	fields             []field
	delimiters, quotes uint64 // the delimiter's first byte, and the quote, in each byte of a word
	scratch            []byte
}

func delimitedDocument(columns []types.Column, o options) document {
	newEncoder := func() Encoder { return newDelimited(columns, o) }
	if o.noHeader {
		return document{newEncoder: newEncoder}
	}
	names := make([]string, len(columns))
	speller := newDelimited(columns, o)
	for i, column := range columns {
		names[i] = string(speller.appendField(nil, []byte(column.Name)))
	}
	header := strings.Join(names, o.delimiter) + "\n"
	return document{newEncoder: newEncoder, header: header, empty: header}
}

func newDelimited(columns []types.Column, o options) *delimited {
	e := &delimited{options: o, delimiters: lowBits * uint64(o.delimiter[0]), quotes: lowBits * uint64(o.quote)}
	// The fast paths assume that no number needs quotes, and that no text could be read as NULL.
	ordinary := len(o.delimiter) == 1 && o.null == "" && !strings.ContainsAny(o.delimiter+string(o.quote), "-.0123456789")
	for _, column := range columns {
		f := field{end: o.delimiter[len(o.delimiter)-1]}
		if ordinary {
			f.path = pathOf(column.Type)
		}
		e.fields = append(e.fields, f)
	}
	e.fields[len(columns)-1].end = '\n'
	return e
}

func pathOf(t types.Type) path {
	narrowDecimal := t.Kind == types.KindDecimal && t.Layout() == types.Ints
	switch {
	case t == types.Text:
		return textPath
	case t == types.BigInt || narrowDecimal && t.Scale == 0:
		return intPath
	case narrowDecimal && int(t.Scale) < len(powersOfTen):
		return decimalPath
	}
	return anyPath
}

// fieldRoom is the most that a fast path writes to, with the byte that ends the field.
const fieldRoom = max(numberRoom, vector.WordText+1)

func (e *delimited) Append(dst []byte, b *vector.Batch) []byte {
	fields := e.fields
	for i, column := range b.Cols {
		fields[i].Vector = column
	}
	for row := range b.Rows {
		for i := range fields {
			f := &fields[i]
			if cap(dst)-len(dst) < fieldRoom {
				dst = slices.Grow(dst, max(len(dst), fieldRoom))
			}
			out := (*[fieldRoom]byte)(dst[len(dst):cap(dst)])
			length := -1
			switch {
			case f.IsNull(row):
			case f.path == intPath:
				if n := uint64(f.Ints[row]); n < eightDigits {
					word := digits(n)
					length = putDigits(out[:], word, significant(word))
				} else {
					length = putInt(out[:], int64(n))
				}
			case f.path == textPath:
				if span := f.Spans[row]; span.Len() > 0 && vector.HasWords(f.Bytes, span) {
					if lo, hi := vector.Words(f.Bytes, span); e.suspect(lo)|e.suspect(hi) == 0 {
						binary.LittleEndian.PutUint64(out[:], lo)
						binary.LittleEndian.PutUint64(out[8:], hi)
						length = span.Len()
					}
				}
			case f.path == decimalPath:
				length = putDecimal(out[:], f.Ints[row], int(f.Type.Scale))
			}
			if length < 0 {
				dst = e.appendValue(dst, f, row)
				continue
			}
			out[length] = f.end
			dst = dst[:len(dst)+length+1]
		}
	}
	return dst
}

// suspect is not zero if word may hold the delimiter, the quote or a line break. It tests for CR
// and LF at once, as bytes 8 to 15, so it also flags a few rare control characters.
func (e *delimited) suspect(word uint64) uint64 {
	return holds(word, e.delimiters) | holds(word, e.quotes) | holds(word&^(lowBits*7), lowBits*8)
}

// appendValue spells any value, and what ends its field.
func (e *delimited) appendValue(dst []byte, f *field, row int) []byte {
	switch {
	case f.IsNull(row):
		dst = append(dst, e.null...)
	case f.Type.Kind == types.KindText:
		dst = e.appendField(dst, f.Text(row))
	default:
		e.scratch = f.AppendText(e.scratch[:0], row)
		dst = e.appendField(dst, e.scratch)
	}
	if len(e.delimiter) > 1 && f.end != '\n' {
		return append(dst, e.delimiter...)
	}
	return append(dst, f.end)
}

func (e *delimited) appendField(dst, text []byte) []byte {
	if !e.needsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, e.quote)
	for {
		i := bytes.IndexByte(text, e.quote)
		if i < 0 {
			return append(append(dst, text...), e.quote)
		}
		dst, text = append(append(dst, text[:i+1]...), e.quote), text[i+1:]
	}
}

func (e *delimited) needsQuotes(text []byte) bool {
	if len(text) == 0 || string(text) == e.null {
		return true
	}
	for len(text) >= 8 && e.suspect(binary.LittleEndian.Uint64(text)) == 0 {
		text = text[8:]
	}
	for _, c := range text {
		if c == byte(e.delimiters) || c == e.quote || c == '\n' || c == '\r' {
			return true
		}
	}
	return false
}
