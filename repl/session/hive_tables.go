package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/output"
	"mrq/internal/source"
	"mrq/internal/storage"
)

// layout is how a table of Hive's DDL lies in its folder, which is all that INSERT needs to know.
type layout struct {
	ast.Storage
	partitions []string // the last of its columns
}

// layoutOf fills in Hive's defaults.
func layoutOf(stated *ast.Storage) *layout {
	l, null := &layout{}, `\N`
	if stated != nil {
		l.Storage = *stated
	}
	if l.Format == ast.StoredAsCSV {
		l.Delimiter, l.Quote, null = cmp.Or(l.Delimiter, ","), cmp.Or(l.Quote, `"`), ""
	}
	l.Delimiter, l.ItemDelimiter, l.Null = cmp.Or(l.Delimiter, "\x01"), cmp.Or(l.ItemDelimiter, "\x02"), cmp.Or(l.Null, &null)
	return l
}

// options says how to read the files as leniently as Hive does.
func (l *layout) options() []source.Option {
	var pairs []string
	switch l.Format {
	case ast.StoredAsParquet:
		pairs = []string{"format", "parquet"}
	case ast.StoredAsJSON:
		pairs = []string{"format", "json", "on_error", "null"}
	case ast.StoredAsText:
		pairs = []string{"collection_delimiter", l.ItemDelimiter}
		fallthrough
	case ast.StoredAsCSV:
		pairs = append(pairs, "format", "csv", "delimiter", l.Delimiter, "quote", l.Quote, "escape", l.Escape, "null", *l.Null,
			"header", "false", "skip", strconv.Itoa(l.SkipLines), "empty_rows", "keep", "on_error", "null")
	}
	if l.partitions != nil {
		pairs = append(pairs, "partition_by", strings.Join(l.partitions, ","))
	}
	var options []source.Option
	for pair := range slices.Chunk(pairs, 2) {
		options = append(options, source.Option{Name: pair[0], Value: pair[1]})
	}
	return options
}

// files is how to write what options reads.
func (l *layout) files() output.Layout {
	switch l.Format {
	case ast.StoredAsParquet:
		return output.Layout{Format: output.Parquet}
	case ast.StoredAsJSON:
		return output.Layout{Format: output.JSONL}
	case ast.StoredAsCSV:
		return output.Layout{Format: output.CSV, Spelling: output.Spelling{
			NoHeader: l.SkipLines == 0, Delimiter: l.Delimiter, Quote: l.Quote[0], Null: *l.Null}}
	}
	return output.Layout{Hive: &output.HiveText{
		Delimiter: l.Delimiter, ItemDelimiter: l.ItemDelimiter, Escape: l.Escape, Null: *l.Null, HeaderLines: l.SkipLines}}
}

func (l *layout) extension() string {
	return map[ast.StorageFormat]string{ast.StoredAsParquet: ".parquet", ast.StoredAsJSON: ".jsonl", ast.StoredAsCSV: ".csv"}[l.Format]
}

// declareAsHive completes a table that has one of Hive's clauses, or that has Hive's defaults for
// want of any OPTIONS. It leaves any other alone.
func (s *Session) declareAsHive(statement *ast.CreateTable, table *declared) (err error) {
	if statement.Storage == nil && statement.PartitionedBy == nil && table.Location != "" &&
		(!s.speaksHive() || statement.Columns == nil || statement.Options != nil) {
		return nil
	}
	l := layoutOf(statement.Storage)
	if statement.Columns == nil && (l.Format != ast.StoredAsParquet || statement.PartitionedBy != nil) {
		return errors.New("a table with Hive's clauses needs a list of columns; with OPTIONS instead, they are inferred")
	}
	for _, column := range statement.PartitionedBy {
		l.partitions = append(l.partitions, column.Name.Text)
	}
	isGlob := strings.ContainsAny(table.Location, "*?[")
	switch {
	case table.Location == "":
		// Nobody sees the files of a managed table, so they are in the format that holds every value.
		l.Storage, table.owned = ast.Storage{Format: ast.StoredAsParquet}, true
		if table.Location, err = s.scratchPath(""); err == nil {
			err = os.Mkdir(table.Location, 0o700)
		}
		if !statement.Temp {
			s.notify("table " + table.Name + " lasts until mrq exits; with a LOCATION, its files are kept")
		}
	case storage.IsRemote(table.Location):
		table.MayBeEmpty = !isGlob
	case s.speaksHive() && !isGlob:
		if _, kind, _ := table.find(context.Background()); kind != storage.Nothing { // a local look neither waits nor fails
			break
		}
		if err = os.MkdirAll(storage.Resolve("", table.Location), 0o777); err == nil {
			s.notify(fmt.Sprintf("table %s is empty: there was no folder %s, so it has been made", table.Name, table.Location))
		}
	}
	// An option that is stated overrules what the clauses imply.
	table.layout, table.Options = l, append(slices.DeleteFunc(l.options(), func(implied source.Option) bool {
		return slices.ContainsFunc(table.Options, func(stated source.Option) bool { return stated.Name == implied.Name })
	}), table.Options...)
	return err
}

// find returns the path that a table's location stands for, and what is there.
func (d *declared) find(ctx context.Context) (path string, kind storage.Kind, err error) {
	for _, dir := range d.Dirs {
		path = storage.Resolve(dir, d.Location)
		if kind, err = storage.Stat(ctx, path); kind != storage.Nothing || err != nil {
			break
		}
	}
	return path, kind, err
}

// repair has nothing to do, since each query lists the partitions afresh.
func (s *Session) repair(ctx context.Context, statement *ast.Repair) error {
	_, err := s.newCatalog().Table(ctx, statement.Table.Text)
	return at(statement.Table.Pos, err)
}
