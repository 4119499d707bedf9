// Package source describes tables in files as plain data, which plans carry to tasks.
package source

import (
	"context"

	"mrq/internal/data/types"
)

// Definition is a table as the user gave it, before anything is inferred.
type Definition struct {
	Name     string         // for messages; the location if the table has no name
	Location string         // a file, folder or glob
	Others   []string       // further ones, where a list was given
	Dirs     []string       // where a relative location is looked for, in order
	Bare     bool           // Location is a bare name: find it in any letter case, with any known extension
	Columns  []types.Column // declared, or nil to infer them
	Options  []Option
	Serde    *Serde // set for a table of Hive's DDL, whose rules then hold
	// Partitions, unless it is nil, lists the folders to read in place of Location.
	Partitions []Partition
	// MayBeEmpty makes a location with nothing at it an empty table. On S3 that is all that a new folder is.
	MayBeEmpty bool
	// BucketKeys is the columns of CLUSTERED BY, and BucketVersion the property bucketing_version, or 0.
	BucketKeys    []string
	BucketVersion int

	// Widened overrules inference with what reading has shown: the Wider of each InferenceMiss so far.
	Widened []types.Column
	// SearchKeys has all of a JSON table read for its keys, and not only a sample.
	SearchKeys bool
}

// Partition is a folder of a table, which need not be inside the table's own.
type Partition struct {
	Name     string // its values, as key=value folders spell them
	Location string
}

// Lister lists the files of those partitions of a table whose values pass a test. It returns a Table for each format
// among them, and at least one. All have the same columns.
type Lister func(ctx context.Context, passes func(keys []types.Value) bool) ([]*Table, error)

// Locations lists Location and Others.
func (d Definition) Locations() []string { return append([]string{d.Location}, d.Others...) }

// Option is one name = value of an option list. A name with no value has the value "true".
type Option struct {
	Name, Value string
	Columns     []types.Column // of the options that list columns
}

// Table is a table with everything about it decided. It survives a JSON round trip.
type Table struct {
	Name    string         `json:"name"`
	Columns []types.Column `json:"columns"`
	Files   []File         `json:"files"`

	Format  string  `json:"format"`
	Options Options `json:"options"`
	Serde   *Serde  `json:"serde,omitempty"`
	// ColumnFormats has an entry for each column that the files hold. Those come first in Columns;
	// the rest are spelled by a file's path, and have their values in File.Constants.
	ColumnFormats []ColumnFormat `json:"column_formats"`

	// List is set for a table whose Files are not yet known, because a filter may spare listing most of them.
	List Lister `json:"-"`

	PrunedPartitions int `json:"pruned_partitions,omitempty"` // whose files were never listed
	PrunedFiles      int `json:"pruned_files,omitempty"`      // left out of Files because no row of theirs can pass the filter
	PrunedGroups     int `json:"pruned_groups,omitempty"`     // and the row groups, of the files that are left

	// ManyBadRows says that much of the sample could not be read, so that leaving bad rows out is no remedy.
	ManyBadRows bool `json:"many_bad_rows,omitempty"`

	// These are as in the Definition. Only a sample by BUCKET uses them, which the planner turns into a filter.
	BucketKeys    []string `json:"-"`
	BucketVersion int      `json:"-"`

	// MemberNotices has what a query that uses a member of a JSON object should be told, by the member's path.
	MemberNotices map[string]string `json:"-"`

	SampledKeys bool `json:"sampled_keys,omitempty"` // rows past the sample may have JSON keys that are no column
	EveryColumn bool `json:"every_column,omitempty"` // the query has a *, so such a key is an InferenceMiss if all the others are read
	MostColumns bool `json:"most_columns,omitempty"` // the * leaves some out, so the key is one whichever are
}

// Stored is the number of columns that the files hold.
func (t *Table) Stored() int { return len(t.ColumnFormats) }

