// Package format turns files into tables and rows into files. It finds a table's files, infers what the user didn't
// state, cuts them into splits and reads those as batches; and it finds the writer that a name or an extension means.
//
// Each format is a package of its own, with its reader and its writer, and is one entry of formats below.
package format

import (
	"context"
	"io"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/files/avro"
	"mrq/internal/files/codec"
	"mrq/internal/files/delimited"
	"mrq/internal/files/encode"
	"mrq/internal/files/hivetext"
	"mrq/internal/files/internal/columnar"
	"mrq/internal/files/internal/hadoopio"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/json"
	"mrq/internal/files/lines"
	"mrq/internal/files/markdown"
	"mrq/internal/files/orc"
	"mrq/internal/files/parquet"
	"mrq/internal/files/rcfile"
	"mrq/internal/files/sequencefile"
	"mrq/internal/files/source"
)

// format is one entry of the table. A format that is only written has nothing but a name and writers.
type format struct {
	name       string
	aliases    []alias
	extensions []string
	signature  func(head []byte) bool // recognises a file whose extension says nothing
	// binaryName is set for a format that is not text, and names it in messages. Such a file holds one result.
	binaryName string
	// serdes lists the classes of Hive's DDL that mean a format which the format option can't name.
	serdes []source.SerdeClass
	// container is set for a format that only Hive's DDL can declare, since its files don't describe their columns.
	container source.Container

	options      []string // those that apply, besides commonOptions
	infersHeader bool     // so DESCRIBE shows header = false too

	infer  func(context.Context, *scan.Inference) error
	ranges func(t *source.Table, file int, size int64) []source.Range
	read   scan.Reader
	lazy   bool // read hands over columns that are not yet decoded, so a filter saves work
	// partsOf is the kind of column of which read can take only a source.Part, if there is one.
	partsOf types.Kind
	sample  func(*sampler) error
	prune   pruner // nil if files have no statistics
	// bounds is nil unless the footer has them for each row group.
	bounds groupBounds

	writers []Writer
}

// alias is another value of the format option, which may imply a delimiter or a layout.
type alias struct {
	name, delimiter string
	layout          source.JSONLayout
}

// Writer is one way to write a format. It has either a document or a sink.
type Writer struct {
	Name         string
	BinaryName   string   // that of its format
	IsDelimited  bool     // it takes the options header, delimiter, quote, null and excel
	Compressions []string // set if it compresses inside the file; otherwise a codec may compress the whole

	extensions []string
	document   func([]types.Column, encode.Options) encode.Document
	sink       func(io.Writer, []types.Column, encode.Options) encode.Sink
}

// The writers that other packages ask for by name.
const (
	CSV      = "csv"
	TSV      = "tsv"
	JSONL    = "jsonl"
	Markdown = "markdown"
	HiveText = "textfile"
	Parquet  = "parquet"
	ORC      = "orc"
	Avro     = "avro"
)

// formats is in the order in which messages list them.
var formats = []*format{
	csvFormat, linesFormat, jsonFormat, hiveTextFormat, markdownFormat, parquetFormat, orcFormat, avroFormat,
	rcFileFormat, sequenceFileFormat, // in this order, since an old RCFile begins as a SequenceFile does
}

var csvFormat = &format{
	name:       CSV,
	aliases:    []alias{{name: TSV, delimiter: "\t"}, {name: "delimited"}},
	extensions: []string{".csv", ".tsv", ".tab", ".psv"},
	options: []string{"delimiter", "quote", "escape", "header", "skip", "trim", "null", "encoding", "decimal",
		"date_format", "empty_rows", "on_error", "collection_delimiter", "all_text", "row_names", "null_padding",
		"allow_quoted_nulls", "types"},
	infersHeader: true,

	infer: delimited.Infer, ranges: scan.TextRanges, read: delimited.Read, sample: (*sampler).text,
	writers: []Writer{
		{Name: CSV, extensions: []string{".csv"}, IsDelimited: true, document: delimited.CSVDocument},
		{Name: TSV, extensions: []string{".tsv", ".tab"}, IsDelimited: true, document: delimited.TSVDocument},
	},
}

var linesFormat = &format{
	name:    "lines",
	options: []string{"header", "skip", "encoding", "on_error"},

	infer: lines.Infer, ranges: scan.TextRanges, read: lines.Read, sample: (*sampler).text,
}

var jsonFormat = &format{
	name: "json",
	aliases: []alias{
		{name: JSONL}, {name: "ndjson"},
		{name: "newline_delimited", layout: source.JSONLines}, {name: "nd", layout: source.JSONLines},
		{name: "array", layout: source.JSONDocument}, {name: "unstructured", layout: source.JSONDocument},
	},
	extensions: []string{".json", ".jsonl", ".ndjson"},
	signature:  json.Begins,
	options:    []string{"skip", "encoding", "date_format", "on_error", "all_text", "types"},

	infer: json.Infer, ranges: scan.TextRanges, read: json.Read, partsOf: types.KindJSON, sample: (*sampler).text,
	writers: []Writer{
		{Name: "json", extensions: []string{".json"}, document: json.ArrayDocument},
		{Name: JSONL, extensions: []string{".jsonl", ".ndjson"}, document: json.LinesDocument},
	},
}

