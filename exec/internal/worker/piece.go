package worker

import (
	"context"
	"math"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/vector"
	"mrq/internal/files/output"
)

// leastPieceBytes is the size in memory below which a bundle's rows are quicker to send back than to write.
const leastPieceBytes = 1 << 20

// pieceOrRecords takes the rows of a bundle for a single file. They become a piece of that file, unless they are few, or
// the file is where this machine can't write; then they go back as records.
type pieceOrRecords struct {
	ctx    context.Context
	sender *sender
	held   *shuffle.Exchange
	writer *shuffle.Writer
	bytes  int64 // of the rows that are held

	piece       *output.PieceWriter
	unreachable bool
}

func (w *worker) runIntoPiece(ctx context.Context, sender *sender, run func(vector.Consumer) error) error {
	store := shuffle.NewStore(math.MaxInt64, "") // it never holds much over leastPieceBytes
	p := &pieceOrRecords{ctx: ctx, sender: sender, held: store.NewExchange(1, &w.spilled)}
	p.writer = p.held.NewWriterTo(0, 4*leastPieceBytes)
	defer func() { p.piece.Abort() }()
	if err := run(p.add); err != nil || w.outcome.Failure != nil {
		return err
	}
	err := p.handOn()
	if err == nil && p.piece != nil {
		w.outcome.Piece, err = p.piece.Finish()
	}
	if err != nil {
		return w.fail(ctx, err)
	}
	return nil
}

func (p *pieceOrRecords) add(b *vector.Batch) (err error) {
	if p.piece != nil {
		return p.piece.Add(b)
	}
	p.bytes += b.Size(0, b.Rows)
	if err := p.writer.Push(b); err != nil || p.bytes < leastPieceBytes {
		return err
	}
	if !p.unreachable {
		p.piece = p.sender.stage.Pieces.Begin(p.ctx)
		p.unreachable = p.piece == nil
	}
	return p.handOn()
}

// handOn gives the rows that are held to the piece, or sends them if there is none.
func (p *pieceOrRecords) handOn() error {
	defer p.held.Close()
	runs, err := p.writer.Finish()
	p.held.Commit(runs)
	p.bytes = 0
	switch {
	case err != nil:
		return err
	case p.piece != nil:
		return p.held.Partition(0).Read(p.ctx, p.piece.Add)
	}
	return p.sender.send(p.ctx, p.sender.bundle.Tasks[0].ID, p.held)
}
