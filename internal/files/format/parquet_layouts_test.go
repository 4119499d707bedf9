package format

import (
	"context"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	metadata "github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/types"
	"mrq/internal/files/source"
)

// schemaFrom reads a schema such as "?a:LIST { *list { !element } }", in which ?, * and ! mean optional, repeated and
// required. A leaf holds INT32s, unless it is marked BYTES or INTERVAL.
func schemaFrom(text string) []metadata.SchemaElement {
	repetitions := map[byte]metadata.FieldRepetitionType{
		'?': metadata.Optional, '*': metadata.Repeated, '!': metadata.Required,
	}
	marks := map[string]deprecated.ConvertedType{
		"LIST": deprecated.List, "MAP": deprecated.Map, "PAIRS": deprecated.MapKeyValue, "INTERVAL": deprecated.Interval,
	}
	schema, open := []metadata.SchemaElement{{Name: "schema"}}, []int{0}
	for word := range strings.FieldsSeq(text) {
		switch word {
		case "{":
			schema[len(schema)-1].Type.Valid, open = false, append(open, len(schema)-1)
		case "}":
			open = open[:len(open)-1]
		default:
			name, mark, _ := strings.Cut(word[1:], ":")
			e := metadata.SchemaElement{Name: name, RepetitionType: thrift.New(repetitions[word[0]])}
			e.Type = thrift.New(metadata.Int32)
			e.ConvertedType.V, e.ConvertedType.Valid = marks[mark]
			if mark == "BYTES" {
				e.Type.V = metadata.ByteArray
			}
			parent := &schema[open[len(open)-1]]
			parent.NumChildren = thrift.New(parent.NumChildren.V + 1)
			schema = append(schema, e)
		}
	}
	return schema
}

