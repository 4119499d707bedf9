package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"mrq/internal/files/scratch"
)

func (o *localOutput) Stage() (_ Place, err error) {
	if o.target == "" {
		return "", errors.ErrUnsupported
	}
	if o.pieces == nil {
		folder, err := filepath.Abs(filepath.Dir(o.target))
		if err != nil {
			return "", err
		}
		info, err := o.file.Stat()
		if err != nil {
			return "", err
		}
		if o.pieces, err = scratch.New(folder, draftPattern, folderModeFor(info.Mode())); err != nil {
			return "", err
		}
	}
	place := Place(o.pieces.Path())
	return place, place.mark(context.Background())
}

// folderModeFor lets only those who may read a file into the folder of its pieces.
func folderModeFor(file fs.FileMode) fs.FileMode {
	readers := file & 0o044
	return 0o700 | readers | readers>>1 | readers>>2
}

// Splice has the kernel copy the piece. NFS 4.2 does that on its server.
func (o *localOutput) Splice(name string, size int64) error {
	path := filepath.Join(o.pieces.Path(), name)
	piece, err := os.Open(path)
	if err != nil {
		return describe("write", o.path, err)
	}
	defer func() { _ = errors.Join(piece.Close(), os.Remove(path)) }()
	copied, err := o.file.ReadFrom(piece)
	o.size += copied
	if err == nil && copied != size {
		err = errPieceSize(copied, size)
	}
	return describe("write", o.path, err)
}

func (o *localOutput) removePieces() {
	if o.pieces != nil {
		_ = o.pieces.Remove()
		o.pieces = nil
	}
}
