package parquet

import (
	"bytes"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/vector"
)

// Limits on one page, far above what writers make.
const (
	maxPageBytes  = 1 << 30
	maxPageValues = 1 << 26
)

// cursor reads one leaf column of one row group, a page at a time. A page has an entry for each
// value, and one for each NULL or empty list above it.
type cursor struct {
	decoder
	node *node
	file io.ReaderAt
	meta *columnMeta

	offset, end int64 // of the pages that are left
	unread      int64 // the entries in them
	window      []byte
	windowAt    int64

	dictionary, page values
	indexed          *vector.Vector // the dictionary's values, once it has been read

	// The current page. Levels are empty where the schema allows only one.
	entries, next int
	defs, reps    []uint8
	source        *vector.Vector
	rows          []int32 // for each entry, its row of source or -1; empty if they are the same
	nulls         bool
}

// values is the decoded contents of a page, and the memory for it.
type values struct {
	bytes             []byte
	stored, converted *vector.Vector
}

// open points c at a column chunk, keeping its memory.
func (c *cursor) open(file io.ReaderAt, size int64, n *node, chunk *chunkMeta) error {
	if c.node == nil || c.node.leaf.logical != n.leaf.logical || c.node.leaf.stored() != n.leaf.stored() {
		for _, v := range []*values{&c.dictionary, &c.page} {
			v.stored, v.converted = vector.New(n.leaf.stored()), vector.New(n.leaf.logical)
		}
	}
	meta := &chunk.MetaData
	c.file, c.node, c.leaf, c.meta = file, n, &n.leaf, meta
	c.offset, c.end, c.unread = meta.DataPageOffset, size, meta.NumValues
	if at := meta.DictionaryPageOffset; at > 0 && (at < c.offset || c.offset == 0) {
		c.offset = at
	}
	c.window, c.indexed, c.entries, c.next = c.window[:0], nil, 0, 0
	if chunk.FilePath != "" || meta.Type != n.leaf.physical || c.offset < 0 || c.offset > size {
		return damaged("its place is wrong, or it is encrypted or in another file")
	}
	return nil
}

// peek returns at least the next n bytes, or all that the file has.
func (c *cursor) peek(n int) ([]byte, error) {
	n = int(min(int64(n), c.end-c.offset))
	if at := c.offset - c.windowAt; at < 0 || at+int64(n) > int64(len(c.window)) {
		// A little more brings the next page's header too.
		c.window, c.windowAt = vector.Sized(c.window, int(min(int64(n)+headerBytes, c.end-c.offset))), c.offset
		if err := readAt(c.file, c.window, c.offset); err != nil {
			return nil, err
		}
	}
	return c.window[c.offset-c.windowAt:], nil
}

// headerBytes holds most page headers, which are longer only by their statistics.
const headerBytes = 256

func (c *cursor) readHeader() (h format.PageHeader, err error) {
	for size := headerBytes; size <= 16<<20; size *= 16 {
		data, err := c.peek(size)
		if err != nil {
			return h, err
		}
		h = format.PageHeader{}
		length, err := unmarshal(data, &h)
		if err != nil {
			continue
		}
		if c.offset += int64(length); h.CompressedPageSize < 0 || int64(h.CompressedPageSize) > c.end-c.offset ||
			h.UncompressedPageSize < 0 || h.UncompressedPageSize > maxPageBytes {
			break
		}
		return h, nil
	}
	return h, damaged("a page has a bad header")
}

func (c *cursor) readBody(h *format.PageHeader) ([]byte, error) {
	data, err := c.peek(int(h.CompressedPageSize))
	if err != nil {
		return nil, err
	}
	data, c.offset = data[:h.CompressedPageSize], c.offset+int64(h.CompressedPageSize)
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(data) {
		return nil, damaged("a page fails its checksum")
	}
	return data, nil
}

// advance passes over skip entries, and leaves c on a page that has the next. Whole pages that it
// passes are not decoded.
func (c *cursor) advance(skip int64) error {
	for skip >= int64(c.entries-c.next) {
		skip, c.next = skip-int64(c.entries-c.next), c.entries
		if c.unread <= 0 {
			return damaged("a column has fewer values than its row group has rows")
		}
		h, err := c.readHeader()
		if err != nil {
			return err
		}
		count := int64(max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues))
		switch {
		case h.Type == format.DictionaryPage:
			err = c.readDictionary(&h)
		case h.Type != format.DataPage && h.Type != format.DataPageV2:
			c.offset += int64(h.CompressedPageSize)
		case count > min(c.unread, maxPageValues):
			err = damaged("a page is said to have %d values", count)
		case count <= skip:
			c.offset, c.unread, skip = c.offset+int64(h.CompressedPageSize), c.unread-count, skip-count
		default:
			c.entries, c.next, c.unread = int(count), 0, c.unread-count
			err = c.readPage(&h)
		}
		if err != nil {
			return err
		}
	}
	c.next += int(skip)
	return nil
}

func (c *cursor) done() bool { return c.next == c.entries && c.unread <= 0 }

func (c *cursor) inflate(into *values, data []byte, size int) ([]byte, error) {
	if size < 0 {
		return nil, errShort
	}
	into.bytes = vector.Sized(into.bytes, size)
	return into.bytes, inflate(c.meta.Codec, into.bytes, data)
}

func (c *cursor) decodeInto(v *values, count int, encoding format.Encoding, data []byte) (*vector.Vector, error) {
	if err := c.decode(v.stored, count, encoding, data); err != nil {
		return nil, err
	}
	return c.converted(v.stored, v.converted)
}

