package bind

import (
	"slices"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/function"
	"mrq/internal/types"
)

// JSON is TEXT, so only the way that an argument is written can say that it is JSON already.
var jsonMakers = []string{"json", "to_json", "json_array", "json_object", "json_extract"}

func isJSON(e ast.Expr) bool {
	call, ok := e.(*ast.Call)
	if !ok {
		return false
	}
	f, ok := function.Lookup(call.Name)
	return ok && slices.Contains(jsonMakers, f.Name)
}

// jsonOf binds json_array and json_object, as a concatenation.
func (c exprContext) jsonOf(call *ast.Call, args []*expr.Expr, isObject bool) (*expr.Expr, error) {
	text := func(s string) *expr.Expr { return expr.Const(types.TextValue(s)) }
	open, shut := "[", "]"
	if isObject {
		if open, shut = "{", "}"; len(args)%2 != 0 {
			return nil, ast.Errorf(call.Pos, "%s takes a value for each key", call.Name)
		}
	}
	pieces := []*expr.Expr{text(open)}
	for i, arg := range args {
		var err error
		otherwise, separator := text("null"), ","
		switch {
		case isObject && i%2 == 0:
			otherwise = &expr.Expr{Op: expr.Fail, Type: types.Text, Name: "a key of " + call.Name + " cannot be NULL"}
			arg, err = c.expand(call.Name, "to_json(CAST(a AS TEXT))", args[i:i+1])
		case arg.Type != types.Text || !isJSON(call.Args[i]):
			arg, err = expr.NewCall("to_json", arg)
		}
		if err == nil {
			arg, err = coalesce([]*expr.Expr{arg, otherwise})
		}
		if err != nil {
			return nil, err
		}
		if isObject && i%2 == 1 {
			separator = ":"
		}
		if i > 0 {
			pieces = append(pieces, text(separator))
		}
		pieces = append(pieces, arg)
	}
	return expr.NewCall("concat", append(pieces, text(shut))...)
}
