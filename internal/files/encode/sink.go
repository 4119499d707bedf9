package encode

import (
	"io"

	"mrq/internal/data/vector"
)

// Sink takes a result's rows as batches, for the formats that no task can encode on its own.
type Sink interface {
	Add(*vector.Batch) error
	// Close ends a result that succeeded.
	Close() error
}

// Splicer is a Sink whose file can be put together from pieces that other processes write. Those have Splicers too,
// with the same columns and options but for Options.Piece.
type Splicer interface {
	Sink
	// Index is called after Close. It returns what the whole file has to know of this piece.
	Index() ([]byte, error)
	// Splice puts a piece, which has at least one row, after the rows so far. insert writes its size bytes.
	Splice(index []byte, size int64, insert func() error) error
}

// TextSink is a Sink whose rows may also be encoded apart from it, by several tasks at once.
type TextSink interface {
	Sink
	NewRowEncoder() RowEncoder
	// Write takes, in place of Add, the text of whole rows from an encoder of any sink with these columns and options.
	io.Writer
}

// RowEncoder appends the text of a batch's rows to dst. It serves one goroutine.
type RowEncoder func(dst []byte, b *vector.Batch) ([]byte, error)

// AsSink has w's rows encoded as they are added.
func AsSink(w Writer) Sink { return &encodingSink{Writer: w, encoder: w.NewEncoder()} }

type encodingSink struct {
	Writer
	encoder Encoder
	text    []byte
}

func (s *encodingSink) Add(b *vector.Batch) error {
	s.text = s.encoder.Append(s.text[:0], b)
	_, err := s.Write(s.text)
	return err
}

func (s *encodingSink) NewRowEncoder() RowEncoder {
	encoder := s.NewEncoder()
	return func(dst []byte, b *vector.Batch) ([]byte, error) { return encoder.Append(dst, b), nil }
}

func (*encodingSink) Index() ([]byte, error) { return nil, nil }

func (s *encodingSink) Splice(_ []byte, _ int64, insert func() error) error {
	return s.Writer.Splice(insert)
}
