package bind

import (
	"maps"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/decorrelate"
	"mrq/planner/internal/logical"
)

// subqueries lists the subqueries that have been bound, but not yet joined to the rows that use them.
type subqueries []*decorrelate.Subquery

// outputs is the columns that the pending subqueries will add.
func (s subqueries) outputs() logical.Set {
	set := logical.Set{}
	for _, sub := range s {
		if sub.Kind == plan.Mark {
			set[sub.Mark.Column] = true
		} else {
			maps.Copy(set, logical.OutputOf(sub.Plan))
		}
	}
	return set
}

// attach joins to n the subqueries that the expressions need.
func (s *subqueries) attach(ids *logical.IDs, n logical.Node, exprs ...*expr.Expr) (logical.Node, error) {
	return decorrelate.Attach(ids, n, s.take(exprs))
}

// take removes the subqueries that the expressions need, and returns them.
func (s *subqueries) take(exprs []*expr.Expr) (due subqueries) {
	for i, sub := range slices.Backward(*s) {
		if slices.ContainsFunc(exprs, subqueries{sub}.outputs().Touches) {
			due = slices.Insert(due, 0, sub)
			exprs = slices.Concat(exprs, []*expr.Expr{sub.Cond}, logical.Free(sub.Plan)) // a macro's may read another
			*s = slices.Delete(*s, i, i+1)
		}
	}
	return due
}

// filter applies a condition, the parts that need no subquery first.
func (s *subqueries) filter(ids *logical.IDs, n logical.Node, cond *expr.Expr) (logical.Node, error) {
	pending := s.outputs()
	plain := slices.DeleteFunc(slices.Clone(cond.Conjuncts()), pending.Touches)
	rest := slices.DeleteFunc(slices.Clone(cond.Conjuncts()), func(e *expr.Expr) bool { return !pending.Touches(e) })
	n, err := s.attach(ids, logical.Where(n, plain...), rest...)
	if err != nil {
		return nil, err
	}
	return logical.Where(n, rest...), nil
}

// subquery returns the value of a subquery, in terms of columns that a join will add.
// Where onlyTruth is set, NULL and FALSE need not be told apart.
func (c exprContext) subquery(s *ast.Subquery, onlyTruth bool) (*expr.Expr, error) {
	if s.Array != nil && (s.Kind == ast.Any && s.Op == ast.Equal || s.Kind == ast.All && s.Op == ast.NotEqual) {
		return c.anyElement(s)
	}
	if c.pending == nil {
		return c.answered(s)
	}
	r, err := c.within(c.enclosing(), s.Query)
	if err != nil {
		return nil, err
	}
	switch s.Kind {
	case ast.Exists:
		return c.exists(relation{node: r.node}, func([]*expr.Expr) (*expr.Expr, error) { return expr.AllOf(), nil })
	case ast.Scalar:
		if len(r.cols) != 1 {
			return nil, ast.Errorf(s.Pos, "a subquery used as a value must have one column, not %d", len(r.cols))
		}
		return c.scalar(r)
	case ast.Any:
		return c.anyRow(s, s.Op, r, onlyTruth)
	}
	opposite := map[ast.Op]ast.Op{ast.Equal: ast.NotEqual, ast.NotEqual: ast.Equal, ast.Less: ast.GreaterEqual,
		ast.GreaterEqual: ast.Less, ast.Greater: ast.LessEqual, ast.LessEqual: ast.Greater}
	exception, err := c.anyRow(s, opposite[s.Op], r, false)
	if err != nil {
		return nil, err
	}
	return not(exception), nil
}

// joinOneRow joins an aggregate with no keys, and returns expressions over its columns as they read after the join.
func (c exprContext) joinOneRow(aggregate *logical.Aggregate, exprs ...*expr.Expr) ([]*expr.Expr, error) {
	var defs []logical.Def
	for _, call := range aggregate.Calls {
		value, err := decorrelate.ForNoRows(call)
		if err != nil {
			return nil, err
		}
		defs = append(defs, logical.Def{Col: call.Col, Expr: value})
	}
	if len(logical.Free(aggregate)) > 0 {
		for i, e := range exprs {
			exprs[i] = logical.Inline(e, defs)
		}
	}
	*c.pending = append(*c.pending,
		&decorrelate.Subquery{Kind: plan.Inner, Plan: aggregate, Cond: expr.AllOf(), OneRow: true})
	return exprs, c.step()
}

