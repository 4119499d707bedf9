package bind

import (
	"cmp"
	"fmt"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
	"mrq/planner/internal/logical"
)

// aggregate binds a call to the column that will hold its result. Equal calls share one.
func (c exprContext) aggregate(call *ast.Call, f *aggregate.Function) (*expr.Expr, error) {
	if c.pivotFilters != nil {
		call, c.pivotFilters = withFilter(call, c.pivotFilters), nil
	}
	if owner := c.owner(call); owner != nil {
		c = *owner
	}
	switch {
	case !c.mayAggregate && c.clause == "WHERE":
		return nil, ast.Errorf(call.Pos, "an aggregate cannot be used in WHERE; filter groups with HAVING")
	case !c.mayAggregate:
		return nil, ast.Errorf(call.Pos, "an aggregate cannot be used in %s", c.clause)
	}
	c.mayAggregate, c.mayExplode, c.prefersAliases, c.clause = false, false, false, "another aggregate"
	bound, err := c.aggregateCall(call, f)
	if err != nil {
		return nil, err
	}
	switch {
	case c.inMacro && slices.ContainsFunc(bound.Args, c.block.summarized().Touches):
		return nil, ast.Errorf(call.Pos, "an aggregate or a window function cannot be used in another aggregate")
	case c.hive && bound.Name == "avg" && isDecimal(bound.Args[0]):
		return c.decimalMean(bound)
	case c.hive && bound.Name == "sum" && isDecimal(bound.Args[0]):
		return c.decimalSum(bound)
	case c.hive && (bound.Name == "corr" || bound.Name == "regr_slope"):
		return c.nullForNaN(bound)
	}
	return c.addAggregate(bound)
}

// addAggregate returns the column of a call, which it adds to the block unless an equal one is there.
func (c exprContext) addAggregate(bound logical.Call) (*expr.Expr, error) {
	if c.hive {
		c.declareColumn(bound.Name, bound.Args[:min(len(bound.Args), 1)], bound.Col)
	}
	k, key := c.block, logical.Outline(bound.Args...)
	for _, i := range k.callsByOutline[key] {
		if other := k.calls[i]; other.Same(bound) {
			return other.Col, nil
		}
	}
	k.callsByOutline[key] = append(k.callsByOutline[key], len(k.calls))
	k.calls = append(k.calls, bound)
	if bound.Distinct {
		return bound.Col, c.step()
	}
	return bound.Col, nil
}

// aggregateCall binds a call's arguments, and converts them to the types that the function takes.
func (c exprContext) aggregateCall(call *ast.Call, f *aggregate.Function) (bound logical.Call, err error) {
	if c.hive && hiveAggregates[call.Name] != "" {
		f, _ = aggregate.Lookup(hiveAggregates[call.Name])
	}
	if f.WithCount != "" && len(call.Args) == 2 {
		f, _ = aggregate.Lookup(f.WithCount)
	}
	args, keys, err := c.aggregateArgs(call, f)
	if err != nil {
		return bound, err
	}
	conditions, err := c.rowConditions(call, f, args)
	if err != nil {
		return bound, err
	}
	if f.Name == "count" && !call.Distinct &&
		(len(args) > 1 || len(args) == 1 && args[0].Op == expr.Literal && !args[0].IsNull()) {
		args = nil
	}
	// Grouping by the values first is what lets a combiner shrink a set.
	bound.Distinct = call.Distinct && !f.IgnoresRepeats || f.Name == "collect_set" && keys == nil && call.Over == nil
	if f.Name == "max" && len(args) == 1 && c.needsOrderKey(args[0].Type) {
		f, _ = aggregate.Lookup("arg_max")
		args = append(args, args[0])
	}
	if f.Name == "arg_max" && len(args) == 2 {
		if args[1], err = c.orderedBy(args[1]); err != nil {
			return bound, err
		}
	}
	if keys, err = c.dialectKeys(keys); err != nil {
		return bound, err
	}
	if keys != nil || f.KeepsNulls {
		args = append(args, orderArgs(keys)...)
	}
	takes := func(args []*expr.Expr) bool {
		_, err := aggregate.Resolve(f.Name, expr.Types(args))
		return err == nil
	}
	if c.hive && len(args) > 0 && args[0].Type == types.Timestamp && (f.Name == "avg" || !takes(args)) {
		if args[0], err = c.convert(args[0], types.Double); err != nil {
			return bound, err
		}
	}
	if !takes(args) {
		args = c.coerced(jsonAsText(args...), takes)
	}
	signature, err := aggregate.Resolve(f.Name, expr.Types(args))
	for i := 0; err == nil && i < len(args); i++ {
		args[i], err = c.convert(args[i], signature.Params[i])
	}
	if err == nil && conditions != nil {
		admitted := expr.AllOf(conditions...)
		args, err = onlyWhere(admitted, args)
		err = cmp.Or(err, c.repeat(admitted, len(args)-1))
	}
	bound.Col, bound.Name, bound.Args = c.ids.New(signature.Result, ast.Format(call)), f.Name, args
	return bound, err
}

