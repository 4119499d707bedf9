// Package bind resolves the names and types of a syntax tree, and makes a logical plan of it.
// Its errors are *ast.Error, so that they can be shown at their place in the script.
//
// A binder serves one statement. It makes a block for each SELECT, a from for each FROM clause, and an exprContext
// for each place where expressions stand. These call one another as SQL nests, so they are one package, with a prefix
// for each group of files:
//
//	bind, scope, budget  the entry points; the columns that a name can find; the limits on a statement's size
//	query_*              WITH, recursion and views, set operations, VALUES, PIVOT, UNPIVOT, DESCRIBE and SUMMARIZE
//	select*              one SELECT: its list, *, COLUMNS, TRANSFORM, GROUP BY, ORDER BY and hints
//	from*                tables, files, samples, joins, unnest and series
//	expr*                columns, operators, CASE, IN, rows, intervals and lambdas
//	call*                scalar, aggregate and window functions, and macros; a new function goes in its registry
//	subquery*            subqueries in expressions, which package decorrelate turns into joins
//	hive_*               what Hive's dialect changes: conversions, comparisons, decimals, functions and names
package bind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"mrq/internal/data/types"
	"mrq/internal/files/source"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
	"mrq/planner/internal/logical"
	"mrq/planner/internal/prerequisite"
)

// Catalog gives the binder all that is outside the query: tables, views, definitions and answers.
type Catalog interface {
	// Table returns the table that a name stands for. An unqualified one is looked for first in the database home,
	// which is "" for the current one.
	Table(ctx context.Context, name, home string) (*source.Table, error)
	// Declared reports whether a name is that of a declared table or view, and not of a file. It returns the view.
	Declared(ctx context.Context, name, home string) (ok bool, view *ast.CreateAs)
	// CurrentDatabase is the one that USE named last.
	CurrentDatabase() string
	// TimeZone is the session's, which every TIMESTAMPTZ of a query is in.
	TimeZone() string
	// Files opens the table at some paths, of which there is at least one.
	Files(ctx context.Context, locations []string, options []source.Option) (*source.Table, error)

	// Answer returns the result of the prerequisite of a node, which has been run before binding.
	Answer(node ast.Node) (answer prerequisite.Answer, ok bool)
	// Definition returns the tree of an expression in standard SQL that defines a function.
	Definition(sql string) (ast.Expr, error)
	// HiveType returns the type that text spells in Hive's dialect.
	HiveType(text string) (types.Type, error)
	// Macro returns the macro that has a name in lower case, or nil.
	Macro(name string) *ast.Macro
	// Variable returns the value that SET VARIABLE gave a name in lower case, or NULL.
	Variable(name string) types.Value
	// HiveSettings returns what the settings say about a query in Hive's dialect.
	HiveSettings() ast.HiveSettings
	// Scripts says whether and how TRANSFORM may run commands.
	Scripts() Scripts
}

type binder struct {
	environment
	budget
	declarations
	hiveNames hiveNames
	views     map[*ast.CreateAs]*namedQuery
	// sharedFroms and sharedWiths hold what the queries of one statement have in common. sharedWiths is nil unless
	// there are several queries.
	sharedFroms map[*ast.SharedFrom]*sharedFrom
	sharedWiths map[*ast.Query]*namedQuery

	now   time.Time           // the value of now(); zero until that is first called
	seeds map[*ast.Call]int64 // the seed of each call of random

	ctx     context.Context
	catalog Catalog
	ids     *logical.IDs
	places  map[*expr.Expr]ast.Pos // where each reference to a column was written
	notes   []string
	tables  []*source.Table // the tables scanned so far
	// partitionKeys is the partition columns of Hive's tables.
	partitionKeys logical.Set
	distributions map[logical.Node]distribution // of the queries that have DISTRIBUTE BY or SORT BY
	transforms    int                           // bound so far
	describing    bool                          // the plan will not be run
}

// relation is a plan and its visible columns, in order and with their names.
type relation struct {
	node logical.Node
	cols []*expr.Expr
}

// Query binds a query.
func Query(ctx context.Context, q *ast.Query, catalog Catalog) (*logical.Query, error) {
	b := newBinder(ctx, catalog)
	r, err := b.query(q)
	if err != nil {
		return nil, err
	}
	return &logical.Query{Root: r.node, Columns: r.cols, IDs: b.ids, Notes: b.notes}, nil
}

// Target is a query whose rows are to be written, and the name of the place where they go.
type Target struct {
	Name  string
	Query *ast.Query
}

// Targets binds the queries of one statement. The WITH queries and the FROM that they have in common are computed once.
func Targets(ctx context.Context, targets []Target, catalog Catalog) (*logical.Query, error) {
	b, root := newBinder(ctx, catalog), &logical.Targets{}
	if len(targets) > 1 {
		b.sharedWiths = map[*ast.Query]*namedQuery{}
	}
	for _, target := range targets {
		r, err := b.query(target.Query)
		if err != nil {
			return nil, err
		}
		root.Each = append(root.Each, logical.Target{Name: target.Name, In: r.node, Columns: r.cols})
	}
	return &logical.Query{Root: root, Columns: root.Output(), IDs: b.ids, Notes: b.notes}, nil
}

