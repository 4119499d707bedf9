package physical

import (
	"slices"

	"mrq/internal/plan"
	"mrq/planner/internal/logical"
)

const noEquality = "the join has no equality to partition by"

// shuffle is the reduce-side join: both sides are partitioned by key. It is legal for every join
// with an equality. A full join with none has no other strategy, and runs here in one reducer.
func (j *joinCase) shuffle() option {
	if !j.hasEquality() && j.spec.Kind != plan.Full {
		return option{strategy: plan.ShuffleJoin, illegal: noEquality}
	}
	reducers, inPlace, order := j.reducers(), -1, []int(nil)
	for i, side := range j.sides {
		if order = side.partitionKeyOrder(); order != nil {
			reducers, inPlace = side.job.Reducers, i
			break
		}
	}
	hottest := j.loads.unmatchable
	for _, key := range j.loads.keys {
		hottest = max(hottest, key.Work())
	}
	phase := j.phase(reducers)
	busiest := phase.busiest(min(hottest/j.loads.total, 1))
	j.noteImbalance(busiest, reducers)
	cost := j.reduceTime(reducers, busiest)
	for i, side := range j.sides {
		if i != inPlace {
			cost += phase.mapTime(j.shuffleCost(side.rows.Rows, side.width))
		}
	}
	return option{strategy: plan.ShuffleJoin, cost: cost, build: func() *pipe {
		if inPlace >= 0 {
			j.reorderKeys(order)
			j.addReason("the reducers already hold %s by this key, so only the other side moves",
				j.sides[inPlace].name())
		}
		p := j.inReducers(reducers, &plan.Shuffle{})
		if inPlace >= 0 {
			p.job.Inputs[inPlace].InPlace = true
		}
		// A side that is padded has NULL keys in every reducer, so the output is not partitioned by that side's key.
		for i, side := range j.sides {
			if !j.spec.Kind.KeepsUnmatched(1-i) && len(side.keyCols) > 0 {
				p.partitionKeys = append(p.partitionKeys, idsOf(side.keyCols))
			}
		}
		return p
	}}
}

// partitionKeyOrder returns the order in which the side's keys must be hashed for its rows to be where a shuffle
// would send them, or nil if there is none. The key must be the very same: rows that are partitioned by (a, b) are
// not partitioned by a, nor hashed as by (a, b, c).
func (s joinSide) partitionKeyOrder() []int {
	if s.job == nil || s.job.Reducers == 1 || s.job.FollowUpOps > 0 ||
		s.job.Shuffle.Routing != plan.ByHash || len(s.job.Shuffle.Placed) > 0 {
		return nil
	}
	for _, key := range s.partitionKeys {
		order := make([]int, len(key))
		for i, id := range key {
			order[i] = logical.Index(s.keyCols, id)
		}
		if len(key) > 0 && slices.Equal(slices.Sorted(slices.Values(order)), plan.Positions(0, len(s.keyCols))) {
			return order
		}
	}
	return nil
}

func (j *joinCase) reorderKeys(order []int) {
	j.spec.NullSafe = plan.Pick(j.spec.NullSafe, order)
	for i := range j.sides {
		j.spec.Keys[i], j.sides[i].keyCols = plan.Pick(j.spec.Keys[i], order), plan.Pick(j.sides[i].keyCols, order)
	}
}
