package parquet

import (
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/vector"
	"mrq/internal/files/internal/columnar"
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
	node        *node
	file        io.ReaderAt
	meta        *columnMeta
	flat        bool // the leaf is in no list
	skipsValues bool // only its levels are decoded

	offset, end int64 // of the pages that are left
	unread      int64 // the entries in them
	window      []byte
	windowAt    int64
	piece       int  // the bytes that a stream reads at once
	sampling    bool // so a stream may be left unfinished

	dictionary, page values
	dictionaryPage   page
	indexed          *vector.Vector // the dictionary's values, once it has been read
	dictionaries     int            // how many have been

	dataPage      page
	entries, next int
	loaded        bool
	stream        stream
	// What load finds. Levels are empty where the schema allows only one, or a flat page has no NULL.
	defs, reps   []uint8
	present      int    // the entries that have a value
	raw          []byte // values of one width, left to be decoded a batch at a time; or else
	source       *vector.Vector
	codes        runs[int32] // of the values, in source
	rows         []int32     // for each entry of a repeated leaf, its row of source or -1; empty if they are the same
	nulls, coded bool
	counted      place // how far the values of a flat leaf have been counted

	cutNanos bool // some value of the request has lost its nanoseconds
}

// place is an entry of a page, and the number of values before it.
type place struct{ entry, value int }

// page is one that has been found, but whose body may never be read.
type page struct {
	format.PageHeader
	body int64 // its offset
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
	c.file, c.node, c.leaf, c.meta, c.flat = file, n, &n.leaf, meta, n.repeat == 0
	c.offset, c.end, c.unread = meta.start(), size, meta.NumValues
	c.window, c.indexed, c.dictionaryPage, c.entries, c.next = c.window[:0], nil, page{}, 0, 0
	c.piece, c.sampling, c.stream.open = pieceBytes, false, false
	if chunk.FilePath != "" || meta.Type != n.leaf.physical || c.offset < 0 || c.offset > size {
		return damaged("its place is wrong, or it is encrypted or in another file")
	}
	return nil
}

// peek returns at least the n bytes at offset, or all that the file has.
func (c *cursor) peek(offset int64, n int) ([]byte, error) {
	n = int(min(int64(n), c.end-offset))
	if !c.holds(offset, n) {
		// A little more brings the next page's header too.
		c.window, c.windowAt = vector.Sized(c.window, int(min(int64(n)+headerBytes, c.end-offset))), offset
		if err := columnar.ReadAt(c.file, c.window, offset); err != nil {
			return nil, err
		}
	}
	return c.window[offset-c.windowAt:], nil
}

func (c *cursor) holds(offset int64, n int) bool {
	return offset >= c.windowAt && offset+int64(n) <= c.windowAt+int64(len(c.window))
}

// headerBytes holds most page headers, which are longer only by their statistics.
const headerBytes = 256

// nextPage reads a header, and moves on past its body.
func (c *cursor) nextPage() (p page, err error) {
	for size := headerBytes; size <= 16<<20; size *= 16 {
		data, err := c.peek(c.offset, size)
		if err != nil {
			return p, err
		}
		p = page{}
		length, err := unmarshal(data, &p.PageHeader)
		if err != nil {
			continue
		}
		if p.body = c.offset + int64(length); p.CompressedPageSize < 0 || int64(p.CompressedPageSize) > c.end-p.body ||
			p.UncompressedPageSize < 0 || p.UncompressedPageSize > maxPageBytes {
			break
		}
		c.offset = p.body + int64(p.CompressedPageSize)
		return p, nil
	}
	return p, damaged("a page has a bad header")
}

func (c *cursor) readBody(p *page) ([]byte, error) {
	data, err := c.peek(p.body, int(p.CompressedPageSize))
	if err != nil {
		return nil, err
	}
	if data = data[:p.CompressedPageSize]; p.CRC != 0 && uint32(p.CRC) != crc32.ChecksumIEEE(data) {
		return nil, damaged("a page fails its checksum")
	}
	return data, nil
}

// advance passes over skip entries, and leaves c on a page that has the next. It reads only headers.
func (c *cursor) advance(skip int64) error {
	for skip >= int64(c.entries-c.next) {
		skip, c.next = skip-int64(c.entries-c.next), c.entries
		if c.unread <= 0 {
			return damaged("a column has fewer values than its row group has rows")
		}
		if err := c.leavePage(); err != nil {
			return err
		}
		p, err := c.nextPage()
		if err != nil {
			return err
		}
		count := int64(max(p.DataPageHeader.V.NumValues, p.DataPageHeaderV2.V.NumValues))
		switch {
		case p.Type == format.DictionaryPage:
			c.dictionaryPage, c.indexed = p, nil
		case p.Type != format.DataPage && p.Type != format.DataPageV2:
		case count < 0 || count > min(c.unread, maxPageValues):
			return damaged("a page is said to have %d values", count)
		default:
			c.dataPage, c.loaded = p, false
			c.entries, c.next, c.unread = int(count), 0, c.unread-count
		}
	}
	c.next += int(skip)
	return nil
}

func (c *cursor) leavePage() error {
	c.stream.open = c.stream.open && !c.sampling
	return c.stream.finish()
}

func (c *cursor) done() bool { return c.next == c.entries && c.unread <= 0 }
