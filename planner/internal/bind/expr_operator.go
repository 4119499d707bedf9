package bind

import (
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// operatorFunctions names the function behind an operator, where that is not its own spelling.
var operatorFunctions = map[ast.Op]string{
	ast.NotDistinct: "<=>", ast.IsNull: "isnull", ast.Subscript: "element_at",
	ast.Struct: "named_struct", ast.Row: "struct",
}

func (c exprContext) operation(o *ast.Operation) (*expr.Expr, error) {
	if o.Op == ast.And || o.Op == ast.Or || o.Op == ast.Not || o.Op == ast.Is {
		return c.logic(o)
	}
	if o.Op == ast.Named {
		return nil, ast.Errorf(o.Pos, "only a macro, a function that reads files, unnest and struct_pack take named arguments")
	}
	if o.Op == ast.Among {
		c.pivotFilters = o.Args[1:]
		return c.expr(o.Args[0])
	}
	if comparesRows(o) {
		return c.onRows(o)
	}
	if slices.ContainsFunc(o.Args, isInterval) && o.Op != ast.Struct && o.Op != ast.Row {
		return c.withInterval(o)
	}
	args, err := c.exprs(o.Args)
	if err != nil {
		return nil, err
	}
	return c.apply(o, args)
}

func isComparison(op ast.Op) bool {
	return slices.Contains([]ast.Op{ast.Equal, ast.NotEqual, ast.Less, ast.LessEqual, ast.Greater, ast.GreaterEqual},
		op)
}

// apply builds an operation whose operands have been bound.
func (c exprContext) apply(o *ast.Operation, args []*expr.Expr) (*expr.Expr, error) {
	switch o.Op {
	case ast.Field:
		return c.fieldOf(o.Args[1].Position(), args[0], args[1].Value.Text)
	case ast.Subscript:
		if e, err := c.subscript(o.Pos, args[0], args[1]); e != nil || err != nil {
			return e, err
		}
	case ast.Struct:
		if len(args) == 0 {
			return nil, types.CheckFields(nil)
		}
	case ast.Array, ast.Row:
	default:
		if err := checkQuoted(o, args); err != nil {
			return nil, err
		}
		args = jsonAsText(args...)
	}
	if e, err := c.defaultPartitionTest(o, args); e != nil || err != nil {
		return e, err
	}
	if c.hive {
		if e, err := c.hiveOperation(o, args); e != nil || err != nil {
			return e, err
		}
	}
	switch {
	case isComparison(o.Op):
		return c.compare(string(o.Op), args[0], args[1])
	case o.Op == ast.NotDistinct && c.hive:
		return c.compare("<=>", args[0], args[1])
	case o.Op == ast.Between:
		return c.between(args[0], args[1], args[2])
	case o.Op == ast.In:
		return c.in(args[0], args[1:])
	case o.Op == ast.Array && !c.hive:
		// This refusal names no function, and so suits the arrays that UNPIVOT makes too.
		if _, _, err := unify(args); err != nil {
			return nil, err
		}
	}
	name, ok := operatorFunctions[o.Op]
	if !ok {
		name = strings.ToLower(string(o.Op))
	}
	f, ok := function.Lookup(name)
	if !ok {
		return nil, unsupported(o.Pos, "the operator "+string(o.Op), "")
	}
	if !c.speaksHive() {
		return c.function(f, args)
	}
	if err := c.convertArguments(f, args); err != nil {
		return nil, err
	}
	e, err := c.function(f, args)
	if err != nil {
		return nil, err
	}
	return c.declareCall(f.Name, args, e), nil
}

func (c exprContext) logic(o *ast.Operation) (_ *expr.Expr, err error) {
	conditions := make([]*expr.Expr, len(o.Args))
	for i, arg := range o.Args {
		if conditions[i], err = c.condition(arg); err != nil {
			return nil, err
		}
	}
	switch o.Op {
	case ast.And:
		return expr.AllOf(conditions...), nil
	case ast.Is:
		return expr.NewCall("<=>", conditions...)
	case ast.Or:
		// After grouping, a part of the OR may have to be recognized as a key.
		if c.clause == "WHERE" {
			conditions = withLookups(conditions)
		}
		return expr.AnyOf(conditions...), nil
	}
	return expr.NewCall("not", conditions...)
}

func (b *binder) between(value, low, high *expr.Expr) (*expr.Expr, error) {
	if err := b.repeat(value, 1); err != nil {
		return nil, err
	}
	above, err := b.compare(">=", value, low)
	if err != nil {
		return nil, err
	}
	below, err := b.compare("<=", value, high)
	if err != nil {
		return nil, err
	}
	return expr.AllOf(above, below), nil
}
