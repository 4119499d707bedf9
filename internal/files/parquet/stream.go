package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/vector"
	"mrq/internal/files/codec/snappy"
)

// A page may be megabytes, since some writers make one of a whole row group. A large one is read,
// decompressed and decoded a batch at a time, so that its bytes are used while in the cache.
const (
	smallestStreamed = 64 << 10
	pieceBytes       = 64 << 10
	largestPiece     = 4 << 20
)

// stream is the place in such a page.
type stream struct {
	snappy.Stream
	open      bool
	value, at int // the next value, and where it begins
}

// streams reports whether the current page is worth streaming.
func (c *cursor) streams() bool {
	h := &c.dataPage
	return c.flat && c.meta.Codec == format.Snappy && c.physical != format.Boolean &&
		h.UncompressedPageSize >= smallestStreamed &&
		h.Type == format.DataPage && h.DataPageHeader.V.Encoding == format.Plain &&
		(c.node.defined == 0 || h.DataPageHeader.V.DefinitionLevelEncoding == format.RLE)
}

// openStream begins on the current page.
func (c *cursor) openStream() error {
	h, s := &c.dataPage, &c.stream
	if h.CRC != 0 {
		if _, err := c.readBody(h); err != nil { // which leaves it all in the window
			return err
		}
	}
	if err := s.Open(c.packed, int(h.CompressedPageSize), int(h.UncompressedPageSize)); err != nil {
		return inflating(err)
	}
	s.value, s.at = 0, 0
	defs, err := c.streamedDefs()
	if err != nil {
		return err
	}
	if err := c.decodeDefs(defs); err != nil {
		return err
	}
	if s.Size()-s.at < c.present*c.width {
		return errShort
	}
	s.open, c.rows, c.raw = true, c.rows[:0], nil
	return nil
}

// streamedDefs returns the encoded definition levels that begin the page, if it has any, and moves past them.
func (c *cursor) streamedDefs() ([]byte, error) {
	s := &c.stream
	if c.node.defined == 0 {
		return nil, nil
	}
	head, err := s.Bytes(0, 4)
	if err != nil {
		return nil, inflating(err)
	}
	length := int64(binary.LittleEndian.Uint32(head))
	if length > int64(s.Size()-4) {
		return nil, errShort
	}
	s.at = 4 + int(length)
	defs, err := s.Bytes(4, s.at)
	return defs, inflating(err)
}

func inflating(err error) error {
	if errors.Is(err, snappy.ErrDamaged) {
		return errInflating
	}
	return err
}

// packed is the snappy.Source of the current page.
func (c *cursor) packed(offset, n int) ([]byte, error) {
	from, left := c.dataPage.body+int64(offset), int(c.dataPage.CompressedPageSize)-offset
	if n = min(n, left); !c.holds(from, n) {
		n = min(max(n, c.piece), left)
	}
	data, err := c.peek(from, n)
	return data[:min(len(data), left)], err
}

// streamed returns some of the page's values, which come after any that it has returned.
func (c *cursor) streamed(from, to int) (*vector.Vector, error) {
	s := &c.stream
	if c.width > 0 {
		s.at += (from - s.value) * c.width
		data, err := s.Bytes(s.at, s.at+(to-from)*c.width)
		s.value, s.at = to, s.at+len(data)
		if err != nil {
			return nil, inflating(err)
		}
		return c.decodeInto(&c.page, to-from, format.Plain, data)
	}
	for atOnce := min(1+batchBytes/(s.Size()/c.present+1), vector.BatchRows); s.value < from; {
		if err := s.nextTexts(c.page.stored, min(from-s.value, atOnce), c.present); err != nil {
			return nil, err
		}
	}
	if err := s.nextTexts(c.page.stored, to-from, c.present); err != nil {
		return nil, err
	}
	return c.converted(c.page.stored, c.page.converted)
}

// nextTexts sets dst to the next count of a page's values. It guesses their bytes from the mean.
func (s *stream) nextTexts(dst *vector.Vector, count, present int) error {
	dst.Resize(count)
	left := s.Size() - s.at
	for guess := (left/(present-s.value) + 1) * (count + count/8 + 8); ; guess *= 2 {
		data, err := s.Bytes(s.at, s.at+min(guess, left))
		if err != nil {
			return inflating(err)
		}
		if err = plainTexts(dst.Spans, data); err == nil {
			dst.Borrow(data[:dst.Spans[count-1].End()])
			s.value, s.at = s.value+count, s.at+len(dst.Bytes)
		}
		if err == nil || guess >= left {
			return err
		}
	}
}

// finish decompresses what is left of the page, since damage to the values that were used may show only at its end.
func (s *stream) finish() (err error) {
	if s.open {
		s.open = false
		_, err = s.Bytes(s.Size(), s.Size())
	}
	return inflating(err)
}
