package bind

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
)

// This file settles the forms of Hive's that the parser can't, since they depend on types, columns or functions.

// withNullTreatment reads last_value(x, true) as last_value(x IGNORE NULLS), and so for its kin.
func withNullTreatment(call *ast.Call) (*ast.Call, error) {
	if len(call.Args) != 2 || !slices.Contains([]string{"first_value", "last_value", "first", "last"}, call.Name) {
		return call, nil
	}
	flag, ok := call.Args[1].(*ast.Literal)
	if !ok || flag.Value.Type != types.Boolean {
		return nil, ast.Errorf(call.Args[1].Position(),
			"the second argument of %s is TRUE, to pass over NULLs, or FALSE", call.Name)
	}
	plain := *call
	plain.Args, plain.IgnoreNulls = call.Args[:1], call.IgnoreNulls || flag.Value.Int != 0
	return &plain, nil
}

// withStarArgument reads the * of hash(*) as an argument, which stands for all the columns.
func (c exprContext) withStarArgument(call *ast.Call) *ast.Call {
	if !call.Star || !c.hive {
		return call
	}
	if _, isAggregate := aggregate.Lookup(call.Name); isAggregate {
		return call
	}
	plain := *call
	plain.Star, plain.Args = false, []ast.Expr{&ast.Star{Pos: call.Pos}}
	return &plain
}

// appendStarred appends the values that a * among the arguments of a call stands for.
func (c exprContext) appendStarred(args []*expr.Expr, star *ast.Star) ([]*expr.Expr, error) {
	items, err := c.block.starred(star, c)
	for _, it := range items {
		args = append(args, it.value)
	}
	return args, err
}

// withUnitAsAlias reads the item n + 1 days as a sum that is named days, unless n is a date or an interval.
func (c exprContext) withUnitAsAlias(item ast.Item) ast.Item {
	o, ok := item.Expr.(*ast.Operation)
	if !ok || len(o.Args) == 0 || item.Alias.Text != "" {
		return item
	}
	last := len(o.Args) - 1
	end := ast.Item{Expr: o.Args[last]}
	switch written, isInterval := end.Expr.(*ast.Interval); {
	case !isInterval:
		end = c.withUnitAsAlias(end)
	case written.AsAlias == nil:
	case last > 0 && c.isTimeOrInterval(o.Args[0]):
		end.Alias = written.AsAlias.Alias
	default:
		end = *written.AsAlias
	}
	if end.Alias.Text == "" {
		return item
	}
	args := append(slices.Clone(o.Args[:last]), end.Expr)
	return ast.Item{Expr: &ast.Operation{Pos: o.Pos, Op: o.Op, Args: args}, Alias: end.Alias}
}

func (c exprContext) isTimeOrInterval(e ast.Expr) bool {
	if isInterval(e) {
		return true
	}
	value, err := c.expr(e)
	return err == nil && value.Type.IsTemporal()
}
