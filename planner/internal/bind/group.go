package bind

import (
	"slices"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/planner/internal/logical"
)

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
