package bind

import (
	"fmt"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/limit"
	"mrq/planner/internal/logical"
)

// item is one column of a select list.
type item struct {
	name     string
	hiveName string
	isAlias  bool
	hidden   bool // only ORDER BY needs it
	value    *expr.Expr
}

// bindItems binds the select list from left to right, so that an item may use the aliases before it.
func (k *block) bindItems() error {
	c := k.context("SELECT")
	c.mayAggregate, c.mayExplode, c.mayWindow = true, true, true
	for position, written := range k.stmt.Items {
		items, err := k.itemsOf(written, c)
		if err != nil {
			return err
		}
		if k.hive && len(items) == 1 && isUnnamed(written) {
			items[0].hiveName = hiveNameAt(position)
		}
		for _, it := range items {
			if it.isAlias {
				k.byAlias[foldCase(it.name)] = len(k.items)
			}
			k.items = append(k.items, it)
		}
		if len(k.items) > limit.Columns {
			return ast.Errorf(written.Expr.Position(), "a select list can have at most %d columns", limit.Columns)
		}
	}
	return nil
}

func (k *block) itemsOf(written ast.Item, c exprContext) ([]*item, error) {
	if star, ok := written.Expr.(*ast.Star); ok {
		return k.starred(star, c)
	}
	if pattern := k.columnPattern(written); pattern != nil {
		items, err := k.matchingItems(pattern, c)
		return items, at(pattern.Pos, err)
	}
	if call := columnsIn(written.Expr); call != nil {
		return k.forColumns(written, call, c)
	}
	written = c.withUnitAsAlias(written)
	columns, err := k.columnsOf(written.Expr, c)
	if err != nil {
		return nil, at(written.Expr.Position(), err)
	}
	aliases := written.Aliases
	if written.Alias.Text != "" && len(columns) == 1 {
		aliases = []ast.Name{written.Alias}
	}
	if aliases != nil && len(aliases) != len(columns) {
		return nil, ast.Errorf(aliases[0].Pos, "%d names are given for %d columns", len(aliases), len(columns))
	}
	items := make([]*item, len(columns))
	for i, column := range columns {
		items[i] = &item{name: column.name, value: column.value, isAlias: aliases != nil}
		if aliases != nil {
			items[i].name = aliases[i].Text
		}
	}
	return items, nil
}

// columnsOf binds an expression of the select list, which is one column unless it is a function that gives several.
func (k *block) columnsOf(e ast.Expr, c exprContext) ([]scopeColumn, error) {
	if call, ok := e.(*ast.Call); ok && (isExploder(call.Name) || tupleFields[call.Name] != "") {
		if call = c.withStarArgument(call); isPlainCall(call) {
			return c.generated(call)
		}
	}
	value, err := c.expr(e)
	return []scopeColumn{{name: k.defaultName(e), value: value}}, err
}

func (k *block) defaultName(e ast.Expr) string {
	if o, ok := e.(*ast.Operation); ok && o.Op == ast.Field {
		return o.Args[1].(*ast.Literal).Value.Text
	}
	column, ok := e.(*ast.Column)
	if !ok {
		return ast.Format(e)
	}
	if place, err := k.scope.find(column); err == nil && place >= 0 {
		if name := k.scope.columns[place].name; strings.EqualFold(name, column.Name) {
			return name
		}
	}
	return column.Name
}

// aliased returns the item that has an alias, or -1. Of several it is the last, as in DuckDB.
func (k *block) aliased(name string) int {
	if i, ok := k.byAlias[foldCase(name)]; ok {
		return i
	}
	return -1
}

// onlyItemNamed returns the item that has a name, or -1 if none has, or several that differ.
func (k *block) onlyItemNamed(name string) int {
	found := -1
	for i, it := range k.items {
		if it.hidden || !strings.EqualFold(it.name, name) {
			continue
		}
		if found >= 0 && !expr.Equal(k.items[found].value, it.value) {
			return -1
		}
		found = i
	}
	return found
}

func (k *block) aliases() (names []string) {
	if k == nil {
		return nil
	}
	for _, it := range k.items {
		if it.isAlias {
			names = append(names, it.name)
		}
	}
	return names
}

// ordinal returns the item that e counts to, or -1 if e is no integer.
func (k *block) ordinal(e ast.Expr, clause string) (int, error) {
	literal, ok := e.(*ast.Literal)
	if ok && literal.Placeholder != "" {
		return -1, ast.Errorf(literal.Pos, "a placeholder is a value, so it cannot choose a column for %s", clause)
	}
	if !ok || literal.Value.Type != types.BigInt || k.hive && k.takesConstants(clause) {
		return -1, nil
	}
	if n := literal.Value.Int; n < 1 || n > int64(len(k.items)) || k.items[n-1].hidden {
		return -1, ast.Errorf(literal.Pos, "%s %d: the select list has no such column", clause, n)
	}
	return int(literal.Value.Int) - 1, nil
}

// takesConstants reports whether Hive's settings have an integer in a clause stand for itself.
func (k *block) takesConstants(clause string) bool {
	set := k.catalog.HiveSettings()
	return clause == "GROUP BY" && set.GroupsByConstants || clause == "ORDER BY" && set.OrdersByConstants
}

// reuse returns an item's value for use in another clause, if that clause may hold it.
func (k *block) reuse(i int, c exprContext) (*expr.Expr, error) {
	it := k.items[i]
	switch {
	case !c.mayAggregate && k.aggregated().Touches(it.value):
		return nil, fmt.Errorf("%s is an aggregate, which cannot be used in %s", it.name, c.clause)
	case (!c.mayWindow || !c.mayAggregate) && k.windowed().Touches(it.value):
		return nil, fmt.Errorf("%s is a window function, which cannot be used in %s; filter by it with QUALIFY",
			it.name, c.clause)
	case !c.mayExplode && logical.Used(logical.Cols(k.arrays)...).Touches(it.value):
		return nil, fmt.Errorf("%s comes from unnest, which cannot be used in %s; put it in a subquery",
			it.name, c.clause)
	}
	return it.value, k.repeat(it.value, 1)
}
