package scan

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"mrq/internal/source"
	"mrq/internal/storage"
)

func entryOf(f *source.File) storage.Entry {
	return storage.Entry{Path: f.Path, Size: f.Size, Version: f.Version}
}

// Open opens f as it was when its table was opened. Reads fail if it has changed since.
func Open(ctx context.Context, f *source.File) (storage.File, error) {
	return storage.Open(ctx, entryOf(f))
}

// placeMargin holds what a reader looks at round a place, to find its first row and end its last.
const placeMargin = 4 << 10

// Prefetch has a remote table's places fetched together, though they are then read one by one.
func Prefetch(ctx context.Context, t *source.Table, places []source.Range) {
	for _, place := range places {
		storage.Prefetch(ctx, entryOf(&t.Files[place.File]), storage.Span{Start: place.Start - placeMargin, End: place.End + placeMargin})
	}
}

// remoteVisits is how many remote files are looked at together, since each look is mostly a wait.
const remoteVisits = 32

// EachFile calls visit for the numbers below count, which stand for files or places of t, on all
// cores. Of several errors it returns that of the lowest number, so that a message doesn't depend on timing.
func EachFile(ctx context.Context, t *source.Table, count int, visit func(int) error) error {
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	if len(t.Files) > 0 && storage.IsRemote(t.Files[0].Path) {
		workers = max(workers, remoteVisits)
	}
	workers = min(workers, count)
	failures := make([]error, workers)
	for w := range workers {
		group.Go(func() {
			for i := w * count / workers; i < (w+1)*count/workers && failures[w] == nil; i++ {
				if failures[w] = ctx.Err(); failures[w] == nil {
					failures[w] = visit(i)
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(failures...)
}
