package rewrite

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// markDistinct restates a running DISTINCT aggregate over a hot partition, which would hold all its values in one
// reducer. A frame that begins with its partition has a value just if it has that value's first row. So one window marks
// the first row of each value, and another runs the plain aggregate over the marked rows; both can split and spill.
// For a frame that ends with its partition, the last rows are marked.
//
// Under ROWS the two windows must agree on the order of rows that tie, so the rows are numbered first.
func markDistinct(q *logical.Query, env *environment) error {
	return eachWithShared(q, func(slot *logical.Node) error {
		w, ok := (*slot).(*logical.Window)
		forced := env.settings.WindowStrategy
		if !ok || forced == plan.WholeWindow || !slices.ContainsFunc(w.Calls, isRunningDistinct) {
			return nil
		}
		rows, err := env.estimator.Of(w.In)
		if err != nil {
			return err
		}
		if forced == plan.SplitWindow || env.isTooHotToHold(rows.Keys(w.Partition)) {
			*slot = withMarks(q.IDs, w)
		}
		return nil
	})
}

func isRunningDistinct(call logical.WindowCall) bool {
	spec := call.Spec
	if !spec.Distinct || !spec.HasBound(plan.Unbounded) || spec.IsIrregular() {
		return false
	}
	function, _ := aggregate.Lookup(spec.Name)
	return !function.Ordered && !spec.Signature().Grows()
}

func withMarks(ids *logical.IDs, w *logical.Window) logical.Node {
	others := slices.DeleteFunc(slices.Clone(w.Calls), isRunningDistinct)
	running := slices.DeleteFunc(slices.Clone(w.Calls), func(call logical.WindowCall) bool { return !isRunningDistinct(call) })
	countsRows := func(call logical.WindowCall) bool { return call.Spec.HasBound(plan.ByRows) }

	first, position := logical.NewRowNumber(ids, w.In, w.Partition, w.Order)
	if !slices.ContainsFunc(running, countsRows) {
		first.Calls = nil
	}
	first.Calls = append(first.Calls, others...)
	top := w.In
	if len(first.Calls) > 0 {
		top = first
	}

	byValue := &logical.Window{Partition: w.Partition, Order: w.Order}
	byRows := &logical.Window{Partition: w.Partition, Order: []logical.SortKey{{Col: position}}}
	for _, call := range running {
		last := byValue
		if countsRows(call) {
			last = byRows
		}
		top, call.Args = marked(ids, top, last, call)
		call.Spec.Distinct = false
		last.Calls = append(last.Calls, call)
	}
	for _, last := range []*logical.Window{byValue, byRows} {
		if len(last.Calls) > 0 {
			last.In, top = top, last
		}
	}
	return &logical.Project{Over: logical.Over{In: top}, Defs: logical.Pass(w.Output())}
}

// marked adds to some rows the arguments of a call over w, as columns that are NULL in all but one row of each value.
func marked(ids *logical.IDs, rows logical.Node, w *logical.Window, call logical.WindowCall) (logical.Node, []*expr.Expr) {
	order := slices.Clone(w.Order)
	if call.Spec.Frame[0].Kind != plan.Unbounded {
		for i, key := range order {
			order[i].Desc, order[i].NullsFirst = !key.Desc, !key.NullsFirst
		}
	}
	numbered, occurrence := logical.NewRowNumber(ids, rows, slices.Concat(w.Partition, call.Args), order)
	isFirst, _ := expr.NewCall("=", occurrence, expr.Const(types.IntValue(1))) // two BIGINTs always compare
	project := &logical.Project{Over: logical.Over{In: numbered}, Defs: logical.Pass(rows.Output())}
	var args []*expr.Expr
	for _, arg := range call.Args {
		def := ids.Define(onlyWhere(isFirst, arg), arg.Name)
		project.Defs, args = append(project.Defs, def), append(args, def.Col)
	}
	return project, args
}