// handmade returns a file with one row group. A leaf is its pages, with | between. A page is its entries, each of which
// is a repetition level, a definition level and any value; a level that the leaf doesn't have is written as -.
func handmade(t *testing.T, schema string, rows int64, leaves ...string) string {
	t.Helper()
	encoded := func(structure any) string {
		data, err := thrift.Marshal(new(thrift.CompactProtocol), structure)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	meta := metadata.FileMetaData{Schema: schemaFrom(schema), RowGroups: []metadata.RowGroup{{NumRows: rows}}}
	file := "PAR1"
	for _, e := range meta.Schema {
		if !e.Type.Valid {
			continue
		}
		chunk := metadata.ColumnMetaData{Type: e.Type.V, DataPageOffset: int64(len(file))}
		for page := range strings.SplitSeq(leaves[len(meta.RowGroups[0].Columns)], "|") {
			entries := strings.Fields(page)
			body := handmadePage(entries, e.Type.V)
			file += encoded(&metadata.PageHeader{
				CompressedPageSize: int32(len(body)), UncompressedPageSize: int32(len(body)),
				DataPageHeader: thrift.New(metadata.DataPageHeader{
					NumValues:               int32(len(entries)),
					DefinitionLevelEncoding: metadata.RLE, RepetitionLevelEncoding: metadata.RLE,
				}),
			}) + string(body)
			chunk.NumValues += int64(len(entries))
		}
		meta.RowGroups[0].Columns = append(meta.RowGroups[0].Columns, metadata.ColumnChunk{MetaData: chunk})
	}
	return withFooter(file, encoded(&meta))
}

func handmadePage(entries []string, physical metadata.Type) (body []byte) {
	little := binary.LittleEndian
	for level := range 2 {
		if entries[0][level] != '-' {
			body = little.AppendUint32(body, uint32(2*len(entries)))
			for _, entry := range entries {
				body = append(body, 1<<1, entry[level]-'0') // a run of one
			}
		}
	}
	for _, entry := range entries {
		switch value := entry[2:]; {
		case value == "":
		case physical == metadata.ByteArray:
			body = append(little.AppendUint32(body, uint32(len(value))), value...)
		default:
			body = little.AppendUint32(body, uint32(value[0]-'0'))
		}
	}
	return body
}

// asJSON reads a table of one column, and returns its type and its values as JSON, or else the error.
func asJSON(def source.Definition) string {
	got, err := scanAll(def, 1)
	if err != nil {
		return err.Error()
	}
	sample, err := Sample(context.Background(), got.table, []int{0}, 1<<20)
	if err != nil {
		return err.Error()
	}
	text := []byte(got.table.Columns[0].Type.String())
	for row := range sample.Rows.Rows {
		text = sample.Rows.Cols[0].AppendJSON(append(text, ' '), row)
	}
	return string(text)
}

func TestParquetLayouts(t *testing.T) {
	const pairs = "?a:MAP { *map { ?key ?value } }"
	onlyX := types.StructOf(types.Child{Name: "x", Type: types.BigInt})
	for name, c := range map[string]struct {
		schema   string
		rows     int64
		leaves   []string
		declared types.Type
		want     string // how the result ends
	}{
		"a bare repeated leaf": {"*a", 2, []string{"011 112 00"}, types.Null, "BIGINT[] [1,2] []"},
		"a bare repeated group": {"*a { !x ?y }", 1, []string{"011 112", "01 123"}, types.Null,
			`STRUCT(x BIGINT, y BIGINT)[] [{"x":1,"y":null},{"x":2,"y":3}]`},
		"two levels": {"?a:LIST { *array }", 3, []string{"00 01 021 122"}, types.Null, "BIGINT[] null [] [1,2]"},
		"Thrift's tuples": {"!a:LIST { *a_tuple { !x } }", 1, []string{"011"}, types.Null,
			`STRUCT(x BIGINT)[] [{"x":1}]`},
		"Hive's bags": {"?a:LIST { *bag { ?array_element } }", 1, []string{"02 131"}, types.Null,
			"BIGINT[] [null,1]"},
		"old lists of lists": {"!a:LIST { *array:LIST { *array } }", 1, []string{"021 222 11 123"}, types.Null,
			"BIGINT[][] [[1,2],[],[3]]"},
		"an old map": {"?a:PAIRS { *map { !key ?value } }", 1, []string{"021 122", "02 135"}, types.Null,
			`MAP(BIGINT, BIGINT) {"1":null,"2":5}`},
		"a map with no values": {"?a:MAP { *map { !key } }", 1, []string{"021"}, types.Null, `[{"key":1}]`},
		"rows across pages": {"*a { !x !y }", 3, []string{"011 | 112 | 113 014 | 00", "015 116 117 | 018 00"}, types.Null,
			`[{"x":1,"y":5},{"x":2,"y":6},{"x":3,"y":7}] [{"x":4,"y":8}] []`},
		"a repeated key": {pairs, 1, []string{"031 131", "032 133"}, types.Null, `{"1":2,"1":3}`},
		"a NULL key": {pairs, 1, []string{"02", "032"}, types.Null,
			"a map in a has a NULL key; declare it as TEXT to see that"},
		"a NULL key as text": {pairs, 1, []string{"02", "032"}, types.Text, `TEXT "{\"null\":2}"`},
		"fields of one name": {"!a { !x !X }", 1, []string{"--1", "--2"}, types.Null, `JSON {"x":1,"X":2}`},
		"an unreadable leaf": {"!a { !x !y:INTERVAL }", 1, []string{"--1", "--2"}, types.Null,
			"column a.y can't be read: its INTERVAL is not of twelve bytes"},
		"one that is not wanted": {"!a { !x !y:INTERVAL }", 1, []string{"--1", "--2"}, onlyX, `{"x":1}`},
		"no wanted field":        {"?a { !y:INTERVAL }", 2, []string{"-0 -12"}, onlyX, `null {"x":null}`},
		"leaves that disagree": {"*a { !x !y }", 1, []string{"011 112", "013"}, types.Null,
			"levels of its values disagree"},
		"a row that begins in a list": {"*a", 1, []string{"111"}, types.Null, "levels of its values disagree"},
		"too few rows": {"*a", 2, []string{"011 112"}, types.Null,
			"fewer values than its row group has rows"},
		"too many rows": {"*a", 1, []string{"011 012"}, types.Null,
			"more values than its row group has rows"},
		"bytes that are text": {"!a:BYTES", 1, []string{"--é"}, types.Null, `TEXT "é"`},
		"bytes that are not":  {"!a:BYTES", 2, []string{"--x --\xff"}, types.Null, `BLOB "x" "\\xFF"`},
		"nor on a later page": {"!a { *b:BYTES }", 2, []string{"01x | 01\xff"}, types.Null,
			`{"b":["x"]} {"b":["\\xFF"]}`},
		"bytes declared as text": {"!a:BYTES", 1, []string{"--\xff"}, types.Text, "bytes that are not UTF-8 text"},
		"text declared as bytes": {"!a:BYTES", 1, []string{`--\x41`}, types.Blob, `BLOB "\\x5Cx41"`},
		"deeper than a type": {strings.Repeat("!a { ", 40) + "!x" + strings.Repeat(" }", 40),
			1, []string{"--1"}, types.Null,
			"JSON" + strings.Repeat(")", 32) + " " + strings.Repeat(`{"a":`, 39) + `{"x":1` + strings.Repeat("}", 40)},
		"deeper than a schema": {strings.Repeat("!a { ", 101) + "!x" + strings.Repeat(" }", 101),
			1, []string{"--1"}, types.Null,
			"column a nests deeper than the limit of 100 levels"},
	} {
		def := define(write(t, "a.parquet", handmade(t, c.schema, c.rows, c.leaves...)), "a.parquet")
		if c.declared != types.Null {
			def.Columns = []types.Column{{Name: "a", Type: c.declared}}
		}
		if got := asJSON(def); !strings.HasSuffix(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAPartIsRefusedOnlyForItsOwnLeaves(t *testing.T) {
	dir := write(t, "a.parquet", handmade(t, "!a { !x !y:INTERVAL }", 1, "--1", "--2"))
	table, err := Open(context.Background(), define(dir, "a.parquet"), nil)
	if err != nil {
		t.Fatal(err)
	}
	for field, isReadable := range map[string]bool{"x": true, "y": false} {
		with := table.WithPart(types.Column{Type: types.BigInt}, source.Part{Path: []string{field}}, "")
		if _, err := Sample(context.Background(), with, []int{1}, 1<<20); (err == nil) != isReadable {
			t.Errorf("%s: %v", field, err)
		}
	}
}
