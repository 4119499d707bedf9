package runner

import (
	"context"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/report/fault"
)

// Page is some rows of a result, which stay valid.
type Page struct {
	Columns []types.Column
	Batch   *vector.Batch
}

// Cursor hands out the rows of a running query as they are asked for. No other statement can start until it is closed.
//
// The query runs on a goroutine of its own, and takes turns with the caller: from delivering a page until the next
// call of Next, it delivers no other and gives no notice.
type Cursor struct {
	runner  *Runner
	ctx     context.Context
	cancel  context.CancelFunc
	pages   chan *Page
	resume  chan struct{}
	failure error // of the query; set before pages is closed

	isPaused, isClosed bool
}

// Open starts the query. Ending ctx stops it.
func (r *Result) Open(ctx context.Context) (*Cursor, error) {
	s := r.runner
	if err := s.checkIdle(ctx); err != nil {
		if !s.busy { // Planning took hold of tables that will not be read after all.
			s.catalog.Release()
		}
		return nil, err
	}
	s.busy = true
	c := &Cursor{runner: s, pages: make(chan *Page), resume: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(ctx)
	go func() {
		defer close(c.pages)
		defer fault.Catch(&c.failure)
		c.failure = c.run(r)
	}()
	return c, nil
}

// run starts again with wider types for as long as it has delivered nothing.
func (c *Cursor) run(r *Result) error {
	hasDelivered := false
	deliver := func(b *vector.Batch) error {
		if b.Rows > 0 {
			hasDelivered = true
			c.pages <- &Page{r.columns, b.Clone()}
			<-c.resume
		}
		return c.ctx.Err()
	}
	return r.Read(c.ctx, func() error { return r.Batches(c.ctx, deliver) }, func() bool { return !hasDelivered })
}

// Next returns a page that has at least one row. After the last it returns nil, with the query's error if it failed.
func (c *Cursor) Next() (*Page, error) {
	if c.isPaused {
		if err := c.ctx.Err(); err != nil {
			return nil, err
		}
		c.resume <- struct{}{}
	}
	page := <-c.pages
	c.isPaused = page != nil
	if page == nil {
		return nil, c.failure
	}
	return page, nil
}

// Close stops the query, and waits until its tasks have ended and freed what they held.
func (c *Cursor) Close() {
	if c.isClosed {
		return
	}
	c.isClosed = true
	c.cancel()
	close(c.resume)
	for range c.pages {
	}
	c.runner.busy = false
}