// Options is how a table's files are read, whether stated or inferred.
type Options struct {
	Delimiter  string   `json:"delimiter,omitempty"`
	Quote      byte     `json:"quote,omitempty"`  // 0 if nothing is quoted
	Escape     byte     `json:"escape,omitempty"` // 0 if quotes are only ever doubled
	Collection string   `json:"collection,omitempty"`
	Header     bool     `json:"header,omitempty"`
	Skip       int      `json:"skip,omitempty"`
	Trim       bool     `json:"trim,omitempty"`
	Nulls      []string `json:"nulls,omitempty"`   // what is NULL in any column, unless quoted
	Markers    bool     `json:"markers,omitempty"` // NA and its like are NULL in a column that is not text
	Encoding   string   `json:"encoding,omitempty"`
	Decimal    byte     `json:"decimal,omitempty"`
	DateFormat string   `json:"date_format,omitempty"`
	KeepEmpty  bool     `json:"keep_empty,omitempty"`
	AllText    bool     `json:"all_text,omitempty"`
	OnError    OnError  `json:"on_error,omitempty"`

	RowNames    bool       `json:"row_names,omitempty"`     // the header has no name for the first field
	NullPadding bool       `json:"null_padding,omitempty"`  // the fields that a short row lacks are NULL
	QuotedNulls bool       `json:"quoted_nulls,omitempty"`  // Nulls apply inside quotes too
	UnionByName bool       `json:"union_by_name,omitempty"` // the files' headers need have no name in common
	JSONLayout  JSONLayout `json:"json_layout,omitempty"`

	PartitionBy []string `json:"partition_by,omitempty"`
	// KeysInPath makes columns of the key=value folders anywhere in a path, and not only below the location.
	KeysInPath bool `json:"keys_in_path,omitempty"`
	Filename   bool `json:"filename,omitempty"`
	ByPosition bool `json:"by_position,omitempty"` // declared columns are a columnar file's in order, whatever their names
}

// JSONLayout is how JSON files hold their rows.
type JSONLayout uint8

// The choices of JSONLayout.
const (
	InferredLayout JSONLayout = iota
	JSONLines                 // one row to a line
	JSONDocument              // in lists, or one after another over any number of lines
)

// OnError is what becomes of a bad row.
type OnError uint8

// The choices of OnError.
const (
	Fail    OnError = iota
	SkipRow         // leave it out, and count it
	SetNull         // as Hive does: missing fields and bad values are NULL, and extra fields are ignored
)

// ColumnFormat is how the values of one column are spelled in the files.
type ColumnFormat struct {
	Inferred     bool   `json:"inferred,omitempty"` // the type is a guess, which a value may prove too narrow
	DecimalComma bool   `json:"decimal_comma,omitempty"`
	Grouped      bool   `json:"grouped,omitempty"` // numbers may have separators between thousands
	DateFormat   string `json:"date_format,omitempty"`
	Key          string `json:"key,omitempty"`        // the JSON key that holds it
	Notice       string `json:"notice,omitempty"`     // what a query that uses it should be told
	Unreadable   string `json:"unreadable,omitempty"` // why it can't be read, which fails only a query that uses it
	// Serde has the rules of Hive's JsonSerDe hold: bytes are in base64, and a map's repeated key has its last value.
	Serde bool `json:"serde,omitempty"`

	Part *Part `json:"part,omitempty"` // set for a column that planning has added
}

