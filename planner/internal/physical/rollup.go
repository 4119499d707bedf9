package physical

import (
	"fmt"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/report/figure"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// What the finest grouping must leave of its rows, at most, to be worth a combiner, and then a shuffle.
const (
	worthCombining = 0.8
	worthShuffling = 0.5
	// fewestToShuffle is the combined rows below which repeating them costs less than a job.
	fewestToShuffle = 50_000
)

// rollUp is an aggregate by grouping sets. The binder has each row repeated once for each set. Here the rows are first
// aggregated by all the keys together, and only those states are repeated.
//
// With DISTINCT, the arguments are keys of that first grouping too, and it may shrink little. Its rows are then
// shuffled by those arguments alone: see rollup_distinct.go.
type rollUp struct {
	node    *logical.Aggregate
	expand  *logical.Expand
	filters []*logical.Filter // on the keys of the sets, above expand
	seeds   logical.Node      // the rows that give an empty set its group; nil if there is no such set

	finest *aggregateCase
	forms  [][]*expr.Expr // over the columns of finest
	added  []*expr.Expr   // the columns that those fill
}

// rollUpOf returns nil unless n is by grouping sets, with aggregates whose states are small and ignore order.
func rollUpOf(n *logical.Aggregate) *rollUp {
	r, in := &rollUp{node: n}, n.In
	if union, ok := in.(*logical.Union); ok && len(union.Branches) == 2 {
		in, r.seeds = union.Branches[0], union.Branches[1]
	}
	for r.expand == nil {
		switch below := in.(type) {
		case *logical.Expand:
			r.expand = below
		case *logical.Filter:
			r.filters, in = append(r.filters, below), below.In
		case *logical.Project:
			if slices.ContainsFunc(below.Defs, func(def logical.Def) bool { return !expr.Equal(def.Col, def.Expr) }) {
				return nil
			}
			in = below.In
		default:
			return nil
		}
	}
	keys, input := logical.Used(r.expand.Added...), logical.OutputOf(r.expand.In)
	isNoKey := func(e *expr.Expr) bool { return e.Op != expr.Column || !keys.Covers(e) }
	if slices.ContainsFunc(logical.Exprs(n.Keys), isNoKey) || len(n.Keys) != len(r.expand.Added) ||
		slices.ContainsFunc(r.filters, func(f *logical.Filter) bool { return !keys.Covers(f.Cond) }) {
		return nil
	}
	for _, call := range n.Calls {
		function, _ := aggregate.Lookup(call.Name)
		signature := call.Signature()
		if signature.Grows() || function.Ordered ||
			slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return !input.Covers(arg) }) {
			return nil
		}
	}
	return r
}

// groupingSets lowers an aggregate by grouping sets.
func (l *lowerer) groupingSets(r *rollUp, need logical.Set, result *estimate.Relation) (*pipe, error) {
	need = logical.InputNeeds(r.node, need)
	p, err := l.lower(r.expand.In, logical.InputNeeds(r.expand, need))
	if err != nil {
		return nil, err
	}
	r.measureFinest(l, p)
	combined, _ := r.finest.combining()
	sets := &aggregateCase{lowerer: l, node: r.node, result: result}
	byValues := r.spreadsByValues(combined)
	isShuffled := byValues || combined > fewestToShuffle && r.finest.fineGroups() < worthShuffling*combined
	if !isShuffled && combined > worthCombining*r.finest.rows {
		expand(r.expand, p, need, l.estimator.Known(r.expand))
		return r.finishAsBound(l, p, need, result)
	}

	r.finest.prepare()
	r.finest.combine(combined)
	switch {
	case byValues:
		combined = r.removeRepeats(combined)
	case isShuffled:
		combined = r.finest.fineGroups()
		r.shuffleFinest(r.spreadingKeys(combined), combined)
		r.finest.group(plan.Partial, combined)
	}
	rows := r.repeatStates(combined, !byValues && len(r.finest.distinctCols) == 0)
	sets.p, sets.keyCols = r.finest.p, logical.Exprs(r.node.Keys)
	sets.calls, sets.distinctCols, sets.formCol = r.finest.calls, r.finest.distinctCols, r.finest.formCol
	if r.seeds != nil {
		if sets.p, err = r.withSeeds(l, sets.p, need, byValues); err != nil {
			return nil, err
		}
	}
	sets.p.rows = l.estimator.Known(r.node.In)
	sets.measure()
	sets.rows = rows
	if byValues {
		sets.fine = []estimate.Keys{sets.keys}
	}
	sets.describe()
	sets.addReason("the rows are aggregated by all the keys first, and %s are rolled up into %d sets",
		figure.Count(combined, false, "state"), len(r.forms))
	return sets.build(), nil
}

// finishAsBound aggregates rows that have been repeated as they are.
func (r *rollUp) finishAsBound(l *lowerer, p *pipe, need logical.Set, result *estimate.Relation) (*pipe, error) {
	r.filter(p)
	if r.seeds != nil {
		seeds, err := l.lower(r.seeds, need)
		if err != nil {
			return nil, err
		}
		p = union(r.node.In.(*logical.Union), []*pipe{p, seeds}, need, l.estimator.Known(r.node.In))
	}
	return l.aggregate(r.node, p, result), nil
}

