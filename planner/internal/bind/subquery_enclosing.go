package bind

import (
	"fmt"
	"slices"

	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// enclosing returns the environment of a subquery that stands in c.
func (c exprContext) enclosing() environment {
	return c.inside(&scope{columns: c.scope.columns, byName: c.scope.byName, at: &c})
}

// owner returns the place in an enclosing query that an aggregate belongs to, or nil if it is c's own.
// SQL gives it to the innermost query whose columns it uses.
func (c exprContext) owner(call *ast.Call) *exprContext {
	own, innermost := c.arguments != nil, -1
	ast.Walk(call, func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.Subquery:
			own = true
		case *ast.Column:
			for c.isField(e) {
				e = e.Parent
			}
			level := len(c.outer) - 1
			for level >= 0 && !c.outer[level].hasColumn(e) {
				level--
			}
			own = own || level < 0 || c.scope.hasColumn(e) || c.aliasOf(e) >= 0
			innermost = max(innermost, level)
		}
		return !own
	})
	if own || innermost < 0 {
		return nil
	}
	return c.outer[innermost].at
}

// checkOwnAggregates refuses an aggregate that belongs to an enclosing query, but which owner could
// not give to it: one under LATERAL, or one that holds a subquery.
func (k *block) checkOwnAggregates() error {
	if len(k.outer) == 0 {
		return nil
	}
	enclosing := logical.Set{}
	for _, s := range k.outer {
		for _, column := range s.columns {
			column.value.EachColumn(func(ref *expr.Expr) { enclosing[ref.Column] = true })
		}
	}
	enclosing = k.pending.withDependents(enclosing)
	own, ofSubqueries := k.pending.withDependents(logical.OutputOf(k.node)), k.pending.outputs()
	isOuter := func(arg *expr.Expr) bool { return enclosing.Touches(arg) || !ofSubqueries.Covers(arg) }
	for _, call := range k.calls {
		if slices.ContainsFunc(call.Args, isOuter) && !slices.ContainsFunc(call.Args, own.Touches) {
			return unsupported(k.stmt.Pos, call.Col.Name+", an aggregate of only an enclosing query's columns,",
				"compute it in that query")
		}
	}
	return nil
}

// aliasOf returns the item of c's select list that a name could stand for, or -1.
func (c exprContext) aliasOf(column *ast.Column) int {
	if c.block == nil || column.Table != "" || c.inMacro {
		return -1
	}
	return c.block.aliased(column.Name)
}

// enclosingAlias binds a name that no table has to an alias of an enclosing query, or returns nil.
func (c exprContext) enclosingAlias(column *ast.Column) (*expr.Expr, error) {
	for _, s := range slices.Backward(c.outer) {
		if s.at == nil || s.at.aliasOf(column) < 0 {
			continue
		}
		place := *s.at
		place.mayExplode = false
		value, err := place.block.reuse(place.aliasOf(column), place)
		if err == nil && (place.pending.outputs().Touches(value) || place.block.windowed().Touches(value)) {
			err = fmt.Errorf("the alias %s cannot be used in a subquery; compute it in a subquery in FROM", column.Name)
		}
		return value, err
	}
	return nil, nil
}

// withDependents adds to a set of columns the outputs of each pending subquery that reads any of them.
func (s subqueries) withDependents(set logical.Set) logical.Set {
	for i := 0; i < len(s) && len(set) > 0; i++ {
		if set.Touches(s[i].Cond) || slices.ContainsFunc(logical.Free(s[i].Plan), set.Touches) {
			for column := range s[i : i+1].outputs() {
				set[column] = true
			}
		}
	}
	return set
}
