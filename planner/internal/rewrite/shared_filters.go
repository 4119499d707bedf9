package rewrite

import (
	"slices"

	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// largestSharedFilter bounds the OR, which can double at each link of a chain of shared plans.
const largestSharedFilter = 5000

// filterShared drops from a shared plan the rows that none of its readers keeps. The readers' filters stay, and the
// plan gets the OR of them, which the rules after this one take down to its scans and prune its files by.
//
// A condition that can fail is left out, as it would now meet rows that its reader had dropped before testing it. So
// is a random one, which would be drawn twice.
func filterShared(q *logical.Query, env *environment) error {
	if env.shared == nil || env.shared.Fixed != nil {
		return nil
	}
	var wanted []*expr.Expr
	for _, reader := range readersIn(env.whole)[env.shared] {
		filter, ok := reader.parent.(*logical.Filter)
		if !ok {
			return nil
		}
		unsafe := func(e *expr.Expr) bool { return e.CanFail() || e.IsRandom() }
		safe := slices.DeleteFunc(slices.Clone(filter.Cond.Conjuncts()), unsafe)
		wanted = append(wanted, logical.Inline(expr.AllOf(safe...), reader.rows().Defs()))
	}
	if either := expr.AnyOf(wanted...); either.Size(largestSharedFilter) < largestSharedFilter {
		q.Root = logical.Where(q.Root, either)
	}
	return nil
}
