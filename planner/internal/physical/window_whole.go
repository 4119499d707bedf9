package physical

import (
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
)

// whole brings each partition to one reducer, which sorts its rows and walks through them. Where the reducers of the
// job before already hold each partition, it shuffles nothing.
func (w *windowCase) whole() option {
	n, rows := w.node, w.p.rows.Rows
	hottest := w.keys.Hottest() / max(w.keys.Rows, 1)
	if w.p.partitionedBy(n.Partition) {
		reducers := w.p.job.Reducers
		cost := w.sortTime(rows, reducers, w.phase(reducers).busiest(hottest)) - jobCost
		return option{strategy: plan.WholeWindow, cost: cost, build: func() *pipe {
			w.addReason("each reducer of the job already holds all the rows of its partitions, so nothing is shuffled")
			return w.inPlace()
		}}
	}
	if n.TopK > 0 {
		rows = w.topKRows()
		hottest = min(hottest, float64(n.TopK)*float64(w.p.tasks)/max(rows, 1))
	}
	reducers, shuffle := 1, &plan.Shuffle{Routing: plan.Gather}
	if len(n.Partition) > 0 {
		reducers, shuffle = w.sortReducers(w.p, rows), &plan.Shuffle{Routing: plan.ByHash, Label: expr.List(n.Partition)}
	}
	shuffle.Adaptive = w.maySplit()
	busiest := w.phase(reducers).busiest(hottest)
	w.noteImbalance(busiest, reducers)
	cost := w.phase(reducers).mapTime(w.shuffleCost(rows, w.width)) + w.sortTime(rows, reducers, busiest)
	return option{strategy: plan.WholeWindow, cost: cost, build: func() *pipe {
		p := w.inReducers(reducers, shuffle)
		p.partitionKeys = append(p.partitionKeys, idsOf(n.Partition))
		return p
	}}
}