// aggregateArgs binds a call's own arguments and its parameter, and the keys if its order matters.
func (c exprContext) aggregateArgs(
	call *ast.Call, f *aggregate.Function,
) (args []*expr.Expr, keys []logical.SortKey, err error) {
	misuse := ast.Errorf(call.Pos, "%s is used as %s", f.Name, f.Usage)
	if call.Star && f.Name != "count" {
		return nil, nil, ast.Errorf(call.Pos, "only count takes *; %v", misuse)
	}
	if args, err = c.exprs(call.Args); err != nil {
		return nil, nil, err
	}
	if f.TakesPair {
		if len(args) != 2 {
			return nil, nil, misuse
		}
		pair, err := expr.NewCall("struct", args...)
		if err != nil {
			return nil, nil, err
		}
		args = []*expr.Expr{pair}
	}
	if keys, err = c.aggregateOrder(call.OrderBy); err != nil {
		return nil, nil, err
	}
	fromTop := false
	if call.WithinGroup && !f.Ordered {
		if len(keys) != 1 || f.Parameter != aggregate.Fraction && f.Name != "mode" {
			return nil, nil, misuse
		}
		args, fromTop = slices.Insert(args, 0, keys[0].Col), keys[0].Desc
	}
	switch {
	case f.Parameter == aggregate.Separator && len(args) == 1:
		args = append(args, expr.Const(types.TextValue(",")))
	case f.Name == "percentile" && len(args) == 3:
		args = args[:2]
	}
	switch {
	case f.CheckConstants != nil && len(args) < 2:
		err = misuse
	case f.CheckConstants != nil:
		err = checkConstants(f, args[1:])
	case f.Parameter != 0 && len(args) != 2, f.Parameter == 0 && f.Ordered && len(args) != 1:
		err = misuse
	case f.Parameter != 0 && args[1].Op != expr.Literal:
		err = ast.Errorf(call.Pos, "the second argument of %s must be a constant", f.Usage)
	case f.Parameter == aggregate.Count && args[1].Value.Int < 1:
		err = ast.Errorf(call.Pos, "the n of %s must be a whole number, at least 1", f.Usage)
	case f.Parameter == aggregate.Fraction:
		args[1], err = fractions(args[1], fromTop)
	}
	if err != nil || !f.Ordered {
		return args, nil, err
	}
	if keys == nil && call.Over == nil && !call.Distinct && f.Name != "any_value" {
		keys = c.inheritedOrder(c.block.node)
	}
	if call.Distinct && slices.ContainsFunc(keys, func(key logical.SortKey) bool {
		return !dependsOnlyOn(key.Col, args[0])
	}) {
		err = ast.Errorf(call.Pos, "with DISTINCT, the ORDER BY of %s can use only its argument", call.Name)
	} else if len(keys) > aggregate.MostKeys {
		err = ast.Errorf(call.Pos, "%s can be ordered by at most %d keys", call.Name, aggregate.MostKeys)
	}
	return args, keys, err
}

func checkConstants(f *aggregate.Function, args []*expr.Expr) error {
	constants := make([]types.Value, len(args))
	for i, arg := range args {
		if arg.Op != expr.Literal {
			return fmt.Errorf("each argument of %s but the first must be a constant", f.Usage)
		}
		constants[i] = *arg.Value
	}
	if err := f.CheckConstants(constants); err != nil {
		return fmt.Errorf("in %s: %w", f.Usage, err)
	}
	return nil
}

func dependsOnlyOn(e, value *expr.Expr) bool {
	return expr.Equal(e, value) || e.Op != expr.Column &&
		!slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !dependsOnlyOn(arg, value) })
}

