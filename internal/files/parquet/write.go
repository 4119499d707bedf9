package parquet

import (
	"cmp"
	"encoding/binary"
	"io"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/encode"
	"mrq/internal/report/fault"
)

// A row group is what one task reads, and what statistics can rule out, so it is kept modest.
const (
	groupRows  = 1 << 17
	groupBytes = 32 << 20
)

type writer struct {
	out             io.Writer
	offset          int64
	meta            format.FileMetaData
	leaves          []*chunkEncoder
	group           *vector.Batch
	size, mostBytes int64 // of group

	hiveTypes bool // it writes for a table of Hive's
	isPiece   bool
}

// NewSink returns a Sink that writes a Parquet file. It writes nothing until it has to, and its Close leaves w open.
func NewSink(w io.Writer, columns []types.Column, o encode.Options) encode.Sink {
	p := &writer{out: w, group: vector.NewBatch(types.Of(columns)), hiveTypes: o.HiveTypes}
	if o.Piece {
		p.isPiece, p.offset = true, int64(len(magic))
	}
	p.mostBytes = min(cmp.Or(o.GroupBytes, groupBytes), groupBytes)
	p.meta = format.FileMetaData{Version: 1, CreatedBy: writerName}
	p.meta.Schema = []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(columns)))}}
	for i, name := range encode.UniqueNames(columns) {
		column := columns[i]
		column.Name = name
		p.addColumn(i, column)
	}
	for _, leaf := range p.leaves {
		leaf.codec = pageCodecNamed(o.Compression)
		p.meta.ColumnOrders = append(p.meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	return p
}

func (p *writer) Add(b *vector.Batch) error {
	for from, to := 0, 0; from < b.Rows; from = to {
		to = min(b.Rows, from+groupRows-p.group.Rows, from+vector.BatchRows/8)
		p.group.Append(b, from, to)
		p.size += b.Size(from, to)
		if p.group.Rows == groupRows || p.size >= p.mostBytes {
			if err := p.writeGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *writer) write(data []byte) error {
	if p.offset == 0 {
		data = append([]byte(magic), data...)
	}
	n, err := p.out.Write(data)
	p.offset += int64(n)
	return err
}

func (p *writer) writeGroup() error {
	if p.group.Rows == 0 {
		return nil
	}
	var encoders errgroup.Group
	encoders.SetLimit(runtime.GOMAXPROCS(0))
	for _, leaf := range p.leaves {
		encoders.Go(func() (err error) {
			defer fault.Catch(&err)
			return leaf.encode(p.group)
		})
	}
	if err := encoders.Wait(); err != nil {
		return err
	}
	group := format.RowGroup{NumRows: int64(p.group.Rows)}
	for _, leaf := range p.leaves {
		meta, start := leaf.meta, cmp.Or(p.offset, int64(len(magic)))
		if meta.DataPageOffset > 0 {
			meta.DictionaryPageOffset = start
		}
		meta.DataPageOffset += start
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		if err := p.write(leaf.out); err != nil {
			return err
		}
	}
	p.meta.RowGroups, p.meta.NumRows, p.size = append(p.meta.RowGroups, group), p.meta.NumRows+group.NumRows, 0
	p.group.Reset()
	return nil
}

func (p *writer) Close() error {
	if err := p.writeGroup(); err != nil {
		return err
	}
	if slices.ContainsFunc(p.leaves, func(leaf *chunkEncoder) bool { return leaf.isAncient }) {
		p.meta.KeyValueMetadata = append(p.meta.KeyValueMetadata, hybridMarks...)
	}
	if p.isPiece {
		return nil
	}
	footer, err := p.Index()
	if err != nil {
		return err
	}
	return p.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}

// Index is the footer. That of a piece counts its offsets as if the piece were a file.
func (p *writer) Index() ([]byte, error) { return thrift.Marshal(new(thrift.CompactProtocol), &p.meta) }

func (p *writer) Splice(index []byte, size int64, insert func() error) error {
	var piece format.FileMetaData
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), index, &piece); err != nil {
		return err
	}
	if err := cmp.Or(p.writeGroup(), p.write(nil)); err != nil {
		return err
	}
	shift := p.offset - int64(len(magic))
	for _, group := range piece.RowGroups {
		for i := range group.Columns {
			chunk := &group.Columns[i].MetaData
			chunk.DataPageOffset += shift
			if chunk.DictionaryPageOffset > 0 {
				chunk.DictionaryPageOffset += shift
			}
		}
		p.meta.RowGroups = append(p.meta.RowGroups, group)
	}
	if len(piece.KeyValueMetadata) > len(p.meta.KeyValueMetadata) {
		p.leaves[0].isAncient = true
	}
	p.meta.NumRows, p.offset = p.meta.NumRows+piece.NumRows, p.offset+size
	return insert()
}
