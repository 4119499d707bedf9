package bind

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/report/suggest"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
	"mrq/planner/internal/logical"
)

// windowFunction describes a function that exists only with OVER.
type windowFunction struct {
	least, most int // arguments
	usage       string
}

var windowFunctions = map[string]windowFunction{
	"row_number": {0, 0, "row_number()"}, "rank": {0, 0, "rank()"}, "dense_rank": {0, 0, "dense_rank()"},
	"percent_rank": {0, 0, "percent_rank()"}, "cume_dist": {0, 0, "cume_dist()"}, "ntile": {1, 1, "ntile(n)"},
	"lag": {1, 3, "lag(x [, offset [, default]])"}, "lead": {1, 3, "lead(x [, offset [, default]])"},
	"first_value": {1, 1, "first_value(x)"}, "last_value": {1, 1, "last_value(x)"},
	"nth_value": {2, 2, "nth_value(x, n)"},
}

// maxRowOffset bounds an offset in rows, so that adding it to a row's number cannot wrap.
const maxRowOffset = 1 << 60

// window binds a call with OVER to the column that will hold its value.
func (c exprContext) window(call *ast.Call) (*expr.Expr, error) {
	switch {
	case !c.mayWindow && c.clause == "WHERE" || c.clause == "HAVING":
		return nil, ast.Errorf(call.Pos, "a window function cannot be used in %s; filter by it with QUALIFY", c.clause)
	case !c.mayWindow || !c.mayAggregate:
		return nil, ast.Errorf(call.Pos, "a window function cannot be used in %s", c.clause)
	}
	if c.inMacro && call.Over.Base.Text != "" {
		return nil, ast.Errorf(call.Pos, "a macro cannot use a named window of the query that calls it")
	}
	over, err := c.block.resolveWindow(call.Over, 0)
	if err != nil {
		return nil, err
	}
	c.mayWindow, c.mayExplode, c.clause = false, false, "another window function"
	node := &logical.Window{}
	if node.Partition, err = c.exprs(over.PartitionBy); err != nil {
		return nil, err
	}
	for _, key := range over.OrderBy {
		value, err := c.expr(key.Expr)
		if err != nil {
			return nil, err
		}
		node.Order = append(node.Order, c.sortKey(value, key))
	}
	if node.Order, err = c.dialectKeys(node.Order); err != nil {
		return nil, err
	}
	before, windowed := len(c.block.windows), logical.Set{}
	if c.inMacro {
		windowed = c.block.windowed()
	}
	framed, err := c.frame(over, node)
	if err != nil {
		return nil, err
	}
	value, calls, err := c.windowCalls(call, framed)
	if err != nil {
		return nil, err
	}
	if c.inMacro && slices.ContainsFunc(c.macro.arguments, func(a argument) bool { return a.used && windowed.Touches(a.value) }) {
		return nil, ast.Errorf(call.Pos, "a window function cannot be used in another window function")
	}
	value = c.block.addWindow(node, calls, value)
	if len(c.block.windows) > before {
		err = c.step()
	}
	return value, err
}

// resolveWindow fills in what a window takes from the named window that it builds on.
func (k *block) resolveWindow(w *ast.Window, depth int) (*ast.Window, error) {
	if w.Base.Text == "" {
		return w, nil
	}
	var names []string
	for _, named := range k.stmt.Windows {
		names = append(names, named.Name.Text)
		if !strings.EqualFold(named.Name.Text, w.Base.Text) {
			continue
		}
		if depth > len(k.stmt.Windows) {
			return nil, ast.Errorf(w.Base.Pos, "window %s is defined by itself", w.Base.Text)
		}
		base, err := k.resolveWindow(named.Window, depth+1)
		if err != nil {
			return nil, err
		}
		changes := w.PartitionBy != nil && base.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil ||
			w.Frame != nil && base.Frame != nil
		if changes && !k.hive {
			return nil, ast.Errorf(w.Base.Pos, "a window can add to window %s, but not change it", w.Base.Text)
		}
		filled := &ast.Window{Pos: w.Pos, PartitionBy: w.PartitionBy, OrderBy: w.OrderBy}
		filled.Frame = cmp.Or(w.Frame, base.Frame)
		if w.PartitionBy == nil {
			filled.PartitionBy = base.PartitionBy
		}
		if w.OrderBy == nil {
			filled.OrderBy = base.OrderBy
		}
		return filled, nil
	}
	return nil, ast.Errorf(w.Base.Pos, "unknown window %s%s", w.Base.Text, suggest.Hint(w.Base.Text, names))
}

