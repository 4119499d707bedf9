package parquet

import (
	"encoding/binary"

	"mrq/internal/machine/lanes"
)

// bitsAt returns the width bits, up to 57, that begin at a bit of data.
func bitsAt(data []byte, bit, width int) uint64 {
	var word uint64
	if at := bit / 8; at+8 <= len(data) {
		word = binary.LittleEndian.Uint64(data[at:])
	} else {
		var last [8]byte
		copy(last[:], data[at:])
		word = binary.LittleEndian.Uint64(last[:])
	}
	return word >> (uint(bit) % 8) & (1<<(uint(width)%64) - 1)
}

type packable interface{ uint8 | int32 | int64 }

// unpack fills dst with values of width bits, up to 32, which data has enough of.
func unpack[T packable](dst []T, data []byte, width int) {
	done := 0
	switch values := any(dst).(type) {
	case []uint8:
		done = unpackBytes(values, data, width)
	case []int32:
		done = lanes.Unpack(values, data, width)
	}
	dst, data = dst[done:], data[done/8*width:]
	for ; width == 8 && len(dst) >= 4 && len(data) >= 4; dst, data = dst[4:], data[4:] {
		dst[0], dst[1], dst[2], dst[3] = T(data[0]), T(data[1]), T(data[2]), T(data[3])
	}
	step, bit := uint(width)%64, uint(0)
	mask := uint64(1)<<step - 1
	// Four narrow values begin on a whole or half byte, so that one word holds them.
	for ; width <= 16 && len(dst) >= 4 && bit/8+8 <= uint(len(data)); dst, bit = dst[4:], bit+4*step {
		first := binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8)
		second := first >> step
		third := second >> step
		dst[0], dst[1], dst[2], dst[3] = T(first&mask), T(second&mask), T(third&mask), T(third>>step&mask)
	}
	for ; len(dst) > 0 && bit/8+8 <= uint(len(data)); dst, bit = dst[1:], bit+step {
		dst[0] = T(binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8) & mask)
	}
	for i := range dst {
		dst[i] = T(bitsAt(data, int(bit)+i*width, width))
	}
}

// unpackBytes unpacks whole groups of eight values while data has a word left, and returns how many values that is.
// It moves the halves of a group apart, then those of each half, and then those of each pair.
func unpackBytes(dst, data []byte, width int) (done int) {
	step := uint(width) % 16
	fours, twos, ones := uint64(1)<<(4*step)-1, (uint64(1)<<(2*step)-1)*(1<<32+1), (uint64(1)<<step-1)*0x0001000100010001
	for ; width <= 8 && done+8 <= len(dst) && len(data) >= 8; done, data = done+8, data[width:] {
		word := binary.LittleEndian.Uint64(data)
		word = word&fours | word>>(4*step)&fours<<32
		word = word&twos | word>>(2*step)&twos<<16
		word = word&ones | word>>step&ones<<8
		binary.LittleEndian.PutUint64(dst[done:], word)
	}
	return done
}

// runs is a place in Parquet's hybrid of repeated and bit-packed runs.
type runs[T packable] struct {
	data  []byte // after the current run
	width int
	at    int // the values that have gone by

	used, length int    // the values of the current run
	packed       []byte // from the start of that run, or nil if it repeats a value
	repeated     T
}

// decodeRuns fills dst from the start of such runs.
func decodeRuns[T packable](dst []T, data []byte, width int) error {
	r := runs[T]{data: data, width: width}
	return r.read(dst, 0)
}

// read fills dst with the values from a place on, which is after any that it has read.
func (r *runs[T]) read(dst []T, from int) error {
	if r.width > 32 {
		return damaged("a page has values of %d bits", r.width)
	}
	skip := from - r.at
	r.at = from + len(dst)
	for skip > r.length-r.used {
		skip -= r.length - r.used
		if err := r.nextRun(); err != nil {
			return err
		}
	}
	r.used += skip
	for {
		count := min(r.length-r.used, len(dst))
		if r.packed == nil {
			fill(dst[:count], r.repeated)
		} else {
			r.unpack(dst[:count])
		}
		r.used += count
		dst = dst[count:]
		if levels, areLevels := any(dst).([]uint8); areLevels && r.width > 0 && r.width <= 8 {
			count, r.data = levelRepeats(levels, r.data, r.width)
			dst = dst[count:]
		}
		if dst, r.data = shortRepeats(dst, r.data, r.width); len(dst) == 0 {
			return nil
		}
		if err := r.nextRun(); err != nil {
			return err
		}
	}
}

