package bind

import (
	"cmp"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// from binds one FROM clause.
type from struct {
	*binder
	items []*logical.Named // the items bound so far, which hints may name
}

func oneRow() logical.Node { return &logical.Values{Rows: [][]types.Value{{}}} }

func (f *from) table(t ast.Table) (logical.Node, *scope, error) {
	if t == nil {
		return oneRow(), &scope{}, nil
	}
	node, s, err := f.item(t)
	if err == nil && f.hive {
		f.learn(node)
	}
	return node, s, at(t.Position(), err)
}

func (f *from) item(t ast.Table) (logical.Node, *scope, error) {
	switch t := t.(type) {
	case *ast.TableName:
		node, s, err := f.tableName(t)
		if err == nil && t.Sample != nil {
			item := node.(*logical.Named) // which stays on top, where hints look for it
			item.In, err = f.sampled(item.In, s, t.Sample)
		}
		return node, s, err
	case *ast.TableFunction:
		switch err := checkClauses(t); {
		case err != nil:
			return nil, nil, err
		case f.tableMacroOf(t) != nil:
			return f.tableMacro(t, f.tableMacroOf(t))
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
	case *ast.SharedFrom:
		return f.shared(t)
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

func (f *from) tableName(t *ast.TableName) (logical.Node, *scope, error) {
	n := f.namedQuery(t)
	if n == nil {
		return f.scan(t)
	}
	r, err := f.readNamed(n, t.Pos)
	if err != nil {
		return nil, nil, err
	}
	return f.name(r, t.Name, t.Alias)
}

// checkClauses refuses what a table function would otherwise ignore.
func checkClauses(call *ast.TableFunction) error {
	if call.Numbered && call.Name != "unnest" && !isSeries(call.Name) {
		return ast.Errorf(call.Pos, "WITH ORDINALITY can follow only unnest, range or generate_series")
	}
	names, _ := splitNamed(call.Args)
	if i := slices.IndexFunc(names, func(name string) bool { return name != "" }); i >= 0 && (isExploder(call.Name) || isSeries(call.Name)) {
		return ast.Errorf(call.Args[i].Position(), "%s takes no options", call.Name)
	}
	return nil
}

// name applies an alias to an item of FROM.
func (f *from) name(r relation, name string, alias ast.Alias) (logical.Node, *scope, error) {
	s, err := aliased(r.cols, name, alias)
	if err = cmp.Or(err, f.terms.spend(len(r.cols))); err != nil {
		return nil, nil, err
	}
	f.hiveNames.offer(s, r.cols, len(alias.Columns))
	if copies := f.separateAliases(s); copies != nil {
		r.node = logical.With(r.node, copies...)
	}
	item := &logical.Named{Over: logical.Over{In: r.node}, Name: cmp.Or(alias.Name.Text, unqualified(name))}
	f.items = append(f.items, item)
	return item, s, nil
}

// separateAliases gives each further name of one column an id of its own, and returns the definitions of
// those copies. To the query that reads them they are different columns: GROUP BY may have one and not
// the other, and a grouping set may make only one of them NULL.
func (f *from) separateAliases(s *scope) (copies []logical.Def) {
	type alias struct {
		column int
		name   string
	}
	seen, values := logical.Set{}, map[alias]*expr.Expr{}
	for i, column := range s.columns {
		value := column.value
		key := alias{value.Column, foldCase(column.name)}
		if values[key] == nil && seen[value.Column] {
			values[key] = f.ids.New(value.Type, column.name)
			copies = append(copies, logical.Def{Col: values[key], Expr: value})
		} else if values[key] == nil {
			values[key] = value
		}
		seen[value.Column] = true
		s.columns[i].value = values[key]
	}
	return copies
}

func aliased(cols []*expr.Expr, name string, alias ast.Alias) (*scope, error) {
	if len(alias.Columns) > len(cols) {
		return nil, ast.Errorf(alias.Columns[len(cols)].Pos, "%d column names are given, but there are only %d columns",
			len(alias.Columns), len(cols))
	}
	s := scopeOf(cmp.Or(alias.Name.Text, name), cols)
	for i, column := range alias.Columns {
		s.columns[i].name = column.Text
	}
	return s, nil
}
