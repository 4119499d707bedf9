package physical

import (
	"slices"
	"strings"

	"mrq/internal/plan"
	"mrq/internal/report/figure"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// windowStrategies lists the ways to run a window, each in its file window_NAME.go.
var windowStrategies = []func(*windowCase) option{(*windowCase).whole, (*windowCase).split}

// windowCase is a window whose strategy is still to be chosen.
type windowCase struct {
	*lowerer
	choice
	node   *logical.Window
	p      *pipe
	result *estimate.Relation

	order        []logical.SortKey // by the partition's keys, and then the window's own
	sort, window *plan.Op

	keys     estimate.Keys
	entering plan.Rows // the rows that reach the reducers
	width    float64
}

func (l *lowerer) window(n *logical.Window, p *pipe, need logical.Set, result *estimate.Relation) *pipe {
	p.selectRows(nil, logical.Pass(logical.InputNeeds(n, need).Keep(p.cols)), p.rows)
	w := &windowCase{lowerer: l, node: n, p: p, result: result, entering: result.Estimate()}
	w.override = overrideOf("", l.settings.WindowStrategy, "window_strategy")
	w.prepare()
	if w.sharesSort() {
		w.sort.Sort.Shared = true
		return w.inPlace()
	}

	w.keys, w.width = p.rows.Keys(n.Partition), p.rows.Width(p.cols...)
	if n.TopK > 0 {
		l.splitForCombining(p, w.keys)
	}
	w.decision = &plan.Decision{Kind: plan.WindowDecision, Subject: "Window over all rows", HotKeys: hotKeys(w.keys, 0)}
	rows := figure.Rows(p.rows.Rows, p.rows.Exact)
	if len(n.Partition) > 0 {
		w.decision.Subject = "Window by " + expr.List(n.Partition)
		w.addReason("%s in %s", figure.Count(w.keys.Distinct, p.rows.Exact && !w.keys.Unknown, "partition"), rows)
	} else {
		w.addReason("one partition of %s", rows)
	}
	return w.choose(optionsOf(w, windowStrategies))
}

// prepare makes the operators, which are the same under each strategy.
func (w *windowCase) prepare() {
	n, p := w.node, w.p
	for _, col := range n.Partition {
		w.order = append(w.order, logical.SortKey{Col: col})
	}
	w.order = append(w.order, n.Order...)
	w.sort = p.sortBy(w.order)
	w.sort.Sort.OfWindow = true
	spec := &plan.Window{Partition: p.positions(n.Partition), Order: w.sort.Sort.Keys[len(n.Partition):]}
	var names []string
	for _, call := range n.Calls {
		call.Spec.Args = p.positions(call.Args)
		for side, bound := range call.Bounds {
			call.Spec.Frame[side].Columns = p.positions(bound)
		}
		spec.Calls, names = append(spec.Calls, call.Spec), append(names, call.Col.Name)
	}
	w.window = &plan.Op{Window: spec, Label: strings.Join(names, ", ")}
}

// sharesSort reports whether the window before has left the rows in the reducers and the order that this one needs.
func (w *windowCase) sharesSort() bool {
	p := w.p
	if p.job == nil || p.sorted == nil || len(p.sorted.Partition) != len(w.node.Partition) ||
		len(p.sorted.Order) < len(w.node.Order) {
		return false
	}
	isSame := func(a, b logical.SortKey) bool {
		return a.Col.Column == b.Col.Column && a.Desc == b.Desc && a.NullsFirst == b.NullsFirst
	}
	if !slices.EqualFunc(p.sorted.Partition, w.node.Partition, expr.Equal) ||
		!slices.EqualFunc(p.sorted.Order[:len(w.node.Order)], w.node.Order, isSame) {
		return false
	}
	return !p.job.SplitsWindow() || p.job.Shuffle.Serves(w.window.Window)
}

func (w *windowCase) maySplit() bool {
	return w.override.strategy == "" && w.window.Window.WhyWhole() == ""
}

// inPlace adds the operators to the reducers that have the rows now.
func (w *windowCase) inPlace() *pipe {
	first := w.sort
	if len(w.order) == 0 && !w.sort.Sort.Shared {
		first = w.window
	}
	first.Decision = w.decision
	first.Reshuffle = &plan.Reshuffle{Keys: w.window.Window.Partition, MaySplit: w.maySplit()}
	return w.finish()
}

// topKRows returns the rows that a shuffle would move, given that map tasks keep only the first of each partition.
func (w *windowCase) topKRows() float64 {
	rows, tasks := w.p.rows.Rows, float64(w.p.tasks)
	if w.node.TopK == 0 {
		return rows
	}
	return min(rows, float64(w.node.TopK)*tasks*w.keys.DistinctIn(1/tasks))
}

// inReducers shuffles the rows, and adds the operators there.
func (w *windowCase) inReducers(reducers int, shuffle *plan.Shuffle) *pipe {
	n, spec := w.node, w.window.Window
	input := w.p.close(spec.Partition)
	if n.TopK > 0 {
		topK := &plan.Op{TopK: &plan.TopK{
			Partition: spec.Partition, Order: spec.Order, Ranking: n.Calls[0].Spec.Name, Count: n.TopK,
		}}
		if len(n.Partition) > 0 {
			topK.Label = " for each " + expr.List(n.Partition)
		}
		w.entering = plan.Rows{Estimate: w.topKRows()}
		w.p.add(topK, w.p.cols, w.p.rows).Rows = w.entering
	}
	job := &plan.Job{Inputs: []*plan.Input{input}, Reducers: reducers, Shuffle: shuffle, Decision: w.decision}
	w.p = w.reduce(job, w.p)
	return w.finish()
}

func (w *windowCase) finish() *pipe {
	p, sorted := w.p, w.node
	if w.sort.Sort.Shared {
		sorted = p.sorted
	}
	if len(w.order) > 0 || w.sort.Sort.Shared { // OVER () takes the rows as they come
		p.add(w.sort, p.cols, p.rows).Rows = w.entering
	}
	cols := slices.Clone(p.cols)
	for _, call := range w.node.Calls {
		cols = append(cols, call.Col)
	}
	p.add(w.window, cols, w.result).Rows = w.entering
	p.sorted = sorted
	return p
}

// sortTime prices the reducers, the busiest of which has a share of the rows.
func (w *windowCase) sortTime(rows float64, reducers int, busiest float64) float64 {
	sorted := rows
	if len(w.order) == 0 {
		sorted = 0
	}
	bytes, calls := rows*(w.width+sortedRowBytes), float64(len(w.node.Calls))
	return w.phase(reducers).reduceTime(sorted*lookupsPerSortedRow, bytes, rows*calls*windowRowCost, busiest, busiest)
}
