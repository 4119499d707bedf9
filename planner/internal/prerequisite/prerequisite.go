// Package prerequisite finds the statements that have to run before a query can be bound, because its plan
// depends on their rows: the values of a PIVOT that lists none, DESCRIBE or SUMMARIZE in FROM, and a subquery that
// stands where a constant must.
package prerequisite

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/limit"
)

// Prerequisite is a statement whose rows are needed to bind one node of a query.
type Prerequisite struct {
	// Node is the *ast.Report, the *ast.Subquery, or the expression of the PIVOT's axis.
	Node ast.Node
	// Statement is an *ast.Query, *ast.Describe or *ast.Summarize. It includes the WITH queries that Node can see.
	Statement ast.Statement
}

// Answer is the result of a prerequisite.
type Answer struct {
	Columns []types.Column
	Rows    [][]types.Value
	// Err is why the statement could not be planned. The binder reports it when it reaches the node.
	Err error
}

// Views finds the view that a name stands for, or nil. An unqualified name is looked for first in the database home.
type Views interface {
	Declared(ctx context.Context, name, home string) (ok bool, view *ast.CreateAs)
}

// Find returns the prerequisites of an item of FROM, each after those that it depends on.
// It enters the views and WITH queries that are read, and no others.
func Find(ctx context.Context, t ast.Table, views Views) []Prerequisite {
	f := &finder{ctx: ctx, views: views, visited: map[*ast.Query]bool{}}
	f.table(t, scope{})
	return f.found
}

// ReportInput returns the query that a DESCRIBE or SUMMARIZE is about.
func ReportInput(report *ast.Report) *ast.Query {
	all := &ast.Select{Pos: report.Pos, Items: []ast.Item{{Expr: &ast.Star{Pos: report.Pos}}}, From: report.Table}
	return &ast.Query{Pos: report.Pos, Body: all}
}

// AxisValues returns the query for the values of an axis that lists none: its own query, or else one for all the
// values in from but NULL, in order. It gives at most one row more than a PIVOT may have columns.
func AxisValues(axis ast.Axis, from ast.Table) *ast.Query {
	pos := axis.Expr.Position()
	most := &ast.Literal{Pos: pos, Value: types.IntValue(limit.Columns + 1)}
	if axis.Query != nil {
		return &ast.Query{Pos: pos, Body: axis.Query, Limit: most}
	}
	isNull := &ast.Operation{Pos: pos, Op: ast.IsNull, Args: []ast.Expr{axis.Expr}}
	distinct := &ast.Select{
		Pos: pos, Distinct: true, Items: []ast.Item{{Expr: axis.Expr}}, From: from,
		Where: &ast.Operation{Pos: pos, Op: ast.Not, Args: []ast.Expr{isNull}},
	}
	return &ast.Query{Pos: pos, Body: distinct, OrderBy: []ast.Order{{Expr: &ast.Star{Pos: pos}}}, Limit: most}
}

type finder struct {
	ctx     context.Context
	views   Views
	visited map[*ast.Query]bool
	found   []Prerequisite
}

// scope is what decides the meaning of the names in a query.
type scope struct {
	with     *withQuery // the innermost, or nil
	hive     bool
	database string
	inLoop   bool // a name may be that of a recursive query, which means nothing outside it
}

type withQuery struct {
	ast.CTE
	sees scope
}

// standalone returns a query that means, as a statement of its own, what q means in s.
func (s scope) standalone(q *ast.Query) *ast.Query {
	for w := s.with; w != nil; w = w.sees.with {
		q = &ast.Query{Pos: q.Pos, With: []ast.CTE{w.CTE}, Body: q}
	}
	return &ast.Query{Pos: q.Pos, Body: q, Hive: s.hive, Database: s.database}
}

func (f *finder) query(q *ast.Query, s scope) {
	if q == nil || f.visited[q] {
		return
	}
	f.visited[q] = true
	s.hive, s.database = s.hive || q.Hive, cmp.Or(q.Database, s.database)
	for _, cte := range q.With {
		s.with = &withQuery{cte, s}
	}
	f.body(q.Body, s)
	f.exprs(s, q.DistributeBy...)
	f.constants(s, q.Limit, q.Offset)
	for _, key := range slices.Concat(q.OrderBy, q.SortBy) {
		f.exprs(s, key.Expr)
	}
}

