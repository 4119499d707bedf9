package parser

import (
	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/ast"
)

// UNPIVOT has two spellings, as PIVOT does. Both are read as the plain SELECT that they stand for.

type unpivotClauseRule struct {
	Pos       lexer.Position
	KeepNulls bool          `parser:"(?= 'UNPIVOT' ('(' | 'INCLUDE' | 'EXCLUDE')) 'UNPIVOT' ((@'INCLUDE' | 'EXCLUDE') 'NULLS')?"`
	Value     labelRule     `parser:"'(' @@"`
	Name      labelRule     `parser:"'FOR' @@"`
	Columns   []headingRule `parser:"'IN' '(' @@ (',' @@)* ')' ')'"`
}

type unpivotRule struct {
	Pos     lexer.Position
	Source  sourceRule    `parser:"'UNPIVOT' @@"`
	Columns []headingRule `parser:"'ON' @@ (',' @@)*"`
	Name    *labelRule    `parser:"( 'INTO' 'NAME' @@"`
	Value   *labelRule    `parser:"  'VALUE' @@ )?"`
}

func (r unpivotRule) build(p *parser) *ast.Select {
	name, value := ast.Name{Pos: at(r.Pos), Text: "name"}, ast.Name{Pos: at(r.Pos), Text: "value"}
	if r.Name != nil {
		name, value = r.Name.build(p), r.Value.build(p)
	}
	return withoutNulls(p.stacked(r.Source.build(p), r.Columns, name, value), value)
}

func (r unpivotClauseRule) of(p *parser, table ast.Table) *ast.Select {
	value := r.Value.build(p)
	s := p.stacked(table, r.Columns, r.Name.build(p), value)
	if r.KeepNulls {
		return s
	}
	return withoutNulls(s, value)
}

// stacked unnests the names of some columns beside their values.
func (p *parser) stacked(table ast.Table, columns []headingRule, name, value ast.Name) *ast.Select {
	pos := columns[0].Expr.Position()
	rest, names, values := &ast.Star{Pos: pos}, operation(pos, ast.Array), operation(pos, ast.Array)
	for _, item := range buildAll(p, columns) {
		column, ok := item.Expr.(*ast.Column)
		if !ok {
			p.fail(item.Expr.Position(), "UNPIVOT takes the names of columns; compute with them in a subquery")
			break
		}
		rest.Exclude = append(rest.Exclude, ast.Name{Pos: column.Pos, Text: column.Name})
		var label ast.Expr = operation(column.Pos, ast.NameOf, column)
		if item.Alias.Text != "" {
			label = textLiteral(item.Alias.Pos, item.Alias.Text)
		}
		names.Args, values.Args = append(names.Args, label), append(values.Args, column)
	}
	return &ast.Select{Pos: pos, From: table, Items: []ast.Item{
		{Expr: rest}, {Expr: call(pos, "unnest", names), Alias: name}, {Expr: call(pos, "unnest", values), Alias: value},
	}}
}

func withoutNulls(s *ast.Select, column ast.Name) *ast.Select {
	kept := selectAll(s.Pos, derived(s))
	kept.Where = operation(s.Pos, ast.Not, operation(s.Pos, ast.IsNull, columnNamed(column)))
	return kept
}

func columnNamed(name ast.Name) *ast.Column { return &ast.Column{Pos: name.Pos, Name: name.Text} }