var hiveTextFormat = &format{
	name: HiveText,
	serdes: []source.SerdeClass{
		source.LazySimple, source.MultiDelimit, source.OpenCSV, source.Regex, source.ContribRegex,
	},
	// These options show the table's SerDe in DESCRIBE.
	options: []string{"delimiter", "quote", "escape", "header", "skip", "null", "encoding", "empty_rows", "on_error",
		"collection_delimiter"},

	infer: hivetext.Infer, ranges: scan.TextRanges, read: hivetext.Read, sample: (*sampler).text,
	writers: []Writer{{Name: HiveText, sink: func(w io.Writer, columns []types.Column, o encode.Options) encode.Sink {
		return hivetext.NewWriter(w, columns, o.Serde)
	}}},
}

var markdownFormat = &format{
	name:    Markdown,
	writers: []Writer{{Name: Markdown, extensions: []string{".md"}, document: markdown.Document}},
}

var parquetFormat = &format{
	name:       Parquet,
	extensions: []string{".parquet", ".pq", ".parq"},
	signature:  parquet.Begins,
	binaryName: "Parquet",
	options:    []string{"by_position"},

	infer: parquet.Infer, ranges: columnar.Ranges, read: parquet.Read, lazy: true, partsOf: types.KindStruct,
	sample: (*sampler).rowGroups, prune: byRowGroup(parquet.Bounds), bounds: parquet.Bounds,
	writers: []Writer{{
		Name: Parquet, extensions: []string{".parquet", ".pq"},
		Compressions: parquet.Compressions, sink: parquet.NewSink,
	}},
}

var orcFormat = &format{
	name:       ORC,
	extensions: []string{".orc"},
	signature:  orc.Begins,
	binaryName: "ORC",
	options:    []string{"by_position"},

	infer: orc.Infer, ranges: columnar.Ranges, read: orc.Read, lazy: true, partsOf: types.KindStruct,
	sample: (*sampler).rowGroups, prune: orc.Prune,
	writers: []Writer{{Name: ORC, extensions: []string{".orc"}, Compressions: orc.Compressions, sink: orc.NewSink}},
}

var avroFormat = &format{
	name:       Avro,
	extensions: []string{".avro"},
	signature:  codec.Magic(avro.Signature),
	binaryName: "Avro",

	infer: avro.Infer, ranges: hadoopio.Ranges, read: avro.Read, sample: (*sampler).synced,
	writers: []Writer{{Name: Avro, extensions: []string{".avro"}, Compressions: avro.Compressions, sink: avro.NewSink}},
}

var sequenceFileFormat = &format{
	name: "sequencefile", container: source.SequenceFile, signature: codec.Magic(sequencefile.Signature),

	infer: hadoopio.Infer, ranges: hadoopio.Ranges, read: sequencefile.Read, sample: (*sampler).synced,
	writers: []Writer{{Name: string(source.SequenceFile), sink: sequencefile.NewSink}},
}

var rcFileFormat = &format{
	name: "rcfile", container: source.RCFile, signature: rcfile.Begins,

	infer: hadoopio.Infer, ranges: hadoopio.Ranges, read: rcfile.Read, sample: (*sampler).synced,
	writers: []Writer{{Name: string(source.RCFile), sink: rcfile.NewSink}},
}

// plainExtensions are those of tables, but of no one format.
var plainExtensions = []string{".txt", ".dat", ".tbl", ".log"}

// unsupportedFormats are known only so that they can be refused by name. One that gains a reader moves to formats.
var unsupportedFormats = []struct {
	what, advice string
	extensions   []string
	signature    func(head []byte) bool
}{
	{"an Arrow file", convert, []string{".arrow", ".feather"}, codec.Magic("ARROW1\x00")},
	{"a spreadsheet", "save it as CSV", []string{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"},
		codec.Magic("\xd0\xcf\x11\xe0")},
	{"a zip archive or an Excel spreadsheet", "unpack it, or save it as CSV", []string{".zip"},
		codec.Magic("PK\x03\x04")},
	{"an archive", "unpack it", []string{".tar", ".tgz", ".7z", ".rar"}, codec.Magic("7z\xbc\xaf", "Rar!\x1a")},
	{"a SQLite database", convert, nil, codec.Magic("SQLite format 3\x00")},
	{"a PDF document", convert, nil, codec.Magic("%PDF-1", "%PDF-2")},
}

const convert = "convert it to Parquet, CSV or JSON Lines"

// unwritable says why a file with such an extension is not written, or is "". It would get CSV under a false name.
func unwritable(extension string) string {
	switch extension {
	case ".xlsx", ".xls", ".ods":
		return "mrq doesn't write spreadsheets; COPY to a .csv file with the excel option"
	case ".arrow", ".zip":
		return "mrq doesn't write " + extension + " files; it writes CSV, TSV, JSON, Parquet, ORC and Avro"
	}
	return ""
}

func findFormat(match func(*format) bool) *format {
	if i := slices.IndexFunc(formats, match); i >= 0 {
		return formats[i]
	}
	return nil
}

func formatNamed(name string) *format {
	return findFormat(func(f *format) bool { return f.name == name })
}

func formatOfPath(path string) *format {
	extension := codec.Extension(path)
	return findFormat(func(f *format) bool { return slices.Contains(f.extensions, extension) })
}

func formatOfContent(head []byte) *format {
	return findFormat(func(f *format) bool { return f.container == "" && f.signature != nil && f.signature(head) })
}