// File is one file of a table.
type File struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	// Version is what storage knows the file's contents by, so that no task reads any others.
	Version string `json:"version,omitempty"`

	// Blocks says where the file's bytes are kept, if that is on many hosts. Only planning needs it.
	Blocks []Block `json:"-"`

	Constants []types.Value `json:"constants,omitempty"` // its partition values, then its name if asked for
	// Overrides has its partition values by column, where they are read in place of a stored column of the same name.
	Overrides map[int]types.Value `json:"overrides,omitempty"`
	// Fields has, for each stored column, its position in this file, or -1 if the file lacks it.
	// It is nil where the two orders are the same.
	Fields []int `json:"fields,omitempty"`

	// Offsets count the bytes of text that are left after Codec and Encoding have been undone.
	Codec     string `json:"codec,omitempty"`
	Encoding  string `json:"encoding,omitempty"`
	Start     int64  `json:"start,omitempty"` // of the first row: past any byte order mark, title and header
	CR        bool   `json:"cr,omitempty"`    // lines end in a carriage return alone
	Delimiter string `json:"delimiter,omitempty"`
	Width     int    `json:"width,omitempty"` // fields in a row
	Spare     int    `json:"spare,omitempty"` // how many of those, at the end, are only trailing delimiters
	// The footer is no part of the text. It is measured in bytes, or in lines if the file is streamed.
	FooterBytes int64 `json:"footer_bytes,omitempty"`
	FooterLines int   `json:"footer_lines,omitempty"`
	// WideSeparators is set for Hive's text whose separators that are not ASCII are whole characters, and not bytes.
	WideSeparators bool `json:"wide_separators,omitempty"`
	Document       bool `json:"document,omitempty"` // JSON whose rows are not one to a line
	// SwapsDecimalMark says that the file's numbers have a comma where ColumnFormats has a point, and the reverse.
	SwapsDecimalMark bool `json:"swaps_decimal_mark,omitempty"`

	Groups         []RowGroup `json:"groups,omitempty"`          // of Parquet or ORC: the ones to read
	FooterChecksum uint32     `json:"footer_checksum,omitempty"` // and a checksum of its footer
}

// RowGroup is the unit in which a columnar file is read: a row group of Parquet, or part of a stripe of ORC.
type RowGroup struct {
	Index int   `json:"index"`           // of the row group or stripe, in its file
	First int64 `json:"first,omitempty"` // of a stripe's rows
	Rows  int64 `json:"rows"`
	Size  int64 `json:"size"`
	// Middle is about the offset of its middle byte, which says what block it is in. Only planning needs it.
	Middle int64 `json:"-"`
}

// Field returns the position of a stored column in f, or -1 if f lacks it.
func (f *File) Field(column int) int {
	if f.Fields == nil {
		return column
	}
	return f.Fields[column]
}

// Constant returns the value of a column in every row of f, if its path gives one.
func (t *Table) Constant(f *File, column int) (types.Value, bool) {
	if column >= t.Stored() {
		return f.Constants[column-t.Stored()], true
	}
	value, ok := f.Overrides[column]
	return value, ok
}

// Streamed reports whether f's text can only be reached by decoding it from the start.
func (f *File) Streamed() bool { return f.Codec != "" || f.Encoding != "" }

// End is the offset at which reading f's own bytes stops.
func (f *File) End() int64 { return f.Size - f.FooterBytes }

// Newline is the byte that ends f's lines.
func (f *File) Newline() byte {
	if f.CR {
		return '\r'
	}
	return '\n'
}

// Size is the bytes of all the table's files.
func (t *Table) Size() (bytes int64) {
	for _, file := range t.Files {
		bytes += file.Size
	}
	return bytes
}

// SplitBytes is the size of f as splits count it. Of Parquet or ORC that is the row groups to be read, as their
// footer measures them.
func (f *File) SplitBytes() (bytes int64) {
	if f.Groups == nil {
		return f.Size
	}
	for _, group := range f.Groups {
		bytes += group.Size
	}
	return bytes
}

// SplitBytes is that of all the table's files.
func (t *Table) SplitBytes() (bytes int64) {
	for i := range t.Files {
		bytes += t.Files[i].SplitBytes()
	}
	return bytes
}

// Bytes is about how many bytes of t's files a split covers.
func (t *Table) Bytes(split Split) (bytes int64) {
	for _, part := range split.Ranges {
		switch f := &t.Files[part.File]; {
		case f.Groups != nil:
			for _, group := range f.Groups[part.Start:part.End] {
				bytes += group.Size
			}
		case f.Streamed():
			bytes += f.Size
		default:
			bytes += max(min(part.End, f.Size)-part.Start, 0)
		}
	}
	return bytes
}
