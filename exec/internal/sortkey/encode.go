// Package sortkey sorts rows, and turns them into byte strings that order as they do, to be compared apart from them.
package sortkey

import (
	"encoding/binary"
	"math"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// Each value starts with a byte that places NULLs. No key is a prefix of another.
const (
	nullFirst = 0
	present   = 1
	nullLast  = 2
	signBit   = 1 << 63
	wordBytes = 8
)

// Encoder makes keys for an ordering.
type Encoder struct {
	Order   []plan.SortKey
	ends    []int
	scratch []byte
}

// Append adds the key of each row of b to keys, a TEXT vector.
func (e *Encoder) Append(keys *vector.Vector, b *vector.Batch) {
	e.ends = vector.Sized(e.ends, b.Rows)
	clear(e.ends)
	for _, key := range e.Order {
		e.measure(b.Cols[key.Column])
	}
	at := len(keys.Bytes)
	keys.Spans = vector.Extended(keys.Spans, b.Rows)
	spans := keys.Spans[len(keys.Spans)-b.Rows:]
	for i, length := range e.ends {
		spans[i], e.ends[i] = vector.NewSpan(at, length), at
		at += length
	}
	keys.Bytes = vector.Extended(keys.Bytes, at-len(keys.Bytes))
	for _, key := range e.Order {
		e.write(keys.Bytes, b.Cols[key.Column], key)
	}
}

// isText reports whether v holds UTF-8, whose key is as long as its text.
func isText(v *vector.Vector) bool { return v.Type.Layout() == types.Bytes && v.Type != types.Blob }

func (e *Encoder) measure(v *vector.Vector) {
	layout := v.Type.Layout()
	if layout == types.Ints && !v.HasNulls() {
		for i := range e.ends {
			e.ends[i] += 1 + wordBytes
		}
		return
	}
	if isText(v) && !v.HasNulls() {
		for i, s := range v.Spans[:len(e.ends)] {
			e.ends[i] += 2 + s.Len()
		}
		return
	}
	for i := range e.ends {
		switch {
		case v.IsNull(i):
			e.ends[i]++
		case layout == types.Ints || layout == types.Floats:
			e.ends[i] += 1 + wordBytes
		case isText(v):
			e.ends[i] += 2 + v.Spans[i].Len()
		default:
			e.scratch = appendValue(e.scratch[:0], v, i)
			e.ends[i] += 1 + len(e.scratch)
		}
	}
}

func (e *Encoder) write(keys []byte, v *vector.Vector, key plan.SortKey) {
	null, flip, ints := byte(nullLast), uint64(signBit), v.Type.Layout() == types.Ints
	if key.NullsFirst {
		null = nullFirst
	}
	if key.Desc {
		flip = ^flip
	}
	if ints && !v.HasNulls() {
		for i, n := range v.Ints[:len(e.ends)] {
			field := keys[e.ends[i]:][:1+wordBytes]
			field[0] = present
			binary.BigEndian.PutUint64(field[1:], uint64(n)^flip)
			e.ends[i] += len(field)
		}
		return
	}
	if isText(v) && !v.HasNulls() {
		e.writeTexts(keys, v, flip^signBit)
		return
	}
	for i, at := range e.ends {
		keys[at] = present
		switch {
		case v.IsNull(i):
			keys[at], e.ends[i] = null, at+1
		case ints:
			binary.BigEndian.PutUint64(keys[at+1:], uint64(v.Ints[i])^flip)
			e.ends[i] = at + 1 + wordBytes
		default:
			value := appendValue(keys[at+1:at+1], v, i)
			e.ends[i] = at + 1 + len(value)
			if key.Desc {
				for k := range value {
					value[k] = ^value[k]
				}
			}
		}
	}
}

// writeTexts spells texts as appendValue does, but by words, of which the last overlaps the one before.
func (e *Encoder) writeTexts(keys []byte, v *vector.Vector, flip uint64) {
	const ones = 0x01010101_01010101
	order := binary.LittleEndian
	for i, at := range e.ends {
		text := v.Text(i)
		n := len(text)
		field := keys[at+1 : at+2+n]
		keys[at], field[n], e.ends[i] = present, byte(flip), at+2+n
		switch {
		case n >= 8:
			for k := 0; k < n-8; k += 8 {
				order.PutUint64(field[k:], (order.Uint64(text[k:])+ones)^flip)
			}
			order.PutUint64(field[n-8:], (order.Uint64(text[n-8:])+ones)^flip)
		case n >= 4:
			order.PutUint32(field, (order.Uint32(text)+ones>>32)^uint32(flip))
			order.PutUint32(field[n-4:], (order.Uint32(text[n-4:])+ones>>32)^uint32(flip))
		default:
			for k, c := range text {
				field[k] = (c + 1) ^ byte(flip)
			}
		}
	}
}

func appendValue(dst []byte, v *vector.Vector, i int) []byte {
	switch v.Type.Layout() {
	case types.Ints:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Ints[i])^signBit)
	case types.Floats:
		return binary.BigEndian.AppendUint64(dst, FloatWord(v.Floats[i]))
	case types.Wides:
		n := v.Type.Comparable(v.Wides[i])
		dst = binary.BigEndian.AppendUint64(dst, uint64(n.Hi)^signBit)
		return binary.BigEndian.AppendUint64(dst, n.Lo)
	case types.Bytes:
		// Adding one to each byte frees zero to end the text. The two largest bytes, which UTF-8 never has,
		// share the key 0xFF, and a second byte tells them apart.
		for _, c := range v.Text(i) {
			if c >= 0xFE && !isText(v) {
				dst = append(dst, 0xFF, c)
			} else {
				dst = append(dst, c+1)
			}
		}
		return append(dst, 0)
	case types.Lists:
		for e := v.Spans[i].Start(); e < v.Spans[i].End(); e++ {
			for _, child := range v.Children {
				if child.IsNull(e) {
					dst = append(dst, nullLast)
				} else {
					dst = appendValue(append(dst, present), child, e)
				}
			}
		}
		return append(dst, 0)
	}
	panic("unknown layout")
}

// FloatWord returns a word that sorts as f does.
func FloatWord(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit
}
