// Package output spells result rows as CSV, TSV, JSON or Markdown.
//
// Spelling costs more than most queries do, so it is split in two: each task has an Encoder that
// turns its batches into bytes, and one Writer puts those chunks between a header and a footer.
package output

import (
	"cmp"
	"io"

	"mrq/internal/types"
	"mrq/internal/vector"
)

// Format is a way to spell rows.
type Format string

// The formats.
const (
	CSV      Format = "csv"
	TSV      Format = "tsv"
	JSON     Format = "json"
	JSONL    Format = "jsonl"
	Markdown Format = "markdown"
)

// Formats lists every Format.
var Formats = []Format{CSV, TSV, JSON, JSONL, Markdown}

// Encoder spells rows for one task.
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
	// Close ends a result that succeeded. It does not close the underlying writer.
	Close() error
}

// Option changes how a format is spelled. Formats to which it doesn't apply ignore it.
type Option func(*Spelling)

// Spelling is what some options come to.
type Spelling struct {
	NoHeader, Excel, Stored bool
	Delimiter, Null         string
	Quote                   byte
}

// Spell applies options to the defaults.
func Spell(options ...Option) Spelling {
	s := Spelling{Quote: '"'}
	for _, set := range options {
		set(&s)
	}
	return s
}

// Stored says that CSV or TSV goes to a file, whose delimiter will be inferred when it is read.
func Stored(on bool) Option { return func(o *Spelling) { o.Stored = on } }

// Header says whether CSV, TSV and Markdown begin with the columns' names, as they do by default.
func Header(on bool) Option { return func(o *Spelling) { o.NoHeader = !on } }

// Delimiter replaces the comma of CSV or the tab of TSV.
func Delimiter(delimiter string) Option { return func(o *Spelling) { o.Delimiter = delimiter } }

// Null replaces the empty field as the NULL of CSV and TSV.
func Null(null string) Option { return func(o *Spelling) { o.Null = null } }

// Quote replaces the double quote of CSV and TSV.
func Quote(quote byte) Option { return func(o *Spelling) { o.Quote = quote } }

// NewWriter returns a Writer of rows with the given columns, of which there is at least one.
func NewWriter(w io.Writer, format Format, columns []types.Column, opts ...Option) Writer {
	o := Spell(opts...)
	var d document
	switch format {
	case JSON:
		d = jsonDocument(columns)
	case JSONL:
		d = jsonLinesDocument(columns)
	case Markdown:
		d = markdownDocument(columns, o)
	case TSV:
		o.Delimiter = cmp.Or(o.Delimiter, "\t")
		d = delimitedDocument(columns, o)
	default:
		o.Delimiter = cmp.Or(o.Delimiter, ",")
		d = delimitedDocument(columns, o)
	}
	return &writer{document: d, out: w}
}

// document is all that a format has to say.
type document struct {
	newEncoder     func() Encoder
	header, footer string
	empty          string // the whole of a result with no rows
	separator      string // begins every encoded row, and is cut from the first
}

type writer struct {
	document
	out   io.Writer
	begun bool
}

func (w *writer) NewEncoder() Encoder { return w.newEncoder() }

func (w *writer) Write(chunk []byte) (int, error) {
	if len(chunk) == 0 {
		return 0, nil
	}
	cut := 0
	if !w.begun {
		w.begun, cut = true, len(w.separator)
		if err := w.writeText(w.header); err != nil {
			return 0, err
		}
	}
	n, err := w.out.Write(chunk[cut:])
	return cut + n, err
}

func (w *writer) Close() error {
	if w.begun {
		return w.writeText(w.footer)
	}
	return w.writeText(w.empty)
}

func (w *writer) writeText(text string) (err error) {
	if text != "" {
		_, err = io.WriteString(w.out, text)
	}
	return err
}
