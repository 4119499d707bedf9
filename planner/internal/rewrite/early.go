package rewrite

import (
	"slices"

	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// An expression is computed before a join if that has it done for so many times fewer rows, and saves so many.
const leastRepeats, fewestSavedRows = 8, 200_000

// computeEarly moves work on the texts of a small table to below the join that repeats its rows. In
// sum(CASE WHEN day_name = 'Sunday' THEN price END), each day is then compared once, and not each sale.
func computeEarly(q *logical.Query, env *environment) error {
	return eachFromBelow(&q.Root, func(slot *logical.Node) error {
		switch (*slot).(type) {
		case *logical.Aggregate, *logical.Project:
		default:
			return nil
		}
		m := &earlyMover{ids: q.IDs, env: env, in: (*slot).Inputs()[0]}
		for _, e := range logical.Slots(*slot) {
			*e = (*e).Replace(m.move)
		}
		if m.moved == nil || m.err != nil {
			return m.err
		}
		for _, n := range append(m.changed, *slot) {
			env.estimator.Forget(n)
		}
		_, err := env.estimator.Of(*slot) // since the nodes above may be known, and those under a known one must be
		return err
	})
}

// earlyMover moves the expressions of one node.
type earlyMover struct {
	ids     *logical.IDs
	env     *environment
	in      *logical.Node
	moved   []logical.Def
	changed []logical.Node // that give further columns now
	err     error
}

// move returns the column that holds e, if e is better computed under the node's joins.
func (m *earlyMover) move(e *expr.Expr) *expr.Expr {
	const mostMoved = 32
	isText := func(arg *expr.Expr) bool { return arg.Op == expr.Column && !arg.Type.HasFixedWidth() }
	if m.err != nil || e.Op != expr.Call && e.Op != expr.In || !slices.ContainsFunc(e.Args, isText) || isUnmovable(e) {
		return nil
	}
	if at := slices.IndexFunc(m.moved, func(def logical.Def) bool { return expr.Equal(def.Expr, e) }); at >= 0 {
		return m.moved[at].Col
	}
	source, above := sourceOf(e, m.in)
	if len(above) == 0 || len(m.moved) == mostMoved || !m.isFarSmaller(*source) {
		return nil
	}
	def := m.ids.Define(e, e.String())
	*source, m.moved, m.changed = logical.With(*source, def), append(m.moved, def), append(m.changed, above...)
	return def.Col
}

func (m *earlyMover) isFarSmaller(source logical.Node) bool {
	all, err := m.env.estimator.Of(*m.in)
	if err != nil {
		m.err = err
		return false
	}
	few, err := m.env.estimator.Of(source)
	m.err = err
	return err == nil && few.Rows*leastRepeats < all.Rows && all.Rows > fewestSavedRows
}

// sourceOf returns the deepest input of some joins that has all the columns of e, and the nodes above it. It stays above
// a side that is padded, where e of NULLs might not be NULL.
func sourceOf(e *expr.Expr, n *logical.Node) (source *logical.Node, above []logical.Node) {
	for {
		j, isJoin := (*n).(*logical.Join)
		if !isJoin {
			return n, above
		}
		side := slices.IndexFunc(j.Sides[:], func(side logical.Node) bool { return logical.OutputOf(side).Covers(e) })
		if side < 0 || j.Kind.KeepsUnmatched(1-side) {
			return n, above
		}
		n, above = &j.Sides[side], append(above, j)
	}
}
