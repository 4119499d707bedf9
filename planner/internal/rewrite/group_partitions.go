package rewrite

import (
	"slices"

	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

const (
	// fewestHotRows is the size below which a key is quicker to finish in one reducer than to spread.
	fewestHotRows = 50_000
	// heldValueBytes is about what an aggregate that keeps a value holds for it.
	heldValueBytes = 40
	// groupingOverload is how many times a worker's share a partition must have, to pay for reading the rows twice.
	groupingOverload = 2
)

// groupPartitions turns an aggregate over a whole partition into a GROUP BY, joined back to the rows, where a partition
// is large. There are two reasons to. A window that needs all the values of a partition at once, as count(DISTINCT x)
// does, can neither split it nor spill it, and an aggregate can do both. And if no other call is left, and the groups
// can be broadcast, then the rows are neither shuffled nor sorted.
//
// The answer must not depend on the order of the rows, as that of array_agg does. The keys are joined so that NULL
// matches NULL; so each row has just one partner.
func groupPartitions(q *logical.Query, env *environment) error {
	return eachWithShared(q, func(slot *logical.Node) error {
		w, ok := (*slot).(*logical.Window)
		forced := env.settings.WindowStrategy
		if !ok || forced == plan.WholeWindow {
			return nil
		}
		isGroupable := func(call logical.WindowCall) bool { return isOfWholePartition(w, call.Spec) }
		if !slices.ContainsFunc(w.Calls, isGroupable) {
			return nil
		}
		rows, err := env.estimator.Of(w.In)
		if err != nil {
			return err
		}
		keys := rows.Keys(w.Partition)
		isLarge := keys.Hottest() >= fewestHotRows
		groupBytes := budget.TableBytes(keys.Distinct, keys.Distinct*(rows.Width(w.Partition...)+float64(8*len(w.Calls))))
		others := slices.DeleteFunc(slices.Clone(w.Calls), isGroupable)
		if forced == "" && isLarge && len(others) == 0 && !followsWindow(w.In) &&
			groupBytes <= float64(env.resources.BroadcastLimit) {
			*slot, _ = joinedBack(q.IDs, w, isGroupable)
			return nil
		}

		keepsValues := func(call logical.WindowCall) bool { return isGroupable(call) && call.Spec.KeepsValues() }
		if slices.ContainsFunc(w.Calls, keepsValues) && (forced == plan.SplitWindow || env.isTooHotToHold(keys)) {
			*slot, _ = joinedBack(q.IDs, w, keepsValues)
		}
		return nil
	})
}

// isTooHotToHold reports whether one reducer should not hold all the values of the hottest key.
func (env *environment) isTooHotToHold(keys estimate.Keys) bool {
	hottest := keys.Hottest()
	overloads := hottest > groupingOverload*keys.Rows/float64(env.resources.Workers())
	return hottest >= fewestHotRows && (overloads || hottest*heldValueBytes > float64(env.resources.TaskMemory()))
}

// isOfWholePartition reports whether a call aggregates its whole partition, in a way that ignores the order of the rows.
func isOfWholePartition(w *logical.Window, call plan.WindowCall) bool {
	for _, bound := range call.Frame {
		if bound.Kind != plan.Unbounded && (bound.Kind != plan.ByPeers || len(w.Order) > 0) {
			return false
		}
	}
	function, isAggregate := aggregate.Lookup(call.Name)
	if !isAggregate || function.Ordered || call.IsIrregular() {
		return false
	}
	// With an order, it decides among the rows that tie in such as arg_max.
	signature := call.Signature()
	return signature.RanksValues() || signature.Prunes || !signature.Grows() && (call.Distinct || len(w.Order) == 0)
}

// followsWindow reports whether the rows come from another window, whose shuffle and sort may serve the next for nothing.
func followsWindow(n logical.Node) bool {
	switch n.(type) {
	case *logical.Project, *logical.Named, *logical.Filter:
		return followsWindow(*n.Inputs()[0])
	case *logical.Window:
		return true
	}
	return false
}

// joinedBack returns what takes the place of a window, and the aggregate in it that computes some of its calls.
func joinedBack(
	ids *logical.IDs, w *logical.Window, isGrouped func(logical.WindowCall) bool,
) (logical.Node, *logical.Aggregate) {
	var calls []logical.Call
	var others []logical.WindowCall
	for _, call := range w.Calls {
		if isGrouped(call) {
			calls = append(calls,
				logical.Call{Col: call.Col, Name: call.Spec.Name, Args: call.Args, Distinct: call.Spec.Distinct})
		} else {
			others = append(others, call)
		}
	}
	rows, read := w.In, logical.Used(w.Partition...)
	for _, call := range calls {
		read = read.With(call.Args...)
	}
	shared := share(&rows, logical.OutputOf(rows))
	reader := shared.Read(ids, read.Keep(shared.Root.Output()))
	inReader := func(cols []*expr.Expr) []*expr.Expr {
		cols = slices.Clone(cols)
		for i, col := range cols {
			cols[i] = logical.Inline(col, logical.Pair(reader.From, reader.Cols))
		}
		return cols
	}
	groups := &logical.Aggregate{Over: logical.Over{In: reader}, Calls: calls}
	for i, call := range calls {
		calls[i].Args = inReader(call.Args)
	}
	for _, key := range inReader(w.Partition) {
		groups.Keys = append(groups.Keys, logical.Def{Col: ids.New(key.Type, key.Name), Expr: key})
	}
	if others != nil {
		rows = &logical.Window{Over: logical.Over{In: rows}, Partition: w.Partition, Order: w.Order, Calls: others}
	}
	condition := equated(w.Partition, logical.Cols(groups.Keys), slices.Repeat([]bool{true}, len(w.Partition)))
	// A left join never makes the rows its table, so it keeps their order wherever it can.
	join := &logical.Join{Kind: plan.Left, Sides: [2]logical.Node{rows, groups}, Cond: condition}
	return &logical.Project{Over: logical.Over{In: join}, Defs: logical.Pass(w.Output())}, groups
}
