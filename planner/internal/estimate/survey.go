package estimate

import (
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// survey finds a plan's scans, and the columns whose values an estimate looks at.
type survey struct {
	scans   []*logical.Scan
	telling logical.Set
	sources map[int][]*expr.Expr // of each column that is computed
	seen    map[*logical.Shared]bool
	uses
}

// uses is where the columns are read. It stays true when joins change their order.
type uses struct {
	partners     map[int]logical.Set // the columns that share a part of some join's condition with each
	outsideJoins logical.Set
}

func (u *uses) note(n logical.Node) {
	if join, ok := n.(*logical.Join); ok {
		for _, conjunct := range join.Cond.Conjuncts() {
			conjunct.EachColumn(func(ref *expr.Expr) { u.partners[ref.Column] = u.partners[ref.Column].With(conjunct) })
		}
		return
	}
	for _, slot := range logical.Slots(n) {
		(*slot).EachColumn(func(ref *expr.Expr) { u.outsideJoins[ref.Column] = true })
	}
}

// isSpent reports whether a column was only for joins with others that are at hand.
func (u *uses) isSpent(column int, atHand logical.Set) bool {
	for partner := range u.partners[column] {
		if !atHand[partner] {
			return false
		}
	}
	return u.partners[column] != nil && !u.outsideJoins[column]
}

func (s *survey) tell(exprs ...*expr.Expr) {
	for _, e := range exprs {
		e.EachColumn(func(ref *expr.Expr) { s.telling[ref.Column] = true })
	}
}

func (s *survey) define(defs []logical.Def) {
	for _, def := range defs {
		s.sources[def.Col.Column] = append(s.sources[def.Col.Column], def.Expr)
		if def.Expr.Op != expr.Column && !def.Col.Type.HasFixedWidth() {
			s.tell(def.Expr) // which is how its width is known
		}
	}
}

func (s *survey) visit(n logical.Node) {
	s.note(n)
	switch n := n.(type) {
	case *logical.Scan:
		s.scans = append(s.scans, n)
	case *logical.Filter:
		s.tell(n.Cond)
	case *logical.Join:
		s.tell(n.Cond)
	case *logical.Explode:
		s.tell(logical.Exprs(n.Arrays)...)
	case *logical.Window:
		s.tell(n.Partition...)
		for _, call := range n.Calls {
			if call.Spec.Distinct {
				s.tell(call.Args...)
			}
		}
	case *logical.Aggregate:
		s.tell(logical.Exprs(n.Keys)...)
		for _, call := range n.Calls {
			if call.Distinct {
				s.tell(call.Args...)
			}
		}
	case *logical.Project:
		s.define(n.Defs)
	case *logical.Expand:
		for _, form := range n.Forms {
			s.define(logical.Pair(n.Added, form))
		}
	case *logical.SharedRows:
		s.define(n.Defs())
		if !s.seen[n.Shared] {
			s.seen[n.Shared] = true
			s.visit(n.Shared.Root)
			if loop := n.Shared.Loop; loop != nil {
				s.visit(&logical.SharedRows{Shared: loop.Working}) // which the step may no longer read
			}
		}
	}
	for _, input := range n.Inputs() {
		s.visit(*input)
	}
}

// trace adds the columns from which telling ones are computed.
func (s *survey) trace() {
	var follow func(column int)
	follow = func(column int) {
		sources := s.sources[column]
		delete(s.sources, column)
		for _, e := range sources {
			e.EachColumn(func(ref *expr.Expr) {
				s.telling[ref.Column] = true
				follow(ref.Column)
			})
		}
	}
	for column := range s.telling.With() {
		follow(column)
	}
}
