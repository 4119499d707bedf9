package parser

import (
	"cmp"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/ast"
	"mrq/internal/limit"
)

// PIVOT and UNPIVOT each have two spellings, a clause after a table and a query of its own. All
// four are read as the plain SELECT that they stand for.

type pivotClauseRule struct {
	Pos        lexer.Position
	Aggregates []headingRule `parser:"(?= 'PIVOT' '(') 'PIVOT' '(' @@ (',' @@)*"`
	Column     nameRule      `parser:"'FOR' @@"`
	Values     []headingRule `parser:"'IN' '(' @@ (',' @@)* ')'"`
	Keys       []nameRule    `parser:"('GROUP' 'BY' @@ (',' @@)*)? ')'"`
}

type pivotRule struct {
	Pos        lexer.Position
	Source     sourceRule    `parser:"'PIVOT' @@"`
	Column     nameRule      `parser:"'ON' @@"`
	Values     []headingRule `parser:"('IN' '(' @@ (',' @@)* ')')?"`
	Aggregates []headingRule `parser:"('USING' @@ (',' @@)*)?"`
	Keys       []nameRule    `parser:"('GROUP' 'BY' @@ (',' @@)*)?"`
}

// headingRule is an expression that gives a new column its name, or a part of it.
type headingRule struct {
	Expr  ast.Expr   `parser:"@@"`
	Alias *aliasRule `parser:"((?! 'FOR') @@)?"`
}

func (r headingRule) build(p *parser) ast.Item {
	return ast.Item{Expr: r.Expr, Alias: r.Alias.build(p)}
}

func heading(item ast.Item) string {
	if literal, ok := item.Expr.(*ast.Literal); ok && !literal.Value.Null {
		return cmp.Or(item.Alias.Text, literal.Value.String())
	}
	return cmp.Or(item.Alias.Text, ast.Format(item.Expr))
}

func (r pivotRule) build(p *parser) *ast.Select {
	if r.Values == nil {
		column := r.Column.build(p)
		p.fail(column.Pos, "PIVOT needs the values that become columns; list them, as in ON %s IN ('a', 'b')", ast.Format(columnNamed(column)))
	}
	if r.Aggregates == nil {
		r.Aggregates = []headingRule{{Expr: &ast.Call{Pos: at(r.Pos), Name: "count", Star: true}}}
	}
	return pivotClauseRule{r.Pos, r.Aggregates, r.Column, r.Values, r.Keys}.of(p, r.Source.build(p))
}

// of groups by the keys, or else by every column that is not otherwise used, and filters each aggregate by each value.
func (r pivotClauseRule) of(p *parser, table ast.Table) *ast.Select {
	pos, column, aggregates := at(r.Pos), r.Column.build(p), buildAll(p, r.Aggregates)
	s := &ast.Select{Pos: pos, From: table, GroupBy: &ast.GroupBy{Pos: pos, All: true}}
	if len(r.Values)*len(aggregates) > limit.Columns {
		p.fail(pos, "a PIVOT can make at most %d columns", limit.Columns)
		return s
	}
	for _, key := range buildAll(p, r.Keys) {
		s.Items = append(s.Items, ast.Item{Expr: columnNamed(key)})
	}
	if r.Keys == nil {
		s.Items = []ast.Item{{Expr: &ast.Star{Pos: pos, Exclude: columnsUsed(column, aggregates)}}}
	}
	for _, value := range buildAll(p, r.Values) {
		if bare, ok := value.Expr.(*ast.Column); ok { // no column could be meant, so it is text
			value.Expr = textLiteral(bare.Pos, bare.Name)
		}
		matches := operation(value.Expr.Position(), ast.NotDistinct, columnNamed(column), value.Expr)
		for _, aggregate := range aggregates {
			name := ast.Name{Pos: pos, Text: heading(value)}
			if len(aggregates) > 1 || aggregate.Alias.Text != "" {
				name.Text += "_" + heading(aggregate)
			}
			s.Items = append(s.Items, ast.Item{Expr: p.filtered(aggregate.Expr, matches), Alias: name})
		}
	}
	return s
}

func (p *parser) filtered(aggregate, condition ast.Expr) ast.Expr {
	written, ok := aggregate.(*ast.Call)
	if !ok || written.Over != nil {
		p.fail(aggregate.Position(), "PIVOT takes a plain aggregate, such as sum(x); compute with its columns in an outer query")
		return aggregate
	}
	narrowed := *written
	if narrowed.Filter = condition; written.Filter != nil {
		narrowed.Filter = operation(written.Pos, ast.And, condition, written.Filter)
	}
	return &narrowed
}

func columnsUsed(first ast.Name, items []ast.Item) []ast.Name {
	names, seen := []ast.Name{first}, map[string]bool{strings.ToLower(first.Text): true}
	for _, item := range items {
		ast.Walk(item.Expr, func(e ast.Expr) bool {
			if column, ok := e.(*ast.Column); ok && !seen[strings.ToLower(column.Name)] {
				seen[strings.ToLower(column.Name)], names = true, append(names, ast.Name{Pos: column.Pos, Text: column.Name})
			}
			return true
		})
	}
	return names
}

func columnNamed(name ast.Name) *ast.Column { return &ast.Column{Pos: name.Pos, Name: name.Text} }
