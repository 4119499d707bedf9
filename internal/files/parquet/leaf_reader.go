package parquet

import (
	"bytes"
	"errors"

	"mrq/internal/data/vector"
)

// leafReader gives the levels and the values of one leaf, a batch at a time. It decodes nothing until it is asked.
//
// A flat leaf, which is in no list, has one entry for each row, and its batch is a part of one page.
// The batch of a repeated leaf is as many entries as its rows have, on any number of pages.
type leafReader struct {
	*cursor
	wanted     *node // the leaf, with the type that it is read as
	element    uint8 // the definition level from which an entry is an element of the innermost list
	levelsOnly bool  // it only tells the shape of a struct or a list

	flatBatch

	// Of a repeated leaf:
	batchRows, unasked int // the rows of the batch until it is read, and the rows before it that never were
	batch              levels
	picks              []int32
	joined             *vector.Vector

	values    *vector.Vector // of the batch, once they are decoded
	own, view *vector.Vector
}

// levels has the definition and repetition level of each of a leaf's entries. A flat leaf has no repetition levels,
// and no definition levels either where nothing is NULL.
type levels struct{ defs, reps []uint8 }

func newLeafReader(n *node, element uint8) *leafReader {
	t := n.leaf.logical
	return &leafReader{wanted: n, element: element, own: vector.New(t), joined: vector.New(t), view: new(vector.Vector),
		flatBatch: flatBatch{dense: vector.New(t)}}
}

// begin moves on to a batch of so many rows, which a flat leaf's page must have.
func (l *leafReader) begin(rows int) {
	l.values = nil
	if l.flat {
		l.from, l.to = l.next, l.next+rows
		l.next, l.isLocated, l.hasCodes = l.to, false, false
		return
	}
	l.unasked += l.batchRows
	l.batchRows = rows
}

// hasExcess reports whether entries are known to be left once all of the row group's rows have gone by.
func (l *leafReader) hasExcess() bool { return l.batchRows == 0 && !l.done() }

func (l *leafReader) levels() (levels, error) {
	if !l.flat {
		err := l.readRepeated()
		return l.batch, err
	}
	if err := l.load(); err != nil || len(l.defs) == 0 {
		return levels{}, err
	}
	return levels{defs: l.defs[l.from:l.to]}, nil
}

func (l *leafReader) read(count int) (_ *vector.Vector, err error) {
	switch {
	case l.values != nil:
	case l.flat:
		l.values, err = l.readFlat()
	default:
		err = l.readRepeated()
	}
	if err == nil && l.values.Len() != count {
		return nil, errLevels
	}
	return l.values, err
}

// lookUp sets dst to some of the page's values. A negative row is NULL.
func (l *leafReader) lookUp(dst *vector.Vector, rows []int32) *vector.Vector {
	if l.nulls {
		dst.GatherOrNull(l.source, rows)
	} else {
		dst.Gather(l.source, rows)
	}
	return dst
}

// readRepeated sets the batch's levels and values, unless that is done.
func (l *leafReader) readRepeated() error {
	if l.batchRows == 0 {
		return nil
	}
	if l.unasked > 0 {
		if err := l.eachRun(l.unasked, func(_, _ int) error { return nil }); err != nil {
			return err
		}
	}
	rows := l.batchRows
	l.unasked, l.batchRows = 0, 0
	l.batch = levels{l.batch.defs[:0], l.batch.reps[:0]}
	l.joined.Reset()
	l.values = l.joined
	return l.eachRun(rows, l.addRun)
}

// eachRun passes so many rows of a repeated leaf, and gives take their entries in each page.
func (l *leafReader) eachRun(rows int, take func(from, to int) error) error {
	if err := l.loadNext(); err != nil {
		return err
	}
	if l.reps[l.next] != 0 {
		return errLevels
	}
	for {
		from := l.next
		length, begun := lengthOfRows(l.reps[from:], rows)
		l.next, rows = from+length, rows-begun
		// A row may go on in the next page, so only the start of another row, or the chunk's end, ends it.
		if err := take(from, l.next); err != nil || l.next < l.entries || l.done() && rows == 0 {
			return err
		}
		if err := l.loadNext(); err != nil {
			return err
		}
	}
}

func (l *leafReader) loadNext() error {
	if err := l.advance(0); err != nil {
		return err
	}
	return l.load()
}

// lengthOfRows returns the number of entries in which at most so many rows begin, and how many do.
func lengthOfRows(reps []uint8, rows int) (length, begun int) {
	// No more rows begin in a stretch than it has entries, so long stretches are counted without a test of each entry.
	for rows-begun >= 16 && length < len(reps) {
		stretch := reps[length:min(length+rows-begun, len(reps))]
		length, begun = length+len(stretch), begun+bytes.Count(stretch, []byte{0})
	}
	for ; length < len(reps); length++ {
		if reps[length] == 0 {
			if begun == rows {
				break
			}
			begun++
		}
	}
	return length, begun
}

// addRun adds some of the page's entries to the batch.
func (l *leafReader) addRun(from, to int) error {
	if len(l.batch.defs)+to-from > vector.MaxLength {
		return errors.New("its lists are too long")
	}
	isWholeBatch := len(l.batch.defs) == 0 && (to < l.entries || l.done())
	l.batch.defs = append(l.batch.defs, l.defs[from:to]...)
	l.batch.reps = append(l.batch.reps, l.reps[from:to]...)
	if l.levelsOnly {
		return nil
	}
	elements := l.elements(from, to)
	if isWholeBatch {
		l.values = elements
	} else {
		l.joined.Append(elements, 0, elements.Len())
	}
	return nil
}

// elements returns the values of those of some entries that are not a NULL or an empty list further out.
func (l *leafReader) elements(from, to int) *vector.Vector {
	switch {
	case len(l.rows) == 0:
		l.view.View(l.source, from, to)
		return l.view
	case !l.nulls:
		return l.lookUp(l.own, l.rows[from:to])
	}
	l.picks = vector.Sized(l.picks, to-from)
	picks, defs, count, signs := l.picks, l.defs[from:to], 0, int32(0)
	for i, row := range l.rows[from:to] {
		isElement := oneIf(defs[i] >= l.element)
		picks[count] = row
		count += isElement
		signs |= row * int32(isElement)
	}
	if signs >= 0 {
		l.own.Gather(l.source, picks[:count])
		return l.own
	}
	return l.lookUp(l.own, picks[:count])
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
