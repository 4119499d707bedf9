package physical

import (
	"mrq/internal/plan"
	"mrq/internal/plan/balance"
	"mrq/internal/plan/budget"
	"mrq/internal/report/figure"
)

// combiner pre-aggregates in each map task, and has the reducers merge the states. That alone cures
// a hot key for count or sum, since each task then sends the key once.
func (a *aggregateCase) combiner() option {
	rows, cost := a.combining()
	reducers := a.reducers(rows, false)
	hottest := 0.0
	for _, key := range a.combinedLoads(rows) {
		hottest = max(hottest, key.Work()/max(rows, 1))
	}
	if len(a.keyCols) > 0 || len(a.distinctCols) > 0 {
		a.addReason("combining in %s would shuffle %s, %s of them",
			figure.Count(float64(a.p.tasks), true, "map task"),
			figure.Rows(rows, false), figure.Percent(rows/max(a.rows, 1)))
	}
	if a.retainedWidth > 0 {
		a.addReason("an aggregate keeps every value, so a combiner would save only the repeats of the keys")
	}
	cost += a.shuffleTime(rows, a.combinedWidth(rows), reducers, a.phase(reducers).busiest(min(hottest, 1)))
	return option{strategy: plan.Combiner, cost: cost, build: func() *pipe {
		a.combine(rows)
		return a.inReducers(reducers, plan.Assignment{})
	}}
}

// combining returns the rows that the combiners would give, and the time that they would take.
func (a *aggregateCase) combining() (rows, cost float64) {
	// A task that fills its memory starts afresh, as if it were several.
	rounds := float64(a.p.tasks)
	if a.retainedWidth > 0 {
		rounds = max(rounds, a.rows/budget.CollectedRows(a.fineGroups()))
	}
	perRound := func() (groups float64) {
		for _, keys := range a.fine {
			groups += keys.DistinctIn(1 / rounds)
		}
		return groups
	}
	for perRound() > 1 && a.tableBytes(perRound()) > float64(a.plan.Resources.TaskMemory())/8 {
		rounds *= 2
	}
	rows = min(perRound()*rounds, a.rows)
	// Frequent keys stay in the cache, so it is mostly the lookups of new groups that miss it.
	missing := min(2*rows, a.rows)
	work := missing*lookupCost(a.tableBytes(perRound())) + (a.rows-missing)*cachedLookupCost +
		(a.rows+rows)*float64(len(a.calls))*stateRowCost
	// Each row goes to a random place in its group's sketch, which is also copied as it grows. A reducer's would stay in
	// the cache.
	const missesOfSketch = 4
	work += missesOfSketch * a.rows * (lookupCost(perRound()*a.sketchWidth) - cachedLookupCost)
	return rows, a.phase(1).mapTime(work)
}

// combinedLoads is what each frequent key brings to the reducers, given the number of combined rows.
func (a *aggregateCase) combinedLoads(rows float64) (loads []balance.KeyLoad) {
	for _, key := range a.keys.Frequent {
		load := min(key.Rows, float64(a.p.tasks))
		if len(a.distinctCols) > 0 {
			load = a.fineShares[key.Hash] * rows
		} else if a.retainedWidth > 0 {
			load = key.Rows / max(a.keys.Rows, 1) * rows
		}
		loads = append(loads, balance.KeyLoad{Hash: key.Hash, Rows: [2]float64{load}})
	}
	return loads
}

func (a *aggregateCase) combine(rows float64) {
	a.p.close(nil)
	op := a.group(plan.Combine, rows)
	op.Aggregate.Adaptive, op.Rows.Exact = a.decision.Forced == "", false
}
