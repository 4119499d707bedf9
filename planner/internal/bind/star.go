package bind

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/types"
)

// starred returns the items that a * stands for.
func (k *block) starred(star *ast.Star, c exprContext) (items []*item, _ error) {
	if err := k.scope.checkTable(star.Pos, star.Table); err != nil {
		return nil, err
	}
	for _, table := range k.tables {
		table.EveryColumn = true
		table.MostColumns = table.MostColumns || len(star.Exclude)+len(star.Replace) > 0
	}
	for _, column := range k.scope.columns {
		if !column.visibleAs(star.Table) {
			continue
		}
		it := &item{name: column.name, value: column.shown("")}
		items, k.places[it.value] = append(items, it), star.Pos
		if err := k.repeat(it.value, 1); err != nil {
			return nil, at(star.Pos, err)
		}
	}
	matches := func(name ast.Name) (func(*item) bool, error) {
		test := func(it *item) bool { return strings.EqualFold(it.name, name.Text) }
		if !slices.ContainsFunc(items, test) {
			return nil, k.scope.unknown(&ast.Column{Pos: name.Pos, Table: star.Table, Name: name.Text}, nil)
		}
		return test, nil
	}
	for _, name := range star.Exclude {
		excluded, err := matches(name)
		if err != nil {
			return nil, err
		}
		items = slices.DeleteFunc(items, excluded)
	}
	for _, replacement := range star.Replace {
		replaced, err := matches(replacement.Alias)
		if err == nil {
			items[slices.IndexFunc(items, replaced)].value, err = c.expr(replacement.Expr)
		}
		if err != nil {
			return nil, err
		}
	}
	// All are found before any is renamed, so that two names can be swapped.
	names := map[*item]string{}
	for _, renaming := range star.Rename {
		renamed, err := matches(renaming.From)
		if err != nil {
			return nil, err
		}
		names[items[slices.IndexFunc(items, renamed)]] = renaming.To.Text
	}
	for it, name := range names {
		it.name, it.isAlias = name, true
	}
	if len(items) == 0 && len(k.stmt.Items) == 1 {
		return nil, ast.Errorf(star.Pos, "* stands for no columns here")
	}
	return items, nil
}

// columnsIn returns the first COLUMNS(...) in an expression, or nil.
func columnsIn(e ast.Expr) (found *ast.Call) {
	ast.Walk(e, func(e ast.Expr) bool {
		if call, ok := e.(*ast.Call); ok && call.Name == "columns" && found == nil {
			found = call
		}
		return found == nil
	})
	return found
}

// forColumns returns an item for each column that a COLUMNS(...) in it picks, named as that column.
func (k *block) forColumns(written ast.Item, call *ast.Call, c exprContext) ([]*item, error) {
	items, pattern, err := k.picked(call, c)
	if err != nil {
		return nil, at(call.Pos, err)
	}
	for _, it := range items {
		c.picked = &pickedColumn{ast.Format(call), it.value}
		if it.value, err = c.expr(written.Expr); err != nil {
			return nil, err
		}
		if written.Alias.Text != "" {
			it.name, it.isAlias = aliasFor(written.Alias.Text, it.name, pattern), true
		}
	}
	return items, nil
}

// aliasFor puts a column's name for \0 in an alias, and the groups of the pattern that picked it for \1 to \9.
func aliasFor(alias, name string, pattern *regexp.Regexp) string {
	pairs := []string{`\0`, name}
	if pattern != nil {
		groups := pattern.FindStringSubmatch(name)
		for n := 1; n < min(len(groups), 10); n++ {
			pairs = append(pairs, `\`+strconv.Itoa(n), groups[n])
		}
	}
	return strings.NewReplacer(pairs...).Replace(alias)
}

// picked returns the columns of COLUMNS(...), and its pattern if it has one.
func (k *block) picked(call *ast.Call, c exprContext) ([]*item, *regexp.Regexp, error) {
	if len(call.Args) != 1 || call.Distinct || call.OrderBy != nil || call.Filter != nil || call.Over != nil {
		return nil, nil, errMisplacedColumns
	}
	if star, ok := call.Args[0].(*ast.Star); ok {
		items, err := k.starred(star, c)
		return items, nil, err
	}
	if list, ok := call.Args[0].(*ast.Operation); ok && list.Op == ast.Array {
		items, err := k.listed(list, c)
		return items, nil, err
	}
	text, err := k.constant(call.Args[0], "the pattern of COLUMNS", types.Text)
	if err != nil {
		return nil, nil, err
	}
	if text.Null {
		return nil, nil, errMisplacedColumns
	}
	pattern, err := regexp.Compile(text.Text)
	if err != nil {
		return nil, nil, err
	}
	for _, table := range k.tables {
		table.MostColumns = true
	}
	items, err := k.starred(&ast.Star{Pos: call.Pos}, c)
	if items = slices.DeleteFunc(items, func(it *item) bool { return !pattern.MatchString(it.name) }); len(items) == 0 && err == nil {
		err = ast.Errorf(call.Pos, "no column's name matches %s", text.SQL())
	}
	return items, pattern, err
}

func (k *block) listed(names *ast.Operation, c exprContext) (items []*item, _ error) {
	for _, written := range names.Args {
		name, err := k.constant(written, "a name in COLUMNS", types.Text)
		if err != nil {
			return nil, err
		}
		column, err := k.itemsOf(ast.Item{Expr: &ast.Column{Pos: written.Position(), Name: name.Text}}, c)
		if items = append(items, column...); err != nil {
			return nil, err
		}
	}
	if items == nil {
		return nil, errMisplacedColumns
	}
	return items, nil
}

// everyColumn binds a condition that has COLUMNS(...), which holds if it does for each of them.
func (k *block) everyColumn(condition ast.Expr, call *ast.Call, c exprContext) (*expr.Expr, error) {
	items, err := k.forColumns(ast.Item{Expr: condition}, call, c)
	conditions := make([]*expr.Expr, len(items))
	for i := 0; err == nil && i < len(items); i++ {
		conditions[i], err = asCondition(items[i].value)
	}
	if err != nil {
		return nil, at(condition.Position(), err)
	}
	return expr.AllOf(conditions...), nil
}

var errMisplacedColumns = errors.New("COLUMNS takes *, a regular expression or a list of names, and an item or a condition may use one of them")

// pickedColumn is what a COLUMNS(...) stands for in the item at hand.
type pickedColumn struct {
	call  string
	value *expr.Expr
}

func (c exprContext) pickedBy(call *ast.Call) (*expr.Expr, error) {
	if c.picked == nil || c.picked.call != ast.Format(call) {
		return nil, errMisplacedColumns
	}
	return c.picked.value, c.repeat(c.picked.value, 1)
}
