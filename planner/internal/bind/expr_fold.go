package bind

import (
	"cmp"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// This file binds the calls that make one value of an array's elements.

// reduce binds list_reduce. The value so far has the type that the elements and the initial value share, or if they
// have none, that of the initial value.
func (c exprContext) reduce(call *ast.Call, f *function.Scalar) (*expr.Expr, error) {
	var lambda *ast.Lambda
	if len(call.Args) == 2 || len(call.Args) == 3 {
		lambda, _ = call.Args[1].(*ast.Lambda)
	}
	if lambda == nil || len(lambda.Parameters) < 2 {
		return nil, ast.Errorf(call.Pos, "%s is used as %s", call.Name, f.Usage)
	}
	array, err := c.array(&ast.Call{Pos: call.Pos, Name: call.Name, Args: call.Args[:1]})
	if err != nil {
		return nil, err
	}
	element, place := c.ids.New(array.Type.Elem(), lambda.Parameters[1].Text), c.ids.New(types.BigInt, "")
	var initial *expr.Expr
	counted := place
	if len(call.Args) == 3 {
		initial, err = c.initialValue(call.Args[2], element)
	} else {
		initial, array, err = c.firstAndRest(call, array)
		counted, _ = expr.NewCall("+", place, integer(1))
	}
	if err == nil {
		initial, err = c.convert(initial, initial.Type.WithMonths())
	}
	if err != nil {
		return nil, err
	}
	soFar := c.ids.New(initial.Type, lambda.Parameters[0].Text)
	c.parameters = append(slices.Clip(c.parameters), scopeColumn{name: soFar.Name, value: soFar})
	if len(lambda.Parameters) > 2 {
		place.Name = lambda.Parameters[2].Text
		c.parameters = append(c.parameters, scopeColumn{name: place.Name, value: counted})
	}
	// The element is all that is left for lambdaBody to name.
	ofElement := *lambda
	ofElement.Parameters = lambda.Parameters[1:2]
	body, err := c.lambdaBody(&ofElement, element, place)
	if err = cmp.Or(checkLambda(lambda), err); err != nil {
		return nil, err
	}
	if body, err = c.convert(body, soFar.Type); err != nil {
		return nil, at(lambda.Body.Position(), err)
	}
	e := expr.Expr{Op: expr.Reduce, Type: soFar.Type, Name: lambda.Head(), Args: []*expr.Expr{initial}}
	return closeLambda(e, array, body, element, place, soFar), nil
}

func (c exprContext) initialValue(given ast.Expr, element *expr.Expr) (*expr.Expr, error) {
	initial, err := c.expr(given)
	if err != nil {
		return nil, err
	}
	if common, ok := types.Common(initial.Type, element.Type); ok {
		return c.convert(initial, common)
	}
	return initial, nil
}

// firstAndRest divides an array for a reduction that begins with its first element.
func (c exprContext) firstAndRest(call *ast.Call, array *expr.Expr) (first, rest *expr.Expr, err error) {
	arg := []*expr.Expr{array}
	isEmpty, emptyErr := c.expand(call.Name, "size(a) = 0", arg)
	first, firstErr := c.expand(call.Name, "a[1]", arg)
	rest, restErr := c.expand(call.Name, "array_pop_front(a)", arg)
	if err := cmp.Or(emptyErr, firstErr, restErr, c.repeat(array, 2)); err != nil {
		return nil, nil, err
	}
	refusal := &expr.Expr{Op: expr.Fail, Type: first.Type, Name: call.Name + " of an empty array needs an initial value"}
	first, err = choose([]*expr.Expr{isEmpty}, []*expr.Expr{refusal, first})
	return first, rest, err
}

// listAggregate binds the aggregate's call as if an element were a column, and makes an array of each argument.
func (c exprContext) listAggregate(call *ast.Call, f *function.Scalar) (*expr.Expr, error) {
	if len(call.Args) < 2 {
		return nil, ast.Errorf(call.Pos, "%s is used as %s", call.Name, f.Usage)
	}
	array, arrayErr := c.array(&ast.Call{Pos: call.Pos, Name: call.Name, Args: call.Args[:1]})
	name, err := c.expr(call.Args[1])
	if err = cmp.Or(arrayErr, err); err != nil {
		return nil, err
	}
	var named *aggregate.Function
	if name.Op == expr.Literal && name.Type == types.Text {
		named, _ = aggregate.Lookup(name.Value.Text)
	}
	if named == nil {
		return nil, ast.Errorf(call.Args[1].Position(), "%s is not the name of an aggregate, in quotes", name)
	}
	const parameter = "list element" // which no name in the other arguments can be mistaken for
	element, place := c.ids.New(array.Type.Elem(), "x"), c.ids.New(types.BigInt, "")
	c.parameters = append(slices.Clip(c.parameters), scopeColumn{name: parameter, value: element})
	// As over a window, the values come in their own order.
	inner := &ast.Call{Pos: call.Pos, Name: named.Name, Over: &ast.Window{},
		Args: append([]ast.Expr{&ast.Column{Pos: call.Pos, Name: parameter}}, call.Args[2:]...)}
	bound, err := c.aggregateCall(inner, named)
	if err = cmp.Or(err, c.repeat(array, len(bound.Args))); err != nil {
		return nil, err
	}
	args := []*expr.Expr{expr.Const(types.TextValue(bound.Name))}
	for _, arg := range bound.Args {
		each := array
		if !expr.Equal(arg, element) {
			transform := expr.Expr{Op: expr.Transform, Type: types.ArrayOf(arg.Type), Name: element.Name}
			each = closeLambda(transform, array, arg, element, place)
		}
		args = append(args, each)
	}
	return expr.NewCall(function.ListAggregate, args...)
}
