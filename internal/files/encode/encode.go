// Package encode is what the writers of all formats share: their options, and the two kinds of writer.
//
// Formatting text costs more than most queries do, so a text format splits the work: each task has an Encoder that
// turns its batches into bytes, and one Writer puts those chunks between a header and a footer.
// Any other format has a Sink, which takes the batches themselves.
package encode

import (
	"io"
	"strconv"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/source"
)

// Encoder formats rows for one task.
type Encoder interface {
	// Append adds the rows of b to dst. It may overwrite dst's spare capacity.
	Append(dst []byte, b *vector.Batch) []byte
}

// Writer writes one result. It writes nothing until it has a row or is closed, so a query that
// fails early leaves no header behind.
type Writer interface {
	// NewEncoder may be called from any goroutine.
	NewEncoder() Encoder
	// Write takes what the encoders made: chunks of whole rows, in order, one call at a time.
	io.Writer
	// Splice puts in the rows of a piece, which insert writes.
	Splice(insert func() error) error
	// Close ends a result that succeeded. It does not close the underlying writer.
	Close() error
}

// Options is how rows are written. It is plain data, so that a task in another process can follow it.
type Options struct {
	Format string // the name of a writer in package format's table

	NoHeader  bool   // leaves out the names of the columns
	Delimiter string // in place of the comma or tab
	Quote     byte   // in place of the double quote
	Null      string // in place of the empty field
	ToFile    bool   // the text goes to a file, whose delimiter will be inferred when it is read
	// Excel writes for a spreadsheet: with a byte order mark, without which Excel takes UTF-8 for a
	// legacy encoding; with CRLF; and with no text that would run as a formula.
	Excel bool

	Compression string        // of a format that compresses inside the file
	GroupBytes  int64         // if not 0, the most rows to hold for one row group or stripe, as vectors
	HiveTypes   bool          // uses the physical types that Hive reads, by the Width of each column
	Serde       *source.Serde // of Hive's text

	Piece bool // has a Splicer write its rows alone, without what begins and ends a file
}

// Document is all that a text format has to say about a result.
type Document struct {
	NewEncoder     func() Encoder
	Header, Footer string
	Empty          string // the whole of a result with no rows
	Separator      string // begins every encoded row, and is cut from the first
}

// NewWriter returns a Writer of a document.
func NewWriter(w io.Writer, d Document) Writer { return &writer{Document: d, out: w} }

type writer struct {
	Document
	out   io.Writer
	begun bool
}

func (w *writer) NewEncoder() Encoder { return w.Document.NewEncoder() }

func (w *writer) Write(chunk []byte) (int, error) {
	if len(chunk) == 0 {
		return 0, nil
	}
	cut := 0
	if !w.begun {
		w.begun, cut = true, len(w.Separator)
		if err := w.writeText(w.Header); err != nil {
			return 0, err
		}
	}
	n, err := w.out.Write(chunk[cut:])
	return cut + n, err
}

func (w *writer) Splice(insert func() error) error {
	before := w.Separator
	if !w.begun {
		w.begun, before = true, w.Header
	}
	if err := w.writeText(before); err != nil {
		return err
	}
	return insert()
}

func (w *writer) Close() error {
	if w.begun {
		return w.writeText(w.Footer)
	}
	return w.writeText(w.Empty)
}

func (w *writer) writeText(text string) (err error) {
	if text != "" {
		_, err = io.WriteString(w.out, text)
	}
	return err
}

// UniqueNames turns a, a into a, a_1, since most readers of JSON keep only one value for a key.
func UniqueNames(columns []types.Column) []string {
	taken := map[string]bool{}
	for _, column := range columns {
		taken[column.Name] = true
	}
	names := make([]string, len(columns))
	suffixes := map[string]int{} // the last one given to each name that has been met
	for i, column := range columns {
		name := column.Name
		suffix, repeated := suffixes[name]
		for repeated && taken[name] {
			suffix++
			name = column.Name + "_" + strconv.Itoa(suffix)
		}
		names[i], taken[name], suffixes[column.Name] = name, true, suffix
	}
	return names
}
