package shuffle

import (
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
	// stripeBytes is the least part of a run in memory that is worth being freed by itself: see stripes.
	stripeBytes = 512 << 10
)

// Writer adds rows to an exchange for one task.
type Writer struct {
	exchange *Exchange
	runBytes int64
	only     int // the partition of every row, or -1

	staging
	sorted  *vector.Batch
	encoder encoder
	runs    []*Run
}

// staging is where rows wait to become a run. Its memory passes from one writer of an exchange to
// the next, since growing it afresh would cost a short task more than filling it does.
type staging struct {
	staged     *vector.Batch
	partitions []int32 // of the staged rows
	order      []int32
	rowSizes   []int64
}

func (e *Exchange) stagingFor(columns []types.Type) staging {
	if spare, ok := e.spare.Get().(*staging); ok && slices.Equal(spare.staged.Types(), columns) {
		return *spare
	}
	return staging{staged: vector.NewBatch(columns)}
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

// Add adds the given rows of b, or all if rows is nil, each to its partition.
func (w *Writer) Add(b *vector.Batch, rows, partitions []int32) error {
	if w.staged == nil {
		w.staging = w.exchange.stagingFor(b.Types())
	}
	if rows == nil {
		w.staged.Append(b, 0, b.Rows)
	} else {
		w.staged.AppendRows(b, rows)
	}
	w.partitions = append(w.partitions, partitions...)
	if w.staged.Used()+int64(w.staged.Rows) < w.runBytes {
		return nil
	}
	return w.flush()
}

// Finish returns the runs written. They must be committed or discarded, even after an error.
func (w *Writer) Finish() ([]*Run, error) {
	err := w.flush()
	if w.staged != nil {
		w.exchange.spare.Put(new(w.staging))
		w.staging, w.sorted = staging{}, nil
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
	if w.staged == nil || w.staged.Rows == 0 {
		return nil
	}
	defer w.staged.Reset()
	run := &Run{bytes: w.staged.Used(), types: w.staged.Types()}
	if w.only >= 0 {
		run.partitions, run.starts = []int32{int32(w.only)}, []int32{0, int32(w.staged.Rows)}
	} else {
		w.sortByPartition(run)
		w.measurePartitions(run)
		w.partitions = w.partitions[:0]
	}
	inMemory, rows := w.exchange.store.tryHold(run.bytes), w.staged
	switch {
	case inMemory && w.only >= 0:
		run.batch, w.runs = rows.Clone(), append(w.runs, run)
		return nil
	case inMemory:
		w.runs = append(w.runs, w.stripes(run)...)
		return nil
	case w.only < 0:
		if w.sorted == nil {
			w.sorted = vector.NewBatch(run.types)
		}
		rows = w.sorted
		rows.Reset()
		rows.AppendRows(w.staged, w.order)
	}
	w.runs = append(w.runs, run)
	return w.encoder.spill(run, rows, &w.exchange.file)
}

// stripes copies the staged rows into several runs, each of some of the partitions of the whole. Reducers that run in
// order so free the first while they still fill the next exchange.
func (w *Writer) stripes(whole *Run) (runs []*Run) {
	rows, bytesLeft := int64(w.staged.Rows), whole.bytes
	stripeRows := int32(min(rows*stripeBytes/(whole.bytes+1), rows))
	for first, last := 0, 0; first < len(whole.partitions); first = last {
		start := whole.starts[first]
		for last++; last < len(whole.partitions) && whole.starts[last]-start < stripeRows; {
			last++
		}
		run := &Run{types: whole.types, partitions: whole.partitions[first:last], batch: vector.NewBatch(whole.types)}
		if whole.sizes != nil {
			run.sizes = whole.sizes[first:last]
		}
		for _, row := range whole.starts[first : last+1] {
			run.starts = append(run.starts, row-start)
		}
		run.batch.AppendRows(w.staged, w.order[start:whole.starts[last]])
		// Together they must give back just what the whole took.
		run.bytes = min(run.batch.Used(), bytesLeft)
		if last == len(whole.partitions) {
			run.bytes = bytesLeft
		}
		bytesLeft -= run.bytes
		runs = append(runs, run)
	}
	return runs
}

// sparseRatio is the ratio of partitions to rows above which a comparison sort beats a counting sort.
const sparseRatio = 64

// sortByPartition orders the staged rows by partition, and notes in the run where each partition begins.
func (w *Writer) sortByPartition(run *Run) {
	rows := len(w.partitions)
	begin := func(partition, row int32) {
		run.partitions, run.starts = append(run.partitions, partition), append(run.starts, row)
	}
	if rows*sparseRatio < w.exchange.Partitions() {
		w.order = vector.Sequence(w.order, rows)
		slices.SortStableFunc(w.order, func(a, b int32) int { return int(w.partitions[a] - w.partitions[b]) })
		for i, row := range w.order {
			if i == 0 || w.partitions[row] != w.partitions[w.order[i-1]] {
				begin(w.partitions[row], int32(i))
			}
		}
	} else {
		w.countingSort(begin)
	}
	run.starts = slices.Concat(run.starts, []int32{int32(rows)}) // no larger than it need be: it outlasts a spill
}

// measurePartitions notes the bytes of each partition of a run, where a few long rows could be most of them.
func (w *Writer) measurePartitions(run *Run) {
	if w.staged.HasFixedWidth() {
		return
	}
	w.rowSizes, run.sizes = w.staged.RowSizes(w.rowSizes), make([]int64, len(run.partitions))
	for i := range run.sizes {
		for _, row := range w.order[run.starts[i]:run.starts[i+1]] {
			run.sizes[i] += w.rowSizes[row]
		}
	}
}

func (w *Writer) countingSort(begin func(partition, row int32)) {
	next := make([]int32, w.exchange.Partitions())
	for _, p := range w.partitions {
		next[p]++
	}
	var total int32
	for p, count := range next {
		if count > 0 {
			begin(int32(p), total)
		}
		next[p], total = total, total+count
	}
	w.order = vector.Sized(w.order, len(w.partitions))
	for row, p := range w.partitions {
		w.order[next[p]] = int32(row)
		next[p]++
	}
}

func (e *Exchange) evict(run *Run) error {
	if err := new(encoder).spill(run, run.batch, &e.file); err != nil {
		return err
	}
	e.Discard([]*Run{run})
	return nil
}
