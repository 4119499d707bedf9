package bind

import (
	"fmt"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/function"
	"mrq/internal/types"
	"mrq/planner/internal/logical"
)

// seriesRun is the longest array that a series in FROM is exploded from.
const seriesRun = 256

func isSeries(name string) bool { return name == "range" || name == "generate_series" }

// series binds range or generate_series as a table of one column.
func (f *from) series(call *ast.TableFunction) (logical.Node, *scope, error) {
	c := f.scalarContext(&scope{}, "FROM")
	args, err := c.exprs(call.Args)
	if err != nil {
		return nil, nil, err
	}
	r, err := c.seriesRows(call.Name, args)
	if err != nil {
		return nil, nil, err
	}
	r.cols[0].Name = call.Name
	s, err := aliased(r.cols, call.Name, call.Alias)
	if err == nil {
		r.cols[0].Name = s.columns[0].name
	}
	return r.node, s, err
}

func (c exprContext) seriesRows(name string, args []*expr.Expr) (relation, error) {
	if len(args) > 0 && args[0].Type.IsTime() {
		return relation{}, fmt.Errorf("%s counts only integers; for days, select DATE '2025-01-01' + n FROM range(365) t(n)", name)
	}
	if s, known := constantSeries(name, args); known && s.Count > seriesRun {
		places, err := c.countTo(s.Count)
		if err != nil {
			return places, err
		}
		value := places.cols[0]
		if s.From != 0 || s.Step != 1 {
			value, err = c.expand(name, "a + b * c", []*expr.Expr{integer(s.From), value, integer(s.Step)})
		}
		if err != nil {
			return places, err
		}
		def := c.ids.Define(value, name)
		return relation{&logical.Project{Over: logical.Over{In: places.node}, Defs: []logical.Def{def}}, []*expr.Expr{def.Col}}, nil
	}
	f, _ := function.Lookup(name)
	array, err := c.function(f, args)
	if err != nil {
		return relation{}, err
	}
	return c.elements(oneRow(), array), nil
}

func constantSeries(name string, args []*expr.Expr) (_ function.Series, known bool) {
	var values []int64
	for _, arg := range args {
		if arg.Op != expr.Literal || arg.Type != types.BigInt || arg.IsNull() {
			return function.Series{}, false
		}
		values = append(values, arg.Value.Int)
	}
	if len(values) == 0 || len(values) > 3 {
		return function.Series{}, false
	}
	s, err := function.NewSeries(values, name == "generate_series")
	return s, err == nil
}

// countTo gives the integers from 0 up to n. It counts the runs, and then explodes each, so that
// no number of rows takes more than a batch of short arrays.
func (c exprContext) countTo(n int64) (r relation, err error) {
	r = relation{oneRow(), []*expr.Expr{integer(0)}}
	if n > seriesRun {
		r, err = c.countTo((n-1)/seriesRun + 1)
	}
	if err != nil {
		return r, err
	}
	run, err := c.expand("range", "range(a * b, a * b + least(b, c - a * b))", []*expr.Expr{r.cols[0], integer(seriesRun), integer(n)})
	if err != nil {
		return r, err
	}
	return c.elements(r.node, run), nil
}

func (b *binder) elements(in logical.Node, array *expr.Expr) relation {
	def := logical.Def{Col: b.ids.New(types.BigInt, "n"), Expr: array}
	return relation{&logical.Explode{Over: logical.Over{In: in}, Arrays: []logical.Def{def}}, []*expr.Expr{def.Col}}
}
