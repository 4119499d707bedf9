package remote

import (
	"context"
	"runtime"
	"sync"
)

const (
	// blockBytes takes no longer to fetch than one byte does, and holds most headers and footers.
	blockBytes = 32 << 10
	// longestRun is the most that one request brings into the cache.
	longestRun = 2 << 20
	// cacheBytes holds a sample, and coreBytes the small files that one task has on their way.
	cacheBytes, coreBytes = 32 << 20, 4 << 20
	// entryBytes is about what a run takes besides its data.
	entryBytes = 512
)

// cache holds what short reads have fetched, in runs of whole blocks, and drops the oldest. Planning
// opens a file many times to look at the same few places, and each look would else be a request.
type cache struct {
	mu     sync.Mutex
	blocks map[block]*run
	oldest []*run
	bytes  int64
	turns  chan struct{} // bounds the requests under way
}

type block struct {
	File
	index int64
}

type run struct {
	*fetch
	of    File
	owner context.Context
}

var recent = cache{blocks: map[block]*run{}, turns: make(chan struct{}, 2*Parallelism)}

// readAt copies at least one byte, or fails.
func (c *cache) readAt(ctx context.Context, v File, p []byte, offset int64) (int, error) {
	for {
		r := c.want(ctx, v, Span{offset, offset + int64(len(p))}, true)
		n, err := r.copyTo(ctx, p, offset)
		if err == nil || ctx.Err() != nil || r.owner.Err() == nil {
			return n, err
		}
		c.forget(r) // another task began it, and has been stopped
	}
}

// want starts to fetch the blocks of a span that are missing, and returns the run of the first.
// With ahead, a miss just after an earlier run fetches twice as much as that did.
func (c *cache) want(ctx context.Context, v File, span Span, ahead bool) *run {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := func(offset int64) *run { return c.blocks[block{v, offset / blockBytes}] }
	last := min(span.End, span.Start+cacheBytes/2)
	first := at(span.Start)
	for start := span.Start / blockBytes * blockBytes; start < last; start += blockBytes {
		if at(start) != nil {
			continue
		}
		missing, until := Span{start, start}, last
		if before := at(max(start-1, 0)); before != nil && ahead {
			until = max(until, start+2*before.size())
		} else if before == nil && start > 0 && v.Size-start <= blockBytes {
			missing.Start -= blockBytes // the last block may be too short for a footer
		}
		for missing.End < min(until, v.Size) && missing.size() < longestRun && at(missing.End) == nil {
			missing.End = min(missing.End+blockBytes, v.Size)
		}
		if r := c.start(ctx, v, missing); first == nil {
			first = r
		}
	}
	for limit := max(cacheBytes, coreBytes*int64(runtime.GOMAXPROCS(0))); c.bytes > limit; {
		r := c.oldest[0]
		c.remove(r)
		c.oldest[0], c.oldest, c.bytes = nil, c.oldest[1:], c.bytes-r.size()-entryBytes
	}
	return first
}

func (c *cache) start(ctx context.Context, v File, span Span) *run {
	r := &run{newFetch(span), v, ctx}
	for offset := r.Start; offset < r.End; offset += blockBytes {
		c.blocks[block{v, offset / blockBytes}] = r
	}
	c.oldest, c.bytes = append(c.oldest, r), c.bytes+r.size()+entryBytes
	go func() {
		defer close(r.done)
		c.turns <- struct{}{}
		r.fill(ctx, v)
		// Without a version, nothing would tell a later query that the file has changed.
		<-c.turns
		if r.err != nil || v.Version == "" {
			c.forget(r)
		}
	}()
	return r
}

func (c *cache) forget(r *run) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(r)
}

func (c *cache) remove(r *run) {
	for offset := r.Start; offset < r.End; offset += blockBytes {
		if key := (block{r.of, offset / blockBytes}); c.blocks[key] == r {
			delete(c.blocks, key)
		}
	}
}
