// Package rewrite improves a logical plan without changing its answer.
//
// A rule is one file, one entry in the list of rules, and one golden file in testdata/rewrite, which shows
// the plan before and after it. Constants need no rule: they are folded as expressions are built.
package rewrite

import (
	"context"
	"slices"

	"mrq/internal/plan/budget"
	"mrq/internal/plan/settings"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// rules lists every rule, in the order in which they apply.
var rules = []rule{
	{"inline_shared", inlining, inlineShared},
	{"filter_shared", simplifying, filterShared},
	{"drop_unused_sorts", simplifying, dropUnusedSorts},
	{"push_fields", simplifying, pushFields},
	{"push_filters", simplifying, pushFilters},
	{"list_partitions", simplifying, listPartitions},
	{"group_pivots", simplifying, groupPivots},
	{"prune_files", simplifying, pruneFiles},
	{"prune_columns", simplifying, pruneColumns},
	{"prune_fields", simplifying, pruneFields},
	{"merge_quantiles", simplifying, mergeQuantiles},
	{"share_repeats", sharing, shareRepeats},
	{"order_joins", costing, orderJoins},
	{"compute_early", costing, computeEarly},
	{"add_runtime_filters", costing, addRuntimeFilters},
	{"group_partitions", costing, groupPartitions},
	{"mark_distinct", costing, markDistinct},
	{"rank_groups", costing, rankGroups},
	{"hoist_invariants", costing, hoistInvariants},
}

type rule struct {
	name  string // of its golden file
	phase phase
	apply func(*logical.Query, *environment) error
}

// phase says when a rule runs, and on what. After inlining, each shared plan is rewritten as a query of its own.
type phase int

const (
	// inlining rules see the whole query, shared plans included. They run before each of the other phases,
	// because a condition that simplifies to FALSE removes the plan below it, and so readers of shared plans.
	inlining phase = iota
	// simplifying rules need no estimates. A shared plan comes after its readers, which say what they need of it.
	simplifying
	// sharing rules see the whole query, once it has been simplified.
	sharing
	// costing rules use estimates. They come last, so that samples parse only the columns and files that are
	// left. A shared plan comes before its readers.
	costing
)

// environment is what a rule may consult besides the plan.
type environment struct {
	ctx       context.Context
	estimator *estimate.Estimator // only for costing rules
	resources budget.Resources
	settings  settings.Settings

	whole  *logical.Query
	shared *logical.Shared // the part of whole that is being rewritten, or nil for its own tree
}

// Apply rewrites q in place.
func Apply(
	ctx context.Context, q *logical.Query, estimator *estimate.Estimator, resources budget.Resources,
	options settings.Settings,
) error {
	env := &environment{ctx: ctx, estimator: estimator, resources: resources, settings: options, whole: q}
	if err := inlining.run(q, env); err != nil {
		return err
	}
	readersFirst := logical.SharedPlans(q.Root)
	slices.Reverse(readersFirst)
	if err := simplifying.run(q, env); err != nil {
		return err
	}
	if err := simplifying.runOnShared(readersFirst, q.IDs, env); err != nil {
		return err
	}
	if err := inlining.run(q, env); err != nil {
		return err
	}
	if err := sharing.run(q, env); err != nil {
		return err
	}
	if err := estimator.Sample(q.Root); err != nil {
		return err
	}
	if err := costing.runOnShared(logical.SharedPlans(q.Root), q.IDs, env); err != nil {
		return err
	}
	return costing.run(q, env)
}

func (p phase) run(q *logical.Query, env *environment) error {
	for _, r := range rules {
		if r.phase != p {
			continue
		}
		if err := r.apply(q, env); err != nil {
			return err
		}
	}
	return nil
}

func (p phase) runOnShared(plans []*logical.Shared, ids *logical.IDs, env *environment) error {
	for _, shared := range plans {
		q := &logical.Query{Root: shared.Root, Columns: shared.Needed.Keep(shared.Root.Output()), IDs: ids}
		within := *env
		within.shared = shared
		if err := p.run(q, &within); err != nil {
			return err
		}
		shared.Root = q.Root
	}
	return nil
}

// eachFromBelow visits every node of a tree after its inputs.
func eachFromBelow(slot *logical.Node, visit func(slot *logical.Node) error) error {
	for _, input := range (*slot).Inputs() {
		if err := eachFromBelow(input, visit); err != nil {
			return err
		}
	}
	return visit(slot)
}

// eachWithShared is eachFromBelow for a rule that comes after those that make shared plans, and so must enter them.
func eachWithShared(q *logical.Query, visit func(slot *logical.Node) error) error {
	for _, shared := range logical.SharedPlans(q.Root) {
		if err := eachFromBelow(&shared.Root, visit); err != nil {
			return err
		}
	}
	return eachFromBelow(&q.Root, visit)
}
