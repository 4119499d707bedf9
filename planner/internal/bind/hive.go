package bind

import (
	"cmp"
	"errors"
	"slices"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/function"
	"mrq/internal/types"
)

// This file is all that the binder knows of Hive's meanings. It says them with ordinary functions,
// so nothing after the binder knows of the dialect.

// hiveFunctions defines, in standard SQL, the functions that mean something else in Hive.
var hiveFunctions = map[string]function.ByArity{
	"split":          {2: "regexp_split_to_array(a, b)"},
	"regexp_extract": {2: "regexp_extract(a, b, 1)"},
	"regexp_replace": {3: "regexp_replace(a, b, c, 'gj')"},
	"substr": {
		2: "if(b < 0 AND b < -length(a), '', substr(a, b))",
		3: "if(b < 0 AND b < -length(a), '', substr(a, if(b = 0, 1, b), if(c < 0, 0, c)))",
	},
	"trim": {1: "trim(a, ' ')"}, "ltrim": {1: "ltrim(a, ' ')"}, "rtrim": {1: "rtrim(a, ' ')"},
	"size":      {1: "coalesce(size(a), -1)"},
	"dayofweek": {1: "dayofweek(a) + 1"},
	"date_part": {2: "date_part(a, b) + CAST(lower(a) = 'dayofweek' AS BIGINT)"},
	"floor":     {1: "CAST(floor(a) AS BIGINT)"},
	"ceil":      {1: "CAST(ceil(a) AS BIGINT)"},
	"sqrt":      {1: "sqrt(if(a >= 0, a, NULL))"},
	"ln":        {1: "ln(if(a > 0, a, NULL))"},
	"log2":      {1: "log2(if(a > 0, a, NULL))"},
	"log10":     {1: "log10(if(a > 0, a, NULL))"},
	"log":       {1: "ln(if(a > 0, a, NULL))", 2: "log(if(a > 0, a, NULL), if(b > 0, b, NULL))"},
}

// hiveAggregates names the aggregates that mean another in Hive.
var hiveAggregates = map[string]string{"variance": "var_pop", "stddev": "stddev_pop"}

// speaksHive is false in the definition of a function, which has standard names, though Hive's conversions.
func (c exprContext) speaksHive() bool { return c.hive && c.arguments == nil }

func (c exprContext) hiveFunction(written string, f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	switch definition := cmp.Or(hiveFunctions[written][len(args)], hiveFunctions[f.Name][len(args)]); {
	case definition != "":
		return c.expand(written, definition, args)
	case f.Name == "hash":
		return expr.NewCall("java_hash", args...)
	case f.Name == "concat" || f.Name == "greatest" || f.Name == "least":
		return c.nullIfAnyIs(f, args)
	case f.Name == "concat_ws" && slices.ContainsFunc(args, func(e *expr.Expr) bool { return e.Type.Kind == types.KindArray }):
		return c.joinArrays(args)
	}
	return c.function(f, args)
}

func (c exprContext) nullIfAnyIs(f *function.Scalar, args []*expr.Expr) (*expr.Expr, error) {
	if f.Name == "concat" && len(args) > 1 {
		joined, err := expr.NewCall("||", args[:2]...)
		for i := 2; err == nil && i < len(args); i++ {
			joined, err = expr.NewCall("||", joined, args[i])
		}
		return joined, err
	}
	value, err := c.function(f, c.alternatives(args))
	for i := 0; err == nil && i < len(args); i++ {
		value, err = c.expand(f.Name, "if(a IS NULL, NULL, b)", []*expr.Expr{args[i], value})
	}
	return value, err
}

// joinArrays is concat_ws, which in Hive takes the elements of an array one by one.
func (c exprContext) joinArrays(args []*expr.Expr) (_ *expr.Expr, err error) {
	arrays := slices.Clone(args[1:])
	for i, array := range arrays {
		if array.Type.Kind != types.KindArray {
			array, err = expr.NewCall("array", array)
		}
		if err == nil {
			arrays[i], err = c.convert(array, types.ArrayOf(types.Text))
		}
		if err != nil {
			return nil, err
		}
	}
	all, err := expr.NewCall("list_concat", arrays...)
	if err != nil {
		return nil, err
	}
	return expr.NewCall("array_to_string", all, args[0])
}

