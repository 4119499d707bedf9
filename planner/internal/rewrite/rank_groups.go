package rewrite

import (
	"math"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// rankingOverload is how many times a worker's share a group must have to be worth ranking, which takes about so many
// times as long for a row as collecting it and selecting does.
const rankingOverload = 4

// rankGroups spreads the quantiles and modes of a hot group, all of whose values would otherwise meet in one reducer.
// A window, which can split a partition, gives each value its rank in its group. The aggregate then takes only the
// few values whose ranks are near those that it wants. For mode the window counts the repeats of each value, and the
// aggregate takes the first of the commonest; for entropy it sums what each row adds. And mad is two medians, of which
// the first is joined back to the rows.
//
// The other calls see every row as they did. A call with DISTINCT is left alone, since its ranks are not the rows'.
func rankGroups(q *logical.Query, env *environment) error {
	return eachWithShared(q, func(slot *logical.Node) error {
		a, ok := (*slot).(*logical.Aggregate)
		forced := env.settings.AggregateStrategy
		if !ok || a.Hint != "" || forced != "" && forced != plan.Ranked || !slices.ContainsFunc(a.Calls, isRankable) {
			return nil
		}
		rows, err := env.estimator.Of(a.In)
		if err != nil {
			return err
		}
		hottest := rows.Keys(logical.Exprs(a.Keys)).Hottest()
		if forced == "" && hottest < max(fewestHotRows, rankingOverload*rows.Rows/float64(env.resources.Workers())) {
			return nil
		}
		if err := restateDeviations(q.IDs, a); err != nil {
			return err
		}
		*slot, err = rankValues(q.IDs, a)
		return err
	})
}

func isRankable(call logical.Call) bool {
	return call.Signature().RanksValues() && !call.Distinct && (len(call.Args) == 1 || call.Args[1].Op == expr.Literal)
}

// ranker adds windows below an aggregate.
type ranker struct {
	ids     *logical.IDs
	keys    []*expr.Expr
	columns *logical.Project // which computes the keys and the values
	top     logical.Node
	ranks   map[int][2]*expr.Expr // of each column of values: the rank, and how many are not NULL
}

// newRanker makes the keys of an aggregate columns.
func newRanker(ids *logical.IDs, a *logical.Aggregate) *ranker {
	r := &ranker{ids: ids, ranks: map[int][2]*expr.Expr{}}
	r.columns = &logical.Project{Over: a.Over, Defs: logical.Pass(a.In.Output())}
	r.top = r.columns
	for i, key := range a.Keys {
		a.Keys[i].Expr = r.column(key.Expr)
		r.keys = append(r.keys, a.Keys[i].Expr)
	}
	return r
}

// restateDeviations turns each mad(x) into median(abs(x - m)), where m is the ranked median of x in the row's group.
func restateDeviations(ids *logical.IDs, a *logical.Aggregate) error {
	isDeviation := func(call logical.Call) bool { return call.Name == "mad" && isRankable(call) }
	if !slices.ContainsFunc(a.Calls, isDeviation) {
		return nil
	}
	r := newRanker(ids, a)
	medians := &logical.Window{Over: logical.Over{In: r.top}, Partition: r.keys}
	for i, call := range a.Calls {
		if !isDeviation(call) {
			continue
		}
		values := r.column(call.Args[0])
		median := r.overPartition("median", types.Double, values)
		medians.Calls = append(medians.Calls, median)
		var f formula
		a.Calls[i].Name, a.Calls[i].Args = "median", []*expr.Expr{f.call("abs", f.call("-", values, median.Col))}
		if f.err != nil {
			return f.err
		}
	}
	var groups *logical.Aggregate
	a.In, groups = joinedBack(ids, medians, func(logical.WindowCall) bool { return true })
	_, err := rankValues(ids, groups)
	return err
}

// rankValues returns the aggregate, under a projection if it has a call of entropy.
func rankValues(ids *logical.IDs, a *logical.Aggregate) (_ logical.Node, err error) {
	r := newRanker(ids, a)
	result := &logical.Project{Over: logical.Over{In: a}, Defs: logical.Pass(a.Output())}
	var top logical.Node = a
	for i := 0; i < len(a.Calls) && err == nil; i++ {
		switch call := &a.Calls[i]; {
		case !isRankable(*call):
		case call.Name == "mode":
			r.mode(call)
		case call.Name == "entropy":
			top = result
			result.Defs[len(a.Keys)+i].Expr, err = r.entropy(call)
		default:
			err = r.quantile(call)
		}
	}
	a.In = r.top
	return top, err
}

func (r *ranker) column(e *expr.Expr) *expr.Expr {
	i := slices.IndexFunc(r.columns.Defs, func(def logical.Def) bool { return expr.Equal(def.Expr, e) })
	if i < 0 {
		i, r.columns.Defs = len(r.columns.Defs), append(r.columns.Defs, r.ids.Define(e, e.String()))
	}
	return r.columns.Defs[i].Col
}

// overPartition returns the call of an aggregate over the values of a whole partition.
func (r *ranker) overPartition(name string, result types.Type, values *expr.Expr) logical.WindowCall {
	return logical.WindowCall{
		Col: r.ids.New(result, name+"("+values.Name+")"), Args: []*expr.Expr{values},
		Spec: plan.WindowCall{Name: name, Params: []types.Type{values.Type},
			Frame: [2]plan.Bound{{Kind: plan.Unbounded}, {Kind: plan.Unbounded}}},
	}
}

// counting returns the call that counts the values of a partition.
func (r *ranker) counting(values *expr.Expr) logical.WindowCall {
	return r.overPartition("count", types.BigInt, values)
}

// entropy makes a call the mean of log2(total / repeats) over the values, and returns the answer that follows from it.
func (r *ranker) entropy(call *logical.Call) (*expr.Expr, error) {
	values := r.column(call.Args[0])
	total, repeats := r.counting(values), r.counting(values)
	repeats.Spec.Frame = [2]plan.Bound{{Kind: plan.ByPeers}, {Kind: plan.ByPeers}}
	r.top = &logical.Window{Over: logical.Over{In: r.top}, Partition: r.keys, Order: []logical.SortKey{{Col: values}},
		Calls: []logical.WindowCall{total, repeats}}
	var f formula
	counted := onlyWhere(f.call(">", repeats.Col, expr.Const(types.IntValue(0))), repeats.Col)
	call.Name, call.Args = "avg", []*expr.Expr{f.call("log2", f.call("/", total.Col, counted))}
	call.Col = r.ids.New(types.Double, call.Col.Name)
	ofNone := expr.Const(types.FloatValue(0))
	return &expr.Expr{Op: expr.Coalesce, Type: types.Double, Args: []*expr.Expr{call.Col, ofNone}}, f.err
}

func (r *ranker) mode(call *logical.Call) {
	values := r.column(call.Args[0])
	repeats := r.counting(values)
	r.top = &logical.Window{Over: logical.Over{In: r.top}, Partition: append(slices.Clone(r.keys), values),
		Calls: []logical.WindowCall{repeats}}
	commonestFirst := expr.Const(types.IntValue(int64(aggregate.Directions(0).With(0, true, false))))
	call.Name, call.Args = "any_value", []*expr.Expr{values, commonestFirst, repeats.Col, values}
}

func (r *ranker) quantile(call *logical.Call) error {
	values := r.column(call.Args[0])
	if _, ok := r.ranks[values.Column]; !ok {
		window, rank := logical.NewRowNumber(r.ids, r.top, r.keys, []logical.SortKey{{Col: values}})
		total := r.counting(values)
		window.Calls = append(window.Calls, total)
		r.top, r.ranks[values.Column] = window, [2]*expr.Expr{rank, total.Col}
	}
	rank, total := r.ranks[values.Column][0], r.ranks[values.Column][1]
	var wanted []*expr.Expr
	for _, share := range sharesOf(call.Args[1:]) {
		near, err := isNear(rank, total, share)
		if err != nil {
			return err
		}
		wanted = append(wanted, near)
	}
	byRank := expr.Const(types.IntValue(int64(aggregate.Directions(0))))
	call.Name = aggregate.OfRanksPrefix + call.Name
	call.Args = slices.Concat([]*expr.Expr{onlyWhere(expr.AnyOf(wanted...), values)}, call.Args[1:],
		[]*expr.Expr{byRank, rank, total})
	return nil
}

// sharesOf returns how far up the values each quantile of a call lies, given its constant if it has one. There is at
// least one, so that a group with values is told from one with none.
func sharesOf(constants []*expr.Expr) []float64 {
	if len(constants) == 0 || constants[0].Type != aggregate.FractionType && len(constants[0].Value.List) == 0 {
		return []float64{0.5}
	}
	fractions := constants[0].Value.List
	if fractions == nil {
		fractions = []types.Value{*constants[0].Value}
	}
	var shares []float64
	for _, fraction := range fractions {
		share := float64(fraction.Int) / math.Pow10(int(aggregate.FractionType.Scale))
		if share < 0 {
			share++
		}
		shares = append(shares, share)
	}
	return shares
}

// isNear returns abs(rank - share * total) <= 3, which holds for the ranks that any kind of quantile takes.
func isNear(rank, total *expr.Expr, share float64) (*expr.Expr, error) {
	var f formula
	distance := f.call("abs", f.call("-", rank, f.call("*", total, expr.Const(types.FloatValue(share)))))
	near := f.call("<=", distance, expr.Const(types.FloatValue(3)))
	return near, f.err
}

// formula builds nested calls, and keeps the first error.
type formula struct{ err error }

func (f *formula) call(name string, args ...*expr.Expr) (e *expr.Expr) {
	if f.err == nil {
		e, f.err = expr.NewCall(name, args...)
	}
	return e
}
