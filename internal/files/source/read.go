package source

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// Split is the input of one map task.
type Split struct {
	Ranges []Range `json:"ranges"` // several only when whole small files are packed together
	// Hosts names the machines that hold the most of its bytes, the best first, if its files are kept in blocks.
	Hosts []string `json:"hosts,omitempty"`
}

// Guesses reports whether a reader must guess where the split's first row begins.
func (s Split) Guesses() bool { return len(s.Ranges) > 0 && s.Ranges[0].Guess }

// From returns a split that guesses as one that need not, given where the split before it ended.
func (s Split) From(offset int64) Split {
	s.Ranges = slices.Clone(s.Ranges)
	s.Ranges[0].Start, s.Ranges[0].Guess = offset, false
	return s
}

// Range is the rows of one file that begin in [Start, End). Those are offsets in bytes, except in
// Parquet and ORC, where they are positions in File.Groups.
type Range struct {
	File  int   `json:"file"`
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Guess is set where Start may fall inside a row, even inside a quoted field, so that the reader
	// has to guess where the first row begins.
	Guess bool `json:"guess,omitempty"`
	// Cores is set for a streamed file that is so much of its table that other cores would idle.
	// They decode and parse it.
	Cores int `json:"cores,omitempty"`
}

// Outcome is what reading a split came to. Began is valid even when the read failed.
//
// The rows, or the error, of a split that guessed count only if Began equals the Ended of the split
// before it. If not, the engine reads it again from there, with Guess off.
type Outcome struct {
	Began, Ended int64 // the offsets of the first row read, and of the first row left to the next split
	Skipped      Skipped
	Filtered     int64 // rows that failed a test of the Filter
}

// Filter has a reader leave rows out before it has decoded all of their columns. It numbers columns
// by their places among those that are read.
type Filter struct {
	Predicates []Predicate // each sees only the rows that passed those before it
	Keep       []int       // the columns that are handed on
}

// Predicate is a condition on some columns. It judges a row by its values alone, so that it can be put to
// the entries of a dictionary in place of the rows.
type Predicate struct {
	Columns []int
	// Select is given a batch of those, and returns the rows that pass, in order, valid until the next call.
	Select func(*vector.Batch) ([]int32, error)
	// MayPass, if it is set, reports whether a row may pass whose one column is NULL or an integer in a range.
	MayPass func(least, greatest int64) bool
	// Optional is set if the consumer drops the rows that fail anyway, so that it need be asked only while that pays.
	Optional bool
}

// Skipped counts the rows that a read left out, so that the user can be told.
type Skipped struct {
	Empty int64    // rows of nothing but delimiters
	Bad   int64    // rows left out under on_error = 'skip'
	First []BadRow // the first BadRowsShown of those
	Notes []string // each once: the ways in which values were not read just as they are stored
}

// BadRowsShown is the number of skipped rows that are described, and not only counted.
const BadRowsShown = 5

// BadRow is a row that could not be read.
type BadRow struct {
	File   int
	Offset int64
	Reason string
}

// Add folds in the counts of a later split.
func (s *Skipped) Add(later Skipped) {
	s.Empty += later.Empty
	s.Bad += later.Bad
	s.First = append(s.First, later.First[:min(len(later.First), BadRowsShown-len(s.First))]...)
	for _, note := range later.Notes {
		s.Note(note)
	}
}

// Note adds a note, unless s has it.
func (s *Skipped) Note(note string) {
	if !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

// NoteCutNanoseconds is Note for a column whose timestamps are finer than a TIMESTAMP.
func (s *Skipped) NoteCutNanoseconds(column string) {
	s.Note("column " + column + " has nanoseconds, which are cut off, since a TIMESTAMP holds microseconds")
}

// InferenceMiss is the error of a value, or a JSON key, that inference did not foresee. Opening the table
// again from the definition that Widen returns gets past it.
type InferenceMiss struct {
	NewKey bool
	Table  string
	Wider  types.Column // of a member of a JSON object, its name is its path
	Cause  error        // says where the value is, and what it is
}

func (m *InferenceMiss) Error() string {
	return m.Cause.Error() + "; declare " + m.Wider.Name + " as " + m.Wider.Type.String()
}

// Widen returns def with what m has shown.
func (m *InferenceMiss) Widen(def Definition) Definition {
	if m.NewKey {
		def.SearchKeys = true
	} else {
		def.Widened = append(slices.Clip(def.Widened), m.Wider)
	}
	return def
}

// Sample is rows from scattered places of a table.
type Sample struct {
	Rows     *vector.Batch
	Places   []int32 // for each row, the ordinal of the place that it came from
	Total    float64 // the estimated rows of the whole table
	Complete bool    // Rows is the whole table
}

// Bounds is what is known of a column's values in part of a table, without reading them.
type Bounds struct {
	Min, Max  types.Value // no value is outside them; NULL where there is no bound
	OnlyNulls bool
	Constant  bool // every row has the value Min
}

// Unbounded returns the bounds that say nothing.
func Unbounded(t types.Type) Bounds { return Bounds{Min: types.NullOf(t), Max: types.NullOf(t)} }
