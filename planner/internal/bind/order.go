package bind

import (
	"slices"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/planner/internal/logical"
)

// orderKey is a key of ORDER BY, and the item that it sorts by.
type orderKey struct {
	ast.Order
	item int
}

// bindOrder finds the item that each key sorts by, adding hidden items where it must.
func (k *block) bindOrder(order []ast.Order) (keys []orderKey, _ error) {
	visible := len(k.items)
	for _, key := range order {
		if _, all := key.Expr.(*ast.Star); all {
			for i := range visible {
				keys = append(keys, orderKey{key, i})
			}
			continue
		}
		i, err := k.sortItem(key.Expr, visible)
		if err != nil {
			return nil, err
		}
		keys = append(keys, orderKey{key, i})
	}
	return keys, nil
}

func (k *block) sortItem(e ast.Expr, visible int) (int, error) {
	if i, err := k.ordinal(e, "ORDER BY"); i >= 0 || err != nil {
		return i, err
	}
	if column, ok := e.(*ast.Column); ok && column.Table == "" {
		if i := k.aliased(column.Name); i >= 0 {
			return i, nil
		}
		if i := k.onlyItemNamed(column.Name); i >= 0 {
			return i, nil
		}
	}
	c := k.context("ORDER BY")
	c.mayAggregate, c.mayExplode, c.mayWindow, c.prefersAliases = true, true, true, k.isGrouped()
	value, err := c.expr(e)
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(k.items, func(it *item) bool { return expr.Equal(it.value, value) }); i >= 0 {
		return i, nil
	}
	if k.stmt.Distinct && k.stmt.DistinctOn == nil && !k.determinedBy(value, k.items[:visible]) {
		return 0, ast.Errorf(e.Position(), "with SELECT DISTINCT, ORDER BY can use only what is selected")
	}
	k.items = append(k.items, &item{name: ast.Format(e), value: value, hidden: true})
	return len(k.items) - 1, nil
}

func (k *block) determinedBy(e *expr.Expr, items []*item) bool {
	if slices.ContainsFunc(items, func(it *item) bool { return expr.Equal(it.value, e) }) {
		return true
	}
	return e.Op != expr.Column && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !k.determinedBy(arg, items) })
}

func (b *binder) sortKey(col *expr.Expr, key ast.Order) logical.SortKey {
	smallest := b.hive && key.Nulls == ast.NullsDefault // Hive sorts NULL as the smallest value
	return logical.SortKey{Col: col, Desc: key.Desc, NullsFirst: key.Nulls == ast.NullsFirst || smallest && !key.Desc}
}

// stackOrder applies DISTINCT, DISTINCT ON and ORDER BY to the columns of the items.
func (k *block) stackOrder(cols []*expr.Expr, on, order []orderKey) error {
	var keys []logical.SortKey
	for _, key := range order {
		keys = append(keys, k.sortKey(cols[key.item], key.Order))
	}
	if len(on) > 0 {
		var partition []*expr.Expr
		for _, key := range on {
			partition = append(partition, cols[key.item])
		}
		window, number := logical.NewRowNumber(k.ids, k.node, partition, slices.Clone(keys))
		first, err := compare("=", number, integer(1))
		if err != nil {
			return err
		}
		k.node = logical.Where(window, first)
	} else if k.stmt.Distinct {
		k.node = &logical.Aggregate{Over: logical.Over{In: k.node}, Keys: logical.Pass(k.node.Output()), Hint: k.hint}
	}
	if len(keys) > 0 {
		k.node = &logical.Sort{Over: logical.Over{In: k.node}, Keys: keys}
	}
	return nil
}
