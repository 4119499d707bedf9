package orc

import (
	"encoding/binary"
	"math"
	"slices"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/internal/columnar"
)

// nodeEncoder encodes one node of each stripe in turn.
type nodeEncoder struct {
	*writer
	id       int
	kind     kind
	name     string       // in its struct
	declared types.Column // whose name is the node's place, for messages
	children []*nodeEncoder

	// These are of the current stripe.
	streams        []encodedStream
	encoding       encoding
	dictionarySize int
	groups         []encodedGroup

	inStripe, inFile summary
}

type encodedStream struct {
	kind streamKind
	data []byte
}

// encodedGroup is a row group's entry in the row index.
type encodedGroup struct {
	positions []uint64
	summary
}

// selection is the rows of a vector that a node has in a stripe, in order.
type selection struct {
	rows []int32
	ends []int // how many of them there are by the end of each row group
}

// groups iterates over the row groups, as ranges of positions in rows.
func (s selection) groups(yield func(from, to int) bool) {
	from := 0
	for _, to := range s.ends {
		if !yield(from, to) {
			return
		}
		from = to
	}
}

// expand returns the selection that has, in place of each row, those that add appends.
func (s selection) expand(add func(rows []int32, row int32) []int32) selection {
	wider := selection{rows: make([]int32, 0, len(s.rows))}
	for from, to := range s.groups {
		for _, row := range s.rows[from:to] {
			wider.rows = add(wider.rows, row)
		}
		wider.ends = append(wider.ends, len(wider.rows))
	}
	return wider
}

// begin starts a stripe in which the node has some values that are not NULL.
func (e *nodeEncoder) begin(present selection) {
	e.encoding, e.groups = directV1, e.groups[:0]
	for from, to := range present.groups {
		e.groups = append(e.groups, encodedGroup{summary: summary{values: int64(to - from)}})
	}
}

// finish adds the row index, and the stripe's statistics to the file's.
func (e *nodeEncoder) finish() {
	var index builder
	e.inStripe = summary{}
	for _, group := range e.groups {
		entry := builder{}.packed(entryPositions, group.positions).bytes(entryStatistics, group.encode(e))
		index = index.bytes(indexEntry, entry)
		e.inStripe.merge(group.summary)
	}
	e.inFile.merge(e.inStripe)
	e.addWhole(indexStream, index)
}

// encode takes the node's values in a stripe, from a vector that the writer owns.
func (e *nodeEncoder) encode(v *vector.Vector, all selection, zone writerZone) error {
	present := e.encodeNulls(v, all)
	if e.isHives {
		if _, err := columnar.FitToHive(e.declared, v, present.rows, "ORC"); err != nil {
			return err
		}
	}
	values := v
	if len(present.rows) < v.Len() {
		values = vector.New(v.Type)
		values.Gather(v, present.rows)
	}
	e.encodeValues(values, present, zone)
	if v.Type.IsNested() {
		inner := present.expand(func(rows []int32, row int32) []int32 {
			for i := v.Spans[row].Start(); i < v.Spans[row].End(); i++ {
				rows = append(rows, int32(i))
			}
			return rows
		})
		for i, child := range e.children {
			if err := child.encode(v.Children[i], inner, zone); err != nil {
				return err
			}
		}
	}
	e.finish()
	return nil
}

// encodeNulls begins the stripe, and returns the rows that are not NULL.
func (e *nodeEncoder) encodeNulls(v *vector.Vector, all selection) (present selection) {
	present = all
	if slices.Contains(v.Nulls, true) {
		present = all.expand(func(rows []int32, row int32) []int32 {
			if v.Nulls[row] {
				return rows
			}
			return append(rows, row)
		})
	}
	e.begin(present)
	if len(present.rows) == len(all.rows) {
		return present
	}
	e.addBooleans(presentStream, all, func(i int) bool { return !v.Nulls[all.rows[i]] })
	group := 0
	for from, to := range all.groups {
		e.groups[group].hasNull = e.groups[group].values < int64(to-from)
		group++
	}
	return present
}

