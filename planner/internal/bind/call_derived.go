package bind

import (
	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
)

// derivedAggregate returns a call of an aggregate in terms of other aggregates, which take its FILTER and its OVER.
// For a call that is not so defined it returns nil.
func derivedAggregate(call *ast.Call) ast.Expr {
	if len(call.Args) < 2 || call.Distinct || call.OrderBy != nil {
		return nil
	}
	pos, x, y := call.Pos, call.Args[0], call.Args[1]
	aggregate := func(name string, args ...ast.Expr) ast.Expr {
		other := *call
		other.Name, other.Args = name, args
		return &other
	}
	operation := func(op ast.Op, args ...ast.Expr) ast.Expr { return &ast.Operation{Pos: pos, Op: op, Args: args} }
	unlessNull := func(tested, value ast.Expr) ast.Expr {
		return &ast.Case{Pos: pos, Whens: []ast.When{{If: operation(ast.Not, operation(ast.IsNull, tested)), Then: value}}}
	}
	field := func(row ast.Expr, position int) ast.Expr {
		return operation(ast.Field, row, &ast.Literal{Pos: pos, Value: types.TextValue(types.PositionalName(position))})
	}
	switch extreme := extremeOf[call.Name]; {
	case len(call.Args) == 2 && (call.Name == "weighted_avg" || call.Name == "wavg"):
		return operation(ast.Divide, aggregate("sum", operation(ast.Multiply, x, y)), aggregate("sum", unlessNull(x, y)))
	case len(call.Args) == 2 && (call.Name == "arg_min_null" || call.Name == "arg_max_null"):
		return field(aggregate(call.Name[:len("arg_max")], operation(ast.Row, x, y), y), 0)
	case len(call.Args) == 3 && extreme != "":
		return field(aggregate(extreme, unlessNull(x, unlessNull(y, operation(ast.Row, y, x))), call.Args[2]), 1)
	}
	return nil
}

var extremeOf = map[string]string{
	"arg_min": "min", "argmin": "min", "min_by": "min", "arg_max": "max", "argmax": "max", "max_by": "max",
}
