package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// call binds a call that has no OVER.
func (c exprContext) call(call *ast.Call) (*expr.Expr, error) {
	if f, ok := aggregate.Lookup(call.Name); ok {
		return c.aggregate(call, f)
	}
	f, known := function.Lookup(call.Name)
	switch {
	case isInterval(call):
		return c.intervalValue(call)
	case !known && !isExploder(call.Name):
		return nil, unknownFunction(call)
	case !isPlainCall(call):
		return nil, ast.Errorf(call.Pos,
			"%s is not an aggregate, so it takes no *, DISTINCT, FILTER, ORDER BY or IGNORE NULLS", call.Name)
	case isExploder(call.Name) && c.arguments == nil: // in a definition, it gives its array
		return c.explode(call)
	}
	if e, err := c.specialSyntax(call, f); e != nil || err != nil {
		return e, err
	}
	args, err := c.callArgs(call, f)
	if err != nil {
		return nil, err
	}
	if e, err := c.specialCall(call, f, args); e != nil || err != nil {
		return e, err
	}
	if !c.takesJSON(f, args) {
		if err := checkNotObject(call, args); err != nil {
			return nil, err
		}
		args = jsonAsText(args...)
	}
	if args, err = c.datesFromText(f, args); err != nil {
		return nil, err
	}
	if !c.speaksHive() {
		return c.function(f, args)
	}
	e, err := c.hiveFunction(call.Name, f, args)
	if err != nil {
		return nil, err
	}
	return c.declareCall(f.Name, args, e), nil
}

func (c exprContext) callArgs(call *ast.Call, f *function.Scalar) ([]*expr.Expr, error) {
	takesBytes := f.TakesBytes || f.Name == "length" && c.speaksHive()
	if !takesBytes || len(call.Args) == 0 {
		return c.exprs(call.Args)
	}
	first, err := c.wantingBytes(call.Args[0])
	if err != nil {
		return nil, err
	}
	rest, err := c.exprs(call.Args[1:])
	return slices.Insert(rest, 0, first), err
}

// isPlainCall reports whether a call has none of the clauses of an aggregate or a window function.
func isPlainCall(call *ast.Call) bool {
	return !call.Star && !call.Distinct && call.Filter == nil && call.OrderBy == nil && !call.IgnoreNulls &&
		call.Over == nil
}

// function calls a function of the registry, whether the binder builds it, SQL defines it or it has a kernel.
func (c exprContext) function(f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	if e, err := c.builtByBinder(f, args); e != nil || err != nil {
		return e, err
	}
	if e, err := c.zonedCall(f, args); e != nil || err != nil {
		return e, err
	}
	return c.registered(f, args)
}

// registered calls a function as the registry alone defines it.
func (c exprContext) registered(f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	if definition := f.Expansions[len(args)]; definition != "" {
		e, err := c.expand(f.Name, definition, args)
		// The definition's own functions and operators mean nothing to whoever wrote the call.
		if mismatch, ok := errors.AsType[*types.MismatchError](err); ok && mismatch.Given != nil && c.arguments == nil {
			err = types.Mismatch(f.Name, f.Usage, expr.Types(args))
		}
		return e, err
	}
	args = c.coerced(args, func(args []*expr.Expr) bool {
		_, err := f.Resolve(expr.Describe(args))
		return err == nil
	})
	if long := longArray(f, args); long != nil {
		return long, nil
	}
	e, err := expr.NewCall(f.Name, args...)
	if err != nil && wantsText(f, args) {
		message := fmt.Sprintf("takes TEXT, and %s is %s; write %[1]s::TEXT", args[0], args[0].Type)
		return nil, &types.MismatchError{Function: f.Name, Message: message}
	}
	return e, err
}

// longArray returns a call of literals as it is if it gives a very long array, and otherwise nil.
// Folded into a literal, the array would take ten times the memory, and be a part of the plan.
func longArray(f *function.Scalar, args []*expr.Expr) *expr.Expr {
	const longestFolded = 100_000
	if len(args) > longestFolded || slices.ContainsFunc(args, func(arg *expr.Expr) bool {
		return arg.Op != expr.Literal
	}) {
		return nil
	}
	signature, err := f.Resolve(expr.Describe(args))
	if err != nil || signature.Result.Kind != types.KindArray || !slices.Equal(signature.Params, expr.Types(args)) {
		return nil
	}
	call := &expr.Expr{Op: expr.Call, Type: signature.Result, Name: f.Name, Overload: signature.Overload, Args: args}
	evaluator, err := expr.Compile(call)
	if err != nil {
		return nil
	}
	if array, err := evaluator.Eval(&vector.Batch{Rows: 1}, nil); err != nil || array.Spans[0].Len() <= longestFolded {
		return nil
	}
	return call
}

// expand binds a definition in SQL, in which a, b, c and so on stand for the arguments.
func (c exprContext) expand(name, definition string, args []*expr.Expr) (*expr.Expr, error) {
	tree, err := c.catalog.Definition(definition)
	if err != nil {
		return nil, fmt.Errorf("internal error in the definition of %s: %s", name, err.Error())
	}
	outermost := c.arguments == nil
	c.arguments, c.parameters = make([]argument, len(args)), nil
	for i, arg := range args {
		c.arguments[i].value = arg
	}
	e, err := c.expr(tree)
	// The position of an error would be in the definition, which the user can't see.
	if placed, ok := errors.AsType[*ast.Error](err); ok && outermost {
		return nil, types.Mismatchf(placed.Mismatched, "in %s: %s", strings.ToLower(name), placed.Message)
	}
	return e, err
}

// argument is an argument of a function that is defined in SQL.
type argument struct {
	value *expr.Expr
	used  bool
}

func (c exprContext) argument(name string) (*expr.Expr, error) {
	return c.use(&c.arguments[name[0]-'a'])
}

// use returns the value of an argument, and pays for each copy of it but the first.
func (c exprContext) use(arg *argument) (*expr.Expr, error) {
	if arg.used {
		return arg.value, c.repeat(arg.value, 1)
	}
	arg.used = true
	return arg.value, nil
}
