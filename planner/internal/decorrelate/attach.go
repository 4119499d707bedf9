// Package decorrelate turns subqueries into joins, so that none is run once for each row.
//
// Most correlated subqueries only filter by the outer row, and those conditions simply become the
// join's. For the rest, the distinct values of the outer columns, their domain, are joined in at the
// bottom of the subquery and carried up through it, as in Neumann and Kemper's "Unnesting Arbitrary
// Queries" (2015); the join is then on those.
package decorrelate

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
	"mrq/planner/internal/logical"
)

// Subquery is a plan that may refer to the columns of the rows that it is joined with.
type Subquery struct {
	Kind plan.JoinKind
	Plan logical.Node
	Cond *expr.Expr
	Mark *expr.Expr
	// OneRow is set if Plan is an aggregate with no keys. Its columns are then NULL, and not what
	// the aggregate gives for no rows, where nothing matches; see ForNoRows.
	OneRow bool

	draw *logical.Def
}

// Draw returns what adds a random column: a subquery of one row, which is computed anew for each outer row.
func Draw(def logical.Def) *Subquery {
	return &Subquery{Plan: &logical.Values{Leaf: logical.Leaf{Cols: []*expr.Expr{def.Col}}}, Cond: expr.AllOf(),
		draw: &def}
}

// Peel takes the projections and filters off the top of a plan. It returns what is left, the
// conditions that were on it, and the given columns, both in terms of its columns.
func Peel(n logical.Node, cols []*expr.Expr) (core logical.Node, conditions, values []*expr.Expr) {
	const largestInlined = 10_000
	values = cols
	for {
		switch node := n.(type) {
		case *logical.Filter:
			conditions = slices.Concat(node.Cond.Conjuncts(), conditions)
		case *logical.Project:
			if slices.ContainsFunc(logical.Exprs(node.Defs), (*expr.Expr).IsRandom) {
				return n, conditions, values
			}
			inlined := slices.Concat(conditions, values)
			for i, e := range inlined {
				if inlined[i] = logical.Inline(e, node.Defs); inlined[i] != e && e.Op != expr.Column &&
					inlined[i].Size(largestInlined) >= largestInlined {
					return n, conditions, values
				}
			}
			conditions, values = inlined[:len(conditions):len(conditions)], inlined[len(conditions):]
		case *logical.Named, *logical.Sort:
		default:
			return n, conditions, values
		}
		n = *n.Inputs()[0]
	}
}

// Attach joins subqueries to the rows of outer, in order.
func Attach(ids *logical.IDs, outer logical.Node, subqueries []*Subquery) (logical.Node, error) {
	var draws []logical.Def
	var joins []*Subquery
	for _, sub := range subqueries {
		if sub.draw != nil {
			draws = append(draws, *sub.draw)
		} else {
			joins = append(joins, sub)
		}
	}
	if draws != nil {
		outer = logical.With(outer, draws...)
	}
	joined, columns := outer, logical.OutputOf(outer)
	var base *logical.Node // the field that holds outer
	for _, sub := range joins {
		join := &logical.Join{Kind: sub.Kind, Sides: [2]logical.Node{joined, sub.Plan}, Cond: sub.Cond, Mark: sub.Mark}
		free, sofar := logical.Free(sub.Plan), logical.OutputOf(joined)
		// One subquery reads another where that is the argument of a macro.
		if base == nil || len(sofar.Keep(free)) > len(columns.Keep(free)) {
			base, columns = &join.Sides[0], sofar
		}
		if used := columns.Keep(free); len(used) > 0 {
			used = withMonthsApart(ids, base, used)
			d := &domain{ids: ids, outer: base, cols: used, set: logical.Used(used...)}
			if err := d.join(join, sub.OneRow); err != nil {
				return nil, err
			}
		}
		joined = join
	}
	return joined, nil
}

// withMonthsApart adds to some columns of outer the months of each INTERVAL. A month equals 30 days, but a subquery can
// tell them apart, so they must not share its result.
func withMonthsApart(ids *logical.IDs, outer *logical.Node, cols []*expr.Expr) []*expr.Expr {
	for _, col := range cols {
		if col.Type == types.CalendarInterval {
			months, _ := expr.NewCall(function.IntervalMonths, col)
			def := ids.Define(months, months.String())
			*outer, cols = logical.With(*outer, def), append(cols, def.Col)
		}
	}
	return cols
}

// join frees the right side of j from the outer columns, and has j match on them instead.
func (d *domain) join(j *logical.Join, oneRow bool) error {
	var carried []*expr.Expr
	var err error
	if aggregate, ok := j.Sides[1].(*logical.Aggregate); ok && oneRow {
		j.Kind = plan.Left
		carried, err = d.group(aggregate)
	} else {
		j.Sides[1], carried, err = d.carry(j.Sides[1])
	}
	if err == nil {
		j.Cond = expr.AllOf(append(same(d.cols, carried), j.Cond)...)
	}
	return err
}

// same returns the conditions that two lists of columns of the same types agree, NULLs included.
func same(a, b []*expr.Expr) []*expr.Expr {
	conditions := make([]*expr.Expr, len(a))
	for i := range a {
		conditions[i], _ = expr.NewCall("<=>", a[i], b[i])
	}
	return conditions
}

// ForNoRows returns an aggregate's column as it should be read after an outer join: a count that
// found no rows is 0, not NULL.
func ForNoRows(call logical.Call) (*expr.Expr, error) {
	accumulator, empty := call.Signature().New(), vector.New(call.Col.Type)
	accumulator.Grow(1)
	if err := accumulator.Result([]int32{0}, empty); err != nil || empty.IsNull(0) {
		return call.Col, err
	}
	return &expr.Expr{Op: expr.Coalesce, Type: call.Col.Type,
		Args: []*expr.Expr{call.Col, expr.Const(empty.Value(0))}}, nil
}
