package shuffle

import (
	"context"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// Run is rows that one writer wrote together, sorted by partition.
type Run struct {
	// Only the partitions that have rows are listed, so that a short run costs little however many there are.
	partitions []int32 // until the run is committed
	starts     []int32 // the first row of each, and then the count of all
	bytes      int64   // that the rows take as a batch
	sizes      []int64 // the bytes of each partition; nil if they are in proportion to its rows
	types      []types.Type
	freed      int // of its partitions

	packed  []byte // nil once spilled
	blocks  blockReader
	offsets []int64 // of each partition's blocks, and then the end
}

type blockReader interface {
	read(data []byte, at int64) error
}

// segment is one partition of one run.
type segment struct {
	run   *Run
	index int // among the run's partitions
}

func (s segment) count() int64 { return int64(s.run.starts[s.index+1] - s.run.starts[s.index]) }

// Rows is stored rows, which can be read any number of times.
type Rows []segment

// RowsOf returns the rows of runs that each have one partition.
func RowsOf(runs []*Run) Rows {
	rows := make(Rows, len(runs))
	for i, run := range runs {
		rows[i] = segment{run, 0}
	}
	return rows
}

// Count is the number of rows.
func (r Rows) Count() (count int64) {
	for _, s := range r {
		count += s.count()
	}
	return count
}

// Bytes is about the memory that the rows take.
func (r Rows) Bytes() (bytes int64) {
	for _, s := range r {
		if s.run.sizes != nil {
			bytes += s.run.sizes[s.index]
		} else {
			bytes += s.run.bytes * s.count() / int64(s.run.starts[len(s.run.starts)-1])
		}
	}
	return bytes
}

// Divide returns the rows, in order, in at most the given number of parts.
func (r Rows) Divide(parts int) []Rows {
	parts = min(parts, len(r))
	divided := make([]Rows, parts)
	for i := range divided {
		divided[i] = r[i*len(r)/parts : (i+1)*len(r)/parts]
	}
	return divided
}

// Last returns the fewest runs at the end that have some number of rows.
func (r Rows) Last(count int64) Rows {
	first := len(r)
	for ; count > 0; count -= r[first].count() {
		first--
	}
	return r[first:]
}

// Read hands all the rows to consume, in the order in which they were committed.
func (r Rows) Read(ctx context.Context, consume vector.Consumer) error {
	cursor := r.Cursor()
	for {
		batch, err := cursor.Next(ctx)
		if batch == nil || err != nil {
			return err
		}
		if err := consume(batch); err != nil {
			return err
		}
	}
}

// Cursor reads rows a batch at a time.
type Cursor struct {
	rest    Rows
	run     *Run
	at, end int64 // of the blocks that are left of its partition
	decoder decoder
}

// Cursor returns a cursor at the first row.
func (r Rows) Cursor() *Cursor { return &Cursor{rest: r} }

// Skip passes over up to so many rows, if that needs no reading, and returns how many.
func (c *Cursor) Skip(most int) (skipped int) {
	for c.at == c.end && len(c.rest) > 0 && skipped+int(c.rest[0].count()) <= most {
		skipped += int(c.rest[0].count())
		c.rest = c.rest[1:]
	}
	return skipped
}

// Next returns a batch that is valid until the next call, or nil at the end.
func (c *Cursor) Next(ctx context.Context) (*vector.Batch, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for c.at == c.end {
		if len(c.rest) == 0 {
			return nil, nil
		}
		run, i := c.rest[0].run, c.rest[0].index
		c.run, c.rest = run, c.rest[1:]
		c.at, c.end = run.offsets[i], run.offsets[i+1]
	}
	if c.run.packed == nil {
		batch, size, err := c.decoder.read(c.run.blocks, c.at, c.end, c.run.types)
		c.at += size
		return batch, err
	}
	block := firstBlock(c.run.packed[c.at:])
	c.at += int64(lengthBytes + len(block))
	return c.decoder.unpackBlock(block, c.run.types), nil
}
