// Package scan is what the formats share: the requests that they serve, and the reading of a file
// as chunks of UTF-8 text.
package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/source"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// Limits, well above real use, that keep a damaged file from taking all memory.
const (
	MaxRowBytes = 64 << 20
	MaxColumns  = 50_000

	TooLong = "the row is longer than the limit of 64 MB; it may have a quote that is never closed"
	TooWide = "there are more columns than the limit of 50,000"
)

// Request asks a format for the rows of one range.
type Request struct {
	Table   *source.Table
	Range   source.Range
	Columns []int // stored columns that the file has, each once
	Emit    vector.Consumer
	// Offer stands in for Emit, in a format that can leave a batch's columns undecoded. They are the same for every batch.
	Offer func(columns []Pending, rows int) error
	// Sampling passes over bad rows. It also lets a file that can't be entered midway be read in
	// part: End then counts bytes of text, and Ended the bytes of the file that they took.
	Sampling   bool
	SampleRows int64 // to take from each row group, when sampling Parquet
	OneOfMany  bool  // the row group is so small a share of its table that it is nearly one place

	Outcome source.Outcome // filled in by the reader
}

// Reader serves a request.
type Reader func(context.Context, *Request) error

// File is the file that r reads.
func (r *Request) File() *source.File { return &r.Table.Files[r.Range.File] }

// Batch returns an empty batch for r's columns: old, if it has the right types.
func (r *Request) Batch(old *vector.Batch) *vector.Batch {
	if old != nil && slices.EqualFunc(old.Cols, r.Columns, func(v *vector.Vector, c int) bool {
		return v.Type == r.Table.Columns[c].Type
	}) {
		old.Reset()
		return old
	}
	batch := &vector.Batch{}
	for _, c := range r.Columns {
		batch.Cols = append(batch.Cols, vector.New(r.Table.Columns[c].Type))
	}
	return batch
}

// Draft is a table whose format is still to settle its options, columns and files.
type Draft struct {
	*source.Table
	Declared   []types.Column // the stored columns, or nil to infer them
	Typed      []types.Column // where they are inferred, some whose types are stated
	Widened    []types.Column
	SearchKeys bool
	Stated     map[string]bool // the options that the user gave
	Notify     func(string)
	// Probe is the package's Probe of one file, which also refuses a file of another format.
	Probe func(file int) (Head, error)
}

// Noticef tells the user of something that was inferred about the table, and may be wrong.
func (d *Draft) Noticef(format string, args ...any) {
	d.Notify(d.Name + ": " + fmt.Sprintf(format, args...))
}

// StatedType returns the type of a column, if it is not to be inferred.
func (d *Draft) StatedType(column int) (t types.Type, stated bool) {
	if d.Declared != nil {
		return d.Declared[column].Type, true
	}
	for _, typed := range d.Typed {
		if strings.EqualFold(typed.Name, d.Columns[column].Name) {
			return typed.Type, true
		}
	}
	return t, false
}

// Widen applies to a column what earlier reads have shown.
func (d *Draft) Widen(column *types.Column) {
	for _, wider := range d.Widened {
		if wider.Name == column.Name {
			column.Type = wider.Type
		}
	}
}

// UniqueNames makes names fit for columns: one that is empty is named by its position, and one
// that is repeated, in any letter case, gets a number.
func UniqueNames(names []string) []string {
	given, taken := map[string]bool{}, map[string]int{}
	for _, name := range names {
		given[strings.ToLower(name)] = true
	}
	unique := make([]string, len(names))
	for i, name := range names {
		base := name
		if name == "" {
			base = fmt.Sprintf("c%d", i+1)
		}
		unique[i] = base
		for key := strings.ToLower(base); ; {
			folded := strings.ToLower(unique[i])
			if taken[folded] == 0 && (unique[i] == name || !given[folded]) {
				taken[folded] = 1
				break
			}
			taken[key] = max(taken[key], 1) + 1
			unique[i] = fmt.Sprintf("%s_%d", base, taken[key]-1)
		}
	}
	return unique
}

// Positions maps each name, in lower case, to its position.
func Positions(names []string) map[string]int {
	positions := make(map[string]int, len(names))
	for i, name := range names {
		positions[strings.ToLower(name)] = i
	}
	return positions
}

// Match returns, as File.Fields has it, where each column is among a file's names, and how many are.
func Match(columns []types.Column, names []string) (fields []int, found int) {
	positions, inOrder := Positions(names), true
	for i, column := range columns {
		position, ok := positions[strings.ToLower(column.Name)]
		if found++; !ok {
			position, found = -1, found-1
		}
		fields, inOrder = append(fields, position), inOrder && position == i
	}
	if inOrder {
		fields = nil
	}
	return fields, found
}

// Checked lists the columns that r doesn't ask for, but whose values must be read all the same:
// which rows on_error = 'skip' leaves out must not depend on which columns a query uses.
func (r *Request) Checked() (columns []int) {
	if r.Table.Options.OnError != source.SkipRow {
		return nil
	}
	for c, reading := range r.Table.Readings {
		if !reading.Inferred && reading.Refusal == "" && r.Table.Columns[c].Type != types.Text &&
			r.File().Field(c) >= 0 && !slices.Contains(r.Columns, c) {
			columns = append(columns, c)
		}
	}
	return columns
}
