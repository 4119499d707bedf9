package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/colinmarc/hdfs/v2"

	"mrq/internal/report/fault"
)

// Writer writes a new file. Each block is sent by a goroutine while it fills, once the block before it is safe.
type Writer struct {
	sender
	ctx       context.Context
	cancel    context.CancelFunc
	blockSize int64
	size      int64
	// current is the block that fills, and previous the one before it. Any before that is safe.
	previous, current *transfer
}

// transfer is a block on its way.
type transfer struct {
	*spool
	done chan struct{} // closed once err is set
	err  error         // also that of an earlier block
}

// Create begins a file, under a name that no other writer has, in a folder that has passed Status.Check.
// The writer must be closed or stopped.
func (c *Cluster) Create(ctx context.Context, name string) (*Writer, error) {
	defaults, err := call(ctx, c, (*hdfs.Client).ServerDefaults)
	if err != nil {
		return nil, err
	}
	blockSize, sizeErr := c.config.number("dfs.blocksize", defaults.BlockSize)
	replication, err := c.config.number("dfs.replication", int64(defaults.Replication))
	if err = cmp.Or(sizeErr, err); err != nil {
		return nil, err
	}
	// To be cancelled now would leave a file that the caller doesn't know of.
	file, err := call(context.WithoutCancel(ctx), c, func(client *hdfs.Client) (*hdfs.FileWriter, error) {
		return client.CreateFile(name, int(replication), blockSize, 0o666&^c.umask)
	})
	if err != nil && !errors.Is(err, fs.ErrExist) { // it exists if the reply to an earlier try was lost
		return nil, err
	}
	w := &Writer{sender: sender{cluster: c, name: name, file: file, isUnsettled: err != nil}, blockSize: blockSize}
	w.ctx, w.cancel = context.WithCancel(ctx)
	w.beginBlock()
	return w, nil
}

func (w *Writer) beginBlock() {
	before, start := w.current, w.size
	t := &transfer{spool: newSpool(), done: make(chan struct{})}
	w.previous, w.current = before, t
	go func() {
		defer t.close()
		defer close(t.done)
		defer fault.Catch(&t.err)
		if t.err = before.wait(w.ctx); t.err == nil {
			t.err = w.send(w.ctx, t.spool, start)
		}
	}()
}

func (t *transfer) wait(ctx context.Context) error {
	if t == nil {
		return nil
	}
	select {
	case <-t.done:
		return t.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Size is the number of bytes that have been written.
func (w *Writer) Size() int64 { return w.size }

func (w *Writer) Write(p []byte) (n int, _ error) {
	for n < len(p) {
		if w.current.size == w.blockSize {
			w.current.seal()
			if err := w.previous.wait(w.ctx); err != nil {
				return n, err
			}
			w.beginBlock()
		}
		length := int(min(int64(len(p)-n), w.blockSize-w.current.size))
		if err := w.current.append(p[n : n+length]); errors.Is(err, fs.ErrClosed) {
			return n, cmp.Or(w.current.wait(w.ctx), err)
		} else if err != nil {
			return n, err
		}
		n, w.size = n+length, w.size+int64(length)
	}
	return n, nil
}

// Close returns once HDFS has the whole file.
func (w *Writer) Close() error {
	defer w.Stop()
	w.current.seal()
	if err := w.current.wait(w.ctx); err != nil {
		return err
	}
	status, err := w.cluster.Stat(w.ctx, w.name)
	switch {
	case err != nil:
		return err
	case status == nil:
		return errDeleted
	case status.Size != w.size:
		return fmt.Errorf("HDFS has %d of its %d bytes", status.Size, w.size)
	}
	return status.Check()
}

var errDeleted = errors.New("its draft was deleted while it was being written")

// Stop gives up, and leaves the file for the caller to delete. After Close it does nothing.
func (w *Writer) Stop() { w.cancel() }
