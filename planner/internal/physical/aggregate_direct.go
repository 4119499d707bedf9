package physical

import "mrq/internal/plan"

// direct shuffles the rows as they are, which is right when nearly every key is unique. Where the
// reducers of the job before already hold each key's rows, it shuffles nothing.
func (a *aggregateCase) direct() option {
	hottest := a.keys.Hottest() / max(a.keys.Rows, 1)
	if a.override.strategy == "" && a.p.partitionedBy(a.keyCols) {
		reducers := a.p.job.Reducers
		cost := a.shuffleTime(a.rows, a.width, reducers, a.phase(reducers).busiest(hottest)) -
			a.phase(reducers).mapTime(a.shuffleCost(a.rows, a.width)) - jobCost
		return option{strategy: plan.Direct, cost: cost, build: a.inPlace}
	}
	reducers := a.reducers(a.rows, false)
	busiest := a.phase(reducers).busiest(hottest)
	a.noteImbalance(busiest, reducers)
	cost := a.shuffleTime(a.rows, a.width, reducers, busiest)
	// Where nothing is known of the keys, a combiner finds out: it soon stops if they don't repeat.
	return option{strategy: plan.Direct, cost: cost, onlyIfForced: a.keys.Unknown, build: func() *pipe {
		return a.inReducers(reducers, plan.Assignment{})
	}}
}

func (a *aggregateCase) inPlace() *pipe {
	a.addReason("each reducer of the job already holds all the rows of its keys, so nothing is shuffled")
	reshuffle := &plan.Reshuffle{Keys: a.p.positions(a.keyCols), Salt: a.p.positions(a.distinctCols)}
	first := a.finish()
	first.Decision, first.Reshuffle = a.decision, reshuffle
	return a.p
}
