package hadoop

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"strings"
	"sync"

	"github.com/colinmarc/hdfs/v2"

	"mrq/internal/files/storage/internal/remote"
)

// Measure completes the status of a file that Locate listed, and refuses one that can't be read. Of a file that is
// open for writing, only a DataNode knows how much has been flushed.
func (c *Cluster) Measure(ctx context.Context, name string, status *Status) error {
	if err := status.Check(); err != nil || !status.isOpen {
		return err
	}
	for try := 0; ; try++ {
		reader, err := c.open(ctx, remote.File{Name: name, Size: status.Size, Version: status.Version()})
		if err == nil {
			status.Size = readableBytes(reader)
			return nil
		}
		if try == readTries-1 || pause(ctx, firstReadPause+try) != nil {
			return err
		}
	}
}

// open returns a reader that knows the blocks of a file, if that still has the version or has only grown.
func (c *Cluster) open(ctx context.Context, f remote.File) (*hdfs.FileReader, error) {
	reader, err := call(ctx, c, func(client *hdfs.Client) (*hdfs.FileReader, error) {
		reader, err := client.Open(f.Name)
		if err != nil {
			return nil, err
		}
		// A read of nothing locates the blocks within the length, which must take in one that is being written.
		reader.Stat().Sys().(*hdfs.FileStatus).Length = new(uint64(math.MaxInt64 / 2))
		_, err = reader.Read(nil)
		return reader, err
	})
	if err != nil {
		return nil, err
	}
	// The blocks were found by name, so they are the file's only if it has that name afterwards.
	now, err := c.Stat(ctx, f.Name)
	switch size := readableBytes(reader); {
	case err != nil:
		return nil, err
	case now == nil:
		return nil, fs.ErrNotExist
	case size < f.Size || !strings.HasPrefix(f.Version, now.identity()),
		size == f.Size && f.Version != now.Version() && f.Version != now.identity():
		return nil, remote.ErrChanged
	}
	return reader, nil
}

// openFiles keeps the readers of the files that were read lately, so that a range costs no call to the NameNode.
type openFiles struct {
	mu      sync.Mutex
	readers map[remote.File]func() (*hdfs.FileReader, error)
}

func (c *Cluster) located(ctx context.Context, f remote.File) (*hdfs.FileReader, error) {
	const mostFiles = 1024
	c.opened.mu.Lock()
	open := c.opened.readers[f]
	if open == nil {
		if c.opened.readers == nil || len(c.opened.readers) == mostFiles {
			c.opened.readers = map[remote.File]func() (*hdfs.FileReader, error){}
		}
		open = sync.OnceValues(func() (*hdfs.FileReader, error) { return c.open(context.WithoutCancel(ctx), f) })
		c.opened.readers[f] = open
	}
	c.opened.mu.Unlock()
	return open()
}

func (c *Cluster) forget(f remote.File) {
	c.opened.mu.Lock()
	defer c.opened.mu.Unlock()
	delete(c.opened.readers, f)
}

// readTries is how often the NameNode is asked where a block is. The pauses in between begin at half a second.
const readTries, firstReadPause = 3, 8

// RangeBytes implements remote.Source. Each range costs a DataNode a connection and a thread, and one connection is as
// quick as several.
func (*Cluster) RangeBytes() int64 { return 8 << 20 }

// ReadRange implements remote.Source. The library tries each copy of a block, and checks its sums. If all fail, the
// block may have moved or its token expired, so the file is located again.
func (c *Cluster) ReadRange(ctx context.Context, f remote.File, p []byte, offset int64) error {
	for failures := 0; len(p) > 0 && ctx.Err() == nil; {
		located, err := c.located(ctx, f)
		if err != nil {
			c.forget(f)
			return err
		}
		n, err := readInBlock(located, p, offset)
		p, offset = p[n:], offset+int64(n)
		if err == nil {
			failures = 0
			continue
		}
		c.forget(f)
		if failures++; failures == readTries {
			return unavailable("no DataNode can give the block at byte %d: %s", offset, briefly(c.explain(err)))
		}
		if failures > 1 {
			_ = pause(ctx, firstReadPause+failures)
		}
	}
	return ctx.Err()
}

// readInBlock reads up to the end of a block. It seeks only in a new reader, since one that is connected may take a
// place in another block for one in its own.
func readInBlock(located *hdfs.FileReader, p []byte, offset int64) (int, error) {
	reader, length := narrowed(located, offset, offset+int64(len(p)))
	defer func() { _ = reader.Close() }()
	if length <= 0 {
		return 0, errors.New("the NameNode lists no block there")
	}
	if _, err := reader.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	if _, err := io.ReadFull(reader, p[:length]); err != nil {
		return 0, err
	}
	return int(length), nil
}
