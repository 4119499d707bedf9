package bind

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/limit"
	"mrq/planner/internal/logical"
)

// macroCall is one call of a macro, while its body is being bound. The arguments were bound where they were written,
// so no name in the body can be taken for one in them.
type macroCall struct {
	*ast.Macro
	form      *ast.MacroForm
	arguments []argument
	depth     int // the calls of macros that it is inside
}

// CheckMacro returns what is wrong with the body of a macro, whatever its arguments. That is little, unless it is
// one of Hive's, whose types are all known.
func CheckMacro(ctx context.Context, macro *ast.Macro, catalog Catalog) error {
	if isSyntax(macro.Name.Text) {
		return ast.Errorf(macro.Name.Pos, "a macro cannot take the place of %s; give it another name", macro.Name.Text)
	}
	for i, form := range macro.Forms {
		if form.Body == nil {
			continue
		}
		b := newBinder(ctx, catalog)
		call := &macroCall{Macro: macro, form: &macro.Forms[i]}
		for _, parameter := range form.Parameters {
			call.arguments = append(call.arguments, argument{value: b.ids.New(parameter.Type, parameter.Name.Text)})
		}
		_, err := b.scalarContext(&scope{}, "a macro").macroBody(call)
		if placed, ok := errors.AsType[*ast.Error](err); err != nil && (macro.Calls != nil || ok && placed.UnknownColumn != "") {
			return err
		}
	}
	return nil
}

// isSyntax reports whether a function's name is looked for in a tree before its call is bound.
func isSyntax(name string) bool {
	return name == "columns" || isExploder(name) || tupleFields[name] != "" ||
		isInterval(&ast.Call{Name: name, Args: []ast.Expr{nil}})
}

// macroOf returns the macro that a call means, or nil. A macro hides a built-in function, except from the definitions
// of other built-in ones.
func (c exprContext) macroOf(call *ast.Call) *ast.Macro {
	switch {
	case c.arguments != nil:
		return nil
	case c.macro != nil && c.macro.Calls != nil:
		return c.macro.Calls[call.Name]
	}
	if macro := c.catalog.Macro(call.Name); macro != nil && macro.Forms[0].Body != nil {
		return macro
	}
	return nil
}

func (c exprContext) callMacro(written *ast.Call, macro *ast.Macro) (*expr.Expr, error) {
	if !isPlainCall(written) {
		return nil, fmt.Errorf("%s is a macro, so it takes no *, DISTINCT, FILTER, ORDER BY or OVER", written.Name)
	}
	call, err := c.macroCall(macro, written.Args, false)
	if err != nil {
		return nil, err
	}
	e, err := c.macroBody(call)
	return e, call.placed(err)
}

// macroBody binds the body of a macro in its own dialect. It sees nothing of the query but the arguments.
func (c exprContext) macroBody(call *macroCall) (*expr.Expr, error) {
	defer func(saved environment) { c.environment = saved }(c.environment)
	c.environment = call.environment(c.environment)
	c.scope, c.parameters, c.inMacro = &scope{}, nil, true
	// The conditions of a PIVOT have yet to be bound, and are not the macro's.
	if call.Calls != nil || c.pivotFilters != nil {
		c.mayAggregate, c.mayWindow, c.mayExplode = false, false, false
	}
	return c.expr(call.form.Body)
}

// tableMacro binds a call in FROM.
func (f *from) tableMacro(written *ast.TableFunction, macro *ast.Macro) (logical.Node, *scope, error) {
	if written.Options != nil {
		return nil, nil, ast.Errorf(written.Options[0].Pos, "%s is named like a reader of files, so it takes no named arguments",
			written.Name)
	}
	call, err := f.scalarContext(&scope{}, "FROM").macroCall(macro, written.Args, true)
	if err != nil {
		return nil, nil, err
	}
	r, err := f.within(call.environment(f.environment), call.form.Query)
	if err != nil {
		return nil, nil, call.placed(err)
	}
	return f.name(r, written.Name, written.Alias)
}

// tableMacroOf returns the macro that gives the rows of a function in FROM, or nil.
func (b *binder) tableMacroOf(t ast.Table) *ast.Macro {
	call, ok := t.(*ast.TableFunction)
	if !ok {
		return nil
	}
	if macro := b.catalog.Macro(call.Name); macro != nil && macro.Forms[0].Query != nil {
		return macro
	}
	return nil
}

func (call *macroCall) environment(caller environment) environment {
	caller.macro, caller.hive, caller.outer = call, call.Hive, nil
	return caller
}

// placed takes the position off an error in the body, which is in another statement.
func (call *macroCall) placed(err error) error {
	switch inBody, ok := errors.AsType[*ast.Error](err); {
	case !ok:
		return err
	case call.depth > 1:
		return errors.New(inBody.Message)
	default:
		return fmt.Errorf("in macro %s: %s", call.Name.Text, inBody.Message)
	}
}

