package bind

import (
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// parameter returns what a name stands for in the lambdas around it, or nil.
func (c exprContext) parameter(column *ast.Column) *expr.Expr {
	for _, parameter := range slices.Backward(c.parameters) {
		if column.Table == "" && strings.EqualFold(parameter.name, column.Name) {
			return parameter.value
		}
	}
	return nil
}

// withLambda binds list_transform or list_filter. The columns that the body uses become arguments of the
// call, so the rest of the planner need not look inside it.
func (c exprContext) withLambda(call *ast.Call, f *function.Scalar) (*expr.Expr, error) {
	var lambda *ast.Lambda
	if len(call.Args) == 2 {
		lambda, _ = call.Args[1].(*ast.Lambda)
	}
	if lambda == nil || len(lambda.Parameters) > 2 {
		return nil, ast.Errorf(call.Pos, "%s is used as %s", call.Name, f.Usage)
	}
	array, err := c.array(&ast.Call{Pos: call.Pos, Name: call.Name, Args: call.Args[:1]})
	if err != nil {
		return nil, err
	}
	element, place := c.ids.New(array.Type.Elem(), lambda.Parameters[0].Text), c.ids.New(types.BigInt, "")
	body, err := c.lambdaBody(lambda, element, place)
	if err != nil {
		return nil, err
	}
	e := expr.Expr{Op: expr.Transform, Type: types.ArrayOf(body.Type), Name: lambda.Head()}
	if f.Name == "list_filter" {
		if body, err = asCondition(body); err != nil {
			return nil, at(lambda.Body.Position(), err)
		}
		e.Op, e.Type = expr.Filter, array.Type
	}
	return closeLambda(e, array, body, element, place), nil
}

// closeLambda returns a lambda's call for an array and a body, whose columns it renumbers as its own. The parameters are
// the element and its place, and in a reduction the value so far; that call already has its initial value in Args.
func closeLambda(call expr.Expr, array, body *expr.Expr, parameters ...*expr.Expr) *expr.Expr {
	positions := map[int]int{}
	for position, parameter := range parameters {
		positions[parameter.Column] = position
	}
	call.Args = append([]*expr.Expr{array}, call.Args...)
	body.EachColumn(func(ref *expr.Expr) {
		if _, known := positions[ref.Column]; !known {
			positions[ref.Column] = len(positions)
			call.Args = append(call.Args, ref)
		}
	})
	call.Body = body.Renumber(func(id int) int { return positions[id] })
	return expr.Simplify(&call)
}

// replaceInLambda is Replace for a lambda's call. It also replaces inside the body, which it first renumbers to the
// query's own columns.
func (b *binder) replaceInLambda(call *expr.Expr, with func(*expr.Expr) *expr.Expr) *expr.Expr {
	parameters := []*expr.Expr{b.ids.New(call.Args[0].Type.Elem(), ""), b.ids.New(types.BigInt, "")}
	replaced, captured := *call, call.Args[1:]
	replaced.Args = nil
	if call.Op == expr.Reduce {
		parameters = append(parameters, b.ids.New(call.Type, ""))
		replaced.Args, captured = []*expr.Expr{captured[0].Replace(with)}, captured[1:]
	}
	body := call.Body.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Op != expr.Column:
			return nil
		case e.Column < len(parameters):
			return expr.Ref(parameters[e.Column].Column, e.Type, e.Name)
		}
		return captured[e.Column-len(parameters)]
	})
	return closeLambda(replaced, call.Args[0].Replace(with), body.Replace(with), parameters...)
}

func (c exprContext) lambdaBody(lambda *ast.Lambda, element, place *expr.Expr) (body *expr.Expr, err error) {
	if err := checkLambda(lambda); err != nil {
		return nil, err
	}
	c.pending = nil // a subquery is computed for each row, and not for each element
	c.parameters = append(slices.Clip(c.parameters), scopeColumn{name: element.Name, value: element})
	if len(lambda.Parameters) > 1 {
		place.Name = lambda.Parameters[1].Text
		if c.speaksHive() {
			place, _ = expr.NewCall("-", place, integer(1)) // as subscripts count
		}
		c.parameters = append(c.parameters, scopeColumn{name: lambda.Parameters[1].Text, value: place})
	}
	if body, err = c.expr(lambda.Body); err == nil && body.IsRandom() {
		err = unsupported(lambda.Pos, "random in a lambda", "compute it in a subquery in FROM, or unnest the array")
	}
	return body, err
}

// checkLambda refuses what is computed for a row, and so could not see an element.
func checkLambda(lambda *ast.Lambda) (err error) {
	const instead = "unnest the array, and gather it again with array_agg"
	ast.Walk(lambda.Body, func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.Subquery:
			err = unsupported(e.Pos, "a subquery in a lambda", instead)
		case *ast.Call:
			if _, aggregates := aggregate.Lookup(e.Name); (aggregates || e.Over != nil || isExploder(e.Name)) &&
				usesParameter(e, lambda) {
				err = unsupported(e.Pos, e.Name+" of a lambda's parameter", instead)
			}
		}
		return err == nil
	})
	return err
}

func usesParameter(e ast.Expr, lambda *ast.Lambda) (used bool) {
	ast.Walk(e, func(e ast.Expr) bool {
		used = used || lambda.Binds(e)
		return !used
	})
	return used
}
