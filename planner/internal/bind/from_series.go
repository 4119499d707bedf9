package bind

import (
	"cmp"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
	"mrq/planner/internal/logical"
)

// seriesRun is the longest array that a series in FROM is exploded from.
const seriesRun = 256

func isSeries(name string) bool { return name == "range" || name == "generate_series" }

// series binds range or generate_series as a table of one column.
func (f *from) series(call *ast.TableFunction) (logical.Node, *scope, error) {
	c := f.scalarContext(&scope{}, "FROM")
	rows := c.integers
	if len(call.Args) == 3 && f.isConstantInterval(call.Args[2]) {
		rows = c.times
	}
	r, err := rows(call)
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

// asUnnest spells a series as the elements of an array, for a series that is numbered or depends on the row to its
// left.
func asUnnest(call *ast.TableFunction) *ast.TableFunction {
	alias := call.Alias
	alias.Name.Text = cmp.Or(alias.Name.Text, call.Name)
	if alias.Columns == nil {
		alias.Columns = []ast.Name{{Pos: call.Pos, Text: call.Name}}
	}
	return &ast.TableFunction{
		Pos: call.Pos, Name: "unnest", Args: []ast.Expr{&ast.Call{Pos: call.Pos, Name: call.Name, Args: call.Args}},
		Numbered: call.Numbered, Alias: alias,
	}
}

func (c exprContext) integers(call *ast.TableFunction) (relation, error) {
	args, err := c.exprs(call.Args)
	if err != nil {
		return relation{}, err
	}
	if s, known := constantSeries(call.Name, args); known && s.Count > seriesRun {
		return c.arithmeticSeries(s.Count, "a + b * c", integer(s.From), integer(s.Step))
	}
	f, _ := function.Lookup(call.Name)
	array, err := c.function(f, args)
	if err != nil {
		return relation{}, err
	}
	return c.elements(oneRow(), array), nil
}

// times is a series of times, an interval apart. Unless its steps are all as long, it is made as one array.
func (c exprContext) times(call *ast.TableFunction) (r relation, err error) {
	args, err := c.exprs(call.Args)
	for i := 0; err == nil && i < 2; i++ {
		args[i], err = c.movable(args[i])
	}
	if err != nil {
		return r, err
	}
	f, _ := function.Lookup(call.Name)
	isKnown := func(arg *expr.Expr, t types.Type) bool {
		return arg.Op == expr.Literal && arg.Type == t && !arg.IsNull()
	}
	if !isKnown(args[0], types.Timestamp) || !isKnown(args[1], types.Timestamp) || !isKnown(args[2], types.Interval) {
		array, err := c.function(f, args)
		if err != nil {
			return r, err
		}
		return c.elements(oneRow(), array), nil
	}
	s, err := function.NewSeries([]int64{args[0].Value.Int, args[1].Value.Int, args[2].Value.Int},
		call.Name == "generate_series")
	if err != nil {
		return r, err
	}
	return c.arithmeticSeries(s.Count, "a + to_microseconds(b * c)", args[0], integer(s.Step))
}

// arithmeticSeries gives n rows. The definition computes each in SQL from the start (a), the step (b) and the row's
// index (c).
func (c exprContext) arithmeticSeries(n int64, definition string, start, step *expr.Expr) (relation, error) {
	places, err := c.countTo(n)
	if err != nil || expr.Equal(start, integer(0)) && expr.Equal(step, integer(1)) {
		return places, err
	}
	value, err := c.expand("range", definition, []*expr.Expr{start, step, places.cols[0]})
	if err != nil {
		return places, err
	}
	def := c.ids.Define(value, "range")
	return relation{
		&logical.Project{Over: logical.Over{In: places.node}, Defs: []logical.Def{def}}, []*expr.Expr{def.Col},
	}, nil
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
	run, err := c.expand("range", "range(a * b, a * b + least(b, c - a * b))",
		[]*expr.Expr{r.cols[0], integer(seriesRun), integer(n)})
	if err != nil {
		return r, err
	}
	return c.elements(r.node, run), nil
}

func (b *binder) elements(in logical.Node, array *expr.Expr) relation {
	def := logical.Def{Col: b.ids.New(array.Type.Elem(), "n"), Expr: array}
	return relation{&logical.Explode{Over: logical.Over{In: in}, Arrays: []logical.Def{def}}, []*expr.Expr{def.Col}}
}
