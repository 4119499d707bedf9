// Package columnar is what Parquet and ORC share: files whose footer has a schema and lists groups of rows.
// Avro, whose header has one, shares the matching of schemas.
// It remembers footers, makes one table of many schemas, and converts a file's values to the table's types.
package columnar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

// Footer is the decoded end of a file.
type Footer interface {
	// Stamp returns a checksum of the footer, by which a file that has been replaced is known, and its size in bytes.
	Stamp() (checksum uint32, size int)
	// Groups lists the file's groups that have rows.
	Groups() []source.RowGroup
}

// Parser reads a file's footer. It is given the one that the file had when last read, or the zero F, and may return
// that if the bytes have not changed.
type Parser[F Footer] func(file io.ReaderAt, size int64, last F) (F, error)

// Footers reads the footers of one format, and saves every task of a query from decoding its file's again.
type Footers[F Footer] struct {
	format string
	parse  Parser[F]

	mu     sync.Mutex
	byPath map[string]F
	size   int
}

// cachedBytes bounds the footers that are remembered, by the sizes that Stamp gives.
const cachedBytes = 16 << 20

// NewFooters takes the format's name for messages.
func NewFooters[F Footer](format string, parse Parser[F]) *Footers[F] {
	return &Footers[F]{format: format, parse: parse}
}

// ReadAll reads the footers of a table that is being opened, and sets each file's groups.
// An empty file among others, as a task that crashed or had no output leaves, has the zero F.
func (c *Footers[F]) ReadAll(ctx context.Context, d *scan.Inference) ([]F, error) {
	feet := make([]F, len(d.Files))
	err := scan.EachFile(ctx, d.Table, len(d.Files), func(i int) (err error) {
		f := &d.Files[i]
		if f.Size == 0 && (len(d.Files) > 1 || d.Declared != nil) {
			return nil
		}
		if feet[i], err = c.read(ctx, f); err != nil {
			return err
		}
		f.FooterChecksum, _ = feet[i].Stamp()
		f.Groups, f.Codec, f.Encoding, f.Start = feet[i].Groups(), "", "", 0
		return nil
	})
	if i := slices.IndexFunc(d.Files, func(f source.File) bool { return f.Size == 0 }); i >= 0 && err == nil {
		d.Noticef("%s is empty, which no whole %s file is; it is read as no rows, as are any others like it",
			d.Files[i].Path, c.format)
	}
	return feet, err
}

// Of returns the footer that f had when its table was opened.
func (c *Footers[F]) Of(ctx context.Context, f *source.File) (F, error) {
	isCurrent := func(foot F) bool {
		checksum, _ := foot.Stamp()
		return checksum == f.FooterChecksum
	}
	foot, ok := c.last(f)
	if ok && isCurrent(foot) {
		return foot, nil
	}
	foot, err := c.read(ctx, f)
	if err == nil && !isCurrent(foot) {
		err = fmt.Errorf("%s: the file changed while it was being read", f.Path)
	}
	return foot, err
}

func (c *Footers[F]) last(f *source.File) (foot F, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	foot, ok = c.byPath[f.Path]
	return foot, ok
}

func (c *Footers[F]) read(ctx context.Context, f *source.File) (foot F, _ error) {
	file, err := scan.Open(ctx, f)
	if err != nil {
		return foot, err
	}
	defer func() { _ = file.Close() }()
	last, _ := c.last(f)
	if foot, err = c.parse(file, f.Size, last); err != nil {
		return foot, scan.InFile(f.Path, err)
	}
	_, size := foot.Stamp()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.size += size
	if c.byPath == nil || c.size > cachedBytes {
		c.byPath, c.size = map[string]F{}, size
	}
	c.byPath[f.Path] = foot
	return foot, nil
}

// ReadAt fills p from bytes that the file is known to have had.
func ReadAt(file io.ReaderAt, p []byte, offset int64) error {
	n, err := file.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file became shorter while it was being read")
	}
	return err
}
