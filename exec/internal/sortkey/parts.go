package sortkey

import (
	"encoding/binary"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// part is one thing that rows are ordered by, which is read as words: a column, or half of one, or whether it is NULL.
type part struct {
	kind partKind
	col  *vector.Vector
	flip uint64 // all ones to reverse the order
}

type partKind int

const (
	nullness partKind = iota
	integer
	float
	highHalf
	lowHalf
	text
)

// A word of text has so many of its bytes. The last byte says how many there are, or is goesOn if more follow.
const (
	textBytes = wordBytes - 1
	goesOn    = wordBytes
)

func allOnesIf(holds bool) uint64 {
	if holds {
		return ^uint64(0)
	}
	return 0
}

func appendParts(parts []part, rows *vector.Batch, key plan.SortKey) []part {
	col, flip := rows.Cols[key.Column], allOnesIf(key.Desc)
	if col.HasNulls() {
		parts = append(parts, part{nullness, col, allOnesIf(key.NullsFirst)})
	}
	switch col.Type.Layout() {
	case types.Ints:
		return append(parts, part{integer, col, flip})
	case types.Floats:
		return append(parts, part{float, col, flip})
	case types.Wides:
		return append(parts, part{highHalf, col, flip}, part{lowHalf, col, flip})
	case types.Bytes:
		return append(parts, part{text, col, flip})
	case types.Lists:
	}
	keys := vector.New(types.Blob)
	(&Encoder{Order: []plan.SortKey{key}}).Append(keys, rows)
	return append(parts, part{text, keys, 0})
}

// load sets the word of each entry: for a text, that from the given byte on. The rows must all be NULL, or none.
func (p *part) load(entries []entry, depth int) {
	switch col, flip := p.col, p.flip; p.kind {
	case nullness:
		for i := range entries {
			entries[i].word = allOnesIf(col.Nulls[entries[i].row])&1 ^ flip
		}
	case integer:
		for i := range entries {
			entries[i].word = uint64(col.Ints[entries[i].row]) ^ signBit ^ flip
		}
	case float:
		for i := range entries {
			entries[i].word = FloatWord(col.Floats[entries[i].row]) ^ flip
		}
	case highHalf:
		for i := range entries {
			entries[i].word = uint64(col.Type.Comparable(col.Wides[entries[i].row]).Hi) ^ signBit ^ flip
		}
	case lowHalf:
		for i := range entries {
			entries[i].word = col.Type.Comparable(col.Wides[entries[i].row]).Lo ^ flip
		}
	case text:
		p.loadTexts(entries, depth)
	}
}

func (p *part) loadTexts(entries []entry, depth int) {
	all, spans := p.col.Bytes[:cap(p.col.Bytes)], p.col.Spans
	for i := range entries {
		span := spans[entries[i].row]
		var word uint64
		if at := span.Start() + depth; at+wordBytes <= len(all) {
			word = binary.BigEndian.Uint64(all[at:])
		} else {
			var last [wordBytes]byte
			copy(last[:], all[at:])
			word = binary.BigEndian.Uint64(last[:])
		}
		left := min(span.Len()-depth, goesOn)
		entries[i].word = (word&textMasks[left&15] | uint64(left)) ^ p.flip
	}
}

// textMasks keeps so many of the first bytes of a word, and never the last.
var textMasks = func() (masks [16]uint64) {
	for left := range masks {
		masks[left] = ^(^uint64(0) >> (8 * min(left, textBytes)))
	}
	return masks
}()

// continues reports whether a text has more bytes than a word of it shows.
func (p *part) continues(word uint64) bool { return p.kind == text && uint8(word^p.flip) == goesOn }