func (r *runs[T]) nextRun() error {
	header, n := binary.Uvarint(r.data)
	if n <= 0 || header>>32 != 0 {
		return errShort
	}
	rest, size := r.data[n:], (r.width+7)/8
	r.used, r.length, r.packed = 0, int(header>>1), nil
	switch {
	case header&1 != 0 && r.width > 0:
		// The last run is not always padded.
		size = min(r.length*r.width, len(rest))
		r.length, r.packed = min(r.length*8, size*8/r.width), rest
	case header&1 != 0:
		r.length, r.repeated = r.length*8, 0
	case size > len(rest):
		return errShort
	default:
		r.repeated = T(bitsAt(rest, 0, r.width))
	}
	r.data = rest[size:]
	return nil
}

// unpack takes the next values of a packed run, one at a time until it reaches the start of a group of eight.
func (r *runs[T]) unpack(dst []T) {
	single := min(-r.used&7, len(dst))
	for i := range single {
		dst[i] = T(bitsAt(r.packed, (r.used+i)*r.width, r.width))
	}
	if single < len(dst) {
		unpack(dst[single:], r.packed[(r.used+single)/8*r.width:], r.width)
	}
}

// shortRepeats decodes the runs of up to seven that data begins with, and returns what is left of
// both. Some writers never pack bits, and then most runs are of one or two; so it doesn't loop over them.
func shortRepeats[T packable](dst []T, data []byte, width int) ([]T, []byte) {
	size, mask, from, to := 1+(width+7)/8, uint64(1)<<(uint(width)%64)-1, 0, 0
	for ; to+8 <= len(dst) && from+8 <= len(data); from += size {
		word := binary.LittleEndian.Uint64(data[from : from+8])
		if word&0xf1 != 0 {
			break
		}
		run, v := dst[to:to+7], T(word>>8&mask)
		run[0], run[1], run[2], run[3], run[4], run[5], run[6] = v, v, v, v, v, v, v
		to += int(word >> 1 & 7)
	}
	return dst[to:], data[from:]
}

// levelRepeats is shortRepeats for levels, with runs of up to 63, as scattered NULLs make. It returns how many it
// has decoded.
func levelRepeats(dst, data []byte, width int) (done int, rest []byte) {
	mask, from := uint8(1<<width-1), 0
	for ; done+64 <= len(dst) && from+1 < len(data) && data[from]&0x81 == 0; from += 2 {
		run, word := (*[64]byte)(dst[done:]), uint64(data[from+1]&mask)*0x0101010101010101
		binary.LittleEndian.PutUint64(run[0:], word)
		binary.LittleEndian.PutUint64(run[8:], word)
		binary.LittleEndian.PutUint64(run[16:], word)
		binary.LittleEndian.PutUint64(run[24:], word)
		binary.LittleEndian.PutUint64(run[32:], word)
		binary.LittleEndian.PutUint64(run[40:], word)
		binary.LittleEndian.PutUint64(run[48:], word)
		binary.LittleEndian.PutUint64(run[56:], word)
		done += int(data[from] >> 1)
	}
	return done, data[from:]
}

func fill[T packable](dst []T, value T) {
	const byHand = 32
	for i := range dst[:min(len(dst), byHand)] {
		dst[i] = value
	}
	for done := byHand; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// isOneRun reports whether data begins with count repeats of level.
func isOneRun(data []byte, count int, level uint8) bool {
	header, n := binary.Uvarint(data)
	return n > 0 && n < len(data) && header&1 == 0 && header>>1 >= uint64(count) && data[n] == level
}