// Describe returns the columns of an item of FROM, and its files if it is a plain table.
// The columns of a query in Hive's dialect have the types and widths that Hive declares for them.
func Describe(
	ctx context.Context, t ast.Table, catalog Catalog,
) (columns []types.Column, table *source.Table, err error) {
	b := newBinder(ctx, catalog)
	b.describing = true
	if derived, ok := t.(*ast.Derived); ok {
		b.hive = derived.Query.Hive
	}
	node, s, err := (&from{binder: b}).table(t)
	if err != nil {
		return nil, nil, err
	}
	for _, column := range s.columns {
		if column.virtual {
			continue
		}
		described := types.Column{Name: column.name, Type: column.value.Type}
		if b.hive {
			described = b.declaredColumn(column.name, column.value)
		}
		described.HiveName = column.hiveName
		columns = append(columns, described)
	}
	if item, ok := node.(*logical.Named); ok {
		if scan, ok := item.In.(*logical.Scan); ok {
			table = scan.Table
		}
	}
	return columns, table, nil
}

func newBinder(ctx context.Context, catalog Catalog) *binder {
	return &binder{budget: newBudget(), declarations: newDeclarations(), ctx: ctx, catalog: catalog,
		hiveNames: hiveNames{},
		ids:       new(logical.IDs), places: map[*expr.Expr]ast.Pos{}, seeds: map[*ast.Call]int64{},
		views: map[*ast.CreateAs]*namedQuery{}, partitionKeys: logical.Set{},
		sharedFroms: map[*ast.SharedFrom]*sharedFrom{}, distributions: map[logical.Node]distribution{}}
}

// at gives an error a position in the script, unless it has one.
func at(pos ast.Pos, err error) error {
	_, placed := errors.AsType[*ast.Error](err)
	if err == nil || placed || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	positioned := &ast.Error{Pos: pos, Message: err.Error()}
	if mismatch, ok := errors.AsType[*types.MismatchError](err); ok {
		positioned.Mismatched = mismatch.Given
	}
	return positioned
}

func unsupported(pos ast.Pos, what, instead string) error {
	if instead == "" {
		return ast.Errorf(pos, "%s is not supported", what)
	}
	return ast.Errorf(pos, "%s is not supported; %s", what, instead)
}

func (b *binder) query(q *ast.Query) (r relation, err error) {
	outer, outerSteps := b.environment, b.stepsOfSelect
	defer func() { b.environment, b.stepsOfSelect = outer, outerSteps }()
	q, distributed := distributeAsOrder(q)
	b.stepsOfSelect = 0
	b.hive = b.hive || q.Hive
	b.database = cmp.Or(q.Database, b.database)
	if err := cmp.Or(b.ctx.Err(), b.queries.spend(1+len(q.With))); err != nil {
		return r, at(q.Pos, err)
	}
	if err := b.declare(q.With); err != nil {
		return r, err
	}
	switch body := q.Body.(type) {
	case *ast.Select:
		r, err = b.selection(body, q.OrderBy)
	case *ast.Query:
		r, err = b.query(body)
	case *ast.SetOperation:
		r, err = b.setOperation(body)
	case *ast.Values:
		r, err = b.values(body)
	case *ast.Report:
		r, err = b.report(body)
	case *ast.Unpivot:
		r, err = b.unpivot(body)
	case *ast.Pivot:
		var s *ast.Select
		if s, err = b.pivotAsSelect(body); err == nil {
			r, err = b.selection(s, nil)
		}
	}
	if err == nil && b.hive {
		b.learn(r.node)
	}
	if err == nil && len(b.outer) > 0 {
		err = at(q.Pos, checkUnnested(r.node))
	}
	if _, sorted := q.Body.(*ast.Select); err == nil && !sorted && len(q.OrderBy) > 0 {
		r, err = b.ordered(r, q)
	}
	if distributed != nil {
		b.distributions[r.node] = *distributed
	}
	if err != nil || q.Limit == nil && q.Offset == nil {
		return r, err
	}
	limit := &logical.Limit{Over: logical.Over{In: r.node}}
	if limit.Count, err = b.count(q.Limit, "LIMIT", math.MaxInt64); err == nil {
		limit.Offset, err = b.count(q.Offset, "OFFSET", 0)
	}
	r.node = limit
	if limit.Count == 0 {
		r.node = logical.Where(r.node, expr.AnyOf())
	}
	return r, err
}

// ordered sorts a finished relation, as SELECT * FROM it ORDER BY would.
func (b *binder) ordered(r relation, q *ast.Query) (relation, error) {
	s := &ast.Select{Pos: q.Pos, Items: []ast.Item{{Expr: &ast.Star{Pos: q.Pos}}}}
	return b.newBlock(s, r.node, b.hiveNames.offer(scopeOf("", r.cols), r.cols, 0)).bind(q.OrderBy)
}

// constant binds an expression that may refer to no column.
func (b *binder) constant(e ast.Expr, clause string, t types.Type) (types.Value, error) {
	bound, err := b.scalarContext(&scope{}, clause).expr(e)
	placed, ok := errors.AsType[*ast.Error](err)
	if ok && placed.UnknownColumn != "" || err == nil && len(logical.Used(bound)) > 0 {
		err = fmt.Errorf("%s must be a constant", clause)
	}
	if err == nil {
		bound, err = expr.NewCast(bound, t, function.Strict)
	}
	if err != nil {
		return types.Value{}, at(e.Position(), err)
	}
	value, err := bound.Constant()
	return value, at(e.Position(), err)
}

func (b *binder) count(e ast.Expr, clause string, absent int64) (int64, error) {
	if e == nil {
		return absent, nil
	}
	switch value, err := b.constant(e, clause, types.BigInt); {
	case err != nil || value.Null:
		return absent, err
	case value.Int < 0:
		return 0, ast.Errorf(e.Position(), "%s cannot be negative", clause)
	default:
		return value.Int, nil
	}
}
