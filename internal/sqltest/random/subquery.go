package random

import (
	ref "mrq/internal/sqltest/reference"
)

// correlated returns a SELECT with no items yet that may read the outer columns, what its items
// may use, and the outer columns that it does read.
func (g *generator) correlated(outer scope, depth int) (s *ref.Select, visible, read scope) {
	s, visible = g.filtered(depth)
	for len(outer) > 0 && len(read) < 2 && g.chance(70-40*len(read)) {
		around := g.column(outer)
		if own := visible.ofType(around.Type); len(own) > 0 {
			op := pick(g.dice, "=", "=", "=", "=", "=", "<", "<>", ref.NotDistinct)
			g.restrict(s, ref.Compare(g.column(own), op, around))
			read = append(read, around)
		}
	}
	return s, visible, read
}

// scalarSubquery has one row at most: it aggregates, or keeps its first.
func (g *generator) scalarSubquery(outer scope, depth int) ref.Expr {
	s, visible, read := g.correlated(outer, depth)
	if g.chance(15) {
		s.Items = []ref.Expr{g.scalar(visible)}
		q := g.finish(s)
		return ref.Subquery{Query: ref.Page{Of: q, Order: g.order(ref.Exprs(q.Columns), 1), Limit: 1}.Query(), Outer: read}.Scalar()
	}
	results := g.group(s, visible, 0)
	s.Items, s.Having = []ref.Expr{g.scalar(results)}, g.maybe(15, func() ref.Expr { return g.predicate(results) })
	return ref.Subquery{Query: g.finish(s), Outer: read}.Scalar()
}

// subquery returns a value of any type.
func (g *generator) subquery(outer scope, depth int) ref.Expr {
	if g.chance(50) {
		return g.scalarSubquery(outer, depth)
	}
	return g.subqueryTest(outer, outer, depth)
}

// subqueryTest returns a condition on the operands, whose subquery may read the outer columns.
func (g *generator) subqueryTest(operands, outer scope, depth int) ref.Expr {
	if g.chance(25) {
		value := g.scalarSubquery(outer, depth)
		return ref.Compare(g.operand(operands, value.Type), pick(g.dice, ref.Comparisons...), value)
	}
	s, visible, read := g.correlated(outer, depth)
	if g.chance(15) {
		visible = g.group(s, visible, 1)
	}
	sides, comparable := g.pair(operands, visible)
	if !comparable || g.chance(35) {
		s.Items = []ref.Expr{g.column(visible)}
		exists := ref.Subquery{Query: g.finish(s), Outer: read}.Exists()
		return pick(g.dice, exists, ref.Not(exists))
	}
	s.Items = sides[1:]
	how := pick(g.dice, [2]string{"=", "ANY"}, [2]string{"<>", "ALL"}, [2]string{pick(g.dice, ref.Comparisons...), pick(g.dice, "ANY", "ALL")})
	return ref.Subquery{Query: g.finish(s), Outer: read}.Quantified(g.budget, sides[0], how[0], how[1])
}
