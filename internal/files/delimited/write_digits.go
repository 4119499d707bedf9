package delimited

import (
	"encoding/binary"
	"math/bits"
)

// These work on eight bytes at a time, held in a little-endian word.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// eightDigits is the first number that digits cannot spell.
const eightDigits = 100_000_000

// digits returns the eight decimal digits of n, one to a byte and most significant first. It splits
// n into halves, quarters and eighths, with one multiplication dividing all the parts at each step.
func digits(n uint64) uint64 {
	halves := n/10_000 | n%10_000<<32
	hundreds := halves * 10486 >> 20 & 0x7f_0000007f
	quarters := hundreds | (halves-100*hundreds)<<16
	tens := quarters * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (quarters-10*tens)<<8
}

// putDigits writes the last count digits of word to out, which has room for eight, and returns count.
func putDigits(out []byte, word uint64, count int) int {
	binary.LittleEndian.PutUint64(out, (word|lowBits*'0')>>(uint(64-8*count)%64))
	return count
}

// significant counts the digits of word, less its leading zeros. Zero has one.
func significant(word uint64) int { return 8 - bits.TrailingZeros64(word|1<<56)/8 }

// putInt spells n at the start of out and returns its length. Like putDecimal, it may write to seven
// bytes more than that.
func putInt(out []byte, n int64) int {
	out[0] = '-'
	sign := int(uint64(n) >> 63)
	return sign + putUint(out[sign:], magnitude(n))
}

func magnitude(n int64) uint64 { return uint64(n ^ n>>63 - n>>63) }

func putUint(out []byte, n uint64) int {
	if n < eightDigits {
		word := digits(n)
		return putDigits(out, word, significant(word))
	}
	length := putUint(out, n/eightDigits)
	return length + putDigits(out[length:], digits(n%eightDigits), 8)
}

// powersOfTen has an entry for each scale that putDecimal takes, and for 0.
var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// putDecimal spells unscaled / 10^scale at the start of out and returns its length.
func putDecimal(out []byte, unscaled int64, scale int) int {
	out[0] = '-'
	length, n, unit := int(uint64(unscaled)>>63), magnitude(unscaled), powersOfTen[scale]
	if n < eightDigits && scale < 8 { // so one word has every digit, and the fraction is written over its end
		word := digits(n)
		length += putDigits(out[length:], word, max(significant(word), scale+1)) - scale
		out[length] = '.'
		return length + 1 + putDigits(out[length+1:], word, scale)
	}
	length += putUint(out[length:], n/unit)
	out[length] = '.'
	return length + 1 + putDigits(out[length+1:], digits(n%unit), scale)
}
