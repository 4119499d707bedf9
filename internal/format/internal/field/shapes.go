package field

import (
	"math"
	"strings"
	"sync"

	"mrq/internal/types"
)

// The kernels read four values at a time, with no branch on any of them. All that they know of
// spellings is in the tables here: a shuffle that brings a value's digits to fixed places.

// noByte, in a shuffle, gives a zero.
const noByte = 0x80

// numberShapes has the shape of a number by its length, the place of its point (its length, if it
// has none), and whether it begins with a minus.
type numberShapes struct {
	shapes [16][16][2]numberShape
	marks  [16]byte // a minus and then points, each XOR '0'
}

type numberShape struct {
	shuffle [16]byte // to sixteen digits
	least   int64    // that those may come to: which refuses a leading zero, or else the whole shape
	finish  uint64   // what a DOUBLE is divided by; for other types, all ones to negate
}

type numberReading struct {
	t      types.Type
	point  byte
	strict bool
}

var shapesByReading sync.Map

func (s numberReading) shapes() *numberShapes {
	if known, ok := shapesByReading.Load(s); ok {
		return known.(*numberShapes)
	}
	table := new(numberShapes)
	for length := range table.shapes {
		table.marks[length] = s.point ^ '0'
		for point := range length + 1 {
			table.shapes[length][point] = [2]numberShape{s.shape(0, point, length), s.shape(1, point, length)}
		}
	}
	table.marks[0] = '-' ^ '0'
	shapesByReading.Store(s, table)
	return table
}

func (s numberReading) shape(minus, point, length int) (shape numberShape) {
	whole, spelled := point-minus, max(length-point-1, 0)
	scale, mostWhole := int(s.t.Scale), len(shape.shuffle)
	if s.t == types.Double {
		scale = spelled
	} else if s.t.Kind == types.KindDecimal {
		mostWhole = min(int(s.t.Precision), mostWhole) - scale
	}
	if whole < 1 || whole > mostWhole || spelled > scale || point == length-1 {
		return numberShape{least: math.MaxInt64}
	}
	for i := range shape.shuffle {
		from := point + i - (len(shape.shuffle) - scale)
		if from >= point {
			from++
		}
		if shape.shuffle[i] = byte(from); from < minus || from >= length {
			shape.shuffle[i] = noByte
		}
	}
	if s.strict && whole > 1 {
		shape.least = powersOfTen[whole-1+scale]
	}
	// Fifteen digits and their power of ten are exact, so the one division rounds correctly.
	if shape.finish = uint64(-minus); s.t == types.Double {
		shape.finish = math.Float64bits(float64(powersOfTen[scale] * int64(1-2*minus)))
	}
	return shape
}

// dateShape is that of dates with four digits of year, and two each of month and day.
type dateShape struct {
	template [16]byte // such a date, with zeros for digits
	shuffle  [16]byte // to the digits of yyyymmdd, and then the marks between them
	length   uint64
}

// dateShapeOf returns nil if dates in the format have no one shape.
func dateShapeOf(format string) *dateShape {
	if format == "" {
		format = "%Y-%m-%d"
	}
	spelled := strings.NewReplacer("%Y", "\x00\x01\x02\x03", "%m", "\x04\x05", "%d", "\x06\x07").Replace(format)
	shape, digits, marks := &dateShape{length: uint64(len(spelled))}, 0, 8
	if len(spelled) != len("2025-01-31") {
		return nil
	}
	for i := range shape.shuffle {
		shape.shuffle[i] = noByte
	}
	for i, c := range []byte(spelled) {
		switch {
		case c < 8:
			shape.template[i], shape.shuffle[c], digits = '0', byte(i), digits|1<<c
		case (i == 2 || i == 4 || i == 5 || i == 7) && (c == '-' || c == '/' || c == '.'):
			shape.template[i], shape.shuffle[marks], marks = c, byte(i), marks+1
		}
	}
	if digits != 0xff || marks != 10 {
		return nil
	}
	return shape
}
