package bind

import (
	"maps"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/plan"
	"mrq/internal/report/suggest"
	"mrq/internal/sql/ast"
	"mrq/planner/internal/logical"
)

// readers are the table functions that read files, with the format that each states.
var readers = map[string]string{
	"read_csv": "csv", "read_csv_auto": "csv", "read_lines": "lines",
	"read_json": "json", "read_json_auto": "json", "read_ndjson": "json", "read_ndjson_auto": "json",
	"parquet_scan": "parquet",
	"read_parquet": "parquet",
	"read_avro":    "avro",
	"read_orc":     "orc",
}

func (f *from) scan(t ast.Table) (logical.Node, *scope, error) {
	table, name, alias, err := f.open(t)
	if err != nil {
		return nil, nil, err
	}
	table = table.InZone(f.catalog.TimeZone())
	declared := len(table.Columns)
	if written, ok := t.(*ast.TableName); ok && written.WithFileName && len(alias.Columns) <= declared {
		table = f.withFileName(table)
	}
	f.tables = append(f.tables, table)
	scan := &logical.Scan{Table: table, Fields: plan.Positions(0, len(table.Columns))}
	for i, column := range table.Columns {
		if i < len(alias.Columns) {
			column.Name = alias.Columns[i].Text
		}
		scan.Cols = append(scan.Cols, f.ids.New(column.Type, column.Name))
		if column.HiveName != "" {
			f.hiveNames[scan.Cols[i]] = column.HiveName
		}
		f.partitionKeys[scan.Cols[i].Column] = table.Serde != nil && i >= table.Stored()
	}
	node, s, err := f.name(relation{scan, scan.Cols}, name, alias)
	if err != nil {
		return nil, nil, err
	}
	node.(*logical.Named).Table = unqualified(name)
	for i := declared; i < len(s.columns); i++ {
		s.columns[i].virtual = true
	}
	return node, s, nil
}

// withFileName gives a table the virtual column that has the path of each row's file, unless a column has that name.
// Hive's dialect spells a path as Hadoop does, whole and with a scheme.
func (b *binder) withFileName(table *source.Table) *source.Table {
	if slices.ContainsFunc(table.Columns, func(c types.Column) bool {
		return strings.EqualFold(c.Name, ast.FileNameColumn)
	}) {
		return table
	}
	column := types.Column{Name: strings.ToLower(ast.FileNameColumn), Type: types.Text}
	return table.WithConstant(column, func(f *source.File) types.Value {
		if b.hive {
			return types.TextValue(storage.HadoopURI(f.Path))
		}
		return types.TextValue(f.Path)
	})
}

func (b *binder) open(t ast.Table) (table *source.Table, name string, alias ast.Alias, err error) {
	switch t := t.(type) {
	case *ast.TableName:
		name, alias = t.Name, t.Alias
		if t.Path {
			table, err = b.catalog.Files(b.ctx, []string{t.Name}, nil)
		} else {
			table, err = b.catalog.Table(b.ctx, t.Name, b.database)
			if isDeclared, _ := b.catalog.Declared(b.ctx, t.Name, b.database); isDeclared {
				return table, name, alias, at(t.Pos, err)
			}
		}
	case *ast.TableFunction:
		alias = t.Alias
		table, name, err = b.read(t)
	}
	return table, ast.Stem(name), alias, at(t.Position(), err)
}

func (b *binder) read(call *ast.TableFunction) (*source.Table, string, error) {
	format, ok := readers[call.Name]
	if call.Name == "read_text" {
		return nil, "", unsupported(call.Pos, call.Name, "read_lines gives a row for each line")
	}
	if !ok {
		return nil, "", ast.Errorf(call.Pos, "unknown table function %s%s", call.Name,
			suggest.Hint(call.Name, slices.Sorted(maps.Keys(readers))))
	}
	if len(call.Args) != 1 {
		return nil, "", ast.Errorf(call.Pos, "%s takes a path or a list of them, and then options as name = value",
			call.Name)
	}
	paths, err := b.paths(call)
	if err != nil {
		return nil, "", err
	}
	table, err := b.catalog.Files(b.ctx, paths,
		append([]source.Option{{Name: "format", Value: format}}, ast.OfFiles(call.Options)...))
	return table, paths[0], err
}

// paths returns the one path that a reader is given, or those of a list.
func (b *binder) paths(call *ast.TableFunction) (paths []string, _ error) {
	written := call.Args
	if list, ok := written[0].(*ast.Operation); ok && list.Op == ast.Array && list.Args != nil {
		written = list.Args
	}
	for _, e := range written {
		path, err := b.constant(e, "the path of "+call.Name, types.Text)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path.Text)
	}
	return paths, nil
}
