package parquet

import (
	"context"

	"mrq/internal/files/internal/scan"
	"mrq/internal/files/storage"
)

// mostAheadBytes is the most of a row group that is fetched while the one before it is decoded. A larger one has
// enough of its own on the way.
const mostAheadBytes = 16 << 20

// chunksOf returns where the wanted columns of a row group are, and their size.
func (r *reader) chunksOf(group *groupMeta) (chunks []storage.Span, size int64) {
	for _, leaf := range r.leaves {
		meta := &group.Columns[leaf.wanted.first].MetaData
		end := meta.start() + meta.TotalCompressedSize + headerBytes
		chunks = append(chunks, storage.Span{Start: meta.start(), End: end})
		size += meta.TotalCompressedSize
	}
	return chunks, size
}

// fetch has a row group of a remote file fetched, unless that has begun, and then the next one, which may be nil.
// A file expects one set of spans at a time, so two take turns.
func (r *reader) fetch(ctx context.Context, group, next *groupMeta) (err error) {
	if !storage.IsRemote(r.File().Path) {
		return nil
	}
	if r.isAhead {
		r.file, r.ahead, r.isAhead = r.ahead, r.file, false
	} else {
		chunks, _ := r.chunksOf(group)
		r.file.Expect(chunks...)
	}
	if r.ahead != nil {
		r.ahead.Expect()
	}
	if next == nil || r.Sampling {
		return nil
	}
	chunks, size := r.chunksOf(next)
	if size > mostAheadBytes {
		return nil
	}
	if r.ahead == nil {
		if r.ahead, err = scan.Open(ctx, r.File()); err != nil {
			return err
		}
	}
	r.ahead.Expect(chunks...)
	r.isAhead = true
	return nil
}
