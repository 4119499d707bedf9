package bind

import (
	"slices"

	"mrq/internal/aggregate"
	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/function"
	"mrq/internal/types"
	"mrq/planner/internal/logical"
)

// aggregate binds a call to the column that will hold its result. Equal calls share one.
func (c exprContext) aggregate(call *ast.Call, f *aggregate.Function) (*expr.Expr, error) {
	switch {
	case !c.mayAggregate && c.clause == "WHERE":
		return nil, ast.Errorf(call.Pos, "an aggregate cannot be used in WHERE; filter groups with HAVING")
	case !c.mayAggregate:
		return nil, ast.Errorf(call.Pos, "an aggregate cannot be used in %s", c.clause)
	case call.Star && f.Name != "count":
		return nil, ast.Errorf(call.Pos, "only count takes *; %s is used as %s", f.Name, f.Usage)
	case call.Filter != nil || call.OrderBy != nil:
		return nil, unsupported(call.Pos, "FILTER or ORDER BY in an aggregate", "use CASE in its argument")
	}
	c.mayAggregate, c.mayExplode, c.prefersAliases, c.clause = false, false, false, "another aggregate"
	args, err := c.exprs(call.Args)
	if err != nil {
		return nil, err
	}
	if f.Name == "count" && !call.Distinct && len(args) == 1 && args[0].Op == expr.Literal && !args[0].IsNull() {
		args = nil
	}
	signature, err := aggregate.Resolve(f.Name, typesOf(args))
	for i := 0; err == nil && i < len(args); i++ {
		args[i], err = expr.NewCast(args[i], signature.Params[i], function.Strict)
	}
	if err != nil {
		return nil, err
	}
	bound := logical.Call{Name: f.Name, Args: args, Distinct: call.Distinct && !f.IgnoresRepeats}
	for _, other := range c.block.calls {
		if other.Name == bound.Name && other.Distinct == bound.Distinct && slices.EqualFunc(other.Args, args, expr.Equal) {
			return other.Col, nil
		}
	}
	bound.Col = c.ids.New(signature.Result, ast.Format(call))
	c.block.calls = append(c.block.calls, bound)
	return bound.Col, nil
}

func typesOf(exprs []*expr.Expr) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}

func (k *block) bindKeys() error {
	group := k.stmt.GroupBy
	if group == nil {
		return nil
	}
	if group.Sets != nil {
		return unsupported(group.Pos, "ROLLUP, CUBE or GROUPING SETS", "")
	}
	c := k.context("GROUP BY")
	for _, key := range group.Keys {
		item, err := k.ordinal(key, c.clause)
		var bound *expr.Expr
		if item >= 0 {
			bound, err = k.reuse(item, c)
		} else if err == nil {
			bound, err = c.expr(key)
		}
		if err != nil {
			return at(key.Position(), err)
		}
		k.addKey(bound)
	}
	for _, item := range k.items {
		if group.All && !k.aggregated().Touches(item.value) && item.value.Op != expr.Literal {
			k.addKey(item.value)
		}
	}
	return nil
}

func (k *block) addKey(key *expr.Expr) {
	if !k.isKey(key) {
		k.keys = append(k.keys, k.ids.Define(key, key.String()))
	}
}

func (k *block) isKey(e *expr.Expr) bool {
	return slices.ContainsFunc(k.keys, func(key logical.Def) bool { return expr.Equal(key.Expr, e) })
}

func (k *block) isGrouped() bool {
	return k.stmt.GroupBy != nil || k.stmt.Having != nil || len(k.calls) > 0
}

// aggregated is the columns that hold the results of aggregates.
func (k *block) aggregated() logical.Set {
	set := logical.Set{}
	for _, call := range k.calls {
		set[call.Col.Column] = true
	}
	return set
}

// afterGrouping rewrites expressions in place to read the keys, and checks that they read no other
// column of the input.
func (k *block) afterGrouping(exprs ...**expr.Expr) (err error) {
	input := logical.OutputOf(k.node)
	for _, e := range exprs {
		*e = (*e).Replace(func(e *expr.Expr) *expr.Expr {
			for _, key := range k.keys {
				if e.Op != expr.Literal && expr.Equal(key.Expr, e) {
					return key.Col
				}
			}
			if e.Op == expr.Column && input[e.Column] && err == nil {
				pos, written := k.places[e]
				if !written {
					pos = k.stmt.Pos
				}
				err = ast.Errorf(pos, "column %s must be in GROUP BY, or inside an aggregate such as max(%[1]s)", e.Name)
			}
			return nil
		})
	}
	return err
}
