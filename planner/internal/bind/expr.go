package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
)

// exprContext is a place where expressions stand, and what they may do there.
type exprContext struct {
	*binder
	scope  *scope
	clause string // for messages
	block  *block // nil where no alias of a select list can be seen

	arguments []argument // not nil in the definition of a function, where they are the only columns
	// inMacro is set in the body of a macro, outside its subqueries. The block is then the caller's, whose names are hidden.
	inMacro bool

	parameters []scopeColumn // of the enclosing lambdas, the innermost last

	pivotFilters []ast.Expr // in a column of PIVOT, the conditions on the rows that its aggregates see

	picked *pickedColumn // nil outside an item that has COLUMNS(...)

	pending *subqueries // nil where subqueries are not allowed

	mayAggregate, mayExplode, mayWindow bool
	// onlyTruth is set in a filter, under nothing but AND and OR, where NULL is as good as FALSE.
	onlyTruth bool
	// prefersAliases is set after grouping, where a column that is no key is of no use.
	prefersAliases bool
	// wantsInstant is set in the operand of a single AT TIME ZONE: see instant.
	wantsInstant bool
}

func (b *binder) scalarContext(s *scope, clause string) exprContext {
	return exprContext{binder: b, scope: s, clause: clause}
}

// expr binds an expression. A key of GROUP BY that holds a subquery is bound once, and then reused.
func (c exprContext) expr(e ast.Expr) (_ *expr.Expr, err error) {
	if c.block == nil || len(c.block.subqueryKeys) == 0 || c.arguments != nil || c.inMacro {
		return c.newExpr(e)
	}
	text := ast.Format(e)
	bound, isKey := c.block.subqueryKeys[text]
	if !isKey {
		return c.newExpr(e)
	}
	if bound == nil {
		c.onlyTruth, c.mayAggregate, c.mayWindow, c.mayExplode, c.clause = false, false, false, false, "GROUP BY"
		bound, err = c.newExpr(e)
		c.block.subqueryKeys[text] = bound
	}
	return bound, err
}

func (c exprContext) newExpr(e ast.Expr) (bound *expr.Expr, err error) {
	onlyTruth := c.onlyTruth
	if o, ok := e.(*ast.Operation); !ok || o.Op != ast.And && o.Op != ast.Or {
		c.onlyTruth = false
	}
	switch e := e.(type) {
	case *ast.Literal:
		bound, err = c.literal(e)
	case *ast.Column:
		bound, err = c.column(e)
	case *ast.Operation:
		bound, err = c.operation(e)
	case *ast.Call:
		bound, err = c.anyCall(e)
	case *ast.Case:
		bound, err = c.caseOf(e)
	case *ast.Cast:
		bound, err = c.cast(e)
	case *ast.Interval:
		bound, err = c.intervalValue(e)
	case *ast.Lambda:
		err = errors.New("a lambda can be only the second argument of list_transform or list_filter")
	case *ast.Subquery:
		if c.macro != nil && c.macro.Calls != nil {
			return nil, ast.Errorf(e.Pos, "a subquery cannot be used in a macro")
		}
		bound, err = c.subquery(e, onlyTruth)
	default:
		err = ast.Errorf(e.Position(), "* cannot be used here")
	}
	if err == nil {
		err = c.pay(e, bound)
	}
	return bound, at(e.Position(), asWritten(e, err))
}

func (c exprContext) literal(e *ast.Literal) (*expr.Expr, error) {
	bound := expr.Const(e.Value.InZone(c.catalog.TimeZone()))
	switch {
	case e.Width.Bits > 0:
		return c.declareAs(bound, integerOf(e.Width)), nil
	case e.Placeholder != "" && bound.Type.Innermost() == types.Timestamp: // a time.Time
		return c.instant(bound)
	}
	return bound, nil
}

func (c exprContext) anyCall(call *ast.Call) (_ *expr.Expr, err error) {
	if macro := c.macroOf(call); macro != nil {
		return c.callMacro(call, macro)
	}
	if derived := derivedAggregate(call); derived != nil {
		return c.expr(derived)
	}
	f, isWindowFunction := windowFunctions[call.Name]
	_, isAggregate := aggregate.Lookup(call.Name)
	if isAggregate || call.Over != nil {
		c.parameters = nil // a named window, or the axis of a PIVOT, was written outside the lambda
	}
	if call, err = withNullTreatment(call); err != nil {
		return nil, err
	}
	switch {
	case call.Name == "columns":
		return c.pickedBy(call)
	case call.Over != nil:
		return c.window(call)
	case isWindowFunction && !isAggregate:
		return nil, ast.Errorf(call.Pos, "%s needs a window, as in %s OVER (ORDER BY x)", call.Name, f.usage)
	case call.Name == "grouping" || call.Name == "grouping_id":
		return c.grouping(call)
	}
	return c.call(c.withStarArgument(call))
}

