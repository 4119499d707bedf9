package bind

import (
	"cmp"
	"maps"
	"slices"

	"mrq/internal/aggregate"
	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/function"
	"mrq/internal/suggest"
	"mrq/internal/types"
	"mrq/planner/internal/logical"
)

// form is a function that evaluates its arguments lazily, and so is built as an expression.
type form struct {
	least, most int
	usage       string
	build       func(args []*expr.Expr) (*expr.Expr, error)
}

var forms = map[string]form{
	"coalesce": {1, largestExpr, "coalesce(x, ...)", coalesce},
	"ifnull":   {2, 2, "ifnull(x, otherwise)", coalesce},
	"nvl":      {2, 2, "nvl(x, otherwise)", coalesce},
	"if": {3, 3, "if(condition, x, otherwise)", func(args []*expr.Expr) (*expr.Expr, error) {
		return choose(args[:1], args[1:])
	}},
	"nullif": {2, 2, "nullif(x, y)", func(args []*expr.Expr) (*expr.Expr, error) {
		equal, err := compare("=", args[0], args[1])
		if err = cmp.Or(err, checkRepeatable(args[0], 2)); err != nil {
			return nil, err
		}
		return choose([]*expr.Expr{equal}, []*expr.Expr{expr.Const(types.NullOf(args[0].Type)), args[0]})
	}},
	"typeof": {1, 1, "typeof(x)", func(args []*expr.Expr) (*expr.Expr, error) {
		return expr.Const(types.TextValue(args[0].Type.String())), nil
	}},
}

func (c exprContext) call(call *ast.Call) (*expr.Expr, error) {
	if call.Over != nil {
		return nil, unsupported(call.Pos, "a window function", "")
	}
	if f, ok := aggregate.Lookup(call.Name); ok {
		return c.aggregate(call, f)
	}
	form, isForm := forms[call.Name]
	if _, ok := function.Lookup(call.Name); !ok && !isForm && !isExploder(call.Name) {
		names := slices.Concat(aggregate.Names(), function.Names(), slices.Sorted(maps.Keys(forms)), []string{"unnest"})
		return nil, ast.Errorf(call.Pos, "unknown function %s%s", call.Name, suggest.Hint(call.Name, names))
	}
	if call.Star || call.Distinct || call.Filter != nil || call.OrderBy != nil || call.IgnoreNulls {
		return nil, ast.Errorf(call.Pos, "%s is not an aggregate, so it takes no *, DISTINCT, FILTER, ORDER BY or IGNORE NULLS", call.Name)
	}
	if isExploder(call.Name) {
		return c.explode(call)
	}
	args, err := c.exprs(call.Args)
	switch {
	case err != nil:
		return nil, err
	case !isForm:
		return expr.NewCall(call.Name, args...)
	case len(args) < form.least || len(args) > form.most:
		return nil, ast.Errorf(call.Pos, "%s is used as %s", call.Name, form.usage)
	}
	return form.build(args)
}

// array binds the argument of unnest or explode.
func (c exprContext) array(call *ast.Call) (*expr.Expr, error) {
	if len(call.Args) != 1 {
		return nil, ast.Errorf(call.Pos, "%s takes one array", call.Name)
	}
	array, err := c.expr(call.Args[0])
	switch {
	case err != nil:
		return nil, err
	case array.Type == types.Null:
		return expr.Const(types.NullOf(types.ArrayOf(types.Null))), nil
	case array.Type.Kind != types.KindArray:
		return nil, ast.Errorf(call.Pos, "%s takes an array, not %s; string_split makes one of text", call.Name, array.Type)
	}
	return array, nil
}

func (c exprContext) explode(call *ast.Call) (*expr.Expr, error) {
	if call.Name != "unnest" && call.Name != "explode" {
		return nil, unsupported(call.Pos, call.Name+" in a select list", "use it with LATERAL VIEW")
	}
	if !c.mayExplode {
		return nil, ast.Errorf(call.Pos, "%s cannot be used in %s; put it in a subquery's select list", call.Name, c.clause)
	}
	c.mayExplode, c.clause = false, "the argument of "+call.Name
	array, err := c.array(call)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(c.block.arrays, func(def logical.Def) bool { return expr.Equal(def.Expr, array) })
	if i < 0 {
		i = len(c.block.arrays)
		c.block.arrays = append(c.block.arrays, logical.Def{Col: c.ids.New(array.Type.Elem(), ast.Format(call)), Expr: array})
	}
	return c.block.arrays[i].Col, nil
}
