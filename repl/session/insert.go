package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/output"
	"mrq/internal/storage"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// insertion is an INSERT, ready to run.
type insertion struct {
	*layout
	query   *ast.Query // gives the columns of the files, then those of the partitions
	path    string
	merging storage.Merging
	// only, where every partition column has a stated value, gives those. That partition is
	// overwritten even if no row goes to it.
	only *ast.Query
}

// insert writes a query's rows into a draft of the folder. Only once they are all there does it
// change the table, so the query may read that too.
func (s *Session) insert(ctx context.Context, statement *ast.Insert) error {
	in, err := s.planInsertion(ctx, statement)
	if err != nil {
		return err
	}
	result, err := s.query(ctx, in.query)
	if err != nil {
		return err
	}
	return result.Read(ctx, func() error { return s.write(ctx, in, result) }, alwaysUndone)
}

func (s *Session) write(ctx context.Context, in *insertion, result *outcome) error {
	folder, err := storage.CreateFolder(ctx, in.path, in.merging)
	if err != nil {
		return err
	}
	defer folder.Abort()
	if err := result.partition(ctx, folder, output.Partitioning{By: in.partitions, Extension: in.extension(), Layout: in.files()}); err != nil {
		return err
	}
	stated, err := s.statedPartition(ctx, in)
	if err != nil {
		return err
	}
	return folder.Commit(stated...)
}

// statedPartition returns the path of the one partition that a statement is sure to write, if there is one.
func (s *Session) statedPartition(ctx context.Context, in *insertion) (paths []string, _ error) {
	switch {
	case in.partitions == nil:
		return []string{""}, nil
	case in.only == nil:
		return nil, nil
	}
	result, err := s.query(ctx, in.only)
	if err != nil {
		return nil, err
	}
	err = result.Batches(ctx, func(b *vector.Batch) error {
		paths = []string{output.PartitionPath(in.partitions, b.Values(0))}
		return nil
	})
	return paths, err
}

func (s *Session) planInsertion(ctx context.Context, statement *ast.Insert) (*insertion, error) {
	if statement.Directory != "" {
		in := &insertion{layout: layoutOf(statement.Storage), query: statement.Query, path: statement.Directory, merging: storage.ReplaceOutput}
		return in, at(statement.Pos, cmp.Or(storage.Check(in.path), in.checkWritable()))
	}
	table, folder, err := s.insertable(ctx, statement.Table.Text)
	if err != nil {
		return nil, at(statement.Table.Pos, err)
	}
	in := &insertion{layout: table.layout, path: folder, merging: storage.AddFiles}
	if statement.Overwrite {
		in.merging = storage.ReplaceFiles
	}
	rows := &ast.Derived{Pos: statement.Query.Pos, Query: statement.Query}
	given, _, err := s.newCatalog().describe(ctx, rows)
	if err != nil {
		return nil, err
	}
	values, wanted, err := sourcesOf(statement, table)
	if err != nil {
		return nil, err
	}
	if len(given) != len(wanted) {
		return nil, ast.Errorf(rows.Pos, "the query gives %d columns, but %s needs %d: %s", len(given), table.Name, len(wanted), strings.Join(wanted, ", "))
	}
	for i, name := range wanted {
		column := ast.Name{Pos: rows.Pos, Text: "c" + strconv.Itoa(i)}
		rows.Alias.Columns = append(rows.Alias.Columns, column)
		values[indexOfColumn(table.Columns, name)] = &ast.Column{Pos: rows.Pos, Name: column.Text}
	}
	var items []ast.Item
	for i, column := range table.Columns {
		value := cmp.Or[ast.Expr](values[i], &ast.Literal{Pos: rows.Pos, Value: types.NullOf(column.Type)})
		items = append(items, ast.Item{Expr: &ast.Cast{Pos: value.Position(), Value: value, Type: column.Type}, Alias: ast.Name{Text: column.Name}})
	}
	selecting := func(items []ast.Item, from ast.Table) *ast.Query {
		return &ast.Query{Pos: rows.Pos, Body: &ast.Select{Pos: rows.Pos, Items: items, From: from}, Hive: statement.Query.Hive}
	}
	isWanted := func(name string) bool { return slices.Contains(wanted, name) }
	if in.query = selecting(items, rows); in.partitions != nil && !slices.ContainsFunc(in.partitions, isWanted) {
		in.only = selecting(items[len(items)-len(in.partitions):], nil)
	}
	return in, at(statement.Pos, in.checkWritable())
}

