package parquet

import (
	"bytes"

	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/vector"
	"mrq/internal/machine/lanes"
)

// flatBatch is the batch of a flat leaf. A page stores no NULL, so the batch's values are decoded as they lie, and
// then spread over its rows. All of that stays in the cache, and a batch that no one asks for is only counted.
type flatBatch struct {
	from, to int // its entries in the page

	isLocated    bool
	first, count int    // its values in the page
	absent       []bool // for each entry; empty if none is NULL

	hasCodes                bool
	valueCodes, spreadCodes []int32
	dense                   *vector.Vector
}

// locate finds the batch's values and NULLs in the page.
func (l *leafReader) locate() error {
	if err := l.load(); err != nil || l.isLocated {
		return err
	}
	l.isLocated, l.first, l.count, l.absent = true, l.from, l.to-l.from, l.absent[:0]
	if !l.nulls {
		return nil
	}
	l.first = l.counted.value + bytes.Count(l.defs[l.counted.entry:l.from], []byte{l.node.defined})
	l.absent = vector.Sized(l.absent, l.count)
	l.count = lanes.Absent(l.absent, l.defs[l.from:l.to], l.node.defined)
	l.counted = place{l.to, l.first + l.count}
	if l.count == len(l.absent) {
		l.absent = l.absent[:0]
	}
	return nil
}

// decodeCodes sets valueCodes, for a batch that has been located.
func (l *leafReader) decodeCodes() error {
	if l.hasCodes {
		return nil
	}
	l.valueCodes, l.spreadCodes = vector.Sized(l.valueCodes, l.count), l.spreadCodes[:0]
	err := l.readCodes(l.valueCodes, l.first)
	l.hasCodes = err == nil
	return err
}

// rowCodes returns each row's entry in the dictionary, or -1 for NULL. It returns nil if the page has no dictionary.
func (l *leafReader) rowCodes() ([]int32, error) {
	if err := l.locate(); err != nil || !l.coded {
		return nil, err
	}
	if err := l.decodeCodes(); err != nil || len(l.absent) == 0 {
		return l.valueCodes, err
	}
	if len(l.spreadCodes) == 0 {
		l.spreadCodes = vector.Sized(l.spreadCodes, len(l.absent))
		lanes.SpreadCodes(l.spreadCodes, l.valueCodes, l.absent)
	}
	return l.spreadCodes, nil
}

func (l *leafReader) readFlat() (*vector.Vector, error) {
	if err := l.locate(); err != nil {
		return nil, err
	}
	values, err := l.presentValues()
	if err != nil || len(l.absent) == 0 {
		return values, err
	}
	l.own.Spread(values, l.absent)
	return l.own, nil
}

// presentValues returns the batch's values that are not NULL.
func (l *leafReader) presentValues() (*vector.Vector, error) {
	switch {
	case l.count == 0:
		l.dense.Reset()
		return l.dense, nil
	case l.stream.open:
		return l.streamed(l.first, l.first+l.count)
	case l.raw != nil:
		return l.decodeInto(&l.page, l.count, format.Plain, l.raw[l.first*l.width:])
	case l.coded:
		if err := l.decodeCodes(); err != nil {
			return nil, err
		}
		l.dense.Gather(l.source, l.valueCodes)
		return l.dense, nil
	}
	l.view.View(l.source, l.first, l.first+l.count)
	return l.view, nil
}
