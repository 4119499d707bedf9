package parquet

import (
	"context"
	"slices"
	"sync"

	"mrq/internal/data/vector"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/storage"
	"mrq/internal/report/progress"
)

type reader struct {
	*scan.Request
	file    storage.File
	ahead   storage.File // see fetch
	isAhead bool         // it has begun on the next row group
	columns []*column
	pending []scan.LazyColumn // the same
	leaves  []columnLeaf      // of them all

	part      *progress.Part
	rowBytes  float64 // in the current row group
	batchRows int64   // the most rows in one of its batches
}

type columnLeaf struct {
	*leafReader
	column *column
}

var cursors = sync.Pool{New: func() any { return new(cursor) }}

// Read serves a request.
func Read(ctx context.Context, request *scan.Request) error {
	f := request.File()
	foot, err := footers.Of(ctx, f)
	if err != nil {
		return err
	}
	r := &reader{Request: request, part: progress.PartOf(ctx)}
	if r.file, err = scan.Open(ctx, f); err != nil {
		return err
	}
	defer r.close()
	for _, id := range r.Columns {
		c, err := newColumn(request, foot, id)
		if err != nil {
			return err
		}
		for _, leaf := range c.leaves {
			leaf.cursor = cursors.Get().(*cursor)
			r.leaves = append(r.leaves, columnLeaf{leaf, c})
		}
		r.columns, r.pending = append(r.columns, c), append(r.pending, c)
	}
	r.Outcome.Began, r.Outcome.Ended = r.Range.Start, r.Range.End
	groups := f.Groups[r.Range.Start:r.Range.End]
	for i, group := range groups {
		var next *groupMeta
		if i+1 < len(groups) {
			next = &foot.meta.RowGroups[groups[i+1].Index]
		}
		r.rowBytes = float64(group.Size) / float64(group.Rows)
		if err := r.readGroup(ctx, &foot.meta.RowGroups[group.Index], next); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) close() {
	_ = r.file.Close()
	if r.ahead != nil {
		_ = r.ahead.Close()
	}
	for _, leaf := range r.leaves {
		if leaf.cutNanos {
			r.Outcome.Skipped.NoteCutNanoseconds(leaf.column.name)
			leaf.cutNanos = false
		}
		cursors.Put(leaf.cursor)
	}
}

// batchElements is about the most elements of lists in one batch, so that long lists make short batches.
const batchElements = 64 * vector.BatchRows

// batchBytes does the same for long texts.
const batchBytes = 2 << 20

// openGroup points every leaf at its chunk.
func (r *reader) openGroup(group *groupMeta) error {
	elements, bytes := 0.0, 0.0
	for _, leaf := range r.leaves {
		if err := leaf.open(r.file, r.File().Size, leaf.wanted, &group.Columns[leaf.wanted.first]); err != nil {
			return leaf.column.fail(err)
		}
		leaf.skipsValues, leaf.batchRows, leaf.unasked = leaf.levelsOnly, 0, 0
		if !leaf.flat {
			elements += float64(leaf.meta.NumValues)
		}
		bytes += float64(leaf.meta.TotalUncompressedSize)
	}
	rows := max(float64(group.NumRows), 1)
	r.batchRows = int64(min(1+batchElements/max(elements/rows, 1), 1+batchBytes/max(bytes/rows, 1), vector.BatchRows))
	return nil
}

func (r *reader) readGroup(ctx context.Context, group, next *groupMeta) error {
	if r.Sampling && r.SampleRows < group.NumRows {
		if err := r.openGroup(group); err != nil {
			return err
		}
		return r.sampleGroup(ctx, group.NumRows)
	}
	if err := r.fetch(ctx, group, next); err != nil {
		return err
	}
	if err := r.openGroup(group); err != nil {
		return err
	}
	err := r.readRows(ctx, group.NumRows)
	// The consumer's error may only say that it has had enough, of rows that must yet prove sound.
	for _, leaf := range r.leaves {
		if ctx.Err() == nil {
			if err := leaf.leavePage(); err != nil {
				return leaf.column.fail(err)
			}
		}
	}
	if err != nil {
		return err
	}
	for _, leaf := range r.leaves {
		if leaf.hasExcess() {
			return leaf.column.fail(damaged("it has more values than its row group has rows"))
		}
	}
	return nil
}

const (
	// placesInGroup is how many runs of rows are sampled from a row group.
	placesInGroup = 16
	// A page is decompressed from its start, so places all over one that is a whole group cost as much
	// as scanning it. Where the group is one of many, its first part will do.
	sampledPart = 8
	// sampledBytes bounds what is decompressed of a group for each row of the sample, where rows have long texts.
	sampledBytes, leastSampledBytes = 160, 1 << 20
)

// sampleGroup reads evenly spread runs of rows. Only flat leaves can be skipped through cheaply.
func (r *reader) sampleGroup(ctx context.Context, rows int64) error {
	run, reach := r.SampleRows/placesInGroup, rows
	if run == 0 || slices.ContainsFunc(r.leaves, func(leaf columnLeaf) bool { return !leaf.flat }) {
		return r.readRows(ctx, r.SampleRows)
	}
	var streamed int64
	for _, leaf := range r.leaves {
		if err := leaf.advance(0); err != nil {
			return leaf.column.fail(err)
		}
		if int64(leaf.entries) == rows && leaf.streams() {
			streamed += int64(leaf.dataPage.UncompressedPageSize)
		}
	}
	if streamed > 0 && r.OneOfMany {
		reach = rows / sampledPart
	}
	if rowBytes := streamed / rows; rowBytes > 0 {
		reach = min(reach, max(r.SampleRows*sampledBytes, leastSampledBytes)/rowBytes)
	}
	reach = max(reach, r.SampleRows)
	for _, leaf := range r.leaves {
		// Nothing is fetched ahead for a sample, so each piece of a remote file is a request.
		reached := float64(leaf.meta.TotalCompressedSize) * float64(reach) / float64(rows)
		leaf.sampling, leaf.piece = true, int(min(max(reached, pieceBytes), largestPiece))
	}
	gap := reach/placesInGroup - run
	for place := range placesInGroup {
		for _, leaf := range r.leaves {
			if err := leaf.advance(gap >> (1 - min(place, 1))); err != nil {
				return leaf.column.fail(err)
			}
		}
		if err := r.readRows(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readRows(ctx context.Context, left int64) error {
	for left > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A batch stops where any flat leaf's page does, so that it can borrow from them all.
		rows := int(min(left, r.batchRows))
		for _, leaf := range r.leaves {
			if !leaf.flat {
				continue
			}
			if err := leaf.advance(0); err != nil {
				return leaf.column.fail(err)
			}
			rows = min(rows, leaf.entries-leaf.next)
		}
		for _, c := range r.columns {
			if err := c.begin(rows); err != nil {
				return err
			}
		}
		if err := r.Offer(r.pending, rows); err != nil {
			return err
		}
		left -= int64(rows)
		r.part.Add(int64(float64(rows) * r.rowBytes))
	}
	return nil
}
