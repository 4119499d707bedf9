package scan

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"mrq/internal/source"
	"mrq/internal/storage"
	"mrq/internal/types"
)

// rowError counts its line only when it is printed: that takes a pass over the file, and the
// error of a split that began at a wrong guess never is.
type rowError struct{ message func() string }

func (e *rowError) Error() string { return e.message() }

// ErrorAt returns an error about the text of f at offset.
func ErrorAt(f *source.File, offset int64, reason string) error {
	return &rowError{sync.OnceValue(func() string { return Place(f, offset) + ": " + reason })}
}

func (r *Request) errorAt(offset int64, reason string) error {
	return ErrorAt(r.File(), offset, reason)
}

// InFile says where a fault is, unless it is storage's, which has said so already.
func InFile(place string, err error) error {
	if storage.IsReadError(err) {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}

// remoteCountBytes is the most of a remote file that is fetched only to number a line.
const remoteCountBytes = 64 << 20

// Place spells an offset in f as path:line. The query may have ended by then, so it takes no context.
func Place(f *source.File, offset int64) string {
	if offset > remoteCountBytes && storage.IsRemote(f.Path) {
		return fmt.Sprintf("%s, at byte %d", f.Path, offset)
	}
	t, err := openText(context.Background(), f, 0, offset)
	if err != nil {
		return f.Path
	}
	defer t.close()
	line, buffer := 1, make([]byte, min(offset, chunkBytes))
	for offset > 0 {
		n, ended, err := t.fill(buffer[:min(offset, chunkBytes)])
		line, offset = line+bytes.Count(buffer[:n], []byte{f.Newline()}), offset-int64(n)
		if storage.IsReadError(err) {
			return f.Path
		}
		if ended || err != nil {
			break
		}
	}
	return f.Path + ":" + strconv.Itoa(line)
}

// Reject deals with a bad row as on_error says. If it returns nil, the row is to be left out.
func (r *Request) Reject(offset int64, reason string) error {
	skipped := &r.Outcome.Skipped
	switch {
	case r.Sampling:
		skipped.Bad++
	case r.Table.Options.OnError != source.SkipRow:
		return r.errorAt(offset, reason+"; on_error = 'skip' leaves such rows out")
	default:
		skipped.Bad++
		// Faults of shape are found before faults of value, so they may come out of order.
		at := len(skipped.First)
		for at > 0 && skipped.First[at-1].Offset > offset {
			at--
		}
		if at < source.BadRowsShown {
			row := source.BadRow{File: r.Range.File, Offset: offset, Reason: reason}
			skipped.First = slices.Insert(skipped.First, at, row)[:min(len(skipped.First)+1, source.BadRowsShown)]
		}
	}
	return nil
}

// RejectValue is Reject for a value that isn't of its column's type. If that type was inferred,
// the fault is not the row's, and the error is a Misfit that asks for wider.
func (r *Request) RejectValue(offset int64, column int, value []byte, wider types.Type) error {
	c := r.Table.Columns[column]
	reason := fmt.Sprintf("column %s has %s, which is not %s", c.Name, Excerpt(value), c.Type.WithArticle())
	if r.Table.Readings[column].Inferred {
		reason = fmt.Sprintf("column %s was inferred as %s, but has %s", c.Name, c.Type, Excerpt(value))
		if !r.Sampling {
			return r.Misfit(offset, types.Column{Name: c.Name, Type: wider}, reason)
		}
	}
	return r.Reject(offset, reason)
}

// Misfit returns the error that asks for the table to be opened again, with the column wider.
func (r *Request) Misfit(offset int64, wider types.Column, reason string) error {
	return &source.Misfit{Table: r.Table, Wider: wider, Cause: r.errorAt(offset, reason)}
}

// excerptBytes is the most of a value that a message shows.
const excerptBytes = 60

// Excerpt quotes the start of a value for a message, with control characters escaped.
func Excerpt(value []byte) string {
	if len(value) <= excerptBytes {
		return strconv.Quote(string(value))
	}
	end := excerptBytes
	for end > excerptBytes-utf8.UTFMax && !utf8.RuneStart(value[end]) {
		end--
	}
	return strconv.Quote(string(value[:end])) + "..."
}

// Count spells a number of things: 1 row, 2 rows.
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
