package parquet

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

// Byte arrays with no annotation are BLOBs to most writers, but Impala and older Hive and Spark store strings so.
// They are therefore inferred to be TEXT until one is found that is not UTF-8: at the start of a file, or by a query.

var errNotText = errors.New("it holds bytes that are not UTF-8 text")

// checkText first looks at the whole page, lengths and all, which for short values is mostly ASCII.
func checkText(stored, _ *vector.Vector) error {
	if lexical.IsASCII(stored.Bytes) {
		return nil
	}
	for row := range stored.Spans {
		if !utf8.Valid(stored.Text(row)) {
			return errNotText
		}
	}
	return nil
}

// missUnlessText is checkText for a leaf that was inferred to be TEXT, and is a BLOB once that is proved wrong.
func missUnlessText(table, path string) func(stored, out *vector.Vector) error {
	return func(stored, out *vector.Vector) error {
		if err := checkText(stored, out); err != nil {
			return &source.InferenceMiss{Table: table, Wider: types.Column{Name: path, Type: types.Blob}, Cause: err}
		}
		return nil
	}
}

// as returns l as it is read for a wanted type. Plain bytes are any of TEXT, JSON and BLOB, with no conversion.
func (l *leaf) as(want types.Type) leaf {
	wanted := *l
	switch {
	case l.isBytes && want == types.Blob:
		wanted.logical, wanted.convert, wanted.unsorted = want, nil, false
	case l.isBytes && !l.unsorted && want.Layout() == types.Bytes:
		wanted.logical, wanted.convert = want, checkText
	case l.isInstant && want.Kind == types.KindTimestampTZ:
		wanted.logical = want
	}
	return wanted
}

// mostSniffed bounds the leaves whose first values are read when a table is opened.
const mostSniffed = 32

// findBlobs returns the paths, in lower case, of the unannotated leaves that are known not to be text.
func findBlobs(ctx context.Context, d *scan.Inference, feet []*footer) (map[string]bool, error) {
	isBlob, sniffed := map[string]bool{}, 0
	for _, wider := range d.Widened {
		isBlob[strings.ToLower(wider.Name)] = wider.Type == types.Blob
	}
	for i, foot := range feet {
		// Nearly all of Impala's are strings, and a table of them would take many reads to open.
		if foot == nil || len(d.Files[i].Groups) == 0 || strings.HasPrefix(foot.meta.CreatedBy, "impala") {
			continue
		}
		var unknown []*node
		for _, n := range foot.leaves {
			if !n.leaf.mayBeText || sniffed == mostSniffed {
				continue
			}
			if _, known := isBlob[strings.ToLower(n.path)]; !known {
				unknown, sniffed = append(unknown, n), sniffed+1
			}
		}
		if len(unknown) == 0 {
			continue
		}
		f := &d.Files[i]
		file, err := scan.Open(ctx, f)
		if err != nil {
			return nil, err
		}
		chunks := foot.meta.RowGroups[f.Groups[0].Index].Columns
		for _, n := range unknown {
			isBlob[strings.ToLower(n.path)] = beginsWithBlob(file, f.Size, n, &chunks[n.first])
		}
		_ = file.Close()
	}
	return isBlob, ctx.Err()
}

// beginsWithBlob reports whether a chunk's first values are not all text. Any other fault is left to the query that
// reads the chunk.
func beginsWithBlob(file io.ReaderAt, size int64, n *node, chunk *chunkMeta) bool {
	l := newLeafReader(n, n.defined)
	l.cursor = new(cursor)
	err := l.open(file, size, n, chunk)
	if err == nil {
		err = l.loadNext()
	}
	if err == nil && l.flat {
		l.begin(min(l.entries, vector.BatchRows))
		_, err = l.readFlat()
	}
	return errors.Is(err, errNotText)
}
