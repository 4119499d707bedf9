package rewrite

import (
	"slices"

	"mrq/internal/plan"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// mostInlined bounds a condition that moves below a projection, which copies definitions into it.
// It may grow to that size and no further, because a chain of projections multiplies the copies.
const mostInlined = 200

// pushFilters moves each condition as near to its scan as it can go. Conditions that meet keep
// their order, inner first, so one that guards another still does.
func pushFilters(q *logical.Query, _ *environment) error {
	q.Root = push(q.Root, nil)
	return nil
}

// push returns n filtered by the conditions.
func push(n logical.Node, conditions []*expr.Expr) logical.Node {
	sinks := func(*expr.Expr) *expr.Expr { return nil }
	var keys []*expr.Expr // the columns on which a part of a condition could sink
	switch n := n.(type) {
	case *logical.Filter:
		// A random condition stays: below a join or an aggregate, it would keep or drop rows in bunches.
		all := append(factored(n.Cond), conditions...)
		random := slices.DeleteFunc(slices.Clone(all), func(e *expr.Expr) bool { return !e.IsRandom() })
		return logical.Where(push(n.In, slices.DeleteFunc(all, (*expr.Expr).IsRandom)), random...)
	case *logical.Join:
		return pushIntoJoin(n, conditions)
	case *logical.Named, *logical.Sort, *logical.Union:
		sinks = func(e *expr.Expr) *expr.Expr { return e }
	case *logical.Project:
		sinks = func(e *expr.Expr) *expr.Expr { return inlined(e, n.Defs) }
	case *logical.Window:
		// Only a condition that drops whole partitions leaves the others' answers alone.
		sinks = func(e *expr.Expr) *expr.Expr { return onWholeGroups(e, logical.Pass(n.Partition)) }
		n.TopK, keys = topKWanted(n, conditions), n.Partition
	case *logical.Explode:
		sinks = func(e *expr.Expr) *expr.Expr { return inlined(e, logical.Pass(n.In.Output())) }
	case *logical.Aggregate:
		// A condition on the keys drops whole groups. Not so with no keys: there is a row even then.
		if len(n.Keys) > 0 {
			sinks = func(e *expr.Expr) *expr.Expr { return onWholeGroups(e, n.Keys) }
			keys = logical.Cols(n.Keys)
		}
	}
	var below, above []*expr.Expr
	for _, condition := range conditions {
		if moved := sinks(condition); moved != nil && (above == nil || !moved.CanFail()) {
			below = append(below, factored(moved)...)
			continue
		}
		above = append(above, condition)
		if weaker := implied(condition, logical.Used(keys...)); len(keys) > 0 && !weaker.IsTrue() {
			if moved := sinks(weaker); moved != nil && !moved.CanFail() {
				below = append(below, factored(moved)...)
			}
		}
	}
	for _, input := range n.Inputs() {
		*input = push(*input, below)
	}
	return logical.Where(n, above...)
}

// onWholeGroups is inlined, for a condition that must keep or drop all the rows that have equal keys.
func onWholeGroups(e *expr.Expr, keys []logical.Def) *expr.Expr {
	if mayTellEqualsApart(e) {
		return nil
	}
	return inlined(e, keys)
}

// inlined returns e in terms of the input of defs, or nil if it needs other columns than theirs.
func inlined(e *expr.Expr, defs []logical.Def) *expr.Expr {
	if !logical.Used(logical.Cols(defs)...).Covers(e) {
		return nil
	}
	const mostCounted = 100_000
	limit := min(max(mostInlined, e.Size(mostCounted)+1), mostCounted)
	if moved := logical.Inline(e, defs); moved == e || moved.Size(limit) < limit && !moved.IsRandom() {
		return moved
	}
	return nil
}

func pushIntoJoin(j *logical.Join, where []*expr.Expr) logical.Node {
	sides := [2]logical.Set{logical.OutputOf(j.Sides[0]), logical.OutputOf(j.Sides[1])}
	if j.Kind == plan.Mark {
		if decided := withoutMark(j, where); decided != nil {
			return decided
		}
	}
	// IN and EXISTS guard the conditions that come after them, as any other filter does.
	if i := slices.IndexFunc(where, (*expr.Expr).CanFail); i >= 0 && (j.Kind == plan.Semi || j.Kind == plan.Anti) {
		return logical.Where(pushIntoJoin(j, slices.Clip(where[:i])), where[i:]...)
	}
	j.Kind = narrowed(j.Kind, sides, where)
	on := factored(j.Cond)
	if j.Kind == plan.Inner {
		on, where = append(on, where...), nil
	}
	var below [2][]*expr.Expr
	// sink moves the conditions that need only one side, if that side allows it, and returns the rest.
	sink := func(conditions []*expr.Expr, allows func(side int) bool) (rest []*expr.Expr) {
		for _, condition := range conditions {
			moved := false
			for side, columns := range sides {
				if !moved && allows(side) && columns.Covers(condition) && !condition.IsRandom() {
					below[side], moved = append(below[side], condition), true
				}
			}
			if moved {
				continue
			}
			rest = append(rest, condition)
			for side, columns := range sides {
				if weaker := implied(condition, columns); allows(side) && !weaker.IsTrue() {
					below[side] = append(below[side], weaker)
				}
			}
		}
		return rest
	}
	// ON can't drop a row that is kept without a partner. WHERE can't go to a side that is padded:
	// the rows that it dropped there would come back as NULLs.
	on = sink(on, func(side int) bool { return !j.Kind.KeepsUnmatched(side) })
	where = sink(where, func(side int) bool { return !j.Kind.KeepsUnmatched(1 - side) })
	j.Cond = expr.AllOf(on...)
	for side := range j.Sides {
		if !j.Kind.KeepsUnmatched(side) {
			narrowUnder(j.Sides[side], on)
		}
		j.Sides[side] = push(j.Sides[side], withCarried(j, side, sides, below))
	}
	return logical.Where(j, where...)
}

// narrowUnder narrows the outer joins among those that give a join one of its sides. Their padded rows are of no use
// where the join's own conditions could find them no partner.
func narrowUnder(n logical.Node, on []*expr.Expr) {
	j, ok := n.(*logical.Join)
	if !ok {
		return
	}
	if j.Kind.Pairs() && j.Kind != plan.Inner {
		j.Kind = narrowed(j.Kind, [2]logical.Set{logical.OutputOf(j.Sides[0]), logical.OutputOf(j.Sides[1])}, on)
	}
	for _, side := range j.Sides {
		narrowUnder(side, on)
	}
}

// narrowed drops the padding of an outer join where a condition above rejects padded rows anyway.
func narrowed(kind plan.JoinKind, sides [2]logical.Set, where []*expr.Expr) plan.JoinKind {
	if !kind.Pairs() {
		return kind
	}
	var keeps [2]bool
	for side := range keeps {
		keeps[side] = kind.KeepsUnmatched(side) && !rejectsNulls(expr.AllOf(where...), sides[1-side])
	}
	return map[[2]bool]plan.JoinKind{
		{false, false}: plan.Inner, {true, false}: plan.Left, {false, true}: plan.Right, {true, true}: plan.Full,
	}[keeps]
}

// rejectsNulls reports whether a condition is never TRUE when all the given columns are NULL.
func rejectsNulls(e *expr.Expr, columns logical.Set) bool {
	rejects := func(arg *expr.Expr) bool { return rejectsNulls(arg, columns) }
	switch {
	case e.Op == expr.And:
		return slices.ContainsFunc(e.Args, rejects)
	case e.Op == expr.Or:
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !rejects(arg) })
	case e.IsCall("not") && e.Args[0].IsCall("isnull"):
		return nullWith(e.Args[0].Args[0], columns)
	}
	return nullWith(e, columns)
}

