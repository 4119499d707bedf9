package local

import (
	"context"
	"sync"

	"mrq/internal/output"
	"mrq/internal/vector"
)

const (
	chunkBytes        = 256 << 10
	mostChunksWaiting = 64 // for each task
)

// Result receives a query's rows. Tasks pack them in parallel, and they are delivered in order.
type Result interface {
	newPacker() packer
	deliver(chunk) error
}

// A packer adds a batch to a chunk, and reports whether that is now full.
type packer func(*chunk, *vector.Batch) bool

// chunk is some of the result, encoded or not.
type chunk struct {
	bytes *[]byte
	rows  *vector.Batch
}

// Encoded is a Result that writes the rows in an output format.
type Encoded struct{ output.Writer }

var chunkBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (e Encoded) newPacker() packer {
	encoder := e.NewEncoder()
	return func(c *chunk, b *vector.Batch) bool {
		if c.bytes == nil {
			c.bytes = chunkBuffers.Get().(*[]byte)
		}
		*c.bytes = encoder.Append(*c.bytes, b)
		return len(*c.bytes) >= chunkBytes*3/4
	}
}

func (e Encoded) deliver(c chunk) error {
	_, err := e.Write(*c.bytes)
	*c.bytes = (*c.bytes)[:0]
	chunkBuffers.Put(c.bytes)
	return err
}

// Batches is a Result that hands on the rows as they are. If it is nil, they are dropped.
type Batches vector.Consumer

func (consume Batches) newPacker() packer {
	return func(c *chunk, b *vector.Batch) bool {
		if consume != nil {
			c.rows = b.Clone()
		}
		return true
	}
}

func (consume Batches) deliver(c chunk) error { return consume(c.rows) }

// resultPart sends one task's rows to wait for their turn.
type resultPart struct {
	ctx     context.Context
	pack    packer
	chunks  chan<- chunk
	current chunk
}

func (p *resultPart) push(b *vector.Batch) error {
	if p.pack(&p.current, b) {
		return p.flush()
	}
	return nil
}

func (p *resultPart) flush() error {
	if p.current == (chunk{}) {
		return nil
	}
	select {
	case p.chunks <- p.current:
		p.current = chunk{}
		return nil
	case <-p.ctx.Done():
		return p.ctx.Err()
	}
}
