package delimited

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/encode"
	"mrq/internal/machine/avx2"
)

// rowEncoder encodes RFC 4180 text, in two passes over each run of rows. The first spells short
// values into cells, a column at a time, in loops where no step waits for the one before. The second
// strings the cells together, and spells the values that got none. That beats
// spelling each value at the end of the last, whose place is known only once that one is done.
type rowEncoder struct {
	encode.Options
	delimiters, quotes uint64 // the delimiter's first byte, and the quote, in each byte of a word
	cells              []cell // row by row
	plain              bool   // both are ASCII, no number can need quotes, and no text be taken for NULL
	lone               bool   // a file of one column shows no delimiter, so any in its text could pass for it
	scratch            []byte
}

// cell is a value with the delimiter or line feed that comes before it. It is copied whole,
// whatever its length, and the next cell overwrites the excess.
type cell [cellSize]byte

const (
	cellSize = 32
	lengthAt = cellSize - 1 // holds the length of the value, or 0 if it is not here
	runCells = 512          // few enough to stay in the first-level cache
)

// TSVDocument is CSVDocument, with a tab as the default delimiter.
func TSVDocument(columns []types.Column, o encode.Options) encode.Document {
	o.Delimiter = cmp.Or(o.Delimiter, "\t")
	return CSVDocument(columns, o)
}

// CSVDocument writes a header and rows as RFC 4180 has them.
func CSVDocument(columns []types.Column, o encode.Options) encode.Document {
	o.Delimiter, o.Quote = cmp.Or(o.Delimiter, ","), cmp.Or(o.Quote, '"')
	if o.Excel {
		return excelDocument(columns, o)
	}
	newEncoder := func() encode.Encoder { return newRowEncoder(columns, o) }
	if o.NoHeader {
		return encode.Document{NewEncoder: newEncoder}
	}
	names := make([]string, len(columns))
	fields := newRowEncoder(columns, o)
	for i, column := range columns {
		name := []byte(column.Name)
		// The quotes tell a reader that a row with numbers in it is a header.
		if _, isNumber := lexical.ScanNumeral(name); isNumber && o.ToFile {
			names[i] = string(fields.appendQuoted(nil, name))
		} else {
			names[i] = string(fields.appendField(nil, name))
		}
	}
	header := strings.Join(names, o.Delimiter) + "\n"
	return encode.Document{NewEncoder: newEncoder, Header: header, Empty: header}
}

func newRowEncoder(columns []types.Column, o encode.Options) *rowEncoder {
	e := &rowEncoder{
		Options: o, delimiters: lowBits * uint64(o.Delimiter[0]), quotes: lowBits * uint64(o.Quote),
		cells: make([]cell, max(runCells/len(columns), 1)*len(columns)),
		plain: len(o.Delimiter) == 1 && o.Delimiter[0]|o.Quote < utf8.RuneSelf && o.Null == "" &&
			!strings.ContainsAny(o.Delimiter+string(o.Quote), "-.0123456789"),
	}
	// With no header, one column is how plain lines are written, and they stay as they are.
	e.lone = o.ToFile && len(columns) == 1 && !o.NoHeader
	e.plain = e.plain && (!e.lone || columns[0].Type != types.Text)
	for i := range e.cells {
		e.cells[i][0] = o.Delimiter[0]
		if i%len(columns) == 0 {
			e.cells[i][0] = '\n'
		}
	}
	return e
}

func (e *rowEncoder) Append(dst []byte, b *vector.Batch) []byte {
	width := len(b.Cols)
	for from, to := 0, 0; from < b.Rows; from = to {
		to = min(from+len(e.cells)/width, b.Rows)
		if e.plain {
			for i, column := range b.Cols {
				e.fill(e.cells[i:], width, column, from, to)
			}
		}
		dst = e.join(dst, e.cells[:(to-from)*width], b, from)
	}
	return dst
}

// fill spells those of rows [from, to) of v that it can do quickly, into cells that are stride apart.
func (e *rowEncoder) fill(cells []cell, stride int, v *vector.Vector, from, to int) {
	narrowDecimal := v.Type.Kind == types.KindDecimal && v.Type.Layout() == types.Ints
	switch scale := int(v.Type.Scale); {
	case v.Type == types.Text:
		e.fillTexts(cells, stride, v.Bytes, v.Spans[from:to])
	case v.Type == types.BigInt || narrowDecimal && scale == 0:
		fillInts(cells, stride, v.Ints[from:to])
	case narrowDecimal && scale < len(powersOfTen):
		for i, n := range v.Ints[from:to] {
			c := &cells[i*stride]
			c[lengthAt] = uint8(putDecimal(c[1:], n, scale))
		}
	}
	for row := from; row < min(to, len(v.Nulls)); row++ {
		if v.Nulls[row] {
			cells[(row-from)*stride][lengthAt] = 0
		}
	}
}

