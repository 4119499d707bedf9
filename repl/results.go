package repl

import (
	"errors"
	"io"
	"syscall"
)

// ErrClosedPipe ends a run whose results are no longer read, as with | head.
var ErrClosedPipe = errors.New("the reader of the results has gone")

// resultWriter notes a closed pipe where it happens, so that one met anywhere else is still an error.
type resultWriter struct {
	io.Writer
	used, closed bool
}

func (w *resultWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.used, w.closed = true, errors.Is(err, syscall.EPIPE)
	return n, err
}