func (c exprContext) aggregateOrder(order []ast.Order) (keys []logical.SortKey, _ error) {
	for _, key := range order {
		value, err := c.expr(key.Expr)
		if err != nil {
			return nil, err
		}
		keys = append(keys, c.sortKey(value, key))
	}
	return keys, nil
}

// inheritedOrder returns the keys of a subquery's ORDER BY or SORT BY, and has its projections pass
// them on. People expect an aggregate to see the rows in that order, which no shuffle would keep.
func (b *binder) inheritedOrder(n logical.Node) []logical.SortKey {
	switch n := n.(type) {
	case *logical.Sort:
		return n.Keys
	case *logical.Named, *logical.Filter, *logical.Limit:
		return b.inheritedOrder(*n.Inputs()[0])
	case *logical.SharedRows:
		if n.Shared.Fixed != nil {
			return nil
		}
		keys := slices.Clone(b.inheritedOrder(n.Shared.Root))
		for i, key := range keys {
			if logical.Index(n.From, key.Col.Column) < 0 {
				n.From = append(n.From, key.Col)
				n.Cols = append(n.Cols, b.ids.New(key.Col.Type, key.Col.Name))
			}
			keys[i].Col = n.Cols[logical.Index(n.From, key.Col.Column)]
		}
		return keys
	case *logical.Project:
		keys := b.inheritedOrder(n.In)
		for _, key := range keys {
			if !logical.OutputOf(n)[key.Col.Column] {
				n.Defs = append(n.Defs, logical.Def{Col: key.Col, Expr: key.Col})
			}
		}
		return keys
	}
	return nil
}

func orderArgs(keys []logical.SortKey) []*expr.Expr {
	var directions aggregate.Directions
	args := []*expr.Expr{nil}
	for i, key := range keys {
		args = append(args, key.Col)
		directions = directions.With(i, key.Desc, key.NullsFirst)
	}
	args[0] = integer(int64(directions))
	return args
}

// fractions converts the literal parameter of a quantile.
func fractions(given *expr.Expr, fromTop bool) (*expr.Expr, error) {
	refusal := fmt.Errorf("a quantile needs a fraction from 0 to 1, or an array of them, not %s", given)
	t := aggregate.FractionType
	one, _ := types.Parse(t, []byte("1"))
	if given.Type.Kind == types.KindArray {
		t = types.ArrayOf(t)
	}
	// By way of text, a DOUBLE becomes the number that was written.
	converted, err := expr.NewCast(given, t, function.Try)
	if given.Type.IsFloating() {
		converted, err = expr.NewCast(expr.Const(types.TextValue(given.Value.String())), t, function.Try)
	}
	if err != nil {
		return nil, refusal
	}
	value := *converted.Value
	value.List = slices.Clone(value.List)
	all := []*types.Value{&value}
	for i := range value.List {
		all = append(all, &value.List[i])
	}
	for _, fraction := range all {
		if fraction.Null || fraction.Int < 0 || fraction.Int > one.Int {
			return nil, refusal
		}
		if fromTop && fraction.Type == one.Type {
			fraction.Int = cmp.Or(-fraction.Int, one.Int)
		}
	}
	return expr.Const(value), nil
}

// rowConditions returns the conditions that a row must meet to be aggregated.
func (c exprContext) rowConditions(
	call *ast.Call, f *aggregate.Function, args []*expr.Expr,
) (conditions []*expr.Expr, _ error) {
	if call.Filter != nil {
		condition, err := c.condition(call.Filter)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	if call.IgnoreNulls && f.KeepsNulls || f.Name == "count" && len(args) > 1 {
		for _, arg := range args {
			conditions = append(conditions, not(anyNull(arg)))
		}
	}
	return conditions, nil
}

// onlyWhere makes every argument NULL where a condition fails, since aggregates ignore such a row.
func onlyWhere(condition *expr.Expr, args []*expr.Expr) (_ []*expr.Expr, err error) {
	if len(args) == 0 {
		args = []*expr.Expr{expr.Const(types.BoolValue(true))}
	}
	for i := 0; err == nil && i < len(args); i++ {
		args[i], err = choose([]*expr.Expr{condition}, []*expr.Expr{args[i], expr.Const(types.NullOf(args[i].Type))})
	}
	return args, err
}
