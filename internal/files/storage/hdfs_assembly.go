package storage

import "path"

// leastJoinedBytes is the size below which a piece is copied, since each that is joined stays a block of its own.
const leastJoinedBytes = 1 << 20

func (o *hdfsOutput) Stage() (Place, error) {
	if o.pieces == "" {
		o.pieces = o.newName()
	}
	place := Place(o.root + o.pieces)
	return place, place.mark(o.ctx)
}

// Splice has the NameNode give the piece's blocks to the file, so no byte moves.
func (o *hdfsOutput) Splice(name string, size int64) error {
	return describe("write", o.shown, o.splice(path.Join(o.pieces, name), size))
}

func (o *hdfsOutput) splice(piece string, size int64) error {
	found, err := o.find(o.ctx, "", o.root+piece)
	switch {
	case err != nil:
		return err
	case found[0].Size != size:
		return errPieceSize(found[0].Size, size)
	case size < leastJoinedBytes:
		return o.copyFrom(found[0])
	}
	if err := o.closePart(); err != nil {
		return err
	}
	// HDFS joins only files that are in one folder.
	o.part = o.newName()
	if err := o.cluster.Rename(o.ctx, piece, o.part); err != nil {
		return err
	}
	if o.joinPart(size) == nil {
		return nil
	}
	// Nor does it join one with a larger block size, as a worker with another configuration may write.
	found[0].Path, o.part = o.root+o.part, ""
	defer o.tidy(hdfsPath(found[0].Path))
	return o.copyFrom(found[0])
}