// converted returns the logical values of stored ones, in the same vector or else in spare.
func (l *leaf) converted(stored, spare *vector.Vector) (*vector.Vector, error) {
	out := stored
	if stored.Type != l.logical || l.unsorted {
		out = spare
		out.Resize(stored.Len())
	}
	if l.convert == nil {
		return out, nil
	}
	return out, l.convert(stored, out)
}

func (c *cursor) readDictionary(h *format.PageHeader) error {
	data, err := c.readBody(h)
	if err != nil {
		return err
	}
	if data, err = c.inflate(&c.dictionary, data, int(h.UncompressedPageSize)); err != nil {
		return err
	}
	count := int(h.DictionaryPageHeader.V.NumValues)
	if count < 0 || count > min(8*len(data), maxPageValues) {
		return errShort
	}
	c.indexed, err = c.decodeInto(&c.dictionary, count, format.Plain, data)
	return err
}

func (c *cursor) readPage(h *format.PageHeader) error {
	data, err := c.readBody(h)
	if err != nil {
		return err
	}
	var reps, defs []byte
	encoding := h.DataPageHeader.V.Encoding
	if h.Type == format.DataPageV2 {
		encoding = h.DataPageHeaderV2.V.Encoding
		reps, defs, data, err = c.splitV2(h, data)
	} else {
		reps, defs, data, err = c.splitV1(h, data)
	}
	if err != nil {
		return err
	}
	if c.reps, err = c.decodeLevels(c.reps, reps, c.node.repeat); err != nil {
		return err
	}
	if c.defs, err = c.decodeLevels(c.defs, defs, c.node.defined); err != nil {
		return err
	}
	count := c.entries - len(c.defs) + bytes.Count(c.defs, []byte{c.node.defined})
	if encoding == format.RLEDictionary || encoding == format.PlainDictionary { //nolint:staticcheck // older files have it
		err = c.decodeIndexes(count, data)
	} else if c.source, err = c.decodeInto(&c.page, count, encoding, data); count < c.entries {
		c.rows = vector.Sequence(c.rows, c.entries)
	} else {
		c.rows = c.rows[:0]
	}
	if c.nulls = count < c.entries; c.nulls && err == nil {
		c.spread(count)
	}
	return err
}

func (c *cursor) splitV1(h *format.PageHeader, body []byte) (reps, defs, data []byte, err error) {
	data, err = c.inflate(&c.page, body, int(h.UncompressedPageSize))
	if v1 := &h.DataPageHeader.V; c.node.repeat > 0 && v1.RepetitionLevelEncoding != format.RLE ||
		c.node.defined > 0 && v1.DefinitionLevelEncoding != format.RLE {
		err = damaged("its levels are not run-length encoded")
	}
	if c.node.repeat > 0 && err == nil {
		reps, data, err = cutPrefixed(data)
	}
	if c.node.defined > 0 && err == nil {
		defs, data, err = cutPrefixed(data)
	}
	return reps, defs, data, err
}

func (c *cursor) splitV2(h *format.PageHeader, body []byte) (reps, defs, data []byte, err error) {
	v2, in := &h.DataPageHeaderV2.V, varints{rest: body}
	reps, defs = in.bytes(uint64(v2.RepetitionLevelsByteLength)), in.bytes(uint64(v2.DefinitionLevelsByteLength))
	if data = in.rest; in.short {
		return nil, nil, nil, errShort
	}
	if !v2.IsCompressed.Valid || v2.IsCompressed.V {
		data, err = c.inflate(&c.page, data, int(h.UncompressedPageSize)-len(reps)-len(defs))
	}
	return reps, defs, data, err
}

func (c *cursor) decodeLevels(dst []uint8, data []byte, most uint8) ([]uint8, error) {
	if most == 0 {
		return dst[:0], nil
	}
	dst = vector.Sized(dst, c.entries)
	return dst, decodeRuns(dst, data, bits.Len8(most))
}

func (c *cursor) decodeIndexes(count int, data []byte) error {
	if c.rows, c.source = vector.Sized(c.rows, c.entries), c.indexed; c.source == nil {
		return damaged("a page has no dictionary")
	}
	if count == 0 {
		return nil
	}
	if len(data) == 0 {
		return errShort
	}
	if err := decodeRuns(c.rows[:count], data[1:], int(data[0])); err != nil {
		return err
	}
	var most uint32
	for _, row := range c.rows[:count] {
		most = max(most, uint32(row))
	}
	if int64(most) >= int64(c.source.Len()) {
		return damaged("a value is not in its dictionary")
	}
	return nil
}

// spread moves the first count of c.rows to the entries that have values, from the back.
func (c *cursor) spread(count int) {
	for entry := c.entries - 1; entry >= count; entry-- {
		if c.defs[entry] == c.node.defined {
			count--
			c.rows[entry] = c.rows[count]
		} else {
			c.rows[entry] = -1
		}
	}
}

// take sets dst to the next n entries of a column with no lists, which its page has.
func (c *cursor) take(dst, view *vector.Vector, n int) *vector.Vector {
	from := c.next
	switch c.next += n; {
	case len(c.rows) == 0:
		view.View(c.source, from, c.next)
		return view
	case c.nulls:
		dst.GatherOrNull(c.source, c.rows[from:c.next])
	default:
		dst.Gather(c.source, c.rows[from:c.next])
	}
	return dst
}