// macroCall binds the arguments of a call, for the first form that has parameters for them. Of several that do,
// one whose types are just those of the arguments comes first.
func (c exprContext) macroCall(macro *ast.Macro, args []ast.Expr, givesRows bool) (*macroCall, error) {
	call := &macroCall{Macro: macro}
	if c.macro != nil {
		call.depth = c.macro.depth + 1
	}
	if call.depth >= limit.MacroDepth {
		return nil, fmt.Errorf("macros call one another more than %d deep", limit.MacroDepth)
	}
	names, values := splitNamed(args)
	bound, err := c.exprs(values)
	if err != nil {
		return nil, err
	}
	var usages []string
	var given []*expr.Expr
	fewest := math.MaxInt
	for i := range macro.Forms {
		form := &macro.Forms[i]
		usages = append(usages, usageOf(macro, form))
		arranged, ok := arrange(form.Parameters, names, bound)
		if cost := conversions(form.Parameters, arranged); ok && cost < fewest && (form.Query != nil) == givesRows {
			call.form, given, fewest = form, arranged, cost
		}
	}
	if call.form == nil {
		return nil, fmt.Errorf("macro %s is used as %s", macro.Name.Text, strings.Join(usages, " or "))
	}
	return call, c.passArguments(call, given)
}

// splitNamed returns the name of each argument, which is "" if it has none, and its value.
func splitNamed(args []ast.Expr) (names []string, values []ast.Expr) {
	for _, arg := range args {
		name := ""
		if o, ok := arg.(*ast.Operation); ok && o.Op == ast.Named {
			name, arg = o.Args[0].(*ast.Literal).Value.Text, o.Args[1]
		}
		names, values = append(names, name), append(values, arg)
	}
	return names, values
}

// arrange returns the argument for each parameter, or nil where it has its default.
func arrange(parameters []ast.Parameter, names []string, args []*expr.Expr) (arranged []*expr.Expr, ok bool) {
	arranged = make([]*expr.Expr, len(parameters))
	for i, arg := range args {
		place := i
		if i < len(names) && names[i] != "" {
			place = parameterNamed(parameters, names[i])
		}
		if place < 0 || place >= len(parameters) || arranged[place] != nil {
			return arranged, false
		}
		arranged[place] = arg
	}
	for i, parameter := range parameters {
		if arranged[i] == nil && parameter.Otherwise == nil {
			return arranged, false
		}
	}
	return arranged, true
}

// conversions weighs how far some arguments are from the types of their parameters.
func conversions(parameters []ast.Parameter, args []*expr.Expr) (cost int) {
	for i, arg := range args {
		if arg == nil || arg.Type == parameters[i].Type {
			continue
		}
		switch common, _ := types.Common(arg.Type, parameters[i].Type); {
		case common == parameters[i].Type:
			cost++
		case parameters[i].Type == types.Null:
			cost += 2
		default:
			cost += 2 * (len(args) + 1)
		}
	}
	return cost
}

func parameterNamed(parameters []ast.Parameter, name string) int {
	return slices.IndexFunc(parameters, func(p ast.Parameter) bool { return strings.EqualFold(p.Name.Text, name) })
}

// passArguments fills in the defaults, and casts each value as the macro's dialect does.
func (c exprContext) passArguments(call *macroCall, given []*expr.Expr) (err error) {
	defer func(saved environment) { c.environment = saved }(c.environment)
	c.environment = call.environment(c.environment)
	for i, parameter := range call.form.Parameters {
		value := given[i]
		if value == nil {
			value, err = c.scalarContext(&scope{}, "a default").expr(parameter.Otherwise)
		}
		if err == nil && parameter.Type != types.Null {
			value, err = c.castArgument(value, parameter.ColumnDef)
		}
		if inDefault, ok := errors.AsType[*ast.Error](err); ok {
			err = errors.New(inDefault.Message)
		}
		if err != nil {
			return fmt.Errorf("parameter %s of macro %s: %w", parameter.Name.Text, call.Name.Text, err)
		}
		call.arguments = append(call.arguments, argument{value: value})
	}
	return nil
}

func (c exprContext) castArgument(value *expr.Expr, parameter ast.ColumnDef) (*expr.Expr, error) {
	to := parameter.Type.InZone(c.catalog.TimeZone())
	if c.hive {
		return c.hiveCast(value, to, parameter.Width)
	}
	return c.convert(value, to)
}

func usageOf(macro *ast.Macro, form *ast.MacroForm) string {
	var names []string
	for _, parameter := range form.Parameters {
		name := parameter.Name.Text
		if parameter.Otherwise != nil {
			name += " := " + ast.Format(parameter.Otherwise)
		}
		names = append(names, name)
	}
	return macro.Name.Text + "(" + strings.Join(names, ", ") + ")"
}

// argument returns the argument that a name stands for, or nil. A default sees only the parameters before its own.
func (call *macroCall) argument(column *ast.Column) *argument {
	if call == nil || column.Table != "" {
		return nil
	}
	if i := parameterNamed(call.form.Parameters[:len(call.arguments)], column.Name); i >= 0 {
		return &call.arguments[i]
	}
	return nil
}
