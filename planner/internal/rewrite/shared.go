package rewrite

import (
	"slices"

	"mrq/planner/internal/logical"
)

// sharedPlans inlines each shared plan that has one reader, where filters can reach into it. It
// returns the others, each after those that it reads.
func sharedPlans(q *logical.Query) (ordered []*logical.Shared) {
	readers := map[*logical.Shared][]*logical.Node{}
	var visit func(n *logical.Node)
	visit = func(n *logical.Node) {
		if rows, ok := (*n).(*logical.SharedRows); ok {
			if readers[rows.Shared] = append(readers[rows.Shared], n); len(readers[rows.Shared]) == 1 {
				visit(&rows.Shared.Root)
				ordered = append(ordered, rows.Shared)
			}
		}
		for _, input := range (*n).Inputs() {
			visit(input)
		}
	}
	visit(&q.Root)
	return slices.DeleteFunc(ordered, func(shared *logical.Shared) bool {
		if len(readers[shared]) > 1 {
			return false
		}
		reader := readers[shared][0]
		*reader = &logical.Project{Over: logical.Over{In: shared.Root}, Defs: (*reader).(*logical.SharedRows).Defs()}
		return true
	})
}
