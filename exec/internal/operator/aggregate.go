package operator

import (
	"slices"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/aggregate"
)

// aggregateParts is how many parts a full aggregate's groups are divided into.
const aggregateParts = 32

// copiesOfSpilledValues is how often a group's values are held while they spill: as they were collected, as a state,
// staged in the writer, and sorted there. Other states spill a batch at a time, but these are a single row.
const copiesOfSpilledValues = 4

// aggregator groups in a reducer, and gives each key once. When it is full it spills its states into partitions,
// each of which another aggregator merges at the end.
type aggregator struct {
	env    Env
	groups *groups
	depth  int
	seen   int // rows, until reserve has decided
	// keepsValues is set if a call holds all its values, so that even one group may have to spill.
	keepsValues bool
	spilled     *spillPartitions
	keys        keyed
	next        vector.Consumer
}

func newAggregator(env Env, spec *plan.Aggregate, columns []types.Type, next vector.Consumer) *aggregator {
	grows := func(call plan.Call) bool { return call.Signature().Grows() }
	a := &aggregator{env: env, groups: newGroups(spec, columns), next: next,
		keepsValues: spec.Stage == plan.Final && slices.ContainsFunc(spec.Calls, grows)}
	if env.InputBytes < env.Memory/(4*copiesOfSpilledValues) {
		for _, accumulator := range a.groups.accumulators {
			aggregate.Expect(accumulator, int(env.InputBytes)/len(spec.Calls))
		}
	}
	return a
}

func (a *aggregator) Push(b *vector.Batch) error {
	a.groups.add(b)
	if a.env.InputRows > 0 {
		a.reserve(b.Rows)
	}
	limit := a.env.Memory
	if a.keepsValues {
		limit /= copiesOfSpilledValues
	}
	if a.depth < deepestSpill && a.groups.exceeds(limit, a.keepsValues) {
		return a.spill()
	}
	return nil
}

// reserve saves a table that will be large from doubling again and again, once a batch's worth of rows has shown that
// few of them repeat a key. It leaves a table that might not fit to grow as it must.
func (a *aggregator) reserve(rows int) {
	if a.seen += rows; a.seen < vector.BatchRows {
		return
	}
	share, scale := float64(a.groups.len())/float64(a.seen), float64(a.env.InputRows)/float64(a.seen)
	if share > 0.5 && float64(a.groups.table.Footprint())*scale < float64(a.env.Memory)/16 {
		a.groups.table.Reserve(int(float64(a.groups.len()) * scale))
	}
	a.env.InputRows = 0
}

func (a *aggregator) spill() error {
	if a.spilled == nil {
		a.spilled = newSpillPartitions(a.env, aggregateParts, a.depth)
	}
	keys := plan.Positions(0, len(a.groups.spec.Keys))
	return a.groups.drain(func(states *vector.Batch) error {
		a.keys.load(states, keys)
		return a.spilled.add(states, a.keys.hashes)
	})
}

func (a *aggregator) Finish() error {
	switch spec := a.groups.spec; {
	case a.spilled != nil:
		return a.mergeSpilled()
	case spec.Stage == plan.Partial:
		return a.groups.drain(a.next)
	case len(spec.Keys) == 0:
		// With no GROUP BY there is one group, even of no rows.
		a.groups.table.Keys.Rows = 1
		for _, accumulator := range a.groups.accumulators {
			accumulator.Grow(1)
		}
	}
	if a.env.SideOut == nil {
		return a.groups.each(a.emit)
	}
	return a.emitAllButSplit()
}

func (a *aggregator) emit(numbers []int32) error {
	results, err := a.groups.resultsOf(numbers)
	if err != nil || results.Rows == 0 {
		return err
	}
	return a.next(results)
}

// emitAllButSplit sends the states of salted keys to the follow-up job. Every other key is whole
// here, and is finished at once.
func (a *aggregator) emitAllButSplit() error {
	split := a.env.SideOut.splitKeys()
	keys, all := a.groups.table.Keys, plan.Positions(0, len(a.groups.spec.Keys))
	var view vector.Batch
	var whole, partial []int32
	return a.groups.each(func(numbers []int32) error {
		view.View(keys, int(numbers[0]), int(numbers[0])+len(numbers))
		a.keys.load(&view, all)
		whole, partial = whole[:0], partial[:0]
		for i, hash := range a.keys.hashes {
			if split[hash] {
				partial = append(partial, numbers[i])
			} else {
				whole = append(whole, numbers[i])
			}
		}
		if len(partial) > 0 {
			if err := a.env.SideOut.Push(a.groups.statesOf(keys, partial)); err != nil {
				return err
			}
		}
		return a.emit(whole)
	})
}

func (a *aggregator) mergeSpilled() error {
	defer a.spilled.exchange.Close()
	if err := a.spill(); err != nil {
		return err
	}
	if err := a.spilled.seal(); err != nil {
		return err
	}
	merging := a.groups.spec.Merging(a.groups.spec.Stage)
	for p := range aggregateParts {
		if a.spilled.exchange.Partition(p).Count() == 0 {
			continue // or with no GROUP BY, it would give the row of an empty input
		}
		part := newAggregator(a.env, merging, a.groups.columns, a.next)
		part.depth = a.depth + 1
		if err := part.mergeAll(a.spilled.exchange.Partition(p)); err != nil {
			return err
		}
	}
	return nil
}

// mergeAll finishes the groups whose states have all been stored.
func (a *aggregator) mergeAll(states shuffle.Rows) error {
	large, err := a.findLargeGroup(states)
	if err != nil {
		return err
	}
	if large == nil {
		err = states.Read(a.env.Ctx, a.Push)
	} else if err = large.finish(); err == nil {
		err = large.read(false, a.Push)
	}
	if err != nil || large != nil && len(a.groups.spec.Keys) == 0 {
		return err
	}
	return a.Finish()
}
