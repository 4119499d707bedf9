package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/vector"
	"mrq/internal/machine/lanes"
)

func (c *cursor) inflate(into *values, data []byte, size int) ([]byte, error) {
	if size < 0 {
		return nil, errShort
	}
	// A dictionary has to outlast the window.
	if c.meta.Codec == format.Uncompressed && into != &c.dictionary && size <= len(data) {
		return data[:size], nil
	}
	// Spare room lets even the last text be read as words.
	into.bytes = vector.Sized(into.bytes, size+vector.WordText)[:size]
	return into.bytes, inflate(c.meta.Codec, into.bytes, data)
}

func (c *cursor) decodeInto(v *values, count int, encoding format.Encoding, data []byte) (*vector.Vector, error) {
	if err := c.decode(v.stored, count, encoding, data); err != nil {
		return nil, err
	}
	if c.bits < c.asStored {
		return v.stored, nil
	}
	if c.hasNanos != nil && !c.cutNanos {
		c.cutNanos = c.hasNanos(v.stored)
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

func (c *cursor) readDictionary() error {
	h := &c.dictionaryPage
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
	c.dictionaries++
	c.indexed, err = c.decodeInto(&c.dictionary, count, format.Plain, data)
	return err
}

// load decodes the current page, if that is still to do.
func (c *cursor) load() error {
	if c.loaded {
		return nil
	}
	h := &c.dataPage
	encoding, split := h.DataPageHeader.V.Encoding, (*cursor).splitV1
	if h.Type == format.DataPageV2 {
		encoding, split = h.DataPageHeaderV2.V.Encoding, (*cursor).splitV2
	}
	c.coded = encoding == format.RLEDictionary || encoding == format.PlainDictionary //nolint:staticcheck // older files have it
	if c.coded && !c.skipsValues && c.indexed == nil && c.dictionaryPage.Type == format.DictionaryPage {
		if err := c.readDictionary(); err != nil {
			return err
		}
	}
	if c.streams() {
		err := c.openStream()
		c.loaded = err == nil
		return err
	}
	body, err := c.readBody(h)
	if err != nil {
		return err
	}
	reps, defs, data, err := split(c, h, body)
	if err != nil {
		return err
	}
	if c.reps, err = c.decodeLevels(c.reps, reps, c.node.repeat); err != nil {
		return err
	}
	if err := c.decodeDefs(defs); err != nil {
		return err
	}
	if !c.skipsValues {
		err = c.decodeValues(encoding, data)
	}
	c.loaded = err == nil
	return err
}

// decodeDefs finds which of the page's entries have values.
func (c *cursor) decodeDefs(data []byte) (err error) {
	if c.flat && isOneRun(data, c.entries, c.node.defined) {
		c.defs = c.defs[:0]
	} else if c.defs, err = c.decodeLevels(c.defs, data, c.node.defined); err != nil {
		return err
	}
	c.present = c.entries - len(c.defs) + bytes.Count(c.defs, []byte{c.node.defined})
	c.nulls, c.counted = c.present < c.entries, place{}
	return nil
}

// decodeValues takes the values of the page. Those of a flat leaf are left to be decoded a batch at a time, if their
// encoding allows.
func (c *cursor) decodeValues(encoding format.Encoding, data []byte) (err error) {
	c.rows, c.raw = c.rows[:0], nil
	switch {
	case c.coded:
		err = c.openCodes(data)
	case c.flat && encoding == format.Plain && c.width > 0:
		c.raw = data
		if len(data) < c.present*c.width {
			return errShort
		}
	default:
		c.source, err = c.decodeInto(&c.page, c.present, encoding, data)
	}
	if err != nil || c.flat {
		return err
	}
	if c.coded {
		c.rows = vector.Sized(c.rows, c.entries)
		err = c.readCodes(c.rows[:c.present], 0)
	} else if c.nulls {
		c.rows = vector.Sequence(c.rows, c.entries)
	}
	if c.nulls && err == nil {
		spread(c.rows, c.defs, c.node.defined, c.present)
	}
	return err
}

func (c *cursor) splitV1(h *page, body []byte) (reps, defs, data []byte, err error) {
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

func (c *cursor) splitV2(h *page, body []byte) (reps, defs, data []byte, err error) {
	v2, in := &h.DataPageHeaderV2.V, varints{rest: body}
	reps, defs = in.bytes(uint64(v2.RepetitionLevelsByteLength)), in.bytes(uint64(v2.DefinitionLevelsByteLength))
	data = in.rest
	if in.short {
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

func (c *cursor) openCodes(data []byte) error {
	if c.source, c.codes = c.indexed, (runs[int32]{}); c.source == nil {
		return damaged("a page has no dictionary")
	}
	if len(data) > 0 {
		c.codes = runs[int32]{data: data[1:], width: int(data[0])}
	}
	return nil
}

// readCodes fills dst with the dictionary's entries for the page's values, from the given one on.
func (c *cursor) readCodes(dst []int32, from int) error {
	if len(dst) == 0 {
		return nil
	}
	if err := c.codes.read(dst, from); err != nil {
		return err
	}
	if lanes.Greatest(dst) >= uint32(c.source.Len()) {
		return damaged("a value is not in its dictionary")
	}
	return nil
}

// spread moves the first count of rows to the entries that have values, from the back, and sets the rest to -1.
func spread(rows []int32, defs []uint8, defined uint8, count int) {
	const group = 8
	allDefined := uint64(defined) * 0x0101010101010101
	for end := len(rows); end > count; end -= group {
		start := max(end-group, 0)
		if count >= group && binary.LittleEndian.Uint64(defs[start:]) == allDefined {
			count -= group
			*(*[group]int32)(rows[start:]) = [group]int32(rows[count:])
			continue
		}
		for entry := end - 1; entry >= start; entry-- {
			present := oneIf(defs[entry] == defined)
			count -= present
			rows[entry] = rows[count] | int32(present-1)
		}
	}
}