func fillInts(cells []cell, stride int, ints []int64) {
	for i, n := range ints {
		if c := &cells[i*stride]; uint64(n) < eightDigits {
			word := digits(uint64(n))
			c[lengthAt] = uint8(putDigits(c[1:], word, significant(word)))
		} else {
			c[lengthAt] = uint8(putInt(c[1:], n))
		}
	}
}

func (e *rowEncoder) fillTexts(cells []cell, stride int, text []byte, spans []vector.Span) {
	if avx2.Enabled {
		_ = cells[(len(spans)-1)*stride]
		fillPlainTexts(cells, stride, text, spans, e.Delimiter[0], e.Quote)
		return
	}
	for i, span := range spans {
		c := &cells[i*stride]
		c[lengthAt] = 0
		if !vector.HasWords(text, span) {
			continue
		}
		lo, hi := vector.Words(text, span)
		binary.LittleEndian.PutUint64(c[1:], lo)
		binary.LittleEndian.PutUint64(c[9:], hi)
		if e.suspect(lo)|e.suspect(hi) == 0 {
			c[lengthAt] = uint8(span.Len())
		}
	}
}

// join appends the rows of b that begin at from, whose cells are given.
func (e *rowEncoder) join(dst []byte, cells []cell, b *vector.Batch, from int) []byte {
	width := uint32(len(b.Cols))
	for i := 0; i < len(cells); {
		// The first value also comes this way, since no line feed goes before it.
		row, column := uint32(i)/width, uint32(i)%width
		if column > 0 {
			dst = append(dst, e.Delimiter...)
		} else if row > 0 {
			dst = append(dst, '\n')
		}
		dst = e.appendValue(dst, b.Cols[column], from+int(row))
		i++

		dst = slices.Grow(dst, (len(cells)-i)*cellSize)
		copied, length := copyCells(dst[len(dst):cap(dst)], cells[i:])
		dst, i = dst[:len(dst)+length], i+copied
	}
	return append(dst, '\n')
}

// copyCells copies to out up to the first cell that is empty, and counts the cells and the bytes.
// On its own, its loop keeps every variable in a register.
//
//go:noinline
func copyCells(out []byte, cells []cell) (copied, length int) {
	type half [cellSize / 2]byte
	for ; copied < len(cells) && cells[copied][lengthAt] > 0; copied++ {
		// In halves, since the compiler moves anything larger through the stack.
		c, to := &cells[copied], (*cell)(out[length:length+cellSize])
		length += 1 + int(c[lengthAt])
		*(*half)(to[:]) = *(*half)(c[:])
		*(*half)(to[cellSize/2:]) = *(*half)(c[cellSize/2:])
	}
	return copied, length
}

// suspect is not zero if word may hold the delimiter, the quote, a backslash or a line break. It tests for CR
// and LF at once, as bytes 8 to 15, so it also flags a few rare control characters.
func (e *rowEncoder) suspect(word uint64) uint64 {
	breaks := word&^(lowBits*7) ^ lowBits*8
	// A byte that matched is now zero, and only zero borrows from its high bit.
	return ((word ^ e.delimiters - lowBits) | (word ^ e.quotes - lowBits) | (word ^ lowBits*'\\' - lowBits) | (breaks - lowBits)) &^ word & highBits
}

func (e *rowEncoder) appendValue(dst []byte, v *vector.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, e.Null...)
	case v.Type.Kind == types.KindText:
		return e.appendField(dst, v.Text(row))
	}
	e.scratch = v.AppendText(e.scratch[:0], row)
	return e.appendField(dst, e.scratch)
}

func (e *rowEncoder) appendField(dst, text []byte) []byte {
	if !e.needsQuotes(text) {
		return append(dst, text...)
	}
	return e.appendQuoted(dst, text)
}

func (e *rowEncoder) appendQuoted(dst, text []byte) []byte {
	dst = append(dst, e.Quote)
	for {
		i := bytes.IndexByte(text, e.Quote)
		if i < 0 {
			return append(append(dst, text...), e.Quote)
		}
		dst, text = append(append(dst, text[:i+1]...), e.Quote), text[i+1:]
	}
}

func (e *rowEncoder) needsQuotes(text []byte) bool {
	// Unquoted, \N is NULL to Hadoop's tools, and to mrq in a file that may be theirs.
	if len(text) == 0 || string(text) == e.Null || string(text) == `\N` ||
		e.lone && bytes.ContainsAny(text, ",;|\t\x01") {
		return true
	}
	for e.plain && len(text) >= 8 && e.suspect(binary.LittleEndian.Uint64(text)) == 0 {
		text = text[8:]
	}
	for _, c := range text {
		if c == byte(e.delimiters) || c == e.Quote || c == '\n' || c == '\r' {
			return true
		}
	}
	return false
}