func (l *layout) checkWritable() error {
	if l.Format == ast.StoredAsCSV && (l.SkipLines > 1 || l.Escape != "" && l.Escape != l.Quote) {
		return errors.New("writing OpenCSVSerde with an escapeChar or several header lines is not supported; use ROW FORMAT DELIMITED, or COPY")
	}
	return nil
}

func indexOfColumn(columns []types.Column, name string) int {
	return slices.IndexFunc(columns, func(c types.Column) bool { return strings.EqualFold(c.Name, name) })
}

// sourcesOf returns the value that PARTITION states for each column of a table, or nil, and the
// columns that the query is to fill, in its order.
func sourcesOf(statement *ast.Insert, table declared) (stated []ast.Expr, wanted []string, _ error) {
	stated = make([]ast.Expr, len(table.Columns))
	firstKey := len(table.Columns) - len(table.layout.partitions)
	for _, key := range statement.Partition {
		i := indexOfColumn(table.Columns, key.Column.Text)
		if i < firstKey {
			return nil, nil, ast.Errorf(key.Column.Pos, "%s is not partitioned by %s", table.Name, key.Column.Text)
		}
		stated[i] = key.Value
	}
	for _, name := range statement.Columns {
		switch i := indexOfColumn(table.Columns, name.Text); {
		case i < 0:
			return nil, nil, ast.Errorf(name.Pos, "%s has no column %s", table.Name, name.Text)
		case stated[i] != nil || slices.Contains(wanted, table.Columns[i].Name):
			return nil, nil, ast.Errorf(name.Pos, "column %s is given twice", name.Text)
		default:
			wanted = append(wanted, table.Columns[i].Name)
		}
	}
	for i, column := range table.Columns {
		if stated[i] == nil && (statement.Columns == nil || i >= firstKey) && !slices.Contains(wanted, column.Name) {
			wanted = append(wanted, column.Name)
		}
	}
	return stated, wanted, nil
}

// insertable returns a table that is a folder with a known layout and columns, and that folder.
func (s *Session) insertable(ctx context.Context, name string) (_ declared, folder string, _ error) {
	table, known := s.tables[strings.ToLower(name)]
	switch {
	case !known:
		return table, "", fmt.Errorf("no table %s is declared; INSERT needs a CREATE TABLE, and COPY writes a file", name)
	case table.view != nil:
		return table, "", fmt.Errorf("%s is a view, which takes no INSERT", name)
	case table.layout == nil && !table.owned:
		return table, "", fmt.Errorf("INSERT into %s is not supported, since it has no ROW FORMAT or STORED AS; declare it with one, or use COPY", name)
	}
	if table.Columns == nil {
		opened, err := s.newCatalog().Table(ctx, name)
		if err != nil {
			return table, "", err
		}
		table.Columns = opened.Columns
		table.layout = cmp.Or(table.layout, layoutOf(&ast.Storage{Format: ast.StoredAsParquet}))
		table.layout.partitions = opened.Options.PartitionBy
	}
	folder, kind, err := table.find(ctx)
	switch {
	case err != nil:
		return table, "", err
	case table.owned && kind == storage.AFile:
		// CREATE TABLE ... AS made one file, which becomes the first of a folder.
		file := folder
		folder = strings.TrimSuffix(file, filepath.Ext(file))
		if err := errors.Join(os.Mkdir(folder, 0o700), os.Rename(file, filepath.Join(folder, "part.parquet"))); err != nil {
			return table, "", err
		}
		table.Location, table.Options = folder, table.layout.options()
	case kind == storage.AFile, kind == storage.Nothing && !table.MayBeEmpty:
		return table, "", fmt.Errorf("INSERT needs a table whose LOCATION is a folder, and that of %s is %s", name, table.Location)
	}
	s.tables[strings.ToLower(name)] = table
	return table, folder, nil
}