func (c exprContext) exprs(list []ast.Expr) (bound []*expr.Expr, err error) {
	bound = make([]*expr.Expr, 0, len(list))
	for _, e := range list {
		if star, ok := e.(*ast.Star); ok && c.block != nil && !c.inMacro {
			bound, err = c.appendStarred(bound, star)
		} else {
			bound = append(bound, nil)
			bound[len(bound)-1], err = c.expr(e)
		}
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func (c exprContext) condition(e ast.Expr) (*expr.Expr, error) {
	bound, err := c.expr(e)
	if err == nil {
		bound, err = asCondition(bound)
	}
	return bound, at(e.Position(), err)
}

func asCondition(e *expr.Expr) (*expr.Expr, error) {
	if e.Type.IsTemporal() || e.Type.IsNested() || e.Type == types.Blob {
		return nil, fmt.Errorf("a condition must be BOOLEAN, and this is %s", e.Type)
	}
	return expr.NewCast(e, types.Boolean, function.Strict)
}

func (c exprContext) column(column *ast.Column) (*expr.Expr, error) {
	if c.isField(column) {
		parent, err := c.column(column.Parent)
		if err != nil {
			return nil, err
		}
		return c.fieldOf(column.Pos, parent, column.Name)
	}
	if value := c.parameter(column); value != nil {
		return value, nil
	}
	if c.arguments != nil {
		return c.argument(column.Name)
	}
	if arg := c.macro.argument(column); arg != nil {
		return c.use(arg)
	}
	if c.inMacro {
		return nil, &ast.Error{Pos: column.Pos, UnknownColumn: column.Name,
			Message: column.Name + " is no parameter of " + usageOf(c.macro.Macro, c.macro.form)}
	}
	place, err := c.scope.find(column)
	alias := c.aliasOf(column)
	switch {
	case alias >= 0 && (err != nil || place < 0 || c.prefersAliases && !c.block.isKey(c.scope.columns[place].value)):
		return c.block.reuse(alias, c)
	case err != nil:
		return nil, err
	}
	for _, s := range slices.Backward(append(slices.Clip(c.outer), c.scope)) {
		if place, err = s.find(column); err != nil {
			return nil, err
		}
		if place >= 0 {
			ref := s.columns[place].reference(column.Table)
			c.places[ref] = column.Pos
			if ref.Op == expr.Column {
				return ref, nil
			}
			return ref, c.repeat(ref, 1)
		}
	}
	if value, err := c.enclosingAlias(column); value != nil || err != nil {
		return value, err
	}
	if row, err := c.rowOf(column); row != nil || err != nil {
		return row, err
	}
	if column.Table == "" && strings.EqualFold(column.Name, groupingID) {
		return c.grouping(&ast.Call{Pos: column.Pos, Name: groupingID})
	}
	if name := clockKeywords[strings.ToLower(column.Name)]; name != "" && column.Table == "" && !column.Quoted {
		return c.call(&ast.Call{Pos: column.Pos, Name: name})
	}
	return nil, c.scope.unknown(column, c.block.aliases())
}

// isField reports whether the last of several names is a field of what the others stand for, and not a column of a
// table.
func (c exprContext) isField(column *ast.Column) bool {
	if column.Parent == nil {
		return false
	}
	if c.arguments != nil || c.inMacro || c.parameter(column.Root()) != nil {
		return true
	}
	scopes := append(slices.Clip(c.outer), c.scope)
	if slices.ContainsFunc(scopes, func(s *scope) bool { return s.hasColumn(column) }) {
		return false
	}
	if c.macro.argument(column.Root()) != nil {
		return true
	}
	for _, s := range scopes {
		if s.has(column.Parent) || s.at != nil && s.at.aliasOf(column.Root()) >= 0 {
			return true
		}
	}
	// A name that nothing has is reported as a table, unless it is one: then its column is what is unknown.
	return c.aliasOf(column.Root()) >= 0 || column.Parent.Parent != nil && c.scope.hasTable(column.Root().Name)
}

func (c exprContext) cast(e *ast.Cast) (*expr.Expr, error) {
	value, err := c.castToHeld(e)
	if err != nil || e.Subtype == "" && e.Length == 0 {
		return value, err
	}
	subtype, name := types.Subtypes[e.Subtype], e.Subtype
	if e.Length > 0 {
		subtype.Holds, name = fmt.Sprint("size(a) = ", e.Length), fmt.Sprint("an array of length ", e.Length)
	}
	refusal := "error('cannot cast ' || left(CAST(a AS TEXT), 60) || ' to " + name + "')"
	if e.Try || c.hive {
		refusal = "NULL"
	}
	return c.expand("CAST", "CASE WHEN a IS NULL OR "+subtype.Holds+" THEN "+cmp.Or(subtype.Value, "a")+" ELSE "+refusal+" END",
		[]*expr.Expr{value})
}

func (c exprContext) castToHeld(e *ast.Cast) (*expr.Expr, error) {
	bind := c.expr
	if e.Type == types.Blob {
		bind = c.wantingBytes
	}
	value, err := bind(e.Value)
	if err != nil {
		return nil, err
	}
	switch to := e.Type.InZone(c.catalog.TimeZone()); {
	case to.IsInterval() && value.Type.IsInterval():
		return value, nil
	case c.hive:
		return c.hiveCast(value, to, e.Width)
	case e.Try:
		return expr.NewCast(value, to, function.Try)
	default:
		return c.convert(value, to)
	}
}

func (c exprContext) caseOf(e *ast.Case) (*expr.Expr, error) {
	var operand *expr.Expr
	var err error
	if e.Operand != nil {
		if operand, err = c.expr(e.Operand); err == nil {
			err = c.repeat(operand, len(e.Whens)-1)
		}
		if err != nil {
			return nil, err
		}
	}
	var conditions, values []*expr.Expr
	for _, when := range e.Whens {
		pair, err := c.exprs([]ast.Expr{when.If, when.Then})
		if err == nil && operand != nil {
			pair[0], err = c.compare("=", operand, pair[0])
		}
		if err != nil {
			return nil, at(when.If.Position(), err)
		}
		conditions = append(conditions, pair[0])
		values = append(values, pair[1])
	}
	otherwise := expr.Const(types.NullOf(types.Null))
	if e.Else != nil {
		if otherwise, err = c.expr(e.Else); err != nil {
			return nil, err
		}
	}
	if operand != nil {
		if err := c.operations.spend(len(conditions)); err != nil {
			return nil, err
		}
	}
	return choose(conditions, c.alternatives(append(values, otherwise)))
}
