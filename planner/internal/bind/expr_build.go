package bind

import (
	"fmt"
	"slices"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// This file builds expressions from operands that are bound already.

func integer(n int64) *expr.Expr { return expr.Const(types.IntValue(n)) }

// not negates a BOOLEAN.
func not(condition *expr.Expr) *expr.Expr {
	negated, _ := expr.NewCall("not", condition)
	return negated
}

// anyNull is whether any of the values is NULL.
func anyNull(values ...*expr.Expr) *expr.Expr {
	tests := make([]*expr.Expr, len(values))
	for i, value := range values {
		tests[i], _ = expr.NewCall("isnull", value) // which takes any type
	}
	return expr.AnyOf(tests...)
}

func compare(op string, x, y *expr.Expr) (*expr.Expr, error) {
	pair := jsonAsText(x, y)
	x, y = pair[0], pair[1]
	e, err := expr.NewCall(op, midnightAsDate(y, x), midnightAsDate(x, y))
	if err != nil && x.Type.HasDate() && y.Op == expr.Literal && y.Type.IsNumber() {
		return nil, fmt.Errorf("cannot compare %s with %s; a date goes in quotes, as in '2025-01-31'", x.Type, y.Type)
	} else if err != nil {
		return nil, types.Mismatchf(expr.Types(pair), "cannot compare %s with %s; CAST converts a value", x.Type,
			y.Type)
	}
	return e, nil
}

// midnightAsDate makes a DATE of a literal midnight that is compared with a DATE, which then needs no cast.
func midnightAsDate(other, e *expr.Expr) *expr.Expr {
	if other.Type != types.Date || e.Type != types.Timestamp || e.Op != expr.Literal || e.IsNull() ||
		e.Value.Int%lexical.MicrosPerDay != 0 {
		return e
	}
	return expr.Const(types.Value{Type: types.Date, Int: lexical.DayOf(e.Value.Int)})
}

// choose builds a CASE. There is one more value than conditions.
func choose(conditions, values []*expr.Expr) (*expr.Expr, error) {
	values, t, err := unify(values)
	if err != nil {
		return nil, err
	}
	e := &expr.Expr{Op: expr.Case, Type: t}
	for i, condition := range conditions {
		if condition, err = asCondition(condition); err != nil {
			return nil, err
		}
		e.Args = append(e.Args, condition, values[i])
	}
	e.Args = append(e.Args, values[len(conditions)])
	return expr.Simplify(e), nil
}

func coalesce(values []*expr.Expr) (*expr.Expr, error) {
	values, t, err := unify(values)
	if err != nil {
		return nil, err
	}
	return expr.Simplify(&expr.Expr{Op: expr.Coalesce, Type: t, Args: values}), nil
}

// unify converts alternatives to one type.
func unify(values []*expr.Expr) (converted []*expr.Expr, t types.Type, err error) {
	described := expr.Describe(values)
	t, ok := function.Unify(described)
	if !ok {
		var kinds []string
		for _, value := range values {
			if name := value.Type.String(); value.Type != types.Null && !slices.Contains(kinds, name) {
				kinds = append(kinds, name)
			}
		}
		return nil, t, types.Mismatchf(expr.Types(values), "values of types %s cannot be mixed; CAST them to one",
			shortList(kinds))
	}
	converted = make([]*expr.Expr, len(values))
	for i, value := range values {
		if converted[i], err = expr.NewCast(value, t, function.Strict); err != nil {
			return nil, t, err
		}
	}
	return converted, t, nil
}

// unifyOrText is unify, but where some of the values serve as text and they don't mix, all become text.
func unifyOrText(values []*expr.Expr) (converted []*expr.Expr, t types.Type, err error) {
	servesAsText := func(value *expr.Expr) bool { return value.Type.AsText() == types.Text }
	if converted, t, err = unify(values); err == nil || !slices.ContainsFunc(values, servesAsText) {
		return converted, t, err
	}
	converted = make([]*expr.Expr, len(values))
	for i, value := range values {
		if converted[i], err = expr.NewCast(value, types.Text, function.Strict); err != nil {
			return nil, t, err
		}
	}
	return converted, types.Text, nil
}
