package operator

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
)

// rollUp gives states in the form of each grouping set. A set combines the states of the smallest set that has all its
// keys, so each level of a ROLLUP handles only the groups of the one before, and not every state.
type rollUp struct {
	sets []*groupingSet // each after the one that feeds it; the first stands for the input
}

type groupingSet struct {
	keys     []int     // of the input, which come before the states in the set's own rows
	combiner *combiner // nil in the first
	takers   []vector.Consumer
}

func (s *groupingSet) give(b *vector.Batch) error {
	for _, take := range s.takers {
		if err := take(b); err != nil {
			return err
		}
	}
	return nil
}

func newRollUp(env Env, spec *plan.Expand, next vector.Consumer) (*rollUp, error) {
	merge := spec.Merge
	keyTypes, keysOfForms := make([]types.Type, len(merge.Keys)), make([][]int, len(spec.Forms))
	for f, form := range spec.Forms {
		for _, e := range form {
			e.EachColumn(func(ref *expr.Expr) {
				if ref.Column < len(keyTypes) {
					keyTypes[ref.Column], keysOfForms[f] = ref.Type, append(keysOfForms[f], ref.Column)
				}
			})
		}
		keysOfForms[f] = slices.Compact(slices.Sorted(slices.Values(keysOfForms[f])))
	}
	finestFirst := plan.Positions(0, len(spec.Forms))
	slices.SortStableFunc(finestFirst, func(a, b int) int { return len(keysOfForms[b]) - len(keysOfForms[a]) })

	env.Memory, env.StoppedCombining = env.Memory/int64(len(spec.Forms)), new(bool)
	r := &rollUp{sets: []*groupingSet{{keys: merge.Keys}}}
	for _, f := range finestFirst {
		set := r.smallestWith(keysOfForms[f])
		if len(set.keys) > len(keysOfForms[f]) {
			set = r.addSet(env, set, keysOfForms[f], merge, keyTypes)
		}
		var exprs []*expr.Expr
		for _, e := range spec.Forms[f] {
			exprs = append(exprs, e.Renumber(func(column int) int { return set.position(column, merge) }))
		}
		form, err := newSelector(&plan.Select{Exprs: exprs}, next)
		if err != nil {
			return nil, err
		}
		set.takers = append(set.takers, form.Push)
	}
	return r, nil
}

// position finds a column of the input in the rows of a set.
func (s *groupingSet) position(column int, merge *plan.Aggregate) int {
	if column < len(merge.Keys) {
		return slices.Index(s.keys, column)
	}
	return column - len(merge.Keys) + len(s.keys)
}

func (r *rollUp) smallestWith(keys []int) *groupingSet {
	for _, set := range slices.Backward(r.sets[1:]) {
		if !slices.ContainsFunc(keys, func(key int) bool { return !slices.Contains(set.keys, key) }) {
			return set
		}
	}
	return r.sets[0]
}

func (r *rollUp) addSet(env Env, source *groupingSet, keys []int, merge *plan.Aggregate, keyTypes []types.Type) *groupingSet {
	spec := (&plan.Aggregate{Keys: source.keys, Calls: merge.Calls}).Merging(plan.Combine)
	spec.Keys, spec.Adaptive = nil, true
	for _, key := range keys {
		spec.Keys = append(spec.Keys, source.position(key, merge))
	}
	set := &groupingSet{keys: keys}
	set.combiner = newCombiner(env, spec, plan.Pick(keyTypes, keys), set.give)
	source.takers, r.sets = append(source.takers, set.combiner.Push), append(r.sets, set)
	return set
}

func (r *rollUp) Push(b *vector.Batch) error { return r.sets[0].give(b) }

func (r *rollUp) Finish() error {
	for _, set := range r.sets[1:] {
		if err := set.combiner.Finish(); err != nil {
			return err
		}
	}
	return nil
}
