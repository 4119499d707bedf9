// Package format turns files into tables: it finds them, infers what the user didn't state, cuts
// them into splits, and reads those as batches. Each format is a package of its own, with one entry
// in the registry below.
package format

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/codec"
	"mrq/internal/format/delimited"
	"mrq/internal/format/internal/scan"
	"mrq/internal/format/json"
	"mrq/internal/format/lines"
	"mrq/internal/format/parquet"
	"mrq/internal/source"
)

// format is one entry of the registry.
type format struct {
	name       string
	aliases    []string
	extensions []string
	options    []string          // those that apply, besides the ones that do to every format
	begins     func([]byte) bool // recognises a file whose extension says nothing

	infer  func(context.Context, *scan.Draft) error
	ranges func(t *source.Table, file int, size int64) []source.Range
	read   scan.Reader
	offers bool // read calls Offer, not Emit
	sample func(*sampler) error
}

var (
	csvFormat = &format{
		name: "csv", aliases: []string{"tsv", "delimited"}, extensions: []string{".csv", ".tsv", ".tab", ".psv"},
		options: []string{"delimiter", "quote", "escape", "header", "skip", "trim", "null", "encoding", "decimal",
			"date_format", "empty_rows", "on_error", "collection_delimiter", "all_text"},
		infer: delimited.Infer, ranges: scan.TextRanges, read: delimited.Read, sample: (*sampler).text,
	}
	linesFormat = &format{
		name: "lines", options: []string{"header", "skip", "encoding", "on_error"},
		infer: lines.Infer, ranges: scan.TextRanges, read: lines.Read, sample: (*sampler).text,
	}
	jsonFormat = &format{
		name: "json", aliases: []string{"jsonl", "ndjson"}, extensions: []string{".json", ".jsonl", ".ndjson"},
		options: []string{"encoding", "date_format", "on_error", "all_text"}, begins: json.Begins,
		infer: json.Infer, ranges: scan.TextRanges, read: json.Read, sample: (*sampler).text,
	}
	parquetFormat = &format{
		name: "parquet", extensions: []string{".parquet", ".pq", ".parq"}, begins: parquet.Begins,
		infer: parquet.Infer, ranges: parquet.Ranges, read: parquet.Read, offers: true, sample: (*sampler).rowGroups,
	}
	formats = []*format{csvFormat, linesFormat, jsonFormat, parquetFormat}
)

// plainExtensions are those of tables, but of no one format.
var plainExtensions = []string{".txt", ".dat", ".tbl", ".log"}

func findFormat(match func(*format) bool) *format {
	if i := slices.IndexFunc(formats, match); i >= 0 {
		return formats[i]
	}
	return nil
}

func formatNamed(name string) *format {
	return findFormat(func(f *format) bool { return f.name == name || slices.Contains(f.aliases, name) })
}

func formatOfPath(path string) *format {
	extension := codec.Extension(path)
	return findFormat(func(f *format) bool { return slices.Contains(f.extensions, extension) })
}

// formatOf judges by the extension, and else by how the text begins.
func formatOf(path string, head []byte) *format {
	if f := formatOfPath(path); f != nil {
		return f
	}
	if f := findFormat(func(f *format) bool { return f.begins != nil && f.begins(head) }); f != nil {
		return f
	}
	return csvFormat
}

// foreign is a kind of file that mrq doesn't read, and knows only so as to say so.
type foreign struct {
	what, advice string
	extensions   []string
	magic        []string
}

const convert = "convert it to Parquet, CSV or JSON Lines"

var foreigners = []foreign{
	{"an ORC file", convert, []string{".orc"}, nil},
	{"an Avro file", convert, []string{".avro"}, []string{"Obj\x01"}},
	{"a Hadoop SequenceFile", convert, []string{".seq"}, []string{"SEQ\x06"}},
	{"an Arrow file", convert, []string{".arrow", ".feather"}, []string{"ARROW1\x00"}},
	{"a spreadsheet", "save it as CSV", []string{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"}, []string{"\xd0\xcf\x11\xe0"}},
	{"a zip archive or an Excel spreadsheet", "unpack it, or save it as CSV", []string{".zip"}, []string{"PK\x03\x04"}},
	{"an archive", "unpack it", []string{".tar", ".tgz", ".7z", ".rar"}, []string{"7z\xbc\xaf", "Rar!\x1a"}},
	{"a SQLite database", convert, nil, []string{"SQLite format 3\x00"}},
	{"a PDF document", convert, nil, []string{"%PDF-1", "%PDF-2"}},
}

// refuse returns an error if a file, which begins with head, is of a kind that can't be read as text.
func refuse(f *source.File, head []byte, trustName bool) error {
	c, _ := codec.OfPath(f.Path)
	if inner := codec.OfContent(head); inner != nil {
		c = inner
	}
	if c != nil && c.NewReader == nil {
		return fmt.Errorf("%s is compressed with %s, which mrq doesn't read; it reads gzip, zstd and bzip2", f.Path, c.Name)
	}
	if parquet.Begins(head) {
		return fmt.Errorf("%s is Parquet, not text; state format = 'parquet', and don't compress it whole", f.Path)
	}
	binary := bytes.IndexByte(head, 0) >= 0
	for _, kind := range foreigners {
		named := slices.Contains(kind.extensions, codec.Extension(f.Path)) && (trustName || binary)
		orc := slices.Contains(kind.extensions, ".orc") && binary && bytes.HasPrefix(head, []byte("ORC"))
		if named || orc || slices.ContainsFunc(kind.magic, func(m string) bool { return strings.HasPrefix(string(head), m) }) {
			return fmt.Errorf("%s is %s, which mrq doesn't read; %s", f.Path, kind.what, kind.advice)
		}
	}
	// A stray NUL is data, but they are everywhere in what is not text, and in UTF-16.
	if bytes.Count(head, []byte{0})*16 > len(head) {
		return fmt.Errorf("%s:1: the file is not text, for it is full of NUL bytes; "+
			"if it is UTF-16 with no byte order mark, state encoding = 'utf-16le' or 'utf-16be'", f.Path)
	}
	return nil
}
