package physical

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
)

// skew is the shuffle join with keys assigned to reducers by load. A hot key's rows are spread over reducers and
// their partners copied; a warm key goes whole to a light reducer; and NULL keys, which match nothing, go anywhere.
// It is legal for every join with an equality. If it copies rows that come out by whether they have a partner, it
// needs a second job: see mergeMatchFlags.
//
// Its output is not partitioned by the key, so a GROUP BY on that key must shuffle again.
func (j *joinCase) skew() option {
	if !j.hasEquality() {
		return option{strategy: plan.SkewJoin, illegal: noEquality}
	}
	forced := j.override.strategy == plan.SkewJoin
	reducers := j.reducers()
	if forced && j.plan.Resources.Reducers == 0 {
		reducers = max(reducers, 2)
	}
	assignment, busiest := assignKeys(j.loads.keys, j.loads.total, warmShareOfMean, reducers, forced)

	phase := j.phase(reducers)
	cost := j.reduceTime(reducers, busiest)
	rows := make(map[uint64][2]float64, len(j.loads.keys))
	for _, key := range j.loads.keys {
		rows[key.Hash] = key.Rows
	}
	for i, side := range j.sides {
		copies := 0.0
		for _, placement := range assignment.Placed {
			copies += rows[placement.Hash][i] * float64(placement.Ways[1-i]-1)
		}
		if j.spec.Kind.ReportsMatches(i) && assignment.Copies(i) {
			cost, copies = cost+jobCost, 2*copies
		}
		cost += phase.mapTime(j.shuffleCost(side.rows.Rows+copies, side.width) + side.rows.Rows*placeRowCost)
	}
	return option{strategy: plan.SkewJoin, cost: cost, build: func() *pipe {
		j.noteWays(assignment)
		for i, key := range j.decision.HotKeys {
			hasNull := slices.ContainsFunc(key.Key, func(v types.Value) bool { return v.Null })
			if key.Ways == 0 && hasNull && j.spec.Kind.KeepsUnmatched(key.Input) {
				j.decision.HotKeys[i].Ways = reducers
			}
		}
		p := j.inReducers(reducers, &plan.Shuffle{Assignment: assignment, SpreadNulls: true})
		j.followUp(p)
		return p
	}}
}

// mergeMatchFlags is the follow-up job of a join that gives rows by whether they have a partner. Each
// copy of a row arrives as the join's output columns, the id that the copies share, and whether this
// copy found a partner. Every such join holds the job in reserve, for a hot key found at run time.
func mergeMatchFlags(op *plan.Op) *plan.Job {
	width := len(op.Join.Output)
	columns := append(slices.Clone(op.Columns[:width]),
		types.Column{Name: "row", Type: types.BigInt}, types.Column{Name: "matched", Type: types.Boolean})
	anyMatched := &plan.Aggregate{Stage: plan.Final, Keys: plan.Positions(0, width+1),
		Calls: []plan.Call{{Name: "max", Params: []types.Type{types.Boolean}, Args: []int{width + 1}}}}

	output := &plan.Select{}
	for i, column := range columns[:width] {
		output.Exprs = append(output.Exprs, expr.Ref(i, column.Type, column.Name))
	}
	matched := expr.Ref(width+1, types.Boolean, "matched")
	switch op.Join.Kind {
	case plan.Mark:
		output.Exprs = append(output.Exprs, matched)
	case plan.Semi:
		output.Where = matched
	default:
		output.Where, _ = expr.NewCall("not", matched)
	}
	return &plan.Job{
		Inputs:  []*plan.Input{{Keys: []int{width}}},
		Shuffle: &plan.Shuffle{Routing: plan.ByHash, Label: "the row that was copied"},
		Reduce: []*plan.Op{
			{Aggregate: anyMatched, Columns: columns, Label: "whether any copy matched BY row"},
			{Select: output, Columns: op.Columns},
		},
	}
}
