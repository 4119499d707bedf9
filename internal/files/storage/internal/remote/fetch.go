// Package remote has what the stores share in which every request is a wait. It makes many requests at once, fetches
// ahead what a reader expects, and keeps what short reads have fetched.
package remote

import (
	"context"
	"errors"

	"mrq/internal/report/fault"
)

// Span is the bytes [Start, End) of a file.
type Span struct{ Start, End int64 }

func (s Span) size() int64 { return s.End - s.Start }

// Source is a distant store. It must be comparable, as a pointer is.
type Source interface {
	// ReadRange fills p from an offset of a file. It fails unless the file is of the stated version.
	ReadRange(ctx context.Context, f File, p []byte, offset int64) error
	// RangeBytes is the length below which a range is not worth cutting in two, where memory allows.
	RangeBytes() int64
}

// ErrChanged is the error of reading a file that has another version by now.
var ErrChanged = errors.New("it changed while the query was running; run the query again")

// File is one file with one content.
type File struct {
	Source  Source
	Name    string
	Size    int64
	Version string // "" if the store has none
}

// fetch is a span that is on its way, or has come.
type fetch struct {
	Span
	done chan struct{} // closed once the rest is set
	data []byte
	err  error
}

func newFetch(span Span) *fetch { return &fetch{Span: span, done: make(chan struct{})} }

func (f *fetch) fill(ctx context.Context, v File) {
	defer fault.Catch(&f.err)
	if f.data == nil {
		f.data = make([]byte, f.size())
	}
	f.err = v.Source.ReadRange(ctx, v, f.data, f.Start)
}

// copyTo waits for f, and copies what it has from offset on.
func (f *fetch) copyTo(ctx context.Context, p []byte, offset int64) (int, error) {
	select {
	case <-f.done:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if f.err != nil {
		return 0, f.err
	}
	return copy(p, f.data[offset-f.Start:]), nil
}
