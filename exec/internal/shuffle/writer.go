package shuffle

import (
	"bytes"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// Bounds on a run. A small one is sorted within the cache, but should leave each partition a batch
// that is worth handling.
const (
	smallestRun       = 1 << 20
	largestRun        = 16 << 20
	bytesPerPartition = 32 << 10
	// stripeBytes is the least that is worth being a run of its own: see writeStripes.
	stripeBytes = 256 << 10
)

// Writer adds rows to an exchange for one task.
type Writer struct {
	exchange *Exchange
	runBytes int64
	only     int // the partition of every row, or -1

	*staging
	runs []*Run
}

// staging is where rows wait to become runs. Its memory passes from one writer of an exchange to
// the next, since growing it afresh would cost a short task more than filling it does.
//
// Each batch is sorted by partition as it comes, while it is in the cache. The rows of a partition are then a few
// stretches of those staged, which are far quicker to collect than single rows would be.
type staging struct {
	staged     *vector.Batch
	stretches  []vector.Span
	partitions []int32 // of the stretches

	sorter    partitionSorter
	picked    []int32
	ofOne     []vector.Span // the stretches of one partition
	collected *vector.Batch // and its rows
	encoder   encoder
}

func (e *Exchange) stagingFor(columns []types.Type) *staging {
	if spare, ok := e.spare.Get().(*staging); ok && slices.Equal(spare.staged.Types(), columns) {
		return spare
	}
	return &staging{staged: vector.NewBatch(columns), collected: vector.NewBatch(columns)}
}

// NewWriter returns a writer whose buffers take at most about the given memory.
func (e *Exchange) NewWriter(memory int64) *Writer {
	runBytes := min(max(smallestRun, int64(e.Partitions())*bytesPerPartition), largestRun, memory/4)
	return &Writer{exchange: e, runBytes: runBytes, only: -1}
}

// NewWriterTo returns a writer of one partition, which takes rows by Push and keeps their order.
func (e *Exchange) NewWriterTo(partition int, memory int64) *Writer {
	return &Writer{exchange: e, runBytes: min(smallestRun, memory/4), only: partition}
}

// Push adds rows to the writer's one partition.
func (w *Writer) Push(b *vector.Batch) error { return w.Add(b, nil, nil) }

// Add adds the given rows of b, or all if rows is nil, each to its partition. A writer of one partition takes only Push.
func (w *Writer) Add(b *vector.Batch, rows, partitions []int32) error {
	const stretchBytes = 12
	if w.staging == nil {
		w.staging = w.exchange.stagingFor(b.Types())
	}
	if w.only >= 0 {
		w.staged.Append(b, 0, b.Rows)
	} else {
		w.stageByPartition(b, rows, partitions)
	}
	if w.staged.Used()+int64(w.staged.Rows+stretchBytes*len(w.stretches)) < w.runBytes {
		return nil
	}
	return w.flush()
}

func (w *Writer) stageByPartition(b *vector.Batch, rows, partitions []int32) {
	order, groups := w.sorter.sort(partitions, w.exchange.Partitions())
	for _, group := range groups {
		w.stretches = append(w.stretches, vector.NewSpan(w.staged.Rows+int(group.from), int(group.to-group.from)))
		w.partitions = append(w.partitions, group.partition)
	}
	if rows != nil {
		w.picked = vector.Sized(w.picked, len(order))
		vector.Pick(w.picked, rows, order)
		order = w.picked
	}
	w.staged.AppendRows(b, order)
}

// Finish returns the runs written. They must be committed or discarded, even after an error.
func (w *Writer) Finish() ([]*Run, error) {
	err := w.flush()
	if w.staging != nil {
		w.exchange.spare.Put(w.staging)
		w.staging = nil
	}
	return w.Abandon(), err
}

// Abandon returns the runs written so far, to be discarded.
func (w *Writer) Abandon() []*Run {
	runs := w.runs
	w.runs = nil
	return runs
}

func (w *Writer) flush() error {
	if w.staging == nil || w.staged.Rows == 0 {
		return nil
	}
	defer w.staged.Reset()
	if w.only < 0 {
		return w.writeStripes()
	}
	w.encoder.packed = w.encoder.packed[:0]
	w.encoder.blocks(w.staged)
	return w.keep(&Run{partitions: []int32{int32(w.only)}, starts: []int32{0, int32(w.staged.Rows)},
		offsets: []int64{0, int64(len(w.encoder.packed))}, bytes: w.staged.Used(), types: w.staged.Types()})
}

// keep gives a run the blocks that have just been packed: in memory if there is room, and otherwise on disk.
func (w *Writer) keep(run *Run) error {
	w.runs = append(w.runs, run)
	packed := w.encoder.packed
	if !w.exchange.store.tryHold(int64(len(packed))) {
		return w.encoder.spill(run, packed, &w.exchange.file)
	}
	run.packed = bytes.Clone(vector.Extended(packed, wordSlack))[:len(packed)]
	return nil
}

// writeStripes packs the staged rows into several runs, each of some of the partitions. Reducers that run in order so
// free the first while they still fill the next exchange.
func (w *Writer) writeStripes() error {
	order, groups := w.sorter.sort(w.partitions, w.exchange.Partitions())
	stretches, columns := w.stretches, w.staged.Types()
	w.stretches, w.partitions = w.stretches[:0], w.partitions[:0]
	for len(groups) > 0 {
		run := &Run{types: columns, starts: []int32{0}, offsets: []int64{0}}
		for w.encoder.packed = w.encoder.packed[:0]; len(groups) > 0 && len(w.encoder.packed) < stripeBytes; {
			own := order[groups[0].from:groups[0].to]
			w.ofOne = vector.Sized(w.ofOne, len(own))
			vector.Pick(w.ofOne, stretches, own)
			w.packPartition(run, groups[0].partition, w.ofOne)
			groups = groups[1:]
		}
		if err := w.keep(run); err != nil {
			return err
		}
	}
	return nil
}

// packPartition adds some stretches of the staged rows to a run, as its next partition.
func (w *Writer) packPartition(run *Run, partition int32, stretches []vector.Span) {
	end, size := run.starts[len(run.starts)-1], int64(0)
	for len(stretches) > 0 {
		count, rows := 1, stretches[0].Len()
		for ; count < len(stretches) && rows+stretches[count].Len() <= vector.BatchRows; count++ {
			rows += stretches[count].Len()
		}
		w.collected.Reset()
		w.collected.AppendStretches(w.staged, stretches[:count])
		w.encoder.blocks(w.collected)
		stretches, end, size = stretches[count:], end+int32(rows), size+w.collected.Used()
	}
	run.partitions = append(run.partitions, partition)
	run.starts = append(run.starts, end)
	run.offsets = append(run.offsets, int64(len(w.encoder.packed)))
	run.bytes += size
	if !w.staged.HasFixedWidth() {
		run.sizes = append(run.sizes, size)
	}
}
