package format

import (
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

// sifter puts a filter to the batches that a format offers. It asks for a column only when a test or
// the consumer needs it, and only for the rows that are left; so a page with none is never read.
type sifter struct {
	request   *scan.Request
	tests     []siftTest
	keep      []int
	positions []int // for each column that is no constant, its place among those offered
	constants []*vector.Constant
	emit      vector.Consumer

	offered []scan.LazyColumn
	size    int     // of the batch
	rows    []int32 // that are left of it; nil for all
	spare   []int32
	taken   vector.Batch
}

// siftTest is a test, and what it has shown of its column's dictionary.
type siftTest struct {
	source.Predicate
	serial   int
	asked    int     // the rows that it has been put to, under this dictionary
	verdicts []uint8 // 1 or 0 for NULL, and then for each entry; empty until they are known
	failed   bool    // on some entry, which may be that of no row that reaches it
	share    float64 // of the rows that it was last put to, that passed
	resting  int     // the batches for which an optional test is left out
}

// An optional test rests after a batch of which it has let most through. The rest is short, since a table that is
// sorted by the test's column passes it for a long stretch and then fails it.
const (
	mostPassedShare = 0.6
	restingBatches  = 15
)

func newSifter(
	r *scan.Request, filter *source.Filter, positions []int, constants []*vector.Constant, emit vector.Consumer,
) *sifter {
	s := &sifter{request: r, positions: positions, constants: constants, emit: emit}
	if filter == nil {
		for column := range positions {
			s.keep = append(s.keep, column)
		}
		return s
	}
	s.keep = filter.Keep
	for _, test := range filter.Predicates {
		s.tests = append(s.tests, siftTest{Predicate: test})
	}
	return s
}

func (s *sifter) offer(columns []scan.LazyColumn, rows int) error {
	s.offered, s.size, s.rows = columns, rows, nil
	for i := range s.tests {
		test := &s.tests[i]
		if test.resting > 0 {
			test.resting--
			continue
		}
		had := s.left()
		passed, err := s.apply(test)
		if err != nil {
			return err
		}
		test.share = float64(len(passed)) / float64(had)
		if test.Optional && test.share > mostPassedShare {
			test.resting = restingBatches
			if s.rows == nil {
				continue // handing on every row copies nothing
			}
		}
		s.promote(i)
		s.request.Outcome.Filtered += int64(had - len(passed))
		if len(passed) == 0 {
			return nil
		}
		if len(passed) < s.size {
			s.rows = passed
		}
	}
	if err := s.take(s.keep); err != nil {
		return err
	}
	return s.emit(&s.taken)
}

// promote moves a test ahead of the one before it, for the next batch, if it has let far fewer rows through. Tests
// that aren't optional keep their order, since one may guard the next against an error.
func (s *sifter) promote(i int) {
	if i > 0 && (s.tests[i].Optional || s.tests[i-1].Optional) && s.tests[i].share < s.tests[i-1].share/2 {
		s.tests[i-1], s.tests[i] = s.tests[i], s.tests[i-1]
	}
}

func (s *sifter) left() int {
	if s.rows == nil {
		return s.size
	}
	return len(s.rows)
}

// take sets s.taken to some columns of the rows that are left.
func (s *sifter) take(columns []int) (err error) {
	s.taken.Rows, s.taken.Cols = s.left(), vector.Sized(s.taken.Cols, len(columns))
	for i, column := range columns {
		if constant := s.constants[column]; constant != nil {
			s.taken.Cols[i] = constant.Repeat(s.left())
		} else if s.taken.Cols[i], err = s.offered[s.positions[column]].Take(s.rows); err != nil {
			return err
		}
	}
	return nil
}

// apply returns the rows that are left after a test. It may write them over s.rows.
func (s *sifter) apply(test *siftTest) ([]int32, error) {
	if len(test.Columns) == 1 && s.constants[test.Columns[0]] == nil {
		coded, err := s.offered[s.positions[test.Columns[0]]].Dictionary()
		if err != nil {
			return nil, err
		}
		if coded.Dictionary != nil && test.judge(coded, s.left()) {
			s.spare = vector.Sized(s.spare, s.size)
			return passing(s.spare, s.rows, coded.Codes, test.verdicts), nil
		}
	}
	if err := s.take(test.Columns); err != nil {
		return nil, err
	}
	passed, err := test.Select(&s.taken)
	if err != nil || s.rows == nil {
		return passed, err
	}
	s.spare = vector.Sized(s.spare, s.size)
	for i, row := range passed {
		s.spare[i] = s.rows[row]
	}
	return s.spare[:len(passed)], nil
}

// judge reports whether the verdicts on a dictionary are known. It finds them once as many rows have
// come as there are entries, which at most doubles the work where that was no gain.
func (t *siftTest) judge(coded scan.DictionaryColumn, rows int) bool {
	if t.serial != coded.Serial {
		t.serial, t.asked, t.verdicts, t.failed = coded.Serial, 0, t.verdicts[:0], false
	}
	entries := coded.Dictionary.Len()
	t.asked += rows
	if len(t.verdicts) == 0 && t.asked >= entries {
		t.verdicts = append(t.verdicts, make([]uint8, 1+entries)...)
		rest := t.verdicts
		record := func(b *vector.Batch) error {
			passed, err := t.Select(b)
			for _, row := range passed {
				rest[row] = 1
			}
			rest = rest[b.Rows:]
			return err
		}
		null := vector.NewBatch([]types.Type{coded.Dictionary.Type})
		null.AppendValues([]types.Value{{Null: true}})
		all := vector.Batch{Cols: []*vector.Vector{coded.Dictionary}, Rows: entries}
		t.failed = record(null) != nil || all.Each(0, entries, record) != nil
	}
	return len(t.verdicts) > 0 && !t.failed
}

// passing writes to dst those of rows, or of all if that is nil, whose codes have passed.
func passing(dst, rows, codes []int32, verdicts []uint8) []int32 {
	kept := 0
	if rows == nil {
		for row, code := range codes {
			dst[kept] = int32(row)
			kept += int(verdicts[code+1])
		}
	}
	for _, row := range rows {
		dst[kept] = row
		kept += int(verdicts[codes[row]+1])
	}
	return dst[:kept]
}
