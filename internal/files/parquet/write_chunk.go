package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

const (
	pageRows = 1 << 14
	// longestStatistic keeps long texts out of the footer.
	longestStatistic = 256
)

// chunkEncoder encodes one leaf of a row group, keeping its memory from one group to the next.
type chunkEncoder struct {
	position
	physical format.Type
	length   int // of a fixed-length value
	codec    pageCodec

	declared  types.Column
	isHives   bool
	isAncient bool // a date is so early that Hive's calendar has to be named

	out  []byte
	meta format.ColumnMetaData // with offsets from the start of out

	shredder
	words   []int32 // the dictionary, as rows of leaf
	indexes []int32 // into it, for each of rows; empty if there is no dictionary

	page, packed []byte
}

// pageEnd counts the entries and the values up to the end of a page.
type pageEnd struct{ entries, values int }

func (e *chunkEncoder) encode(group *vector.Batch) error {
	e.out = e.out[:0]
	e.shred(group.Cols[e.route[0]], e.route[1:])
	if e.physical == format.ByteArray && e.leaf.Type.Layout() != types.Bytes {
		e.leaf = e.leaf.Spelled()
	}
	if e.isHives {
		if err := e.fitToHive(); err != nil {
			return err
		}
	}
	hasDictionary := e.buildDictionary()
	e.meta = format.ColumnMetaData{
		Type: e.physical, PathInSchema: e.path, Codec: e.codec.id, NumValues: int64(len(e.defs)),
		Encoding: []format.Encoding{format.Plain, format.RLE}, Statistics: e.statistics(),
	}
	if hasDictionary {
		header := format.PageHeader{Type: format.DictionaryPage}
		header.DictionaryPageHeader.Set(format.DictionaryPageHeader{NumValues: int32(len(e.words)),
			Encoding: format.Plain})
		if err := e.addPage(&header, e.appendPlain(e.page[:0], e.words)); err != nil {
			return err
		}
		e.meta.DataPageOffset, e.meta.Encoding = int64(len(e.out)), append(e.meta.Encoding, format.RLEDictionary)
	}
	for start := (pageEnd{}); start.entries < len(e.defs); {
		end := e.endOfPage(start)
		if err := e.addDataPage(start, end); err != nil {
			return err
		}
		start = end
	}
	e.meta.TotalCompressedSize = int64(len(e.out))
	return nil
}

// endOfPage ends a page after pageRows rows, since some readers need each row to be on one page.
func (e *chunkEncoder) endOfPage(start pageEnd) pageEnd {
	length, _ := lengthOfRows(e.reps[start.entries:], pageRows)
	defs := e.defs[start.entries:][:length]
	return pageEnd{start.entries + length, start.values + bytes.Count(defs, []byte{e.defined})}
}

func (e *chunkEncoder) statistics() format.Statistics {
	stats := format.Statistics{NullCount: int64(len(e.defs) - len(e.rows))}
	// Parquet gives neither INT96 nor NaN a place in an order.
	if len(e.rows) == 0 || e.physical == format.Int96 || slices.ContainsFunc(e.leaf.Floats, math.IsNaN) {
		return stats
	}
	rows := e.rows
	if len(e.indexes) > 0 {
		rows = e.words // which have every value, and are fewer
	}
	leastRow, mostRow := extremes(e.leaf, rows)
	least, most := e.appendPlain(nil, []int32{leastRow}), e.appendPlain(nil, []int32{mostRow})
	if e.physical == format.ByteArray {
		least, most = least[4:], most[4:]
	}
	if len(least) <= longestStatistic && len(most) <= longestStatistic {
		stats.MinValue, stats.MaxValue = least, most
	}
	return stats
}

// extremes returns the rows with the least and the greatest value, among some that are not NULL.
func extremes(v *vector.Vector, rows []int32) (least, most int32) {
	if v.Type.Layout() != types.Ints {
		order := func(a, b int32) int { return vector.Compare(v, int(a), v, int(b)) }
		return slices.MinFunc(rows, order), slices.MaxFunc(rows, order)
	}
	least, most = rows[0], rows[0]
	for _, row := range rows {
		if v.Ints[row] < v.Ints[least] {
			least = row
		} else if v.Ints[row] > v.Ints[most] {
			most = row
		}
	}
	return least, most
}

// buildDictionary reports whether the values repeat enough for a dictionary to pay.
func (e *chunkEncoder) buildDictionary() bool {
	switch e.words, e.indexes = e.words[:0], e.indexes[:0]; e.physical {
	case format.ByteArray:
		seen := map[string]int32{}
		return e.index(func(row, next int32) int32 {
			index, ok := seen[string(e.leaf.Text(int(row)))]
			if !ok {
				index, seen[string(e.leaf.Text(int(row)))] = next, next
			}
			return index
		})
	case format.Int32, format.Int64:
		seen := map[int64]int32{}
		return e.index(func(row, next int32) int32 {
			index, ok := seen[e.leaf.Ints[row]]
			if !ok {
				index, seen[e.leaf.Ints[row]] = next, next
			}
			return index
		})
	}
	return false
}

