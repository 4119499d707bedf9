package rewrite

import (
	"errors"
	"slices"

	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// addRuntimeFilters drops the rows that a later join would drop for having no partner, before work is spent on them.
//
// A run-time filter is a semi join with the keys of the join's other side, its source, which is computed once
// and kept for both. So a decorrelated subquery aggregates only the keys that are asked for, and a large table
// under EXISTS is not shuffled whole.
//
// The join stays, so the answer is the same if the filter drops only rows that would not have come out of the
// join, nor changed any that do. So the filtered side must not be one whose rows are kept without a partner; and
// under the join, the filter goes only where a condition on the key could: see sites.go.
//
// A semi or anti join whose condition is nothing but keys is itself such a filter, and moves down whole.
func addRuntimeFilters(q *logical.Query, env *environment) error {
	if env.settings.JoinStrategy != "" {
		return nil // a run-time filter is a broadcast join, which may not be the strategy that was forced
	}
	if logical.Varies(q.Root) {
		return nil // a filter by one round's keys would have the rest computed again in each
	}
	limit := min(env.resources.BroadcastLimit, env.resources.BroadcastMemory())
	mostKeys := float64(limit) / 4 / budget.TableBytes(1, 8)
	p := &filterPlacer{q.IDs, env.estimator, mostKeys, map[*logical.Join]bool{}}
	return p.visit(&q.Root, logical.Used(q.Columns...))
}

type filterPlacer struct {
	ids       *logical.IDs
	estimator *estimate.Estimator
	// mostKeys is what a run-time filter's table may hold, well within the limit on broadcasts.
	mostKeys float64
	// sunk has the joins that have moved down. Two that each gain by passing the other must not swap for ever.
	sunk map[*logical.Join]bool
}

// What a run-time filter costs, in the units of sites.go.
const (
	sourceRowWork = 6      // to keep a row, and index its key
	extraJobWork  = 20_000 // to run one more job
	// leastReturn is how many times its cost a filter must save, since both are estimates.
	leastReturn = 1.5
)

// visit works from the top down, so that a side that has been filtered can filter another in its turn.
// need is the columns that are read of the node.
func (p *filterPlacer) visit(slot *logical.Node, need logical.Set) error {
	inputs, inputNeed := (*slot).Inputs(), logical.InputNeeds(*slot, need)
	if j, ok := (*slot).(*logical.Join); ok && !j.RuntimeFilter && !hinted(j) {
		// The join is estimated first: a run-time filter leaves its rows as they were, and must not count twice.
		if _, err := p.estimator.Of(j); err != nil || p.mostRows(j)*heldRowWork < extraJobWork {
			return err
		}
		split := logical.SplitCondition(j.Cond, logical.OutputOf(j.Sides[0]), logical.OutputOf(j.Sides[1]))
		if len(split.NullSafe) > 0 && !slices.ContainsFunc(slices.Concat(split.Keys[0], split.Keys[1]), isUnmovable) {
			if sunk, source := p.sink(slot, split, inputNeed); source != nil {
				return errors.Join(p.visit(&source.Root, source.Needed), p.visit(slot, need))
			} else if sunk {
				return p.visit(slot, need)
			}
			for target := range j.Sides {
				if source := p.filterSide(j, target, split, inputNeed); source != nil {
					inputs[1-target] = &source.Root
					break
				}
			}
		}
	}
	for _, input := range inputs {
		if err := p.visit(input, inputNeed); err != nil {
			return err
		}
	}
	return nil
}

// mostRows is the row count of the largest node in a tree.
func (p *filterPlacer) mostRows(n logical.Node) float64 {
	most := p.rows(n)
	for _, input := range n.Inputs() {
		most = max(most, p.mostRows(*input))
	}
	return most
}

// isUnmovable reports whether a key must not be computed for other rows, or a second time.
func isUnmovable(key *expr.Expr) bool { return key.CanFail() || key.IsRandom() }

// hinted reports whether the user has said how to join any table under n.
func hinted(n logical.Node) bool {
	named, ok := n.(*logical.Named)
	if ok && named.Hint != "" {
		return true
	}
	return slices.ContainsFunc(n.Inputs(), func(input *logical.Node) bool { return hinted(*input) })
}

// sink moves a semi or anti join down its left side, if that saves work. It returns the plan of the
// right side if that had to be shared.
func (p *filterPlacer) sink(
	slot *logical.Node, split logical.Equalities, need logical.Set,
) (sunk bool, source *logical.Shared) {
	j := (*slot).(*logical.Join)
	if j.Kind != plan.Semi && j.Kind != plan.Anti || !split.Residual.IsTrue() || p.sunk[j] {
		return false, nil
	}
	rows, sourceRows := p.rows(j.Sides[0]), p.rows(j.Sides[1])
	dropped := 1 - p.rows(j)/max(rows, 1)
	search := siteSearch{rows: p.rows, dropped: dropped, rowWork: probeWork(split.Keys[0]), alone: true}
	if sourceRows > min(rows, p.mostKeys) {
		search.rowWork = heldRowWork // the right side is too large to broadcast
	}
	best := search.under(&j.Sides[0], split.Keys[0])
	if best.sites[0].slot == &j.Sides[0] || best.saved+rows*search.rowWork < leastReturn*best.spent+extraJobWork {
		return false, nil
	}
	search.alone = false
	right := func() (logical.Node, []*expr.Expr) { return j.Sides[1], split.Keys[1] }
	several := search.under(&j.Sides[0], split.Keys[0])
	if several.gain() > best.gain()+sourceRows*sourceRowWork+extraJobWork {
		best, source = several, share(&j.Sides[1], need)
		right = func() (logical.Node, []*expr.Expr) { return p.read(source, split.Keys[1]) }
	}
	for _, site := range best.sites {
		input, keys := right()
		p.sunk[p.insert(site, j.Kind, input, keys, split.NullSafe)] = true
	}
	*slot = j.Sides[0]
	return true, source
}

// filterSide filters one side of a join by the keys of the other, if that saves work. It returns the other side,
// which is then a shared plan.
func (p *filterPlacer) filterSide(
	j *logical.Join, target int, split logical.Equalities, need logical.Set,
) *logical.Shared {
	sides := [2]*estimate.Relation{p.estimator.Known(j.Sides[target]), p.estimator.Known(j.Sides[1-target])}
	if j.Kind.KeepsUnmatched(target) || sides[1].Rows > p.mostKeys {
		return nil
	}
	// The join does as well by itself if the target streams past a table of the source. It can't
	// where the join must report which of the source's rows matched.
	joinWork := sides[0].Rows * probeWork(split.Keys[target])
	if j.Kind.ReportsMatches(1 - target) {
		joinWork = sides[0].Rows * heldRowWork
	}
	worthwhile := func(dropped float64) []site {
		search := siteSearch{rows: p.rows, dropped: dropped, rowWork: probeWork(split.Keys[target])}
		best := search.under(&j.Sides[target], split.Keys[target])
		if best.saved+dropped*joinWork < leastReturn*(best.spent+sides[1].Rows*sourceRowWork)+extraJobWork {
			return nil
		}
		return best.sites
	}
	// The share that is dropped takes time to estimate, so first see whether any could be enough.
	if worthwhile(1) == nil {
		return nil
	}
	targetFirst := [2][]*expr.Expr{split.Keys[target], split.Keys[1-target]}
	keysOnly := logical.Equalities{Keys: targetFirst, NullSafe: split.NullSafe, Residual: expr.AllOf()}
	sites := worthwhile(1 - estimate.Joined(plan.Semi, sides, keysOnly).Rows/max(sides[0].Rows, 1))
	if sites == nil {
		return nil
	}
	source := share(&j.Sides[1-target], need)
	for _, site := range sites {
		reader, keys := p.read(source, split.Keys[1-target])
		p.insert(site, plan.Semi, reader, keys, split.NullSafe).RuntimeFilter = true
	}
	return source
}

func (p *filterPlacer) rows(n logical.Node) float64 { return p.estimator.Known(n).Rows }

// share makes a node a shared plan, whose first reader takes its place and its ids.
func share(slot *logical.Node, need logical.Set) *logical.Shared {
	cols := need.Keep((*slot).Output())
	shared := &logical.Shared{Root: *slot, Needed: logical.Used(cols...)}
	*slot = &logical.SharedRows{Leaf: logical.Leaf{Cols: cols}, Shared: shared, From: cols}
	return shared
}

// read returns a further reader of a shared plan, and keys of the plan in terms of its columns.
func (p *filterPlacer) read(shared *logical.Shared, keys []*expr.Expr) (_ logical.Node, read []*expr.Expr) {
	reader := shared.Read(p.ids, logical.Used(keys...).Keep(shared.Root.Output()))
	for _, key := range keys {
		read = append(read, logical.Inline(key, logical.Pair(reader.From, reader.Cols)))
	}
	return reader, read
}

// insert puts a semi or anti join at a site.
func (p *filterPlacer) insert(
	at site, kind plan.JoinKind, right logical.Node, keys []*expr.Expr, nullSafe []bool,
) *logical.Join {
	for _, n := range at.above {
		p.estimator.Forget(n)
	}
	j := &logical.Join{Kind: kind, Sides: [2]logical.Node{*at.slot, right}, Cond: equated(at.keys, keys, nullSafe)}
	*at.slot = j
	return j
}

// equated returns the condition that keys of equal types agree, pair by pair.
func equated(left, right []*expr.Expr, nullSafe []bool) *expr.Expr {
	conditions := make([]*expr.Expr, len(left))
	for k := range conditions {
		operator := "="
		if nullSafe[k] {
			operator = "<=>"
		}
		conditions[k], _ = expr.NewCall(operator, left[k], right[k])
	}
	return expr.AllOf(conditions...)
}