func keyless(n logical.Node) (*logical.Aggregate, bool) {
	aggregate, ok := n.(*logical.Aggregate)
	return aggregate, ok && len(aggregate.Keys) == 0
}

// joinSummary joins aggregates of a relation: count(*), and the named functions of an expression.
func (c exprContext) joinSummary(r relation, of *expr.Expr, names ...string) ([]*expr.Expr, error) {
	node := &logical.Aggregate{
		Over:  logical.Over{In: r.node},
		Calls: []logical.Call{{Col: c.ids.New(types.BigInt, "count(*)"), Name: "count"}},
	}
	for _, name := range names {
		call := plan.Call{Name: name, Params: []types.Type{of.Type}}
		node.Calls = append(node.Calls,
			logical.Call{
				Col: c.ids.New(call.Signature().Result, name+"("+of.String()+")"), Name: name, Args: []*expr.Expr{of},
			})
	}
	return c.joinOneRow(node, node.Output()...)
}

func (c exprContext) scalar(r relation) (*expr.Expr, error) {
	core, conditions, values := decorrelate.Peel(r.node, r.cols)
	null := expr.Const(types.NullOf(values[0].Type))
	if aggregate, ok := keyless(core); ok {
		read, err := c.joinOneRow(aggregate, expr.AllOf(conditions...), values[0])
		if err != nil {
			return nil, err
		}
		if read[0].IsTrue() {
			return read[1], nil
		}
		return choose(read[:1], []*expr.Expr{read[1], null})
	}
	read, err := c.joinSummary(r, r.cols[0], "min")
	if err != nil {
		return nil, err
	}
	several, err := compare(">", read[0], integer(1))
	if err != nil {
		return nil, err
	}
	fail := &expr.Expr{
		Op: expr.Fail, Type: null.Type,
		Name: "a subquery used as a value gave more than one row; add LIMIT 1, or an aggregate",
	}
	return choose([]*expr.Expr{several}, []*expr.Expr{fail, read[1]})
}

// rowTest makes a condition on the columns of a subquery.
type rowTest func(values []*expr.Expr) (*expr.Expr, error)

// exists returns whether some row of r passes a test.
func (c exprContext) exists(r relation, test rowTest) (*expr.Expr, error) {
	core, conditions, values := decorrelate.Peel(r.node, r.cols)
	passes, err := test(values)
	if err != nil {
		return nil, err
	}
	conditions = append(conditions, passes.Conjuncts()...)
	if aggregate, ok := keyless(core); ok {
		read, err := c.joinOneRow(aggregate, expr.AllOf(conditions...))
		if err != nil {
			return nil, err
		}
		return coalesce([]*expr.Expr{read[0], expr.AnyOf()})
	}
	own := logical.OutputOf(core)
	sub := &decorrelate.Subquery{Kind: plan.Mark, Mark: c.ids.New(types.Boolean, "found"),
		Plan: logical.Where(core, slices.DeleteFunc(slices.Clone(conditions), func(e *expr.Expr) bool {
			return !own.Covers(e)
		})...),
		Cond: expr.AllOf(slices.DeleteFunc(conditions, own.Covers)...)}
	if sub.Cond.IsTrue() && len(logical.Free(sub.Plan)) == 0 {
		sub.Plan = &logical.Limit{Over: logical.Over{In: sub.Plan}, Count: 1}
	}
	*c.pending = append(*c.pending, sub)
	return sub.Mark, c.step()
}

// answered returns the value of a subquery that has no rows to be joined to, and so was run before binding.
func (c exprContext) answered(s *ast.Subquery) (*expr.Expr, error) {
	switch answer, ok := c.catalog.Answer(s); {
	case !ok:
		return nil, unsupported(s.Pos, "a subquery in "+c.clause, "")
	case answer.Err != nil:
		return nil, answer.Err
	default:
		return expr.Const(answer.Rows[0][0]), nil
	}
}
