package shuffle

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/klauspost/compress/s2"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/lanes"
)

// A packed partition is a series of blocks: a length, then rows a column at a time. Integers and the lengths of texts
// keep only the bytes in which they differ. That about halves most rows, and takes less time than the system would to
// supply the pages that it saves. In a file or a packet, the rows of each block are compressed as well.
const (
	lengthBytes = 8
	blockBytes  = 256 << 10 // the size aimed for where rows are wide
	readAhead   = 64 << 10
	wordSlack   = 32 // lets whole words be read and written past the last value
)

// reinterpreted returns the memory of a slice as items of another type of the same size.
func reinterpreted[To, From bool | uint8 | int64 | float64](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

type encoder struct {
	packed, compressed []byte
	ints               []int64
}

// blocks adds rows to e.packed. They must have been appended, so that what their spans cover is in one piece.
func (e *encoder) blocks(rows *vector.Batch) {
	blockRows := int(max(min(int64(rows.Rows)*blockBytes/(rows.Used()+1), vector.BatchRows), 1))
	for from := 0; from < rows.Rows; from += blockRows {
		e.block(rows, from, min(from+blockRows, rows.Rows))
	}
}

func (e *encoder) block(rows *vector.Batch, from, to int) {
	start := len(e.packed)
	e.packed = binary.AppendUvarint(vector.Extended(e.packed, lengthBytes), uint64(to-from))
	var view vector.Vector
	for _, col := range rows.Cols {
		view.View(col, from, to)
		e.column(&view)
	}
	binary.LittleEndian.PutUint64(e.packed[start:], uint64(len(e.packed)-start-lengthBytes))
}

// compress adds packed blocks to e.compressed.
func (e *encoder) compress(blocks []byte) {
	for len(blocks) > 0 {
		rows := firstBlock(blocks)
		blocks = blocks[lengthBytes+len(rows):]
		at := len(e.compressed) + lengthBytes
		e.compressed = slices.Grow(e.compressed, lengthBytes+s2.MaxEncodedLen(len(rows)))
		size := len(s2.Encode(e.compressed[at:cap(e.compressed)], rows))
		e.compressed = binary.LittleEndian.AppendUint64(e.compressed, uint64(size))[:at+size]
	}
}

// compressedBlocks returns rows as they go in a packet, valid until the next call.
func (e *encoder) compressedBlocks(rows *vector.Batch) []byte {
	e.packed, e.compressed = e.packed[:0], e.compressed[:0]
	e.blocks(rows)
	e.compress(e.packed)
	return e.compressed
}

// firstBlock returns the rows of the first of some blocks.
func firstBlock(blocks []byte) []byte {
	return blocks[lengthBytes:][:binary.LittleEndian.Uint64(blocks)]
}

func (e *encoder) column(v *vector.Vector) {
	nulls := v.Nulls
	if !slices.Contains(nulls, true) {
		nulls = nil
	}
	e.packed = append(binary.AppendUvarint(e.packed, uint64(len(nulls))), reinterpreted[uint8](nulls)...)
	e.ints = vector.Sized(e.ints, v.Len())
	switch ints := e.ints; v.Type.Layout() {
	case types.Ints:
		e.pack(v.Ints)
	case types.Floats:
		e.pack(reinterpreted[int64](v.Floats))
	case types.Wides:
		for i, n := range v.Wides {
			ints[i] = int64(n.Lo)
		}
		e.pack(ints)
		for i, n := range v.Wides {
			ints[i] = n.Hi
		}
		e.pack(ints)
	case types.Bytes, types.Lists:
		for i, span := range v.Spans {
			ints[i] = int64(span.Len())
		}
		e.pack(ints)
		e.covered(v)
	}
}

// covered adds the texts or the elements that v's spans cover.
func (e *encoder) covered(v *vector.Vector) {
	start, end := 0, 0
	if v.Len() > 0 {
		start, end = v.Spans[0].Start(), v.Spans[v.Len()-1].End()
	}
	if len(v.Children) == 0 {
		e.packed = append(e.packed, v.Bytes[start:end]...)
	}
	for _, child := range v.Children {
		var view vector.Vector
		view.View(child, start, end)
		e.column(&view)
	}
}

func (e *encoder) pack(values []int64) {
	if len(values) == 0 {
		return
	}
	least, greatest := lanes.Bounds(values, nil)
	width := (bits.Len64(uint64(greatest-least)) + 7) / 8
	e.packed = append(binary.LittleEndian.AppendUint64(e.packed, uint64(least)), byte(width))
	at := len(e.packed)
	e.packed = vector.Extended(e.packed, len(values)*width+wordSlack)[:at+len(values)*width]
	lanes.Narrow(e.packed[at:], values, least, width)
}

type decoder struct {
	compressed, packed, rest []byte
	ints                     []int64
	batch                    *vector.Batch
}

// read decodes the compressed block at an offset, and returns its size in the file.
func (d *decoder) read(file blockReader, at, end int64, columns []types.Type) (*vector.Batch, int64, error) {
	d.compressed = vector.Sized(d.compressed, int(min(end-at, readAhead)))
	if err := file.read(d.compressed, at); err != nil {
		return nil, 0, err
	}
	size := lengthBytes + int(min(binary.LittleEndian.Uint64(d.compressed), uint64(end-at)))
	if had := len(d.compressed); size > had {
		d.compressed = vector.Extended(d.compressed, size-had)
		if err := file.read(d.compressed[had:], at+int64(had)); err != nil {
			return nil, 0, err
		}
	}
	block := d.compressed[lengthBytes:size]
	packedSize, err := s2.DecodedLen(block)
	if err == nil {
		d.packed = vector.Sized(d.packed, packedSize+wordSlack)
		block, err = s2.Decode(d.packed, block)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("rows that were spilled to temp_dir, or shuffled, are damaged: %w", err)
	}
	return d.unpackBlock(block, columns), int64(size), nil
}

// unpackBlock returns the rows of a block, which must have wordSlack after it. They borrow its texts.
func (d *decoder) unpackBlock(block []byte, columns []types.Type) *vector.Batch {
	if d.batch == nil || len(d.batch.Cols) != len(columns) {
		d.batch = vector.NewBatch(columns)
	}
	d.rest = block
	d.batch.Rows = d.count()
	for _, col := range d.batch.Cols {
		d.column(col, d.batch.Rows)
	}
	return d.batch
}

func (d *decoder) count() int {
	n, size := binary.Uvarint(d.rest)
	d.rest = d.rest[size:]
	return int(n)
}

func (d *decoder) take(size int) []byte {
	taken := d.rest[:size]
	d.rest = d.rest[size:]
	return taken
}

func (d *decoder) column(v *vector.Vector, rows int) {
	v.Resize(rows)
	v.Nulls = append(v.Nulls, reinterpreted[bool](d.take(d.count()))...)
	d.ints = vector.Sized(d.ints, rows)
	switch v.Type.Layout() {
	case types.Ints:
		d.unpack(v.Ints)
	case types.Floats:
		d.unpack(reinterpreted[int64](v.Floats))
	case types.Wides:
		for i, n := range d.unpack(d.ints) {
			v.Wides[i] = int128.Int{Lo: uint64(n)}
		}
		for i, n := range d.unpack(d.ints) {
			v.Wides[i].Hi = n
		}
	case types.Bytes, types.Lists:
		spans, total := v.Spans[:rows], 0
		for i, length := range d.unpack(d.ints)[:rows] {
			spans[i] = vector.NewSpan(total, int(length))
			total += int(length)
		}
		for _, child := range v.Children {
			d.column(child, total)
		}
		if len(v.Children) == 0 {
			v.Borrow(d.rest)
			d.take(total)
		}
	}
}

// unpack fills values, and returns them.
func (d *decoder) unpack(values []int64) []int64 {
	if len(values) > 0 {
		least := int64(binary.LittleEndian.Uint64(d.take(8)))
		width := int(d.take(1)[0])
		lanes.Widen(values, d.take(len(values)*width), least, width)
	}
	return values
}
