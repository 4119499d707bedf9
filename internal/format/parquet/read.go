package parquet

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"mrq/internal/format/internal/field"
	"mrq/internal/format/internal/scan"
	"mrq/internal/source"
	"mrq/internal/storage"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// column reads one of a table's columns from one file.
type column struct {
	assembler
	name       string
	node       *node
	own, view  *vector.Vector
	parser     field.Parser   // of the table's type
	recast     *vector.Vector // nil unless the file's type is another
	spelledOut []byte
}

type reader struct {
	*scan.Request
	file    storage.File
	columns []*column
	batch   vector.Batch
}

var cursors = sync.Pool{New: func() any { return new(cursor) }}

// Read serves a request.
func Read(ctx context.Context, request *scan.Request) error {
	f := request.File()
	foot, err := footerOf(ctx, f)
	if err != nil {
		return err
	}
	r := &reader{Request: request, batch: vector.Batch{Cols: make([]*vector.Vector, len(request.Columns))}}
	if r.file, err = scan.Open(ctx, f); err != nil {
		return err
	}
	defer r.close()
	for _, id := range r.Columns {
		r.columns = append(r.columns, newColumn(r.Table, id, foot.columns[f.Field(id)]))
	}
	r.Outcome.Began, r.Outcome.Ended = r.Range.Start, r.Range.End
	for _, group := range f.Groups[r.Range.Start:r.Range.End] {
		if err := r.readGroup(ctx, &foot.meta.RowGroups[group.Index]); err != nil {
			return err
		}
	}
	return nil
}

func newColumn(t *source.Table, id int, n *node) *column {
	c := &column{name: t.Columns[id].Name, node: n, own: vector.New(n.Type()), view: new(vector.Vector)}
	if want := t.Columns[id].Type; want != n.Type() {
		c.parser, c.recast = field.Parser{Type: want}, vector.New(want)
	}
	for c.first = n.first; len(c.cursors) < n.last-n.first; {
		c.cursors = append(c.cursors, cursors.Get().(*cursor))
	}
	return c
}

func (r *reader) close() {
	_ = r.file.Close()
	for _, c := range r.columns {
		for _, cursor := range c.cursors {
			cursors.Put(cursor)
		}
	}
}

func (r *reader) fail(c *column, err error) error {
	return scan.InFile(fmt.Sprintf("%s: column %s can't be read", r.File().Path, c.name), err)
}

func (c *column) flat() bool { return c.node.kind == leafNode }

func (r *reader) readGroup(ctx context.Context, group *groupMeta) error {
	var chunks []storage.Span
	for _, c := range r.columns {
		c.node.eachLeaf(func(n *node) {
			if c.err == nil {
				leaf := c.cursors[n.first-c.first]
				c.err = leaf.open(r.file, r.File().Size, n, &group.Columns[n.first])
				chunks = append(chunks, storage.Span{Start: leaf.offset, End: leaf.offset + leaf.meta.TotalCompressedSize + headerBytes})
			}
		})
		if c.err != nil {
			return r.fail(c, c.err)
		}
	}
	if r.Sampling && r.SampleRows < group.NumRows {
		return r.sampleGroup(ctx, group.NumRows)
	}
	r.file.Expect(chunks...)
	if err := r.readRows(ctx, group.NumRows); err != nil {
		return err
	}
	for _, c := range r.columns {
		if slices.ContainsFunc(c.cursors, func(leaf *cursor) bool { return !leaf.done() }) {
			return r.fail(c, damaged("it has more values than its row group has rows"))
		}
	}
	return nil
}

// placesInGroup is how many runs of rows are sampled from a row group.
const placesInGroup = 16

// sampleGroup reads evenly spread runs of rows. Only flat columns can be skipped through cheaply.
func (r *reader) sampleGroup(ctx context.Context, rows int64) error {
	run := r.SampleRows / placesInGroup
	if run == 0 || slices.ContainsFunc(r.columns, func(c *column) bool { return !c.flat() }) {
		return r.readRows(ctx, r.SampleRows)
	}
	gap := rows/placesInGroup - run
	for place := range placesInGroup {
		for _, c := range r.columns {
			if err := c.cursors[0].advance(gap >> (1 - min(place, 1))); err != nil {
				return r.fail(c, err)
			}
		}
		if err := r.readRows(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readRows(ctx context.Context, left int64) error {
	for ; left > 0; left -= int64(r.batch.Rows) {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A batch stops where any page does, so that it can borrow from them all.
		r.batch.Rows = int(min(left, vector.BatchRows))
		for _, c := range r.columns {
			if !c.flat() {
				continue
			}
			leaf := c.cursors[0]
			if err := leaf.advance(0); err != nil {
				return r.fail(c, err)
			}
			r.batch.Rows = min(r.batch.Rows, leaf.entries-leaf.next)
		}
		for i, c := range r.columns {
			if r.batch.Cols[i] = c.take(r.batch.Rows); c.err != nil {
				return r.fail(c, c.err)
			}
		}
		if err := r.Emit(&r.batch); err != nil {
			return err
		}
	}
	return nil
}

func (c *column) take(rows int) *vector.Vector {
	values := c.own
	if c.flat() {
		values = c.cursors[0].take(c.own, c.view, rows)
	} else {
		values.Reset()
		for range rows {
			c.appendValue(values, c.node)
		}
	}
	if c.recast == nil {
		return values
	}
	// Going by way of the text refuses just what a CSV file's value would be refused for.
	c.recast.Reset()
	for row := 0; row < rows && c.err == nil; row++ {
		if values.IsNull(row) {
			c.recast.AppendValue(types.Value{Null: true})
		} else if c.spelledOut = values.AppendText(c.spelledOut[:0], row); !c.parser.Set(c.recast, field.Append(c.recast), c.spelledOut) {
			c.err = fmt.Errorf("it has %s, which is not a %s", scan.Excerpt(c.spelledOut), c.recast.Type)
		}
	}
	return c.recast
}
