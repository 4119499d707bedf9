package repl

import (
	"errors"
	"io"
	"syscall"

	"mrq/internal/output"
)

// ErrClosedPipe ends a run whose results are no longer read, as with | head.
var ErrClosedPipe = errors.New("the reader of the results has gone")

// resultWriter notes a closed pipe where it happens, so that one met anywhere else is still an error.
type resultWriter struct {
	io.Writer
	used, closed bool
	writes       int
}

func (w *resultWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.used, w.closed = true, errors.Is(err, syscall.EPIPE)
	w.writes++
	return n, err
}

// mark returns a function that takes back what is written from now on, and reports whether it could.
func (w *resultWriter) mark() (undo func() bool, err error) {
	if file, ok := w.Writer.(*output.File); ok {
		return file.Mark()
	}
	before := w.writes
	return func() bool { return w.writes == before }, nil
}