func nullWith(e *expr.Expr, columns logical.Set) bool {
	if e.Op == expr.Column {
		return columns[e.Column]
	}
	return e.IsStrict() && slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return nullWith(arg, columns) })
}

// factored returns the conjuncts of a condition, taking out of each OR what all its branches share.
// A join key that is repeated in every branch becomes a key again.
func factored(cond *expr.Expr) (conjuncts []*expr.Expr) {
	for _, conjunct := range cond.Conjuncts() {
		if conjunct.IsCall("=") && conjunct.Args[0].Op == expr.Column &&
			expr.Equal(conjunct.Args[0], conjunct.Args[1]) {
			// Decorrelation leaves x = x, which is TRUE just where x is not NULL.
			null, _ := expr.NewCall("isnull", conjunct.Args[0])
			conjunct, _ = expr.NewCall("not", null)
		}
		if conjunct.Op != expr.Or {
			conjuncts = append(conjuncts, conjunct)
			continue
		}
		branches := slices.Clone(conjunct.Args)
		for _, candidate := range branches[0].Conjuncts() {
			same := func(e *expr.Expr) bool { return expr.Equal(e, candidate) }
			lacksIt := func(branch *expr.Expr) bool { return !slices.ContainsFunc(branch.Conjuncts(), same) }
			if candidate.CanFail() || slices.ContainsFunc(branches, lacksIt) {
				continue
			}
			conjuncts = append(conjuncts, candidate)
			for i, branch := range branches {
				branches[i] = expr.AllOf(slices.DeleteFunc(slices.Clone(branch.Conjuncts()), same)...)
			}
		}
		conjuncts = append(conjuncts, expr.AnyOf(branches...).Conjuncts()...)
	}
	return conjuncts
}

// implied returns a condition on some columns that an OR over more implies: (a AND x) OR (b AND y)
// implies a OR b.
func implied(e *expr.Expr, columns logical.Set) *expr.Expr {
	if e.Op != expr.Or {
		return expr.AllOf()
	}
	branches := make([]*expr.Expr, len(e.Args))
	for i, branch := range e.Args {
		branches[i] = expr.AllOf(slices.DeleteFunc(slices.Clone(branch.Conjuncts()), func(c *expr.Expr) bool {
			return !columns.Covers(c) || c.CanFail() || c.IsRandom()
		})...)
	}
	return expr.AnyOf(branches...)
}