// index numbers the values, with a function that gives a new one the number next.
func (e *chunkEncoder) index(number func(row, next int32) int32) bool {
	for _, row := range e.rows {
		index := number(row, int32(len(e.words)))
		e.indexes = append(e.indexes, index)
		if int(index) == len(e.words) {
			if e.words = append(e.words, row); len(e.words) > len(e.rows)/8 {
				e.indexes = e.indexes[:0]
				break
			}
		}
	}
	return len(e.indexes) > 0
}

func (e *chunkEncoder) addDataPage(start, end pageEnd) error {
	page := e.page[:0]
	if e.repeat > 0 {
		page = appendLevels(page, e.reps[start.entries:end.entries], e.repeat)
	}
	page = appendLevels(page, e.defs[start.entries:end.entries], e.defined)
	header := format.DataPageHeader{
		NumValues: int32(end.entries - start.entries), Encoding: format.Plain,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	}
	if len(e.indexes) > 0 {
		width := max(bits.Len(uint(len(e.words)-1)), 1)
		header.Encoding, page = format.RLEDictionary, appendRuns(append(page, byte(width)),
			e.indexes[start.values:end.values], width)
	} else {
		page = e.appendPlain(page, e.rows[start.values:end.values])
	}
	return e.addPage(&format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)}, page)
}

func (e *chunkEncoder) addPage(header *format.PageHeader, page []byte) error {
	if len(page) > 1<<30 {
		return errors.New("the rows are too large for a page of Parquet")
	}
	e.page, e.packed = page, e.codec.compress(e.packed, page)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(page)), int32(len(e.packed))
	header.CRC = int32(crc32.ChecksumIEEE(e.packed))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), header)
	e.out = append(append(e.out, encoded...), e.packed...)
	e.meta.TotalUncompressedSize += int64(len(encoded) + len(page))
	return err
}

func (e *chunkEncoder) appendPlain(dst []byte, rows []int32) []byte {
	v, little := e.leaf, binary.LittleEndian
	for i, row := range rows {
		switch e.physical {
		case format.Boolean:
			if i%8 == 0 {
				dst = append(dst, 0)
			}
			dst[len(dst)-1] |= byte(v.Ints[row]) << (i % 8)
		case format.Int32:
			dst = little.AppendUint32(dst, uint32(v.Ints[row]))
		case format.Int64:
			dst = little.AppendUint64(dst, uint64(v.Ints[row]))
		case format.Int96:
			dst = appendInt96(dst, v.Ints[row])
		case format.Float:
			dst = little.AppendUint32(dst, math.Float32bits(float32(v.Floats[row])))
		case format.Double:
			dst = little.AppendUint64(dst, math.Float64bits(v.Floats[row]))
		case format.ByteArray:
			dst = append(little.AppendUint32(dst, uint32(v.Spans[row].Len())), v.Text(int(row))...)
		default:
			var wide [16]byte
			unscaled := v.Unscaled(int(row))
			binary.BigEndian.PutUint64(wide[:], uint64(unscaled.Hi))
			binary.BigEndian.PutUint64(wide[8:], unscaled.Lo)
			dst = append(dst, wide[len(wide)-e.length:]...)
		}
	}
	return dst
}

func appendLevels(dst []byte, levels []uint8, most uint8) []byte {
	start := len(dst)
	dst = appendRuns(append(dst, 0, 0, 0, 0), levels, bits.Len8(most))
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// appendRuns encodes values as one run: a repeated one if they are all the same, else bit-packed.
func appendRuns[T uint8 | int32](dst []byte, values []T, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	if !slices.ContainsFunc(values, func(v T) bool { return v != values[0] }) {
		dst = binary.AppendUvarint(dst, uint64(len(values))<<1)
		return binary.LittleEndian.AppendUint32(dst, uint32(values[0]))[:len(dst)+(width+7)/8]
	}
	groups := (len(values) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	end := len(dst) + groups*width
	word, held := uint64(0), 0
	for _, v := range values {
		if word, held = word|uint64(v)<<held, held+width; held >= 32 {
			dst, word, held = binary.LittleEndian.AppendUint32(dst, uint32(word)), word>>32, held-32
		}
	}
	dst = binary.LittleEndian.AppendUint32(dst, uint32(word))
	return append(dst, make([]byte, width)...)[:end]
}
