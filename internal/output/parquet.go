package output

import (
	"cmp"
	"encoding/binary"
	"io"
	"runtime"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"mrq/internal/fault"
	"mrq/internal/source"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// A row group is what one task reads, and what statistics can rule out, so it is kept modest.
const (
	groupRows  = 1 << 17
	groupBytes = 32 << 20
)

const parquetMagic = "PAR1"

// ParquetCompressions lists the names that NewParquet takes; the first is the default.
var ParquetCompressions = []string{"snappy", "zstd", "none"}

// pageCodec compresses a page, into dst's memory if it can.
type pageCodec struct {
	id       format.CompressionCodec
	compress func(dst, page []byte) []byte
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithZeroFrames(true)) // only a bad option fails
	return encoder
})

func pageCodecNamed(name string) pageCodec {
	switch name {
	case "zstd":
		return pageCodec{format.Zstd, func(dst, page []byte) []byte { return zstdEncoder().EncodeAll(page, dst[:0]) }}
	case "none":
		return pageCodec{format.Uncompressed, func(dst, page []byte) []byte { return append(dst[:0], page...) }}
	}
	return pageCodec{format.Snappy, func(dst, page []byte) []byte { return s2.EncodeSnappy(dst[:cap(dst)], page) }}
}

type parquetWriter struct {
	out     io.Writer
	offset  int64
	meta    format.FileMetaData
	columns []*chunkEncoder
	group   *vector.Batch
	size    int64
}

// NewParquet returns a Sink that writes a Parquet file. Like a Writer, it writes nothing until it
// has to, and its Close leaves w open.
func NewParquet(w io.Writer, columns []types.Column, compression string) Sink {
	p := &parquetWriter{out: w, group: vector.NewBatch(types.Of(columns))}
	p.meta = format.FileMetaData{Version: 1, CreatedBy: "mrq"}
	p.meta.Schema = append(p.meta.Schema, format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(columns)))})
	for i, name := range uniqueNames(columns) {
		elements, path := schemaOf(name, columns[i].Type), []string{}
		for _, e := range elements {
			path = append(path, e.Name)
		}
		p.meta.Schema = append(p.meta.Schema, elements...)
		if columns[i].Type.Innermost() == types.Interval {
			p.meta.KeyValueMetadata = append(p.meta.KeyValueMetadata, format.KeyValue{Key: source.IntervalMark + name, Value: "microseconds"})
		}
		p.meta.ColumnOrders = append(p.meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
		p.columns = append(p.columns, &chunkEncoder{
			physical: elements[len(elements)-1].Type.V, path: path, codec: pageCodecNamed(compression),
		})
	}
	return p
}

// schemaOf returns a column's elements, outermost first: two for each level of array, then the leaf.
func schemaOf(name string, t types.Type) []format.SchemaElement {
	e := format.SchemaElement{Name: name, RepetitionType: thrift.New(format.Optional), Type: thrift.New(format.Int64)}
	annotate := func(logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
		e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
	}
	switch t.Kind {
	case types.KindArray:
		e.Type, e.NumChildren = thrift.Null[format.Type]{}, thrift.New[int32](1)
		annotate(&format.ListType{}, deprecated.List)
		list := format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: e.NumChildren}
		return append([]format.SchemaElement{e, list}, schemaOf("element", t.Elem())...)
	case types.KindBoolean:
		e.Type.V = format.Boolean
	case types.KindDouble:
		e.Type.V = format.Double
	case types.KindText:
		e.Type.V = format.ByteArray
		annotate(&format.StringType{}, deprecated.UTF8)
	case types.KindDate:
		e.Type.V = format.Int32
		annotate(&format.DateType{}, deprecated.Date)
	case types.KindTimestamp:
		annotate(&format.TimestampType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}, deprecated.TimestampMicros)
	case types.KindDecimal:
		e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
		annotate(&format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
		if t.Layout() == types.Wides {
			e.Type.V, e.TypeLength = format.FixedLenByteArray, thrift.New[int32](16)
		}
	}
	return []format.SchemaElement{e}
}

func (p *parquetWriter) Add(b *vector.Batch) error {
	for from, to := 0, 0; from < b.Rows; from = to {
		to = min(b.Rows, from+groupRows-p.group.Rows, from+vector.BatchRows/8)
		p.group.Append(b, from, to)
		if p.size += b.Size(from, to); p.group.Rows == groupRows || p.size >= groupBytes {
			if err := p.writeGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parquetWriter) write(data []byte) error {
	if p.offset == 0 {
		data = append([]byte(parquetMagic), data...)
	}
	n, err := p.out.Write(data)
	p.offset += int64(n)
	return err
}

func (p *parquetWriter) writeGroup() error {
	var encoders errgroup.Group
	encoders.SetLimit(runtime.GOMAXPROCS(0))
	for i, column := range p.columns {
		encoders.Go(func() (err error) {
			defer fault.Catch(&err)
			return column.encode(p.group.Cols[i])
		})
	}
	if err := encoders.Wait(); err != nil {
		return err
	}
	group := format.RowGroup{NumRows: int64(p.group.Rows)}
	for _, column := range p.columns {
		meta, start := column.meta, cmp.Or(p.offset, int64(len(parquetMagic)))
		if meta.DataPageOffset > 0 {
			meta.DictionaryPageOffset = start
		}
		meta.DataPageOffset += start
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		if err := p.write(column.out); err != nil {
			return err
		}
	}
	p.meta.RowGroups, p.meta.NumRows, p.size = append(p.meta.RowGroups, group), p.meta.NumRows+group.NumRows, 0
	p.group.Reset()
	return nil
}

func (p *parquetWriter) Close() error {
	if p.group.Rows > 0 {
		if err := p.writeGroup(); err != nil {
			return err
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &p.meta)
	if err != nil {
		return err
	}
	return p.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...))
}
