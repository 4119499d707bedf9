package avro

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/encode"
	"mrq/internal/files/internal/hadoopio"
)

// blockBytes is the rows after which a block ends. A reader can enter the file only between blocks.
const blockBytes = 256 << 10

type writer struct {
	out         io.Writer
	columns     []types.Column
	schema      *node
	compression *compression
	encoder     encoder
	err         error

	pending    []byte // for out
	rows       int64
	block      []byte
	compressed []byte
}

// NewSink returns a writer of a container file. If the table states a schema, the file has that, and columns are its
// fields.
func NewSink(out io.Writer, columns []types.Column, o encode.Options) encode.Sink {
	w := &writer{
		out: out, columns: columns, encoder: encoder{isHybrid: o.HiveTypes},
		compression: compressionNamed(cmp.Or(o.Compression, Compressions[0])),
	}
	var schema string
	if o.Serde != nil && o.Serde.AvroSchema != "" {
		schema = o.Serde.AvroSchema
	} else if schema, w.err = schemaOf(columns, o.HiveTypes); w.err != nil {
		return w
	}
	w.schema, w.err = cachedSchema(schema)
	if o.Piece {
		return w
	}
	metadata := []string{schemaKey, schema, codecKey, w.compression.name, prolepticKey,
		strconv.FormatBool(!o.HiveTypes)}
	w.pending = appendLong([]byte(Signature), int64(len(metadata)/2))
	for _, text := range metadata {
		w.pending = append(appendLong(w.pending, int64(len(text))), text...)
	}
	w.pending = append(append(w.pending, 0), hadoopio.Sync...)
	return w
}

func (w *writer) Add(b *vector.Batch) error {
	for row := 0; row < b.Rows && w.err == nil; row++ {
		for i, values := range b.Cols {
			var err error
			if w.block, err = w.encoder.append(w.block, w.schema.children[i], values, row); err != nil {
				w.err = fmt.Errorf("column %s: %w", w.columns[i].Name, err)
				return w.err
			}
		}
		w.rows++
		if len(w.block) >= blockBytes {
			w.err = w.flush()
		}
	}
	return w.err
}

func (w *writer) flush() (err error) {
	if w.rows > 0 {
		if w.compressed, err = w.compression.compress(w.compressed[:0], w.block); err != nil {
			return err
		}
		if max(len(w.block), len(w.compressed)) > hadoopio.MaxBytes {
			return hadoopio.ErrTooLongToWrite
		}
		w.pending = appendLong(appendLong(w.pending, w.rows), int64(len(w.compressed)))
		w.pending = append(append(w.pending, w.compressed...), hadoopio.Sync...)
	}
	_, err = w.out.Write(w.pending)
	w.pending, w.block, w.rows = w.pending[:0], w.block[:0], 0
	return err
}

func (w *writer) Close() error {
	if w.err != nil {
		return w.err
	}
	return w.flush()
}

// Index is empty, since blocks need none, and all files have the same marker between them.
func (*writer) Index() ([]byte, error) { return nil, nil }

func (w *writer) Splice(_ []byte, _ int64, insert func() error) error {
	if err := w.Close(); err != nil {
		return err
	}
	return insert()
}
