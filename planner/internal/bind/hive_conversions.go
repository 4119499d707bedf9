package bind

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// hiveOperation binds the operators that mean something else in Hive. For others it returns nil,
// having perhaps converted the operands in place.
func (c exprContext) hiveOperation(o *ast.Operation, args []*expr.Expr) (*expr.Expr, error) {
	switch op := o.Op; {
	case isComparison(op) || op == ast.NotDistinct:
		c.trimPadding(o, args)
	case op == ast.Subscript && c.speaksHive():
		return c.expand("a subscript", "a[if(b >= 0, b + 1, NULL)]", args)
	case isArithmetic(op) && c.speaksHive():
		return c.hiveArithmetic(op, args)
	case op == ast.In && c.speaksHive():
		copy(args, c.hiveMembers(args))
	}
	return nil, nil
}

// hiveCast is a CAST that the query wrote, to a type that may have a width.
func (c exprContext) hiveCast(value *expr.Expr, to types.Type, width types.Width) (*expr.Expr, error) {
	if value.Type == types.Date && (to.IsNumber() || to == types.Boolean) {
		c.notes = append(c.notes, "a CAST of a DATE to "+to.String()+" is always NULL, as in Hive")
		value = expr.Const(types.NullOf(to))
	}
	e, err := c.convert(value, to)
	switch {
	case err != nil:
		return nil, err
	case to == types.BigInt:
		return c.declareAs(e, integerOf(width)), nil
	case to.Kind == types.KindDecimal:
		return c.declareAs(e, to), nil
	case to.IsNested():
		return c.withWidths(e, width)
	case to != types.Text || width.Chars == 0:
		return e, nil
	}
	cut := "left(a, b)"
	if width.Padded {
		cut = "rtrim(left(a, b), ' ')"
	}
	e, err = c.expand("CAST", cut, []*expr.Expr{e, integer(int64(width.Chars))})
	if err != nil {
		return nil, err
	}
	return c.declareWidth(e, width), nil
}

// convert is CAST. Hive's gives NULL for what it can't convert, and cuts off a fraction.
func (c exprContext) convert(e *expr.Expr, to types.Type) (*expr.Expr, error) {
	switch {
	case !c.hive:
		return expr.NewCast(e, to, function.Strict)
	case e.Type == types.Timestamp && to == types.BigInt:
		return c.expand("CAST", "unix_timestamp(a)", []*expr.Expr{e})
	case e.Type == types.Timestamp && to.IsFloating():
		seconds, err := c.expand("CAST", c.byZone("epoch(a)", "epoch(CAST(a AS TIMESTAMPTZ))"), []*expr.Expr{e})
		if err != nil {
			return nil, err
		}
		return c.convert(seconds, to)
	case to == types.Timestamp && (e.Type.IsFloating() || isDecimal(e)):
		return c.expand("CAST", "CAST(to_timestamp(CAST(a AS DOUBLE)) AS TIMESTAMP)", []*expr.Expr{e})
	case to == types.Timestamp && (e.Type == types.BigInt || e.Type == types.Boolean):
		const inUTC = "epoch_ms(CAST(a AS BIGINT))"
		return c.expand("CAST", c.byZone(inUTC, "CAST(timezone('UTC', "+inUTC+") AS TIMESTAMP)"), []*expr.Expr{e})
	case e.Type == types.Timestamp && to == types.Boolean:
		return c.expand("CAST", "epoch_us(a) <> 0", []*expr.Expr{e})
	case e.Type == types.Text && to == types.Boolean:
		return c.expand("CAST", "lower(a) NOT IN ('', 'false', 'off', 'no', '0')", []*expr.Expr{e})
	}
	return expr.NewCast(e, to, function.Hive)
}

// coerced converts, as Hive would, the fewest arguments that let a function take them: text to a
// number or a time, anything to text, and a fraction to an integer.
func (c exprContext) coerced(args []*expr.Expr, takes func([]*expr.Expr) bool) []*expr.Expr {
	const mostArguments, mostConversions = 6, 3
	if !c.hive || len(args) > mostArguments {
		return args
	}
	trial := slices.Clone(args)
	var search func(from, conversions int) bool
	search = func(from, conversions int) bool {
		if conversions == 0 {
			return takes(trial)
		}
		for i := from; i < len(args); i++ {
			for _, t := range coercionsOf(args[i].Type) {
				if converted, err := expr.NewCast(args[i], t, function.Hive); err == nil {
					trial[i] = converted
					if search(i+1, conversions-1) {
						return true
					}
				}
			}
			trial[i] = args[i]
		}
		return false
	}
	for conversions := range mostConversions + 1 {
		if search(0, conversions) {
			return trial
		}
	}
	return args
}

func coercionsOf(t types.Type) []types.Type {
	switch {
	case t == types.Text || t.Kind == types.KindJSON:
		return []types.Type{types.Double, types.Timestamp, types.BigInt}
	case t.IsNested() || t == types.Null:
		return nil
	case t.Kind == types.KindDecimal && t.Scale == 0:
		return []types.Type{types.BigInt, types.Text}
	case t.IsNumber() && t != types.BigInt:
		return []types.Type{types.Text, types.BigInt}
	}
	return []types.Type{types.Text}
}

// alternatives makes text of the branches of a CASE, coalesce or UNION if one is text, as Hive does.
func (c exprContext) alternatives(values []*expr.Expr) []*expr.Expr {
	if !c.hive {
		return values
	}
	if !slices.Contains(expr.Types(values), types.Text) {
		return withFloats(roundToFit(values))
	}
	values = slices.Clone(values)
	for i, value := range values {
		if text, err := c.convert(value, types.Text); err == nil && value.Type.Kind != types.KindArray {
			values[i] = text
		}
	}
	return values
}

// withFloats makes FLOATs of the exact numbers beside a FLOAT, as Hive does. The standard dialect makes DOUBLEs of all.
func withFloats(values []*expr.Expr) []*expr.Expr {
	t, ok := function.UnifyToFloat(expr.Describe(values))
	if !ok || t.Innermost() != types.Float {
		return values
	}
	values = slices.Clone(values)
	for i, value := range values {
		if converted, err := expr.NewCast(value, t, function.Strict); err == nil {
			values[i] = converted
		}
	}
	return values
}

func meetAsFloats(values []*expr.Expr) bool {
	t, ok := function.UnifyToFloat(expr.Describe(values))
	return ok && t == types.Float
}
