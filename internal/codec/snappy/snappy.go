// Package snappy decodes Snappy blocks, which is most of the work of reading most Parquet files.
//
// A column of numbers compresses to one or two elements for each value, literals and copies in no
// pattern, so a decoder that branches on their kind mostly waits on wrong guesses. The AVX2 kernel
// here doesn't branch on it. Where there is no kernel, package s2 is its twin.
package snappy

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"
)

// The kinds of element, in the low two bits of its tag. A copy is named by the bytes of its offset.
const (
	literal = iota
	copy1
	copy2
	copy4
)

// longestShortLiteral is the most bytes of a literal whose length is in its tag.
const longestShortLiteral = 60

// Decode fills dst from the block src, and reports whether that is sound and holds exactly so much.
func Decode(dst, src []byte) bool {
	size, s := binary.Uvarint(src)
	if s <= 0 || size != uint64(len(dst)) {
		return false
	}
	if !hasKernel {
		_, err := s2.Decode(dst, src)
		return err == nil
	}
	d, ok := 0, true
	for ok && s < len(src) {
		if d < len(dst)-margin && s < len(src)-margin {
			d, s = decodeShort(dst, src, d, s)
		}
		d, s, ok = decodeOne(dst, src, d, s)
	}
	return ok && d == len(dst)
}

// margin is how far short of the ends of both buffers the kernel stops, since it moves whole
// vectors: more than two elements and their overshoot.
const margin = 128

// decodeOne decodes the element at src[s], of any kind, to dst[d:], and returns the positions after it.
func decodeOne(dst, src []byte, d, s int) (nextD, nextS int, ok bool) {
	tag := int64(src[s])
	kind, length, offset := tag&3, tag>>2+1, int64(0)
	extra := [...]int64{literal: max(length-longestShortLiteral, 0), copy1: 1, copy2: 2, copy4: 4}[kind]
	if s++; extra > int64(len(src)-s) {
		return d, s, false
	}
	for i := range extra {
		offset, s = offset|int64(src[s])<<(8*i), s+1
	}
	switch {
	case kind == copy1:
		length, offset = 4+tag>>2&7, offset|tag>>5<<8
	case kind == literal && extra > 0:
		length = offset + 1
	}
	if length > int64(len(dst)-d) {
		return d, s, false
	}
	end := d + int(length)
	if kind == literal {
		return end, s + int(length), copy(dst[d:end], src[s:]) == int(length)
	}
	if offset == 0 || offset > int64(d) {
		return d, s, false
	}
	for from := d - int(offset); d < end; {
		d += copy(dst[d:end], dst[from:d])
	}
	return end, s, true
}
