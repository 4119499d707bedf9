package bind

import (
	"maps"
	"slices"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/plan"
	"mrq/internal/suggest"
	"mrq/planner/internal/logical"
)

// block binds one SELECT. Every clause is bound over the columns of FROM, which collects the
// aggregates and arrays; only then is the plan stacked up, in the order in which SQL applies them.
type block struct {
	*binder
	stmt  *ast.Select
	node  logical.Node
	scope *scope
	hint  plan.Strategy // for its aggregates

	items  []*item
	keys   []logical.Def
	calls  []logical.Call
	arrays []logical.Def
}

func (b *binder) newBlock(s *ast.Select, node logical.Node, columns *scope) *block {
	return &block{binder: b, stmt: s, node: node, scope: columns}
}

func (k *block) context(clause string) exprContext {
	return exprContext{binder: k.binder, scope: k.scope, clause: clause, block: k}
}

var (
	joinHints = map[string]plan.Strategy{
		"BROADCAST": plan.BroadcastJoin, "MAPJOIN": plan.BroadcastJoin, "BROADCASTJOIN": plan.BroadcastJoin,
		"SHUFFLE": plan.ShuffleJoin, "SKEW": plan.SkewJoin,
	}
	aggregateHints = map[string]plan.Strategy{"DIRECT": plan.Direct, "COMBINER": plan.Combiner, "SALTED": plan.Salted}
)

func (b *binder) selection(s *ast.Select, order []ast.Order) (relation, error) {
	if s.Qualify != nil || s.DistinctOn != nil {
		return relation{}, unsupported(s.Pos, "QUALIFY or DISTINCT ON", "")
	}
	f := &from{binder: b}
	node, columns, err := f.table(s.From)
	if err != nil {
		return relation{}, err
	}
	k := b.newBlock(s, node, columns)
	for _, hint := range s.Hints {
		switch name := strings.ToUpper(hint.Name.Text); {
		case joinHints[name] != "":
			err = f.hint(hint, joinHints[name])
		case aggregateHints[name] != "":
			k.hint = aggregateHints[name]
		default:
			known := slices.Concat(slices.Sorted(maps.Keys(joinHints)), slices.Sorted(maps.Keys(aggregateHints)))
			b.notes = append(b.notes, "the hint "+hint.Name.Text+" is unknown, and was ignored"+suggest.Hint(name, known))
		}
		if err != nil {
			return relation{}, err
		}
	}
	return k.bind(order)
}

func (k *block) bind(order []ast.Order) (r relation, err error) {
	if err := k.bindItems(); err != nil {
		return r, err
	}
	visible := len(k.items)
	where, err := k.optional(k.context("WHERE"), k.stmt.Where)
	if err == nil {
		err = k.bindKeys()
	}
	if err != nil {
		return r, err
	}
	c := k.context("HAVING")
	c.mayAggregate, c.prefersAliases = true, true
	having, err := k.optional(c, k.stmt.Having)
	if err != nil {
		return r, err
	}
	sortKeys, err := k.bindOrder(order)
	if err != nil {
		return r, err
	}

	k.node = logical.Where(k.node, where)
	if k.isGrouped() {
		if err := k.group(having); err != nil {
			return r, err
		}
	}
	if len(k.arrays) > 0 {
		k.node = &logical.Explode{Over: logical.Over{In: k.node}, Arrays: k.arrays}
	}
	cols := k.project()
	if k.stmt.Distinct {
		k.node = &logical.Aggregate{Over: logical.Over{In: k.node}, Keys: logical.Pass(k.node.Output()), Hint: k.hint}
	}
	if len(sortKeys) > 0 {
		sort := &logical.Sort{Over: logical.Over{In: k.node}}
		for _, key := range sortKeys {
			sort.Keys = append(sort.Keys, logical.SortKey{Col: cols[key.item], Desc: key.Desc, NullsFirst: key.Nulls == ast.NullsFirst})
		}
		k.node = sort
	}
	return relation{k.node, cols[:visible]}, nil
}

func (k *block) optional(c exprContext, condition ast.Expr) (*expr.Expr, error) {
	if condition == nil {
		return expr.AllOf(), nil
	}
	return c.condition(condition)
}

func (k *block) group(having *expr.Expr) error {
	later := []**expr.Expr{&having}
	for _, item := range k.items {
		later = append(later, &item.value)
	}
	for i := range k.arrays {
		later = append(later, &k.arrays[i].Expr)
	}
	if err := k.afterGrouping(later...); err != nil {
		return err
	}
	k.node = logical.Where(&logical.Aggregate{Over: logical.Over{In: k.node}, Keys: k.keys, Calls: k.calls, Hint: k.hint}, having)
	return nil
}

// project computes the items, and returns the column of each.
func (k *block) project() (cols []*expr.Expr) {
	node, defined := &logical.Project{Over: logical.Over{In: k.node}}, logical.Set{}
	for _, item := range k.items {
		def := k.ids.Define(item.value, item.name)
		if cols = append(cols, def.Col); !defined[def.Col.Column] {
			defined[def.Col.Column], node.Defs = true, append(node.Defs, def)
		}
	}
	k.node = node
	return cols
}

type sortKey struct {
	ast.Order
	item int
}

// bindOrder finds the item that each key sorts by, adding hidden items where it must.
func (k *block) bindOrder(order []ast.Order) (keys []sortKey, _ error) {
	visible := len(k.items)
	for _, key := range order {
		if _, all := key.Expr.(*ast.Star); all {
			for i := range visible {
				keys = append(keys, sortKey{key, i})
			}
			continue
		}
		i, err := k.sortItem(key.Expr, visible)
		if err != nil {
			return nil, err
		}
		keys = append(keys, sortKey{key, i})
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
	c.mayAggregate, c.mayExplode, c.prefersAliases = true, true, k.isGrouped()
	value, err := c.expr(e)
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(k.items, func(it *item) bool { return expr.Equal(it.value, value) }); i >= 0 {
		return i, nil
	}
	if k.stmt.Distinct && !k.determinedBy(value, k.items[:visible]) {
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
