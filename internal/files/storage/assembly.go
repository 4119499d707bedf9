package storage

import (
	"context"
	"fmt"
	"io/fs"
)

// Assembler is an Output that can take in files which other processes wrote, and leaves the moving of their bytes to
// the file system.
type Assembler interface {
	Output
	// Stage returns a hidden place for such pieces, which goes when the output is committed or aborted.
	Stage() (Place, error)
	// Splice appends a piece, and may use it up.
	Splice(name string, size int64) error
}

// Place is the folder in which the pieces of a file are written.
type Place string

// markerName is an empty file in each Place, by which another machine knows that it sees the same folder.
const markerName = "_marker"

// Create begins a piece.
func (p Place) Create(ctx context.Context, name string) (Output, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	out, err := Create(ctx, Within(string(p), name))
	if piece, ok := out.(*localOutput); ok {
		piece.isTemporary = true
	}
	return out, err
}

func (p Place) check(ctx context.Context) error {
	kind, err := Stat(ctx, Within(string(p), markerName))
	if err == nil && kind != AFile {
		err = fmt.Errorf("%s: %w", p, fs.ErrNotExist)
	}
	return err
}

// mark writes the marker, and makes sure that this process can read what is written there.
func (p Place) mark(ctx context.Context) error {
	marker, err := Create(ctx, Within(string(p), markerName))
	if err != nil {
		return err
	}
	defer marker.Abort()
	if err := marker.Commit(); err != nil {
		return err
	}
	return p.check(ctx)
}

// errPieceSize is the error of a piece that has not the size that its writer reported.
func errPieceSize(size, written int64) error {
	return fmt.Errorf("a task wrote a piece of %d bytes, and it has %d", written, size)
}
