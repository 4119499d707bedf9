package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/source"
	"mrq/internal/storage"
	"mrq/internal/suggest"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// Partitioning says how rows are laid out in Hive's key=value folders.
type Partitioning struct {
	By        []string
	Extension string
	Layout    Layout
	Series    string // goes before the number in each file's name
	// Memory is the most bytes of rows to hold. A partition gets a further file each time that its
	// rows have to be let go, so one file is open at a time however many partitions there are.
	Memory int64
}

// Staged tells other processes how to write their shares of a folder.
type Staged struct {
	Staging storage.Staging
	Columns []types.Column
	How     Partitioning
}

type partitioned struct {
	Partitioning
	ctx        context.Context
	create     func(name string) (storage.Output, error)
	columns    []types.Column
	keys, kept []int
	keptCols   []types.Column

	parts   []*partition
	byPath  map[string]*partition
	touched []*partition
	held    int64
	files   int
	values  vector.Batch
}

type partition struct {
	path    string
	rows    *vector.Batch
	size    int64
	pending []int32
}

// NewPartitioned returns a Sink that writes rows into the files of a folder, without the columns that their folders spell.
func NewPartitioned(ctx context.Context, create func(name string) (storage.Output, error), columns []types.Column, how Partitioning) (Sink, error) {
	keys, err := how.Keys(columns)
	if err != nil {
		return nil, err
	}
	p := &partitioned{Partitioning: how, ctx: ctx, create: create, columns: columns, keys: keys, byPath: map[string]*partition{}}
	for i, column := range columns {
		if !slices.Contains(keys, i) {
			p.kept, p.keptCols = append(p.kept, i), append(p.keptCols, column)
		}
	}
	return p, nil
}

// Keys returns the positions of the columns that the folders spell, or why these columns can't be so laid out.
func (how Partitioning) Keys(columns []types.Column) (keys []int, _ error) {
	names := uniqueNames(columns)
	for _, name := range how.By {
		i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
		switch {
		case i < 0:
			return nil, fmt.Errorf("partition_by names %s, which the query doesn't have%s", name, suggest.Hint(name, names))
		case slices.Contains(keys, i):
			return nil, fmt.Errorf("partition_by names %s twice", name)
		}
		keys = append(keys, i)
	}
	if len(keys) == len(columns) {
		return nil, errors.New("partition_by names every column, which leaves none for the files")
	}
	return keys, nil
}

// appendEscaped spells text as part of a folder's name that is safe on any system, as Hive does.
func appendEscaped(dst, text []byte) []byte {
	reserved := string(text) == source.NullPartition || string(text) == "NULL"
	for i, c := range text {
		edge := (i == 0 || i == len(text)-1) && (c == '.' || c == '~')
		if c <= ' ' || c == 0x7f || edge || i == 0 && reserved || strings.IndexByte(`"#%'*/:<=>?[\]^{|}`, c) >= 0 {
			dst = fmt.Appendf(dst, "%%%02X", c)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

func appendFolder(path []byte, name string, value []byte, null bool) []byte {
	if path = append(appendEscaped(path, []byte(name)), '='); null {
		return append(path, source.NullPartition+"/"...)
	}
	return append(appendEscaped(path, value), '/')
}

// PartitionPath returns the folder, within a table's, of the rows that have the given values.
func PartitionPath(names []string, values []types.Value) string {
	var path []byte
	for i, name := range names {
		path = appendFolder(path, name, []byte(values[i].String()), values[i].Null)
	}
	return string(path)
}

func (p *partitioned) Add(b *vector.Batch) error {
	var path, text []byte
	for row := range b.Rows {
		path = path[:0]
		for _, key := range p.keys {
			text = b.Cols[key].AppendText(text[:0], row)
			path = appendFolder(path, p.columns[key].Name, text, b.Cols[key].IsNull(row))
		}
		part := p.byPath[string(path)]
		if part == nil {
			part = &partition{path: string(path), rows: vector.NewBatch(types.Of(p.keptCols))}
			p.byPath[part.path], p.parts = part, append(p.parts, part)
			p.held += partitionBytes
		}
		if part.pending = append(part.pending, int32(row)); len(part.pending) == 1 {
			p.touched = append(p.touched, part)
		}
	}
	p.values.Pick(b, p.kept)
	for _, part := range p.touched {
		part.rows.AppendRows(&p.values, part.pending)
		size := part.rows.Footprint()
		p.held, part.size, part.pending = p.held+size-part.size, size, part.pending[:0]
	}
	if p.touched = p.touched[:0]; p.held <= p.Memory {
		return nil
	}
	slices.SortStableFunc(p.parts, func(a, b *partition) int { return cmp.Compare(b.size, a.size) })
	return p.flushDownTo(p.Memory / 2)
}

// partitionBytes is about what a partition takes before it has rows.
const partitionBytes = 1 << 10

func (p *partitioned) flushDownTo(held int64) error {
	for ; p.held > held; p.parts[0], p.parts = nil, p.parts[1:] {
		part := p.parts[0]
		if err := cmp.Or(p.write(part), p.ctx.Err()); err != nil {
			return err
		}
		p.held -= part.size + partitionBytes
		delete(p.byPath, part.path)
	}
	return nil
}

func (p *partitioned) write(part *partition) error {
	file, err := createFile(fmt.Sprintf("%spart-%s%05d%s", part.path, p.Series, p.files, p.Extension), p.create)
	if p.files++; err != nil {
		return err
	}
	defer file.Abort()
	sink := p.Layout.NewSink(file, p.keptCols)
	if err := part.rows.Each(0, part.rows.Rows, sink.Add); err != nil {
		return err
	}
	if err := sink.Close(); err != nil {
		return err
	}
	return file.Commit()
}

func (p *partitioned) Close() error { return p.flushDownTo(0) }
