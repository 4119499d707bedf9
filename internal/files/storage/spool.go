package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/term"

	"mrq/internal/files/scratch"
	"mrq/internal/report/fault"
)

// Stdin is the path of standard input.
const Stdin = "stdin"

// FindStdin returns standard input as a file.
func FindStdin(ctx context.Context) ([]Entry, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return nil, errors.New("stdin is a terminal; pipe a file in, as in: cat x.csv | mrq -e 'SELECT * FROM stdin'")
	}
	size, err := drain(ctx, Stdin)
	return []Entry{{Path: Stdin, Size: size}}, err
}

func findPipe(ctx context.Context, path string, info fs.FileInfo) ([]Entry, error) {
	if path == os.DevNull {
		return []Entry{{Path: path}}, nil
	}
	if info.Mode()&fs.ModeDevice != 0 {
		return nil, fmt.Errorf("cannot read %s: it is a device, not a file or a pipe", path)
	}
	size, err := drain(ctx, path)
	return []Entry{{Path: path, Size: size}}, err
}

// IsSpooled reports whether path is standard input or a pipe, which only this process can read.
func IsSpooled(path string) bool {
	_, ok := spools.Load(path)
	return ok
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
			defer fault.Catch(&s.err)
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
	kept, err := scratch.NamelessFile()
	if err != nil {
		return fmt.Errorf("keeping a copy in %s: %v", os.TempDir(), err)
	}
	s.ReaderAt = kept
	s.size, err = io.Copy(kept, pipe)
	return err
}
