package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"mrq/internal/data/int128"
	"mrq/internal/data/julian"
	"mrq/internal/data/lexical"
	"mrq/internal/data/vector"
)

func bigEndian(stored *vector.Vector, row int) (n int128.Int, ok bool) {
	value := stored.Text(row)
	if len(value) > 0 {
		n = int128.From(int64(int8(value[0])) >> 7)
	}
	for _, b := range value {
		if top := n.Hi >> 55; top != 0 && top != -1 {
			return n, false
		}
		n = int128.Int{Lo: n.Lo<<8 | uint64(b), Hi: n.Hi<<8 | int64(n.Lo>>56)}
	}
	return n, true
}

var errTimeRange = errors.New("a date is outside the years 1 to 9999")

func eachInt(convert func(int64) (int64, bool)) func(stored, out *vector.Vector) error {
	return func(stored, _ *vector.Vector) error {
		for i, n := range stored.Ints {
			var ok bool
			if stored.Ints[i], ok = convert(n); !ok {
				return errTimeRange
			}
		}
		return nil
	}
}

func toMicros(unit time.Duration, rebase func(int64) int64) func(int64) (int64, bool) {
	switch unit {
	case time.Millisecond:
		return func(n int64) (int64, bool) {
			micros := rebase(n * 1000)
			return micros, n*1000/1000 == n && lexical.ValidTimestamp(micros)
		}
	case time.Nanosecond:
		return func(n int64) (int64, bool) { return n/1000 + n%1000>>63, true }
	}
	return func(n int64) (int64, bool) {
		micros := rebase(n)
		return micros, lexical.ValidTimestamp(micros)
	}
}

func int64HasNanos(stored *vector.Vector) bool {
	return slices.ContainsFunc(stored.Ints, func(nanos int64) bool { return nanos%1000 != 0 })
}

func int96HasNanos(stored *vector.Vector) bool {
	for row := range stored.Len() {
		if binary.LittleEndian.Uint64(stored.Text(row))%1000 != 0 {
			return true
		}
	}
	return false
}

func fromUint64(stored, out *vector.Vector) error {
	for row, n := range stored.Ints {
		out.Wides[row] = int128.Int{Lo: uint64(n)}
	}
	return nil
}

// fromInt96 reads Impala's timestamps: nanoseconds since midnight, and then a Julian day.
func fromInt96(rebase func(int64) int64) func(stored, out *vector.Vector) error {
	return func(stored, out *vector.Vector) error {
		for row := range stored.Len() {
			value := stored.Text(row)
			days := int64(binary.LittleEndian.Uint32(value[8:])) - julian.EpochDayNumber
			out.Ints[row] = rebase(days*lexical.MicrosPerDay + int64(binary.LittleEndian.Uint64(value))/1000)
			if days > lexical.MaxDate || !lexical.ValidTimestamp(out.Ints[row]) {
				return errTimeRange
			}
		}
		return nil
	}
}

// fromInterval reads Parquet's own INTERVAL: months, days and milliseconds.
func fromInterval(stored, out *vector.Vector) error {
	for row := range stored.Len() {
		field := func(k int) int64 { return int64(binary.LittleEndian.Uint32(stored.Text(row)[4*k:])) }
		micros, fits := int128.Product(field(1), lexical.MicrosPerDay).Add(int128.From(field(2) * 1000)).Int64()
		packed, packs := lexical.Interval{Months: field(0), Micros: micros}.Pack()
		if !fits || !packs {
			return errors.New("a value is out of range for INTERVAL")
		}
		out.Wides[row] = packed
	}
	return nil
}

func fromFloat16(stored, out *vector.Vector) error {
	for row := range stored.Len() {
		half := binary.LittleEndian.Uint16(stored.Text(row))
		exponent, fraction := int(half>>10&31), float64(half&1023)
		f := math.Ldexp(1024+fraction, exponent-25)
		switch {
		case exponent == 0:
			f = math.Ldexp(fraction, -24)
		case exponent == 31 && fraction == 0:
			f = math.Inf(1)
		case exponent == 31:
			f = math.NaN()
		}
		out.Floats[row] = math.Copysign(f, float64(int16(half)))
	}
	return nil
}
