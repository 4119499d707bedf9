package physical

import "mrq/internal/plan"

// reducersPerWorker bounds the reducers of a RANGE frame, whose width in rows is not known.
const reducersPerWorker = 8

// split gives each reducer one range of the order by partition and ORDER BY, so that a large partition goes on through
// several. The bounds are sampled from the rows themselves, as a sort's are, so no estimate of a key can mislead it.
// Each reducer first sorts its rows and reports a summary, from which the others learn what comes before and after
// their own: see window.Piece in the executor.
func (w *windowCase) split() option {
	spec := w.window.Window
	if why := spec.WhyWhole(); why != "" {
		return option{strategy: plan.SplitWindow, illegal: why}
	}
	rows := w.topKRows()
	reducers := w.splitReducers(rows)
	// A reducer reads as far into its neighbours as its frames reach.
	reached := min(float64(spec.RowsReached(0)+spec.RowsReached(1)), w.keys.Hottest())
	moving := splitCopies*w.shuffleCost(rows, w.width) + rows*boundRowCost + float64(reducers)*reached*stateRowCost
	cost := w.phase(reducers).mapTime(moving) + w.sortTime(rows, reducers, 1/float64(reducers)) + 2*jobCost
	return option{strategy: plan.SplitWindow, cost: cost, onlyIfForced: reducers == 1, build: func() *pipe {
		for i := range w.decision.HotKeys {
			w.decision.HotKeys[i].SplitByRange(reducers)
		}
		return w.inReducers(reducers, spec.SplitShuffle(w.sort.Label))
	}}
}

// splitReducers leaves each reducer more rows of its own than it must read of its neighbours'.
func (w *windowCase) splitReducers(rows float64) int {
	spec, resources := w.window.Window, w.plan.Resources
	reducers := w.sortReducers(w.p, rows)
	if resources.Reducers > 0 {
		return reducers
	}
	reached := float64(spec.RowsReached(0) + spec.RowsReached(1))
	reducers = min(reducers, max(int(rows/(reached+1)), resources.Workers()))
	if spec.NeedsWholePeers() {
		reducers = min(reducers, reducersPerWorker*resources.Workers())
	}
	if w.override.strategy == plan.SplitWindow {
		reducers = max(reducers, 2)
	}
	return reducers
}
