package orc

import (
	"cmp"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/encode"
	"mrq/internal/report/fault"
)

// Compressions lists the values of encode.Options.Compression; the first is the default.
var Compressions = []string{"snappy", "zlib", "zstd", "lz4", "none"}

// layout is the sizes in which a file is written.
type layout struct {
	stripeRows  int
	stripeBytes int64 // as vectors, in which a stripe is held until it is full
	stride      int
	chunkBytes  int
}

// Small chunks stay in the processor's cache, and little of one is wasted when a reader seeks into it.
var usualLayout = layout{stripeRows: 1_000_000, stripeBytes: 32 << 20, stride: 10_000, chunkBytes: 64 << 10}

type writer struct {
	layout
	compression compression
	codecNumber int
	isHives     bool
	isPiece     bool

	out    io.Writer
	offset int64
	nodes  []*nodeEncoder // by id; the first is the root

	stripe *vector.Batch
	size   int64

	stripes          []writtenStripe
	stripeStatistics builder // the field that the metadata has for each stripe
}

// writtenStripe is what the footer says of a stripe.
type writtenStripe struct {
	Offset, Rows int64
	Lengths      [3]int64 // of its index, its data and its own footer
}

// NewSink returns a Sink that writes an ORC file. It writes nothing until it has to, and its Close leaves w open.
func NewSink(w io.Writer, columns []types.Column, o encode.Options) encode.Sink {
	l := usualLayout
	l.stripeBytes = min(cmp.Or(o.GroupBytes, l.stripeBytes), l.stripeBytes)
	return newWriter(w, columns, o, l)
}

func newWriter(out io.Writer, columns []types.Column, o encode.Options, l layout) *writer {
	w := &writer{layout: l, isHives: o.HiveTypes, out: out, stripe: vector.NewBatch(types.Of(columns))}
	if o.Piece {
		w.isPiece, w.offset = true, int64(len(magic))
	}
	name := cmp.Or(o.Compression, Compressions[0])
	w.codecNumber = slices.IndexFunc(codecs, func(c namedCodec) bool { return c.name == name })
	w.compression = compression{codecs[w.codecNumber].codec, l.chunkBytes}
	root := &nodeEncoder{writer: w, kind: structKind}
	w.nodes = append(w.nodes, root)
	for i, name := range encode.UniqueNames(columns) {
		column := columns[i]
		column.Name = name
		root.addChild(name, column)
	}
	return w
}

// addChild adds a node, and those below it. The column's name is its place, for messages.
func (e *nodeEncoder) addChild(name string, column types.Column) {
	if e.isHives {
		name = strings.ToLower(name) // as Hive's metastore has it, and as its reader needs
	} else {
		column.Width = types.Width{}
	}
	child := &nodeEncoder{writer: e.writer, id: len(e.nodes), name: name, declared: column, kind: kindOf(column)}
	e.nodes, e.children = append(e.nodes, child), append(e.children, child)
	for i, field := range column.Type.Fields() {
		inner := types.Column{Name: column.Name, Type: field.Type, Width: column.Width.Child(column.Type, i)}
		if field.Name != "" {
			inner.Name += "." + field.Name
		}
		child.addChild(field.Name, inner)
	}
}

