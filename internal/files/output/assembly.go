package output

import (
	"context"
	"crypto/rand"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/encode"
	"mrq/internal/files/format"
	"mrq/internal/files/storage"
)

// MostPieces bounds the pieces of one file. On S3 each may take two of an upload's 10,000 parts.
const MostPieces = 4000

// Assembly writes one result to a File, from rows that it is given and from pieces that other processes have written.
type Assembly struct {
	encode.Sink
	Pieces *Pieces // nil if the format or the file can't be put together from pieces
	file   *File
}

// Pieces tells other processes how to write their pieces of a file.
type Pieces struct {
	Place     storage.Place
	Extension string // which names the codec, if the file has one
	Columns   []types.Column
	Options   encode.Options
}

// Piece is a whole piece, which waits to be spliced in.
type Piece struct {
	Name  string
	Size  int64
	Index []byte
}

// NewAssembly begins a result, which must be closed if it succeeds. The pieces go when the file is committed or aborted.
func NewAssembly(file *File, columns []types.Column, options encode.Options) *Assembly {
	a := &Assembly{Sink: format.NewSink(file, columns, options), file: file}
	assembler, canAssemble := file.out.(storage.Assembler)
	if _, canSplice := a.Sink.(encode.Splicer); !canSplice || !canAssemble {
		return a
	}
	place, err := assembler.Stage()
	if err != nil {
		return a // the rows can still come through this process
	}
	options.Piece = true
	a.Pieces = &Pieces{Place: place, Columns: columns, Options: options}
	if file.codec != nil {
		a.Pieces.Extension = file.codec.Extensions[0]
	}
	return a
}

// Splice puts a piece after the rows so far.
func (a *Assembly) Splice(piece *Piece) error {
	return a.Sink.(encode.Splicer).Splice(piece.Index, piece.Size, func() error {
		if err := a.file.endStream(); err != nil {
			return err
		}
		a.file.begun = true
		return a.file.out.(storage.Assembler).Splice(piece.Name, piece.Size)
	})
}

// PieceWriter writes one piece. It must be finished or aborted.
type PieceWriter struct {
	name    string
	file    *File
	counted *countedOutput
	sink    encode.Splicer
}

type countedOutput struct {
	storage.Output
	size int64
}

func (o *countedOutput) Write(p []byte) (int, error) {
	n, err := o.Output.Write(p)
	o.size += int64(n)
	return n, err
}

// Begin starts a piece, or returns nil if this process can't write one.
func (p *Pieces) Begin(ctx context.Context) *PieceWriter {
	w := &PieceWriter{name: strings.ToLower(rand.Text()) + p.Extension}
	file, err := createFile(w.name, func(name string) (storage.Output, error) {
		out, err := p.Place.Create(ctx, name)
		w.counted = &countedOutput{Output: out}
		return w.counted, err
	})
	if err != nil {
		return nil
	}
	w.file, w.sink = file, format.NewSink(file, p.Columns, p.Options).(encode.Splicer)
	return w
}

// Add takes the next rows.
func (w *PieceWriter) Add(b *vector.Batch) error { return w.sink.Add(b) }

// Finish ends the piece.
func (w *PieceWriter) Finish() (*Piece, error) {
	if err := w.sink.Close(); err != nil {
		return nil, err
	}
	if err := w.file.Commit(); err != nil {
		return nil, err
	}
	index, err := w.sink.Index()
	return &Piece{Name: w.name, Size: w.counted.size, Index: index}, err
}

// Abort does nothing to a piece that is finished, or nil.
func (w *PieceWriter) Abort() {
	if w != nil {
		w.file.Abort()
	}
}
