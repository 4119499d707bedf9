package shuffle

import (
	"context"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// Packet is rows in the blocks of a spill file, on their way to another process.
type Packet struct {
	Rows   int
	Bytes  int64  // that the rows take in memory
	Blocks []byte `json:"-"`
}

// Packer makes packets. Its zero value is ready for use.
type Packer struct {
	staged  *vector.Batch
	encoder encoder
}

// Pack passes the rows to send, a block at a time. Their columns must be the same in every call of Pack. A packet is
// valid only during the call of send.
func (p *Packer) Pack(ctx context.Context, rows Rows, send func([]types.Type, Packet) error) error {
	flush := func() error {
		if p.staged == nil || p.staged.Rows == 0 {
			return nil
		}
		defer p.staged.Reset()
		return send(p.staged.Types(), Packet{p.staged.Rows, p.staged.Used(), p.encoder.compressedBlocks(p.staged)})
	}
	err := rows.Read(ctx, func(b *vector.Batch) error {
		if p.staged == nil {
			p.staged = vector.NewBatch(b.Types())
		}
		if p.staged.Rows+b.Rows > vector.BatchRows || p.staged.Used() > blockBytes {
			if err := flush(); err != nil {
				return err
			}
		}
		p.staged.Append(b, 0, b.Rows)
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// Marshal returns a few rows as bytes, which are nil if there are no rows.
func Marshal(rows *vector.Batch) []byte {
	return new(encoder).compressedBlocks(rows.Clone()) // the encoder takes only rows that were appended
}

// Unmarshal returns the rows that Marshal was given.
func Unmarshal(blocks []byte, columns []types.Type) (*vector.Batch, error) {
	rows, run := vector.NewBatch(columns), Packet{Blocks: blocks}.Run(columns)
	return rows, RowsOf([]*Run{run}).Read(context.Background(), func(b *vector.Batch) error {
		rows.Append(b, 0, b.Rows)
		return nil
	})
}

// Run returns the packet's rows as partition 0 of a run, which refers to its blocks.
func (p Packet) Run(columns []types.Type) *Run {
	return &Run{partitions: []int32{0}, starts: []int32{0, int32(p.Rows)}, bytes: p.Bytes, types: columns,
		blocks: heldBlocks(p.Blocks), offsets: []int64{0, int64(len(p.Blocks))}}
}

// Keep is Run for a packet whose blocks will be overwritten. It copies them to memory, which they
// take for as long as the store lasts, or else to the exchange's spill file.
func (e *Exchange) Keep(p Packet, columns []types.Type) (*Run, error) {
	if e.store.tryHold(int64(len(p.Blocks))) {
		p.Blocks = append([]byte(nil), p.Blocks...)
		return p.Run(columns), nil
	}
	run := p.Run(columns)
	at, err := e.file.write(p.Blocks)
	run.blocks, run.offsets = &e.file, []int64{at, at + int64(len(p.Blocks))}
	return run, err
}

type heldBlocks []byte

func (h heldBlocks) read(data []byte, at int64) error {
	copy(data, h[at:])
	return nil
}