func (w *writer) Add(b *vector.Batch) error {
	for from, to := 0, 0; from < b.Rows; from = to {
		to = min(b.Rows, from+w.stripeRows-w.stripe.Rows, from+vector.BatchRows/8)
		w.stripe.Append(b, from, to)
		w.size += b.Size(from, to)
		if w.stripe.Rows == w.stripeRows || w.size >= w.stripeBytes {
			if err := w.writeStripe(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) write(data []byte) error {
	if w.offset == 0 {
		data = append([]byte(magic), data...)
	}
	n, err := w.out.Write(data)
	w.offset += int64(n)
	return err
}

func (w *writer) encodeStripe(zone writerZone) error {
	all := selection{rows: vector.Sequence(nil, w.stripe.Rows)}
	for end := 0; end < len(all.rows); {
		end = min(end+w.stride, len(all.rows))
		all.ends = append(all.ends, end)
	}
	root := w.nodes[0]
	root.begin(all)
	root.finish()
	var encoders errgroup.Group
	encoders.SetLimit(runtime.GOMAXPROCS(0))
	for i, column := range root.children {
		encoders.Go(func() (err error) {
			defer fault.Catch(&err)
			return column.encode(w.stripe.Cols[i], all, zone)
		})
	}
	return encoders.Wait()
}

func (w *writer) writeStripe() error {
	if w.stripe.Rows == 0 {
		return nil
	}
	zone, err := chooseZone(w.stripe.Cols)
	if err != nil {
		return err
	}
	if err := w.encodeStripe(zone); err != nil {
		return err
	}
	var directory, statistics builder
	written := writtenStripe{Offset: max(w.offset, int64(len(magic))), Rows: int64(w.stripe.Rows)}
	for i, section := range []int{stripeIndexLength, stripeDataLength} {
		var data []byte
		for _, n := range w.nodes {
			for _, s := range n.streams {
				if (s.kind == indexStream) == (section == stripeIndexLength) {
					data = append(data, s.data...)
					directory = directory.bytes(directoryStream, builder{}.count(streamKindField, uint64(s.kind)).
						count(streamColumn, uint64(n.id)).count(streamLength, uint64(len(s.data))))
				}
			}
		}
		if err := w.write(data); err != nil {
			return err
		}
		written.Lengths[i] = int64(len(data))
	}
	for _, n := range w.nodes {
		directory = directory.bytes(directoryEncoding, n.describeEncoding())
		statistics = statistics.bytes(stripeStatisticsColumn, n.inStripe.encode(n))
		n.streams = nil
	}
	stored := w.compression.compress(directory.bytes(directoryZone, []byte(zone.name())))
	written.Lengths[2] = int64(len(stored))
	w.stripes = append(w.stripes, written)
	w.stripeStatistics = w.stripeStatistics.bytes(metadataStripe, statistics)
	w.size = 0
	w.stripe.Reset()
	return w.write(stored)
}

func (w *writer) Close() error {
	if err := w.writeStripe(); err != nil || w.isPiece {
		return err
	}
	metadata, footer := w.compression.compress(w.stripeStatistics), w.compression.compress(w.footer())
	postscript := builder{}.count(postscriptFooterLength, uint64(len(footer))).
		count(postscriptCompression, uint64(w.codecNumber)).
		count(postscriptChunkSize, uint64(w.chunkBytes)).
		packed(postscriptVersion, []uint64{0, 12}).
		count(postscriptMetadataLength, uint64(len(metadata))).
		count(postscriptWriterVersion, utcStatistics).
		bytes(postscriptMagic, []byte(magic))
	return w.write(slices.Concat(metadata, footer, postscript, []byte{byte(len(postscript))}))
}

func (w *writer) footer() builder {
	b := builder{}.count(footerHeaderLength, uint64(len(magic))).
		count(footerContentLength, uint64(max(w.offset, int64(len(magic)))))
	var rows int64
	for _, s := range w.stripes {
		b = b.bytes(footerStripe, builder{}.count(stripeOffset, uint64(s.Offset)).
			count(stripeIndexLength, uint64(s.Lengths[0])).count(stripeDataLength, uint64(s.Lengths[1])).
			count(stripeFooterLength, uint64(s.Lengths[2])).count(stripeRows, uint64(s.Rows)))
		rows += s.Rows
	}
	for _, n := range w.nodes {
		b = b.bytes(footerType, n.describeType())
	}
	b = b.count(footerRows, uint64(rows))
	for _, n := range w.nodes {
		b = b.bytes(footerStatistics, n.inFile.encode(n))
	}
	// Hive 2 takes every file to be in the hybrid calendar.
	calendar := uint64(prolepticCalendar)
	if w.isHives {
		calendar = hybridCalendar
	}
	return b.count(footerStride, uint64(w.stride)).count(footerWriter, mrqWriter).count(footerCalendar, calendar).
		bytes(footerSoftware, []byte("mrq"))
}