func (r *rollUp) filter(p *pipe) {
	for _, f := range slices.Backward(r.filters) {
		p.selectRows(f.Cond, logical.Pass(p.cols), r.finest.estimator.Known(f))
	}
}

// measureFinest makes the grouping by everything that any set has.
func (r *rollUp) measureFinest(l *lowerer, p *pipe) {
	node := &logical.Aggregate{Calls: r.node.Calls}
	for _, form := range r.expand.Forms {
		form = slices.Clone(form)
		for i, e := range form {
			if e.Op == expr.Literal {
				continue
			}
			at := slices.IndexFunc(node.Keys, func(key logical.Def) bool { return expr.Equal(key.Expr, e) })
			if at < 0 {
				at, node.Keys = len(node.Keys), append(node.Keys, logical.Def{Col: r.expand.Added[i], Expr: e})
			}
			form[i] = expr.Ref(at, e.Type, e.String())
		}
		r.forms = append(r.forms, form)
	}
	r.added = r.expand.Added
	r.finest = &aggregateCase{lowerer: l, node: node, p: p, result: p.rows, choice: choice{decision: &plan.Decision{}}}
	r.finest.measure()
}

// spreadingKeys returns the fewest of the first keys that spread the finest states evenly. Each group of a set that has
// them all then lies in one reducer, and is combined there whole.
func (r *rollUp) spreadingKeys(states float64) []*expr.Expr {
	const keysPerReducer, largestShareOfReducer = 500, 0.05
	a := r.finest
	reducers, exprs := float64(a.plan.Resources.ReducersFor(states, a.heldBytes())), logical.Exprs(a.node.Keys)
	for count := 1; count < len(exprs) && len(a.distinctCols) == 0; count++ {
		keys := a.result.Keys(exprs[:count])
		if !keys.Unknown && keys.Distinct > keysPerReducer*reducers &&
			keys.Hottest() < largestShareOfReducer*keys.Rows/reducers {
			return a.keyCols[:count]
		}
	}
	return slices.Concat(a.keyCols, a.distinctCols)
}

func (r *rollUp) shuffleFinest(keys []*expr.Expr, rows float64) {
	a := r.finest
	job := &plan.Job{
		Inputs:   []*plan.Input{a.p.close(a.p.positions(keys))},
		Reducers: a.plan.Resources.ReducersFor(rows, a.heldBytes()),
		Shuffle:  &plan.Shuffle{Routing: plan.ByHash, Label: expr.List(keys)},
	}
	a.p = a.reduce(job, a.p)
}

// repeatStates gives each finest state once for each set, and returns how many rows that makes at most. Plain states,
// with no DISTINCT among them, are combined on the way.
func (r *rollUp) repeatStates(states float64, arePlain bool) float64 {
	const mostCombinedSets = 256 // each has a table of its own
	p, spec := r.finest.p, &plan.Expand{}
	if arePlain && len(r.forms) <= mostCombinedSets {
		finest := &plan.Aggregate{Keys: plan.Positions(0, len(r.finest.keyCols))}
		for _, call := range r.finest.calls {
			finest.Calls = append(finest.Calls, plan.Call{Name: call.Name, Params: call.params})
		}
		spec.Merge = finest.Merging(plan.Combine)
	}
	var kept, values []*expr.Expr
	for i := len(r.finest.keyCols); i < len(p.cols); i++ {
		kept, values = append(kept, p.cols[i]), append(values, expr.Ref(i, p.cols[i].Type, p.cols[i].Name))
	}
	for _, form := range r.forms {
		spec.Forms = append(spec.Forms, slices.Concat(form, values))
	}
	op := &plan.Op{Expand: spec, Label: fmt.Sprintf("each state, once for each of %d grouping sets", len(r.forms))}
	if spec.Merge != nil {
		op.Label = fmt.Sprintf("the states for each of %d grouping sets, each combined from a finer one", len(r.forms))
	}
	p.add(op, slices.Concat(r.added, kept), p.rows).Rows = plan.Rows{Estimate: states * float64(len(r.forms))}
	r.filter(p)
	return op.Rows.Estimate
}

// withSeeds adds to the repeated states those of the seeds, which are empty.
func (r *rollUp) withSeeds(l *lowerer, p *pipe, need logical.Set, byValues bool) (*pipe, error) {
	seeds, err := l.lower(r.seeds, need)
	if err != nil {
		return nil, err
	}
	node := &logical.Aggregate{Keys: logical.Pass(r.expand.Added), Calls: slices.Clone(r.node.Calls)}
	if byValues {
		node.Keys = append(node.Keys, logical.Def{Col: r.finest.formCol, Expr: expr.Const(types.IntValue(0))})
		for i := range node.Calls {
			node.Calls[i].Distinct = false
		}
	}
	a := &aggregateCase{lowerer: l, node: node, p: seeds, result: seeds.rows, choice: choice{decision: &plan.Decision{}}}
	a.prepare()
	a.combine(seeds.rows.Rows)
	both := &plan.Input{Union: []*plan.Input{p.close(nil), seeds.close(nil)}}
	return &pipe{input: both, cols: p.cols, rows: p.rows, tasks: p.tasks + 1}, nil
}
