// Package rewrite improves a logical plan without changing its answer.
// A rule is one file, and one entry of the list in Apply.
package rewrite

import (
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

type rule func(q *logical.Query, estimator *estimate.Estimator) error

// Apply rewrites q in place. Constants were folded as the expressions were built.
func Apply(q *logical.Query, estimator *estimate.Estimator) error {
	rules := []rule{
		dropUnusedSorts,
		pushFilters,
		pruneFiles,
		pruneColumns, // before any rule that samples, so that samples parse only what is needed
		orderJoins,
	}
	for _, apply := range rules {
		if err := apply(q, estimator); err != nil {
			return err
		}
	}
	return nil
}
