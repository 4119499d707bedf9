package scan

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/report/fault"
)

func entryOf(f *source.File) storage.Entry {
	return storage.Entry{Path: f.Path, Size: f.Size, Version: f.Version}
}

// Open opens f as it was when its table was opened. Reads fail if it has changed since.
func Open(ctx context.Context, f *source.File) (storage.File, error) {
	return storage.Open(ctx, entryOf(f))
}

const (
	// rangeMargin is the bytes before and after a range that a reader needs, to find its first row and end its last.
	rangeMargin = 4 << 10
	// rangeGap is the longest gap between two ranges that is cheaper to fetch than to pass with a second request.
	rangeGap = 96 << 10
)

// Prefetch has a remote table's ranges fetched together, though they are then read one by one.
func Prefetch(ctx context.Context, t *source.Table, ranges []source.Range) {
	for i := 0; i < len(ranges); {
		run := ranges[i]
		for i++; i < len(ranges); i++ {
			next := ranges[i]
			if next.File != run.File || next.Start < run.Start || next.Start > run.End+rangeGap {
				break
			}
			run.End = max(run.End, next.End)
		}
		span := storage.Span{Start: run.Start - rangeMargin, End: run.End + rangeMargin}
		storage.Prefetch(ctx, entryOf(&t.Files[run.File]), span)
	}
}

// remoteVisits is how many remote files are looked at together, since each look is mostly a wait.
const remoteVisits = 32

// EachFile calls visit for the numbers below count, which stand for files or ranges of t, on all
// cores. Of several errors it returns that of the lowest number, so that a message doesn't depend on timing.
func EachFile(ctx context.Context, t *source.Table, count int, visit func(int) error) error {
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	if len(t.Files) > 0 && storage.IsRemote(t.Files[0].Path) {
		workers = max(workers, remoteVisits)
	}
	workers = min(workers, count)
	failures := make([]error, workers)
	work := func(w int) {
		defer fault.Catch(&failures[w])
		for i := w * count / workers; i < (w+1)*count/workers && failures[w] == nil; i++ {
			if failures[w] = ctx.Err(); failures[w] == nil {
				failures[w] = visit(i)
			}
		}
	}
	for w := 1; w < workers; w++ {
		group.Go(func() { work(w) })
	}
	if workers > 0 {
		work(0)
	}
	group.Wait()
	return cmp.Or(failures...)
}
