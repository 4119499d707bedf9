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

// File is an open file. Reads may be concurrent.
type File interface {
	io.ReaderAt
	io.Closer
}

// Open opens a file that Find returned.
func Open(path string) (File, error) {
	if held, ok := spools.Load(path); ok {
		return held.(*spool), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, describe("read", path, err)
	}
	return file, nil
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

func (*spool) Close() error { return nil }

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
