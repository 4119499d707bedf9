package storage

import (
	"context"
	"io"
	"strings"
	"time"
)

func (o *loneOutput) Stage() (Place, error) {
	if o.pieces == "" {
		o.pieces = Place(o.path[:strings.LastIndexByte(o.path, '/')+1] + draftPattern.NewName())
	}
	return o.pieces, o.pieces.mark(o.ctx)
}

// Splice has S3 copy the piece, but for the few megabytes at its ends that are too short to be parts.
func (o *loneOutput) Splice(name string, size int64) error {
	path := Within(string(o.pieces), name)
	found, err := Find(o.ctx, "", path)
	if err != nil {
		return err
	}
	if found[0].Size != size {
		return describe("write", o.path, errPieceSize(found[0].Size, size))
	}
	piece, err := Open(o.ctx, found[0])
	if err != nil {
		return err
	}
	defer func() { _ = piece.Close() }()
	return describe("write", o.path, o.upload.Splice(o.store.key(path), io.NewSectionReader(piece, 0, size)))
}

func (o *loneOutput) removePieces() {
	if o.pieces == "" {
		return
	}
	// The pieces go even after an interrupt, unless S3 is too slow to wait for.
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(o.ctx), patience)
	defer cancel()
	o.batch.TakeStrays(o.store.prefix(string(o.pieces)), "")
	_ = o.store.remove(ctx, string(o.pieces))
	o.pieces = ""
}
