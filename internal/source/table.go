// Package source describes tables in files as plain data, which plans carry to tasks.
package source

import (
	"mrq/internal/types"
	"mrq/internal/vector"
)

// Definition is a table as the user gave it, before anything is inferred.
type Definition struct {
	Name     string         // for messages; the location if the table has no name
	Location string         // a file, folder or glob
	Dirs     []string       // where a relative location is looked for, in order
	Bare     bool           // Location is a bare name: find it in any letter case, with any known extension
	Columns  []types.Column // declared, or nil to infer them
	Options  []Option
}

// Option is one name = value of an option list. A name with no value has the value "true".
type Option struct{ Name, Value string }

// Table is a table with everything about it decided. It survives a JSON round trip.
type Table struct {
	Name    string         `json:"name"`
	Columns []types.Column `json:"columns"`
	Files   []File         `json:"files"`
}

// File is one file of a table.
type File struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// Split is the input of one map task.
type Split struct {
	Ranges []Range `json:"ranges"` // several only when whole small files are packed together
}

// Range is the rows of one file that begin in [Start, End).
type Range struct {
	File  int   `json:"file"`
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Guess is set where Start may fall inside a row, even inside a quoted field, so that the reader
	// has to guess where the first row begins.
	Guess bool `json:"guess,omitempty"`
}

// Outcome is what reading a split came to. Began is valid even when the read failed.
//
// The rows, or the error, of a split that guessed count only if Began equals the Ended of the split
// before it. If not, the engine reads it again from there, with Guess off.
type Outcome struct {
	Began, Ended int64 // the offsets of the first row read, and of the first row left to the next split
	Skipped      Skipped
}

// Skipped counts the rows that a read left out, so that the user can be told.
type Skipped struct {
	Empty int64 // rows of nothing but delimiters
}

// Add folds in the counts of a later split.
func (s *Skipped) Add(later Skipped) { s.Empty += later.Empty }

// Sample is rows from scattered places of a table.
type Sample struct {
	Rows     *vector.Batch
	Places   []int32 // for each row, the ordinal of the place that it came from
	Total    float64 // the estimated rows of the whole table
	Complete bool    // Rows is the whole table
}
