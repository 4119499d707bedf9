package worker

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"mrq/exec/internal/operator"
	"mrq/exec/internal/script"
	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/wire"
)

// inbox is the rows that Spark delivered for the bundle's tasks.
type inbox map[wire.Address][]arrival

type arrival struct {
	wire.Origin
	run *shuffle.Run
}

// receive keeps the rows that the tasks will read.
func (w *worker) receive(frames io.Reader, keep *shuffle.Exchange) (inbox, error) {
	received := inbox{}
	for _, t := range w.bundle.Tasks {
		for _, part := range slices.Concat(t.Stored...) {
			received[part.Address] = nil
		}
	}
	return received, eachRecord(frames, func(r wire.Record) error {
		if slices.Contains(w.stage.Discarded[r.Shuffle], r.Bundle) {
			return nil
		}
		for _, packet := range r.Packets {
			address := wire.Address{Shuffle: r.Shuffle, SideOut: r.SideOut, Lane: r.Lane, Partition: packet.Partition}
			if before, wanted := received[address]; wanted {
				run, err := keep.Keep(packet.Packet, r.Types)
				if err != nil {
					return err
				}
				received[address] = append(before, arrival{r.Origin, run})
			}
		}
		return nil
	})
}

// want tells the task whether to send the next broadcast.
func (w *worker) want(wanted bool) error {
	var number uint32
	if wanted {
		number = 1
	}
	return cmp.Or(binary.Write(w.out, binary.BigEndian, number), w.out.Flush())
}

// receiveTables finds the tables of the stage's broadcast joins, and builds those that the process lacks.
func (w *worker) receiveTables(ctx context.Context, frames io.Reader, cache *tableCache) error {
	var ids []int
	for _, table := range w.stage.Tables {
		ids = append(ids, table.ID)
	}
	for i, shared := range cache.find(ids, w.stage.LiveTables) {
		table := w.stage.Tables[i]
		built, err := shared.ensure(ctx, func() error { return w.buildTable(ctx, frames, table, shared) })
		if err == nil && !built {
			err = w.want(false)
		}
		if err == nil {
			err = w.store.Hold(shared.bytes)
		}
		if err != nil {
			return err
		}
		if built {
			w.outcome.TablesBuilt++
		}
		w.tables[w.stage.Spec.Ops[table.Op].Join] = shared.table
	}
	return nil
}

// buildTable asks for the records of a broadcast side.
func (w *worker) buildTable(ctx context.Context, frames io.Reader, table wire.Table, into *sharedTable) error {
	if err := w.want(true); err != nil {
		return err
	}
	var arrivals []arrival
	err := eachRecord(frames, func(r wire.Record) error {
		for _, packet := range r.Packets {
			packet.Blocks = slices.Clone(packet.Blocks)
			arrivals = append(arrivals, arrival{r.Origin, packet.Run(r.Types)})
		}
		return nil
	})
	if err != nil {
		return err
	}
	rows, err := inOrder(arrivals, table.Rows)
	if err != nil {
		return err
	}
	built, err := operator.BuildJoinTable(ctx, w.stage.Spec.Ops[table.Op].Join, rows, 1)
	if err == nil {
		into.table, into.bytes = built, operator.TableBytes(rows)
	}
	return err
}

// eachRecord reads up to an empty frame. A record is valid only for the call.
func eachRecord(frames io.Reader, use func(wire.Record) error) (err error) {
	var frame []byte
	for {
		if frame, err = wire.ReadFrame(frames, frame); err != nil || len(frame) == 0 {
			return err
		}
		record, err := wire.ParseRecord(frame)
		if err == nil {
			err = use(record)
		}
		if err != nil {
			return err
		}
	}
}

// read returns a task's inputs.
func (in inbox) read(inputs [][]wire.Part) (stored []shuffle.Rows, err error) {
	for _, parts := range inputs {
		var arrivals []arrival
		var expected int64
		for _, part := range parts {
			arrivals, expected = append(arrivals, in[part.Address]...), expected+part.Rows
		}
		rows, err := inOrder(arrivals, expected)
		if err != nil {
			return nil, err
		}
		stored = append(stored, rows)
	}
	return stored, nil
}

// inOrder returns rows in the order in which they were written. They must be as many as their writers reported,
// whichever attempt of a writer Spark took them from.
func inOrder(arrivals []arrival, expected int64) (shuffle.Rows, error) {
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return a.Compare(b.Origin) })
	runs := make([]*shuffle.Run, len(arrivals))
	for i, a := range arrivals {
		runs[i] = a.run
	}
	rows := shuffle.RowsOf(runs)
	if rows.Count() != expected {
		return nil, wire.RowCountError(rows.Count(), expected)
	}
	return rows, nil
}

// receiveFiles unpacks the files of the stage's scripts.
func (w *worker) receiveFiles(ctx context.Context, frames io.Reader, tempDir string) (err error) {
	if len(w.stage.AddedFiles) == 0 {
		return nil
	}
	if err := w.want(true); err != nil {
		return err
	}
	packed := &series{frames: frames}
	w.addedFiles, w.unusableFiles = script.Unpack(ctx, w.stage.AddedFiles, packed, tempDir)
	_, err = io.Copy(io.Discard, packed)
	return err
}

// series reads frames as one stream, which ends at an empty frame.
type series struct {
	frames      io.Reader
	frame, rest []byte
	err         error
}

func (s *series) Read(to []byte) (int, error) {
	if len(s.rest) == 0 && s.err == nil {
		s.frame, s.err = wire.ReadFrame(s.frames, s.frame)
		s.rest = s.frame
		if s.err == nil && len(s.frame) == 0 {
			s.err = io.EOF
		}
	}
	if s.err != nil {
		return 0, s.err
	}
	n := copy(to, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}
