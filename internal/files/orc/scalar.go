package orc

import (
	"encoding/binary"
	"errors"
	"math"

	"mrq/internal/data/julian"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// integerDecoder reads integers of every width, and what is stored as one.
type integerDecoder struct {
	data     runs[int64]
	out      *vector.Vector
	isHybrid bool
}

func (d *integerDecoder) open(c *cursor) error {
	c.openIntegers(&d.data, dataStream, signed)
	return nil
}

var errTimeRange = errors.New("a date is outside the years 1 to 9999")

func (d *integerDecoder) read(n int) (_ *vector.Vector, err error) {
	d.out.Nulls = d.out.Nulls[:0]
	if d.out.Ints, err = d.data.read(d.out.Ints, n); err != nil {
		return nil, err
	}
	values := d.out.Ints
	switch {
	case d.out.Type == types.Date && !allWithin(values, julian.Cutover, lexical.MaxDate):
		for i := range values {
			if d.isHybrid {
				values[i] = julian.FromHybrid(values[i])
			}
		}
		if !allWithin(values, lexical.MinDate, lexical.MaxDate) {
			return nil, errTimeRange
		}
	case d.out.Type == types.Timestamp && !allWithin(values, minTimestamp, maxTimestamp),
		d.out.Type == types.Time && !allWithin(values, 0, lexical.MicrosPerDay):
		return nil, errTimeRange
	}
	return d.out, nil
}

func (d *integerDecoder) skip(n int) error {
	d.data.skip(n)
	return nil
}

type booleanDecoder struct {
	data    runs[bool]
	isFalse []bool
	out     *vector.Vector
}

func (d *booleanDecoder) open(c *cursor) error {
	c.openNegated(&d.data, dataStream)
	return nil
}

func (d *booleanDecoder) read(n int) (_ *vector.Vector, err error) {
	if d.isFalse, err = d.data.read(d.isFalse, n); err != nil {
		return nil, err
	}
	d.out.Resize(n)
	for i, isFalse := range d.isFalse {
		d.out.Ints[i] = int64(one(!isFalse))
	}
	return d.out, nil
}

func (d *booleanDecoder) skip(n int) error {
	d.data.skip(n)
	return nil
}

type floatDecoder struct {
	data *stream
	size int // of a value, in bytes
	out  *vector.Vector
}

func (d *floatDecoder) open(c *cursor) error {
	d.data = c.openPlain(dataStream)
	return nil
}

func (d *floatDecoder) read(n int) (*vector.Vector, error) {
	data, err := d.data.take(n * d.size)
	if err != nil {
		return nil, err
	}
	d.out.Resize(n)
	values := d.out.Floats
	if d.size == 4 {
		for i := range values {
			values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i : 4*i+4])))
		}
		return d.out, nil
	}
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i : 8*i+8]))
	}
	return d.out, nil
}

func (d *floatDecoder) skip(n int) error {
	d.data.discard(n * d.size)
	return nil
}
