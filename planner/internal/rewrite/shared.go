package rewrite

import "mrq/planner/internal/logical"

// inlineShared puts each shared plan that has only one reader in that reader's place, where filters can reach into it.
func inlineShared(q *logical.Query, _ *environment) error {
	plans, readers := logical.SharedPlans(q.Root), readersIn(q)
	for _, shared := range plans {
		if only := readers[shared]; len(only) == 1 && shared.Fixed == nil {
			*only[0].slot = &logical.Project{Over: logical.Over{In: shared.Root}, Defs: only[0].rows().Defs()}
		}
	}
	return nil
}

// reader is a place where a shared plan is read.
type reader struct {
	slot   *logical.Node
	parent logical.Node // nil at the root of a plan
}

func (r reader) rows() *logical.SharedRows { return (*r.slot).(*logical.SharedRows) }

// readersIn finds the readers of each shared plan, in a query and in its shared plans.
func readersIn(q *logical.Query) map[*logical.Shared][]reader {
	readers := map[*logical.Shared][]reader{}
	var find func(slot *logical.Node, parent logical.Node)
	find = func(slot *logical.Node, parent logical.Node) {
		if rows, ok := (*slot).(*logical.SharedRows); ok {
			readers[rows.Shared] = append(readers[rows.Shared], reader{slot, parent})
		}
		for _, input := range (*slot).Inputs() {
			find(input, *slot)
		}
	}
	find(&q.Root, nil)
	for _, shared := range logical.SharedPlans(q.Root) {
		find(&shared.Root, nil)
	}
	return readers
}
