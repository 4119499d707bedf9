// Package rewrite improves a logical plan without changing its answer.
// A rule is one file, and one entry of the list in Apply.
package rewrite

import (
	"slices"

	"mrq/internal/settings"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

type rule func(q *logical.Query, estimator *estimate.Estimator) error

// Apply rewrites q in place. Constants were folded as the expressions were built.
func Apply(q *logical.Query, estimator *estimate.Estimator, options settings.Settings) error {
	rules := []rule{
		dropUnusedSorts,
		pushFilters,
		groupPivots,
		pruneFiles,
		pruneColumns,
	}
	// A shared plan is rewritten as a query of its own, once its readers have said what they need.
	queries := []*logical.Query{q}
	shared := sharedPlans(q)
	for i := range len(shared) + 1 {
		if i > 0 {
			next := shared[len(shared)-i]
			queries = append(queries, &logical.Query{Root: next.Root, Columns: next.Needed.Keep(next.Root.Output()), IDs: q.IDs})
		}
		for _, apply := range rules {
			if err := apply(queries[i], estimator); err != nil {
				return err
			}
		}
	}
	for i, s := range shared {
		s.Root = queries[len(shared)-i].Root
	}
	// What needs estimates comes last, so that samples parse only what is needed; and from the bottom up.
	if err := estimator.Sample(q.Root); err != nil {
		return err
	}
	for i, query := range slices.Backward(queries) {
		if err := orderJoins(query, estimator); err != nil {
			return err
		}
		// A sieve is a broadcast, so a user who has said how to join gets none.
		if options.JoinStrategy == "" {
			if err := addSieves(query, estimator, options.Resources()); err != nil {
				return err
			}
		}
		if i > 0 {
			shared[len(shared)-i].Root = query.Root
		}
	}
	return nil
}