// hiveOperation binds the operators that mean something else in Hive. For others it returns nil,
// having perhaps converted the operands in place.
func (c exprContext) hiveOperation(op ast.Op, args []*expr.Expr) (_ *expr.Expr, err error) {
	switch {
	case op == ast.Subscript && c.speaksHive() && args[1].Type == types.Text:
		return nil, errors.New("a subscript by key is not supported; " + noMaps)
	case op == ast.Subscript && c.speaksHive():
		return c.expand("a subscript", "a[if(b >= 0, b + 1, NULL)]", args)
	case (isComparison(op) || op == ast.Between || op == ast.In) && slices.ContainsFunc(args, func(e *expr.Expr) bool { return e.Type.IsTime() }):
		for i := 0; err == nil && i < len(args); i++ {
			if args[i].Type == types.Text {
				args[i], err = c.convert(args[i], types.Timestamp)
			}
		}
	}
	return nil, err
}

// convert is CAST. Hive's gives NULL for what it can't convert, and cuts off a fraction.
func (c exprContext) convert(e *expr.Expr, to types.Type) (*expr.Expr, error) {
	switch {
	case !c.hive:
		return expr.NewCast(e, to, function.Strict)
	case e.Type == types.Timestamp && to == types.BigInt:
		return c.expand("CAST", "unix_timestamp(a)", []*expr.Expr{e})
	case e.Type == types.Timestamp && to == types.Double:
		return c.expand("CAST", "epoch(a)", []*expr.Expr{e})
	case e.Type == types.Text && to == types.Boolean:
		return c.expand("CAST", "lower(a) NOT IN ('', 'false', 'off', 'no', '0')", []*expr.Expr{e})
	}
	return expr.NewCast(e, to, function.Truncating)
}

// coerced converts, as Hive would, the fewest arguments that let a function take them: text to a
// number or a time, anything to text, and a fraction to an integer.
func (c exprContext) coerced(args []*expr.Expr, takes func([]*expr.Expr) bool) []*expr.Expr {
	const mostArguments, mostConversions = 6, 3
	if !c.hive || len(args) > mostArguments {
		return args
	}
	trial := slices.Clone(args)
	var search func(from, conversions int) bool
	search = func(from, conversions int) bool {
		if conversions == 0 {
			return takes(trial)
		}
		for i := from; i < len(args); i++ {
			for _, t := range coercionsOf(args[i].Type) {
				if converted, err := expr.NewCast(args[i], t, function.Truncating); err == nil {
					if trial[i] = converted; search(i+1, conversions-1) {
						return true
					}
				}
			}
			trial[i] = args[i]
		}
		return false
	}
	for conversions := range mostConversions + 1 {
		if search(0, conversions) {
			return trial
		}
	}
	return args
}

func coercionsOf(t types.Type) []types.Type {
	switch {
	case t == types.Text:
		return []types.Type{types.Double, types.Timestamp, types.BigInt}
	case t.Kind == types.KindArray || t == types.Null:
		return nil
	case t.IsNumber() && t != types.BigInt:
		return []types.Type{types.Text, types.BigInt}
	}
	return []types.Type{types.Text}
}

// alternatives makes text of the branches of a CASE or its like if one is text, as Hive does.
func (c exprContext) alternatives(values []*expr.Expr) []*expr.Expr {
	if !c.hive || !slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type == types.Text }) {
		return values
	}
	values = slices.Clone(values)
	for i, value := range values {
		if text, err := c.convert(value, types.Text); err == nil && value.Type.Kind != types.KindArray {
			values[i] = text
		}
	}
	return values
}

// distributed turns DISTRIBUTE BY and SORT BY into one ORDER BY, which does all that they promise:
// equal keys are together, and in order among themselves.
func distributed(q *ast.Query) *ast.Query {
	if q.OrderBy != nil || q.DistributeBy == nil && q.SortBy == nil {
		return q
	}
	sorted := *q
	for _, key := range q.DistributeBy {
		_, constant := key.(*ast.Literal)
		leads := len(q.DistributeBy) == 1 && q.SortBy != nil && ast.Format(q.SortBy[0].Expr) == ast.Format(key)
		if !constant && !leads {
			sorted.OrderBy = append(sorted.OrderBy, ast.Order{Expr: key})
		}
	}
	sorted.OrderBy = append(sorted.OrderBy, q.SortBy...)
	return &sorted
}