// windowCalls returns the value of a call, and the window calls that the value reads. Each has the frame of framed.
func (c exprContext) windowCalls(call *ast.Call, framed logical.WindowCall) (*expr.Expr, []logical.WindowCall, error) {
	name := cmp.Or(map[string]string{"first": "first_value", "last": "last_value"}[call.Name], call.Name)
	f, ok := windowFunctions[name]
	if !ok {
		return c.windowAggregate(call, framed)
	}
	if len(call.Args) < f.least || len(call.Args) > f.most || call.Star || call.Distinct || call.Filter != nil ||
		call.OrderBy != nil {
		return nil, nil, ast.Errorf(call.Pos, "%s is used as %s OVER (...)", name, f.usage)
	}
	w, result := framed, types.BigInt
	w.Spec.Name, w.Spec.N = name, 1
	args := slices.Clone(call.Args)
	var count *expr.Expr
	var err error
	if countAt := map[string]int{"ntile": 1, "nth_value": 2, "lag": 2, "lead": 2}[name] - 1; countAt >= 0 &&
		countAt < len(args) {
		if count, err = c.windowCount(name, args[countAt]); err != nil {
			return nil, nil, err
		}
		args = slices.Delete(args, countAt, countAt+1)
	}
	w.Args, err = c.exprs(args)
	hasText := err == nil && slices.Contains(expr.Types(w.Args), types.Text)
	if hasText && c.hive && len(args) == 2 && w.Args[0].Type != types.Null {
		w.Args[1], err = c.convert(w.Args[1], w.Args[0].Type) // the default of lag or lead
	}
	if err == nil && c.hive {
		w.Args = withFloats(w.Args)
	}
	if err == nil && len(args) > 0 {
		w.Args, result, err = unify(w.Args)
		w.Spec.IgnoreNulls = call.IgnoreNulls
	}
	if count != nil && count.Op == expr.Literal && !count.IsNull() {
		w.Spec.N = max(min(count.Value.Int, maxRowOffset), -maxRowOffset)
	} else if count != nil {
		w.Spec.CountVaries, w.Args = true, append(w.Args, count)
	}
	switch name {
	case plan.PercentRank, plan.CumeDist:
		result = types.Double
	case "first_value":
		w.Spec.Name = plan.NthValue
	case "lag":
		w.Spec.Name, w.Spec.N = plan.Lead, -w.Spec.N
	}
	if w.Spec.Name != plan.NthValue && w.Spec.Name != plan.LastValue {
		w.Spec.Frame, w.Bounds = [2]plan.Bound{{Kind: plan.Unbounded}, {Kind: plan.Unbounded}}, [2][]*expr.Expr{}
		w.Spec.Exclude = ""
	}
	w.Col = c.ids.New(result, ast.Format(call))
	if err == nil && c.hive {
		c.declareColumn(name, w.Args, w.Col)
	}
	return w.Col, []logical.WindowCall{w}, err
}

// windowCount binds the offset of lag or lead, or the count of ntile or nth_value. Where it is NULL, so is the value.
func (c exprContext) windowCount(name string, written ast.Expr) (*expr.Expr, error) {
	count, err := c.expr(written)
	if err == nil {
		count, err = expr.NewCast(count, types.BigInt, function.Strict)
	}
	if err == nil && count.Op == expr.Literal && !count.IsNull() && count.Value.Int < 1 && name != "lag" && name != "lead" {
		err = fmt.Errorf("%s needs a count of at least 1", name)
	}
	return count, at(written.Position(), err)
}

