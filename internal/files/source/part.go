package source

import (
	"context"
	"slices"

	"mrq/internal/data/types"
)

// Part makes a column of only a part of a nested one, so that the rest need not be decoded.
//
// The reader follows Path from the column Of, and reads what it finds there as the part's own type. It matches a
// struct's fields by name, so that type may leave some out, at any depth. The part is NULL wherever anything on the way
// is.
type Part struct {
	Of   int      `json:"of"`             // the stored column
	Path []string `json:"path,omitempty"` // the fields of structs, or the keys of JSON objects; never through a list or map

	Stated bool `json:"stated,omitempty"` // it is a member of JSON objects, whose type the user gave
}

// Locate returns the column that the files hold for one of t's stored columns, and the path from there to it.
func (t *Table) Locate(column int) (whole int, path []string) {
	if part := t.ColumnFormats[column].Part; part != nil {
		return part.Of, part.Path
	}
	return column, nil
}

// Field returns the position in f of what holds a stored column or a part, or -1 if f lacks it.
func (t *Table) Field(f *File, column int) int {
	whole, _ := t.Locate(column)
	return f.Field(whole)
}

// WithConstant returns t with one more column at its end, which has one value in all the rows of a file.
func (t *Table) WithConstant(column types.Column, valueIn func(*File) types.Value) *Table {
	with := *t
	with.Columns, with.Files = append(slices.Clip(t.Columns), column), slices.Clone(t.Files)
	for i := range with.Files {
		f := &with.Files[i]
		f.Constants = append(slices.Clip(f.Constants), valueIn(f))
	}
	if t.List != nil {
		with.List = func(ctx context.Context, passes func([]types.Value) bool) ([]*Table, error) {
			tables, err := t.List(ctx, passes)
			for i, listed := range tables {
				tables[i] = listed.WithConstant(column, valueIn)
			}
			return tables, err
		}
	}
	return &with
}

// InZone returns t with its TIMESTAMPTZs in a zone, which is then that of any value that is stored with no offset.
func (t *Table) InZone(zone string) *Table {
	if !slices.ContainsFunc(t.Columns, func(c types.Column) bool { return c.Type.InZone(zone) != c.Type }) {
		return t
	}
	moved := *t
	moved.Columns = slices.Clone(t.Columns)
	for i, column := range t.Columns {
		moved.Columns[i].Type = column.Type.InZone(zone)
	}
	if t.List != nil {
		moved.List = func(ctx context.Context, passes func([]types.Value) bool) ([]*Table, error) {
			tables, err := t.List(ctx, passes)
			for i, listed := range tables {
				tables[i] = listed.InZone(zone)
			}
			return tables, err
		}
	}
	return &moved
}

// WithPart returns t with one more stored column, which is a part. The columns that paths spell each move up by one.
func (t *Table) WithPart(column types.Column, part Part, dateFormat string) *Table {
	format := t.ColumnFormats[part.Of]
	format.Part, format.Unreadable = &part, "" // the reader refuses a part only for what is in it
	if t.Columns[part.Of].Type.Kind == types.KindJSON {
		format.Inferred, format.DateFormat = !part.Stated, dateFormat
	}
	with := *t
	with.Columns = slices.Insert(slices.Clone(t.Columns), t.Stored(), column)
	with.ColumnFormats = append(slices.Clip(t.ColumnFormats), format)
	return &with
}
