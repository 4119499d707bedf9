package physical

import (
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/report/figure"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// aggregateStrategies lists the ways to run an aggregate, each in its file aggregate_NAME.go. Of equal
// costs the first wins, and on a few rows a combiner is the safer guess.
var aggregateStrategies = []func(*aggregateCase) option{
	(*aggregateCase).combiner, (*aggregateCase).direct, (*aggregateCase).salted,
}

// aggregateCase is an aggregate whose strategy is still to be chosen.
//
// DISTINCT is a further grouping. The rows are first grouped by the keys and the distinct arguments
// together, with the other aggregates' states carried along, and then by the keys alone.
type aggregateCase struct {
	*lowerer
	choice
	node   *logical.Aggregate
	p      *pipe
	result *estimate.Relation

	keyCols      []*expr.Expr
	distinctCols []*expr.Expr
	formCol      *expr.Expr // which form a row has, if a call takes only some rows
	calls        []pendingCall

	keys          estimate.Keys
	fine          []estimate.Keys    // of the first grouping: by the keys and each list of distinct arguments
	fineShares    map[uint64]float64 // of the first grouping's groups, by the hash of a frequent key
	rows          float64
	width         float64 // of a row that enters
	stateWidth    float64 // of a group of the first grouping
	sketchWidth   float64 // of a group's sketches, if it has any
	retainedWidth float64 // of what each row adds to the states that grow, such as a median's
}

// pendingCall is a call, and the columns that it reads next.
type pendingCall struct {
	logical.Call
	params []types.Type
	args   []*expr.Expr
	merge  bool
	form   int // see plan.Call
}

func (l *lowerer) aggregate(n *logical.Aggregate, p *pipe, result *estimate.Relation) *pipe {
	a := &aggregateCase{lowerer: l, node: n, p: p, result: result}
	a.measure()
	if a.retainedWidth == 0 {
		l.splitForCombining(p, a.fine[0])
	}
	a.prepare()
	a.describe()
	return a.build()
}

func (a *aggregateCase) describe() {
	n, p := a.node, a.p
	a.decision = &plan.Decision{Kind: plan.AggregateDecision, Subject: "Aggregate of all rows"}
	a.decision.HotKeys = hotKeys(a.keys, 0)
	if len(n.Keys) > 0 {
		a.decision.Subject = "Aggregate by " + expr.List(logical.Cols(n.Keys))
		groups := figure.Count(a.keys.Distinct, p.rows.Exact && !a.keys.Unknown, "group")
		a.addReason("%s in %s", groups, figure.Rows(p.rows.Rows, p.rows.Exact))
	}
}

func (a *aggregateCase) build() *pipe {
	a.override = overrideOf(a.node.Hint, a.settings.AggregateStrategy, "aggregate_strategy")
	out := a.choose(optionsOf(a, aggregateStrategies))
	out.hint = ""
	return out
}

func (a *aggregateCase) measure() {
	input, keys, lists := a.p.rows, logical.Exprs(a.node.Keys), a.distinctArgs()
	a.keys, a.fineShares = input.Keys(keys), map[uint64]float64{}
	a.rows = input.Rows * float64(max(len(lists), 1))
	for _, list := range lists {
		a.width = max(a.width, input.Width(list...))
	}
	a.width += input.Width(keys...)
	if len(lists) > 1 {
		a.width += 8 // for the number of the form
	}
	a.stateWidth = a.width
	for _, call := range a.node.Calls {
		if !call.Distinct {
			a.width += input.Width(call.Args...)
			signature := call.Signature()
			a.sketchWidth += min(float64(signature.SketchBytes), 8*input.Rows/max(a.keys.Distinct, 1))
			if signature.Grows() && !signature.Prunes {
				a.retainedWidth += input.Width(call.Args...)
			}
			a.stateWidth += max(input.Width(call.Args...), 8) + 8
		}
	}
	input = input.ForMany(len(lists))
	for _, list := range lists {
		a.fine = append(a.fine, input.Keys(slices.Concat(keys, list)))
	}
	for i, list := range lists {
		for hash, share := range input.DistinctWithin(keys, slices.Concat(keys, list)) {
			a.fineShares[hash] += share * a.fine[i].Distinct / max(a.fineGroups(), 1)
		}
	}
	if len(lists) == 0 {
		a.fine = []estimate.Keys{a.keys}
	}
}

func (a *aggregateCase) fineGroups() (groups float64) {
	for _, keys := range a.fine {
		groups += keys.Distinct
	}
	return groups
}

// prepare computes the keys and arguments as columns.
func (a *aggregateCase) prepare() {
	exprs := logical.Exprs(a.node.Keys)
	for _, call := range a.node.Calls {
		exprs = append(exprs, call.Args...)
	}
	cols := a.compute(a.p, nil, exprs)
	a.keyCols, cols = cols[:len(a.node.Keys):len(a.node.Keys)], cols[len(a.node.Keys):]
	var lists [][]*expr.Expr
	for _, call := range a.node.Calls {
		pending := pendingCall{Call: call, params: types.Of(columnsOf(call.Args)), args: cols[:len(call.Args)]}
		a.calls = append(a.calls, pending)
		cols = cols[len(call.Args):]
		if call.Distinct && indexOfList(lists, pending.args) < 0 {
			lists = append(lists, pending.args)
		}
	}
	if len(lists) > 1 {
		a.expand(lists)
	} else if len(lists) == 1 {
		a.distinctCols = lists[0]
	}
}

// group adds one aggregate operator. In every stage but Final, the distinct arguments are keys too.
func (a *aggregateCase) group(stage plan.Stage, rows float64) *plan.Op {
	keys := a.keyCols
	if stage != plan.Final {
		keys = slices.Concat(keys, a.distinctCols)
	}
	spec, cols := &plan.Aggregate{Stage: stage, Keys: a.p.positions(keys)}, slices.Clone(keys)
	if stage == plan.Final {
		cols = logical.Cols(a.node.Keys)
	}
	var names []string
	for i := range a.calls {
		call := &a.calls[i]
		if call.Distinct && stage != plan.Final {
			continue
		}
		step := plan.Call{Name: call.Name, Params: call.params, Args: a.p.positions(call.args), Merge: call.merge}
		if call.form > 0 {
			step.Form, spec.FormColumn = call.form, logical.Index(a.p.cols, a.formCol.Column)
			call.form = 0 // the states that it gives have no form
		}
		spec.Calls, names = append(spec.Calls, step), append(names, call.Col.Name)
		if stage == plan.Final {
			cols = append(cols, call.Col)
			continue
		}
		call.args, call.merge = nil, true
		for _, t := range step.Signature().State {
			call.args = append(call.args, a.ids.New(t, call.Col.Name))
		}
		cols = append(cols, call.args...)
	}
	op := a.p.add(&plan.Op{Aggregate: spec, Label: strings.Join(names, ", ")}, cols, a.result)
	if len(keys) > 0 {
		op.Label = strings.TrimSpace(op.Label + " BY " + expr.List(keys))
	}
	op.Rows.Estimate = rows
	if stage == plan.Final {
		op.FollowUp = mergeSaltedKeys(op)
	}
	return op
}

// finish adds the operators that see all the rows of each key, and returns the first.
func (a *aggregateCase) finish() *plan.Op {
	first := len(a.p.job.Reduce)
	if len(a.distinctCols) > 0 {
		a.group(plan.Partial, a.fineGroups())
	}
	a.group(plan.Final, a.result.Rows)
	return a.p.job.Reduce[first]
}

// inReducers shuffles by the keys, and finishes there.
func (a *aggregateCase) inReducers(reducers int, assignment plan.Assignment) *pipe {
	shuffle := &plan.Shuffle{Routing: plan.ByHash, Label: expr.List(a.keyCols), Assignment: assignment,
		Salt: a.p.positions(a.distinctCols), SaltLabel: expr.List(a.distinctCols), Adaptive: a.decision.Forced == ""}
	input := a.p.close(a.p.positions(a.keyCols))
	job := &plan.Job{Inputs: []*plan.Input{input}, Reducers: reducers, Shuffle: shuffle, Decision: a.decision}
	a.p = a.reduce(job, a.p)
	a.finish()
	if !assignment.Splits() && len(a.keyCols) > 0 {
		a.p.partitionKeys = append(a.p.partitionKeys, idsOf(logical.Cols(a.node.Keys)))
	}
	return a.p
}

func (a *aggregateCase) tableBytes(groups float64) float64 {
	return budget.TableBytes(groups, groups*a.stateWidth) / 2 // a group has no second copy of its key
}

// heldBytes is what all the reducers hold between them.
func (a *aggregateCase) heldBytes() float64 {
	return a.tableBytes(a.fineGroups()) + a.rows*a.retainedWidth + a.keys.Distinct*a.sketchWidth
}

// combinedWidth is the width of a combined row, if the given number of them share the values that the states retain.
func (a *aggregateCase) combinedWidth(rows float64) float64 {
	return a.stateWidth + a.rows*a.retainedWidth/max(rows, 1)
}

// reducers is the number of reducers for a shuffle of the given rows. With no keys it is one, unless the rows are
// salted.
func (a *aggregateCase) reducers(rows float64, salted bool) int {
	if len(a.keyCols) == 0 && !salted {
		return 1
	}
	if a.retainedWidth > 0 {
		rows = a.rows
	}
	return a.plan.Resources.ReducersFor(rows, a.heldBytes())
}

// shuffleTime prices a shuffle and its reducers, the busiest of which has a share of the rows.
func (a *aggregateCase) shuffleTime(rows, width float64, reducers int, busiest float64) float64 {
	phase := a.phase(reducers)
	// A hot key fills its reducer's table only with distinct arguments, or a state that grows.
	busiestBytes := 1 / float64(reducers)
	if len(a.distinctCols) > 0 || a.retainedWidth > 0 {
		busiestBytes = busiest
	}
	return phase.mapTime(a.shuffleCost(rows, width)) +
		phase.reduceTime(rows, a.heldBytes(), rows*float64(len(a.calls))*stateRowCost, busiest, busiestBytes)
}