// windowAggregate binds the call as a plain aggregate of a block of its own. Its arguments are bound
// first, and here, since they may hold this block's aggregates.
func (c exprContext) windowAggregate(
	call *ast.Call, framed logical.WindowCall,
) (_ *expr.Expr, calls []logical.WindowCall, err error) {
	if _, ok := aggregate.Lookup(call.Name); !ok {
		names := append(aggregate.Names(), slices.Sorted(maps.Keys(windowFunctions))...)
		return nil, nil, ast.Errorf(call.Pos, "%s is neither a window function nor an aggregate%s", call.Name,
			suggest.Hint(call.Name, names))
	}
	arguments := &scope{}
	bound := func(e ast.Expr) ast.Expr {
		if _, literal := e.(*ast.Literal); literal || e == nil || err != nil {
			return e
		}
		column := scopeColumn{name: "argument " + strconv.Itoa(len(arguments.columns)), synthetic: true}
		column.value, err = c.expr(e)
		arguments.columns = append(arguments.columns, column)
		return &ast.Column{Pos: e.Position(), Name: column.name}
	}
	plain := *call
	plain.Over, plain.Filter, plain.Args, plain.OrderBy = nil, bound(call.Filter), slices.Clone(call.Args),
		slices.Clone(call.OrderBy)
	for i := range plain.Args {
		plain.Args[i] = bound(plain.Args[i])
	}
	for i := range plain.OrderBy {
		plain.OrderBy[i].Expr = bound(plain.OrderBy[i].Expr)
	}
	if err != nil {
		return nil, nil, err
	}
	k := c.newBlock(c.block.stmt, nil, arguments)
	inner := k.context(c.clause)
	inner.mayAggregate = true
	value, err := inner.expr(&plain)
	for _, each := range k.calls {
		w := framed
		w.Col, w.Args, w.Spec.Name, w.Spec.Params, w.Spec.Distinct = each.Col, each.Args, each.Name,
			expr.Types(each.Args), each.Distinct
		w.Col.Name = ast.Format(call)
		calls = append(calls, w)
	}
	return value, calls, err
}

// addWindow puts calls with others of the same partitioning and order, and returns value as it reads
// once calls that were already there have been merged.
func (k *block) addWindow(node *logical.Window, calls []logical.WindowCall, value *expr.Expr) *expr.Expr {
	i := slices.IndexFunc(k.windows, func(other *logical.Window) bool {
		return slices.EqualFunc(other.Partition, node.Partition, expr.Equal) &&
			slices.EqualFunc(other.Order, node.Order, func(a, b logical.SortKey) bool {
				return a.Desc == b.Desc && a.NullsFirst == b.NullsFirst && expr.Equal(a.Col, b.Col)
			})
	})
	if i < 0 {
		i = len(k.windows)
		k.windows = append(k.windows, node)
	}
	node = k.windows[i]
	for _, call := range calls {
		all := func(w logical.WindowCall) []*expr.Expr { return slices.Concat(w.Args, w.Bounds[0], w.Bounds[1]) }
		if j := slices.IndexFunc(node.Calls, func(other logical.WindowCall) bool {
			return reflect.DeepEqual(other.Spec, call.Spec) && slices.EqualFunc(all(other), all(call), expr.Equal)
		}); j >= 0 {
			value = logical.Inline(value, []logical.Def{{Col: call.Col, Expr: node.Calls[j].Col}})
			continue
		}
		call.Bounds = [2][]*expr.Expr{slices.Clone(call.Bounds[0]), slices.Clone(call.Bounds[1])}
		node.Calls = append(node.Calls, call)
	}
	return value
}

// windowed is the columns that hold the values of window functions.
func (k *block) windowed() logical.Set {
	set := logical.Set{}
	for _, node := range k.windows {
		for _, call := range node.Calls {
			set[call.Col.Column] = true
		}
	}
	return set
}

// summarized is the columns that hold the values of aggregates or window functions.
func (k *block) summarized() logical.Set {
	set := k.windowed()
	for _, call := range k.calls {
		set[call.Col.Column] = true
	}
	return set
}

// onlyTotals reports whether a window has no order, and no call whose answer would show the order of its rows.
func onlyTotals(w *logical.Window) bool {
	return len(w.Order) == 0 && !slices.ContainsFunc(w.Calls, func(call logical.WindowCall) bool {
		return call.Spec.IsBounded() || !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, call.Spec.Name)
	})
}

// stackWindows adds the windows to the plan. Windows of one partitioning are adjacent, so that they share a shuffle,
// and totals come last among them, since any sort serves those.
func (k *block) stackWindows() error {
	position := func(w *logical.Window) int {
		first := slices.IndexFunc(k.windows, func(other *logical.Window) bool {
			return slices.EqualFunc(other.Partition, w.Partition, expr.Equal)
		})
		if onlyTotals(w) {
			return 2*first + 1
		}
		return 2 * first
	}
	for _, node := range slices.SortedStableFunc(slices.Values(k.windows), func(a, b *logical.Window) int {
		return position(a) - position(b)
	}) {
		if err := k.materialize(logical.Slots(node)); err != nil {
			return err
		}
		node.In, k.node = k.node, node
	}
	return nil
}