func (f *finder) body(body ast.Body, s scope) {
	switch body := body.(type) {
	case *ast.Query:
		f.query(body, s)
	case *ast.Select:
		f.selection(body, s)
	case *ast.SetOperation:
		for _, input := range body.Inputs {
			f.body(input, s)
		}
	case *ast.Values:
		for _, row := range body.Rows {
			f.constants(s, row...)
		}
	case *ast.Unpivot:
		f.table(body.From, s)
	case *ast.Pivot:
		f.pivot(body, s)
	case *ast.Report:
		f.table(body.Table, s)
		input := &ast.Derived{Pos: body.Pos, Query: s.standalone(ReportInput(body))}
		var statement ast.Statement = &ast.Describe{Pos: body.Pos, Table: input}
		if body.Summarizes {
			statement = &ast.Summarize{Pos: body.Pos, Table: input}
		}
		f.found = append(f.found, Prerequisite{body, statement})
	}
}

func (f *finder) selection(q *ast.Select, s scope) {
	f.table(q.From, s)
	f.items(q.Items, s)
	if q.Transform != nil {
		f.items(q.Transform.Args, s)
	}
	f.exprs(s, q.Where, q.Having, q.Qualify)
	f.exprs(s, q.DistinctOn...)
	if q.GroupBy != nil {
		f.exprs(s, q.GroupBy.Keys...)
	}
	for _, named := range q.Windows {
		f.exprs(s, &ast.Call{Over: named.Window})
	}
}

func (f *finder) pivot(p *ast.Pivot, s scope) {
	f.table(p.From, s)
	f.items(p.Aggregates, s)
	for _, axis := range p.On {
		f.exprs(s, axis.Expr)
		f.items(axis.Values, s)
		f.query(axis.Query, s)
		if axis.Values == nil {
			f.found = append(f.found, Prerequisite{axis.Expr, s.standalone(AxisValues(axis, p.From))})
		}
	}
}

func (f *finder) table(t ast.Table, s scope) {
	switch t := t.(type) {
	case *ast.TableName:
		if !t.Path {
			f.named(t.Name, s)
		}
	case *ast.TableFunction:
		f.constants(s, t.Args...)
	case *ast.Derived:
		f.query(t.Query, s)
	case *ast.Join:
		f.table(t.Left, s)
		f.table(t.Right, s)
		f.exprs(s, t.On)
	case *ast.SharedFrom:
		f.table(t.Table, s)
	case *ast.LateralView:
		f.table(t.Input, s)
	}
}

// named enters the WITH query or the view that a name stands for, if any.
func (f *finder) named(name string, s scope) {
	for w := s.with; w != nil; w = w.sees.with {
		if strings.EqualFold(w.Alias.Name.Text, name) {
			sees := w.sees
			sees.inLoop = sees.inLoop || w.Recursive
			f.query(w.Query, sees)
			return
		}
	}
	if _, view := f.views.Declared(f.ctx, name, s.database); view != nil {
		f.query(view.Query, scope{})
	}
}

func (f *finder) items(items []ast.Item, s scope) {
	for _, item := range items {
		f.exprs(s, item.Expr)
	}
}

// exprs enters the subqueries of expressions.
func (f *finder) exprs(s scope, exprs ...ast.Expr) {
	for _, e := range exprs {
		ast.Walk(e, func(e ast.Expr) bool {
			if subquery, ok := e.(*ast.Subquery); ok {
				f.query(subquery.Query, s)
			}
			return true
		})
	}
}

// constants finds the subqueries of expressions that can see no column. Each becomes a value.
func (f *finder) constants(s scope, exprs ...ast.Expr) {
	for _, e := range exprs {
		ast.Walk(e, func(e ast.Expr) bool {
			subquery, ok := e.(*ast.Subquery)
			if !ok || subquery.Array != nil || s.inLoop {
				return true
			}
			value := &ast.Select{Pos: subquery.Pos, Items: []ast.Item{{Expr: subquery}}}
			f.found = append(f.found, Prerequisite{subquery, s.standalone(&ast.Query{Pos: subquery.Pos, Body: value})})
			return false
		})
	}
}
