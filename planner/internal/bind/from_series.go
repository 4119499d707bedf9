package bind

import (
	"cmp"
	"errors"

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

// times is a series of TIMESTAMPs, an interval apart.
func (c exprContext) times(call *ast.TableFunction) (r relation, err error) {
	var ends [2]types.Value
	for i := range ends {
		if ends[i], err = c.constant(call.Args[i], "an end of a series of times", types.Timestamp); err != nil {
			return r, err
		}
	}
	step, err := c.interval(call.Args[2])
	if err != nil {
		return r, err
	}
	months, micros, inclusive := step.months.Value, step.micros.Value, call.Name == "generate_series"
	if step.months.Op != expr.Literal || step.micros.Op != expr.Literal ||
		cmp.Compare(months.Int, 0)*cmp.Compare(micros.Int, 0) < 0 {
		return r, errors.New("the step of a series of times must be a constant, all of one sign")
	}
	list := &logical.Values{Leaf: logical.Leaf{Cols: []*expr.Expr{c.ids.New(types.Timestamp, call.Name)}}}
	if ends[0].Null || ends[1].Null || months.Null || micros.Null {
		return relation{list, list.Cols}, nil
	}
	if months.Int == 0 {
		s, err := function.NewSeries([]int64{ends[0].Int, ends[1].Int, micros.Int}, inclusive)
		if err != nil {
			return r, err
		}
		return c.arithmeticSeries(s.Count, "a + to_microseconds(b * c)", expr.Const(ends[0]), step.micros)
	}
	// Months differ in length, so each step starts from the one before. The calendar ends within 120,000 months.
	for time := expr.Const(ends[0]); err == nil &&
		time.Op == expr.Literal; time, err = expr.NewCall("add_interval", time, step.months, step.micros) {
		if past := cmp.Compare(time.Value.Int, ends[1].Int) * cmp.Compare(months.Int, 0); past > 0 ||
			past == 0 && !inclusive {
			break
		}
		list.Rows = append(list.Rows, []types.Value{*time.Value})
	}
	return relation{list, list.Cols}, cmp.Or(err, c.terms.spend(len(list.Rows)))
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
