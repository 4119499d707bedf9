package rewrite

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// withCarried returns the conditions for one side of a join, and those on the other side's keys as they apply to its
// own. Where a.k = b.k and a.k > 5, no row of b without b.k > 5 has a partner.
func withCarried(j *logical.Join, side int, columns [2]logical.Set, conditions [2][]*expr.Expr) []*expr.Expr {
	own := slices.Clip(conditions[side])
	if j.Kind.KeepsUnmatched(side) || len(conditions[1-side]) == 0 {
		return own
	}
	split := logical.SplitCondition(j.Cond, columns[0], columns[1])
	for k, key := range split.Keys[side] {
		other := split.Keys[1-side][k]
		if key.Op != expr.Column || other.Op != expr.Column || key.Type != other.Type {
			continue
		}
		for _, condition := range conditions[1-side] {
			if !comparesWithConstants(condition, other) {
				continue
			}
			carried := logical.Inline(condition, []logical.Def{{Col: other, Expr: key}})
			if !slices.ContainsFunc(own, func(e *expr.Expr) bool { return expr.Equal(e, carried) }) {
				own = append(own, carried)
			}
		}
	}
	return own
}

// equalMeansSame reports whether no function can tell equal values of a type apart, as one can 0.0 and -0.0, or a
// month and 30 days.
func equalMeansSame(t types.Type) bool {
	for child := range t.Children {
		if !equalMeansSame(child.Type) {
			return false
		}
	}
	return !t.IsFloating() && t != types.CalendarInterval
}

var comparisons = []string{"=", "<", "<=", ">", ">="}

// mayTellEqualsApart reports whether e does more than compare a column whose equal values may differ.
func mayTellEqualsApart(e *expr.Expr) bool {
	if e.Op == expr.Column {
		return !equalMeansSame(e.Type)
	}
	compares := e.Op == expr.In || slices.ContainsFunc(comparisons, e.IsCall) ||
		e.IsCall("<>") || e.IsCall("<=>") || e.IsCall("isnull")
	return slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool {
		return (!compares || arg.Op != expr.Column) && mayTellEqualsApart(arg)
	})
}

// comparesWithConstants reports whether that is all a condition does with a column. Such a condition is cheap, can't
// fail, treats equal values alike, and may rule out files and row groups.
func comparesWithConstants(e, column *expr.Expr) bool {
	isOther := func(arg *expr.Expr) bool { return !comparesWithConstants(arg, column) }
	isColumn := func(arg *expr.Expr) bool { return expr.Equal(arg, column) }
	switch {
	case e.Op == expr.And || e.Op == expr.Or:
		return !slices.ContainsFunc(e.Args, isOther)
	case e.Op == expr.In:
		return isColumn(e.Args[0])
	case slices.ContainsFunc(comparisons, e.IsCall):
		return isColumn(e.Args[0]) && e.Args[1].Op == expr.Literal || isColumn(e.Args[1]) && e.Args[0].Op == expr.Literal
	}
	return false
}
