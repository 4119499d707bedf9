// Package storage is the only way to files: it finds them, reads them at any offset, and writes
// them whole or not at all.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
)

// Stdin is the path of standard input.
const Stdin = "stdin"

// Span is the bytes [Start, End) of a file.
type Span struct{ Start, End int64 }

// File is an open file. Reads may be concurrent, and any error but io.EOF is a *ReadError.
type File interface {
	io.ReaderAt
	io.Closer
	// Expect says which spans will be read next, each from its start to its end, so that a distant
	// store can fetch ahead. It replaces what was expected before. Any other read still works.
	Expect(spans ...Span)
}

// ReadError is a failure to get a file's bytes, as against a fault in them. It names the file, so
// readers pass it on as it is.
type ReadError struct{ error }

func (e *ReadError) Unwrap() error { return e.error }

// IsReadError reports whether err is, or wraps, a *ReadError.
func IsReadError(err error) bool {
	_, ok := errors.AsType[*ReadError](err)
	return ok
}

// Open opens a file that Find returned, for reads that end with ctx. If the file is not there, the
// error is fs.ErrNotExist.
func Open(_ context.Context, e Entry) (File, error) {
	if held, ok := spools.Load(e.Path); ok {
		return held.(*spool), nil
	}
	file, err := os.Open(e.Path)
	if err != nil {
		return nil, &ReadError{describe("read", e.Path, err)}
	}
	return localFile{file}, nil
}

type localFile struct{ *os.File }

func (localFile) Expect(...Span) {}

func versionOf(info fs.FileInfo) string {
	return fmt.Sprintf("%d-%d", info.Size(), info.ModTime().UnixNano())
}

// Prefetch starts to fetch a short span that will soon be read, if the file is remote.
func Prefetch(context.Context, Entry, Span) {}

// IsRemote reports whether each read of path waits on a network, so that many should overlap.
func IsRemote(path string) bool { return checkLocal(path) != nil }

// IsSpooled reports whether path is standard input or a pipe, which only this process can read.
func IsSpooled(path string) bool {
	_, ok := spools.Load(path)
	return ok
}

// describe words an error of the system for the user's own spelling of the path.
func describe(verb, path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, err)
}

// spool is the contents of a pipe, kept in a nameless temporary file for the life of the process,
// because a table is read more than once: to infer, to sample, and to run.
type spool struct {
	io.ReaderAt
	size int64
	err  error
	done chan struct{}
}

func (*spool) Close() error   { return nil }
func (*spool) Expect(...Span) {}

var spools sync.Map // of *spool, by path

// drain spools a pipe, once however often it is asked, and returns its size.
func drain(ctx context.Context, path string) (int64, error) {
	held, started := spools.LoadOrStore(path, &spool{done: make(chan struct{})})
	s := held.(*spool)
	if !started {
		go func() { // a read from a pipe can't be cancelled, but the wait for it can
			defer close(s.done)
			if err := s.fill(path); err != nil {
				s.err = describe("read", path, err)
			}
		}()
	}
	select {
	case <-s.done:
		return s.size, s.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *spool) fill(path string) (err error) {
	pipe := os.Stdin
	if path != Stdin {
		if pipe, err = os.Open(path); err != nil {
			return err
		}
		defer func() { _ = pipe.Close() }()
	}
	kept, err := createNameless()
	if err != nil {
		return fmt.Errorf("keeping a copy in %s: %v", os.TempDir(), err)
	}
	s.ReaderAt = kept
	s.size, err = io.Copy(kept, pipe)
	return err
}
