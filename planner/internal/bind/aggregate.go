package bind

import (
	"slices"

	"mrq/internal/aggregate"
	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/function"
	"mrq/internal/types"
	"mrq/planner/internal/logical"
)

// aggregate binds a call to the column that will hold its result. Equal calls share one.
func (c exprContext) aggregate(call *ast.Call, f *aggregate.Function) (*expr.Expr, error) {
	switch {
	case !c.mayAggregate && c.clause == "WHERE":
		return nil, ast.Errorf(call.Pos, "an aggregate cannot be used in WHERE; filter groups with HAVING")
	case !c.mayAggregate:
		return nil, ast.Errorf(call.Pos, "an aggregate cannot be used in %s", c.clause)
	}
	c.mayAggregate, c.mayExplode, c.prefersAliases, c.clause = false, false, false, "another aggregate"
	bound, err := c.aggregateCall(call, f)
	if err != nil {
		return nil, err
	}
	for _, other := range c.block.calls {
		if other.Name == bound.Name && other.Distinct == bound.Distinct && slices.EqualFunc(other.Args, bound.Args, expr.Equal) {
			return other.Col, nil
		}
	}
	c.block.calls = append(c.block.calls, bound)
	return bound.Col, nil
}

// aggregateCall binds a call's arguments in c, which says what they may hold, and converts them.
func (c exprContext) aggregateCall(call *ast.Call, f *aggregate.Function) (bound logical.Call, err error) {
	if call.Star && f.Name != "count" {
		return bound, ast.Errorf(call.Pos, "only count takes *; %s is used as %s", f.Name, f.Usage)
	}
	args, err := c.aggregateArgs(call, f)
	if err != nil {
		return bound, err
	}
	signature, err := aggregate.Resolve(f.Name, typesOf(args))
	for i := 0; err == nil && i < len(args); i++ {
		args[i], err = expr.NewCast(args[i], signature.Params[i], function.Strict)
	}
	if err == nil && call.Filter != nil {
		args, err = c.filtered(args, call.Filter)
	}
	distinct := call.Distinct && !f.IgnoresRepeats
	return logical.Call{Col: c.ids.New(signature.Result, ast.Format(call)), Name: f.Name, Args: args, Distinct: distinct}, err
}

func (c exprContext) aggregateArgs(call *ast.Call, f *aggregate.Function) ([]*expr.Expr, error) {
	if call.OrderBy != nil {
		return nil, unsupported(call.Pos, "ORDER BY in "+f.Name, "")
	}
	args, err := c.exprs(call.Args)
	if err == nil && f.Name == "count" && !call.Distinct && len(args) == 1 && args[0].Op == expr.Literal && !args[0].IsNull() {
		args = nil
	}
	return args, err
}

// filtered makes every argument NULL where a condition fails, since aggregates ignore such a row.
func (c exprContext) filtered(args []*expr.Expr, filter ast.Expr) ([]*expr.Expr, error) {
	condition, err := c.condition(filter)
	if len(args) == 0 {
		args = []*expr.Expr{expr.Const(types.BoolValue(true))}
	}
	for i := 0; err == nil && i < len(args); i++ {
		args[i], err = choose([]*expr.Expr{condition}, []*expr.Expr{args[i], expr.Const(types.NullOf(args[i].Type))})
	}
	return args, err
}

func typesOf(exprs []*expr.Expr) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}