// encodeValues takes a vector of just the values that are present.
func (e *nodeEncoder) encodeValues(v *vector.Vector, in selection, zone writerZone) {
	if e.kind == stringKind || e.kind == charKind {
		v = e.spelled(v)
	}
	group := 0
	for from, to := range in.groups {
		e.groups[group].summarize(v, from, to)
		group++
	}
	switch e.kind {
	case structKind:
	case booleanKind:
		e.addBooleans(dataStream, in, func(i int) bool { return v.Ints[i] != 0 })
	case byteKind:
		e.addStream(dataStream, in, 1, func(dst []byte, from, to int) []byte {
			return appendByteRuns(dst, v.Ints[from:to])
		})
	case floatKind, doubleKind:
		e.addStream(dataStream, in, 0, func(dst []byte, from, to int) []byte {
			return appendFloats(dst, v.Floats[from:to], e.kind)
		})
	case decimalKind:
		e.addStream(dataStream, in, 0, func(dst []byte, from, to int) []byte {
			return appendDecimals(dst, v, from, to)
		})
		e.addIntegers(secondaryStream, in, slices.Repeat([]int64{int64(v.Type.Scale)}, v.Len()), signed)
	case instantKind:
		zone = 0 // which the format fixes for these
		fallthrough
	case timestampKind:
		seconds, nanos := zone.split(v.Ints)
		e.addIntegers(dataStream, in, seconds, signed)
		e.addIntegers(secondaryStream, in, nanos, unsigned)
	case stringKind, varcharKind, charKind, binaryKind:
		e.encodeTexts(v, in)
	case listKind, mapKind:
		e.addIntegers(lengthStream, in, lengthsOf(v.Spans), unsigned)
	default:
		e.addIntegers(dataStream, in, v.Ints, signed)
	}
}

func lengthsOf(spans []vector.Span) []int64 {
	lengths := make([]int64, len(spans))
	for i, span := range spans {
		lengths[i] = int64(span.Len())
	}
	return lengths
}

// addStream adds a stream whose row groups are each encoded on their own, and their positions in it. A position has
// some steps into a run, which are all 0, since a group begins a run.
func (e *nodeEncoder) addStream(
	kind streamKind, in selection, steps int, appendGroup func(dst []byte, from, to int) []byte,
) {
	var data []byte
	var starts []int
	for from, to := range in.groups {
		starts = append(starts, len(data))
		data = appendGroup(data, from, to)
	}
	stored, chunks := e.compression.compressChunks(data)
	e.streams = append(e.streams, encodedStream{kind, stored})
	for i, start := range starts {
		positions := e.groups[i].positions
		if chunks != nil {
			positions, start = append(positions, uint64(chunks[start/e.chunkBytes])), start%e.chunkBytes
		}
		e.groups[i].positions = append(append(positions, uint64(start)), make([]uint64, steps)...)
	}
}

// addWhole adds a stream that has no positions.
func (e *nodeEncoder) addWhole(kind streamKind, data []byte) {
	e.streams = append(e.streams, encodedStream{kind, e.compression.compress(data)})
}

func (e *nodeEncoder) addIntegers(kind streamKind, in selection, values []int64, sign signedness) {
	e.encoding = directV2
	e.addStream(kind, in, 1, func(dst []byte, from, to int) []byte { return sign.appendRuns(dst, values[from:to]) })
}

// addBooleans adds a bit for each of some rows. Bits go on from one row group to the next with no gap, so the byte that
// two share is encoded with the later.
func (e *nodeEncoder) addBooleans(kind streamKind, in selection, isSet func(i int) bool) {
	bytes := make([]int64, (len(in.rows)+7)/8)
	for i := range in.rows {
		bytes[i/8] |= int64(one(isSet(i))) << (7 - i%8)
	}
	left := len(in.ends)
	e.addStream(kind, in, 1, func(dst []byte, from, to int) []byte {
		left--
		if left == 0 {
			to += 7
		}
		return appendByteRuns(dst, bytes[from/8:to/8])
	})
	group := 0
	for from := range in.groups {
		e.groups[group].positions = append(e.groups[group].positions, uint64(from%8))
		group++
	}
}

func appendFloats(dst []byte, values []float64, k kind) []byte {
	for _, value := range values {
		if k == floatKind {
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(value)))
		} else {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
		}
	}
	return dst
}

func appendDecimals(dst []byte, v *vector.Vector, from, to int) []byte {
	for row := from; row < to; row++ {
		dst = appendWideVarint(dst, v.Unscaled(row))
	}
	return dst
}

func appendWideVarint(dst []byte, n int128.Int) []byte {
	sign := uint64(n.Hi >> 63)
	lo, hi := n.Lo<<1^sign, (uint64(n.Hi)<<1|n.Lo>>63)^sign
	for ; hi != 0; lo, hi = lo>>7|hi<<57, hi>>7 {
		dst = append(dst, byte(lo)|0x80)
	}
	return binary.AppendUvarint(dst, lo)
}
