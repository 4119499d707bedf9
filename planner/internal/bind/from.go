package bind

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/plan"
	"mrq/internal/source"
	"mrq/internal/suggest"
	"mrq/internal/types"
	"mrq/planner/internal/logical"
)

// from binds one FROM clause.
type from struct {
	*binder
	items []*logical.Named // for hints to find
}

// readers are the table functions that read files, with the format that each states.
var readers = map[string]string{
	"read_csv": "csv", "read_csv_auto": "csv", "read_lines": "lines",
	"read_json": "json", "read_json_auto": "json", "read_ndjson": "json", "read_ndjson_auto": "json", "parquet_scan": "parquet",
	"read_parquet": "parquet",
}

func oneRow() logical.Node { return &logical.Values{Rows: [][]types.Value{{}}} }

func (f *from) table(t ast.Table) (logical.Node, *scope, error) {
	if t == nil {
		return oneRow(), &scope{}, nil
	}
	node, s, err := f.item(t)
	return node, s, at(t.Position(), err)
}

func (f *from) item(t ast.Table) (logical.Node, *scope, error) {
	switch t := t.(type) {
	case *ast.TableName:
		n := f.namedQuery(t)
		if n == nil {
			return f.scan(t)
		}
		r, err := f.readNamed(n, t.Pos)
		if err != nil {
			return nil, nil, err
		}
		return f.name(r, t.Name, t.Alias)
	case *ast.TableFunction:
		switch err := checkClauses(t); {
		case err != nil:
			return nil, nil, err
		case isExploder(t.Name):
			return f.exploded(oneRow(), &scope{}, t, false)
		case isSeries(t.Name) && t.Numbered:
			return f.exploded(oneRow(), &scope{}, asUnnest(t), false)
		case isSeries(t.Name):
			return f.series(t)
		}
		return f.scan(t)
	case *ast.Derived:
		r, err := f.query(t.Query)
		if err != nil {
			return nil, nil, err
		}
		return f.name(r, "", t.Alias)
	case *ast.Join:
		return f.join(t)
	case *ast.LateralView:
		node, s, err := f.table(t.Input)
		if err = cmp.Or(err, f.step()); err != nil {
			return nil, nil, err
		}
		return f.lateral(node, s, t.Call, t.Alias, t.Outer)
	}
	return oneRow(), &scope{}, nil
}

// checkClauses refuses what a table function would otherwise ignore.
func checkClauses(call *ast.TableFunction) error {
	if call.Numbered && call.Name != "unnest" && !isSeries(call.Name) {
		return ast.Errorf(call.Pos, "WITH ORDINALITY can follow only unnest, range or generate_series")
	}
	if len(call.Options) > 0 && (isExploder(call.Name) || isSeries(call.Name)) {
		return ast.Errorf(call.Options[0].Pos, "%s takes no options", call.Name)
	}
	return nil
}

func (b *binder) open(t ast.Table) (table *source.Table, name string, alias ast.Alias, err error) {
	switch t := t.(type) {
	case *ast.TableName:
		if name, alias = t.Name, t.Alias; t.Path {
			table, err = b.catalog.Files(b.ctx, t.Name, nil)
		} else {
			table, err = b.catalog.Table(b.ctx, t.Name)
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
		return nil, "", ast.Errorf(call.Pos, "unknown table function %s%s", call.Name, suggest.Hint(call.Name, slices.Sorted(maps.Keys(readers))))
	}
	if len(call.Args) != 1 {
		return nil, "", ast.Errorf(call.Pos, "%s takes one path, and then options as name = value", call.Name)
	}
	if list, ok := call.Args[0].(*ast.Operation); ok && list.Op == ast.Array {
		return nil, "", unsupported(list.Pos, "a list of paths", "use a glob such as 'logs/*.csv', or UNION ALL BY NAME")
	}
	path, err := b.constant(call.Args[0], "the path of "+call.Name, types.Text)
	if err != nil {
		return nil, "", err
	}
	options := []source.Option{{Name: "format", Value: format}}
	for _, option := range call.Options {
		options = append(options, source.Option{Name: option.Name, Value: option.Value})
	}
	table, err := b.catalog.Files(b.ctx, path.Text, options)
	return table, path.Text, err
}

func (f *from) scan(t ast.Table) (logical.Node, *scope, error) {
	table, name, alias, err := f.open(t)
	if err != nil {
		return nil, nil, err
	}
	f.tables = append(f.tables, table)
	scan := &logical.Scan{Table: table, Fields: plan.Positions(0, len(table.Columns))}
	for i, column := range table.Columns {
		if i < len(alias.Columns) {
			column.Name = alias.Columns[i].Text
		}
		scan.Cols = append(scan.Cols, f.ids.New(column.Type, column.Name))
	}
	node, s, err := f.name(relation{scan, scan.Cols}, name, alias)
	if err == nil {
		node.(*logical.Named).Table = name
	}
	return node, s, err
}

// name applies an alias to an item of FROM.
func (f *from) name(r relation, name string, alias ast.Alias) (logical.Node, *scope, error) {
	s, err := aliased(r.cols, name, alias)
	if err = cmp.Or(err, f.terms.spend(len(r.cols))); err != nil {
		return nil, nil, err
	}
	item := &logical.Named{Over: logical.Over{In: r.node}, Name: cmp.Or(alias.Name.Text, name)}
	f.items = append(f.items, item)
	return item, s, nil
}

func aliased(cols []*expr.Expr, name string, alias ast.Alias) (*scope, error) {
	if len(alias.Columns) > len(cols) {
		return nil, ast.Errorf(alias.Columns[len(cols)].Pos, "%d column names are given, but there are only %d columns", len(alias.Columns), len(cols))
	}
	s := scopeOf(cmp.Or(alias.Name.Text, name), cols)
	for i, column := range alias.Columns {
		s.columns[i].name = column.Text
	}
	return s, nil
}

// hint applies a hint that names tables.
func (f *from) hint(hint ast.Hint, strategy plan.Strategy) error {
	if len(hint.Args) == 0 {
		return ast.Errorf(hint.Name.Pos, "the hint %s needs a table, as in %[1]s(t)", hint.Name.Text)
	}
	for _, arg := range hint.Args {
		i := slices.IndexFunc(f.items, func(item *logical.Named) bool { return strings.EqualFold(item.Name, arg.Text) })
		if i < 0 {
			i = slices.IndexFunc(f.items, func(item *logical.Named) bool { return strings.EqualFold(item.Table, arg.Text) })
		}
		if i < 0 {
			var names []string
			for _, item := range f.items {
				names = append(names, item.Name)
			}
			return ast.Errorf(arg.Pos, "the hint names %s, which is not in this FROM%s", arg.Text, suggest.Hint(arg.Text, names))
		}
		f.items[i].Hint = strategy
	}
	return nil
}
