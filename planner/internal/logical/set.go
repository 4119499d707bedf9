package logical

import (
	"maps"
	"slices"

	"mrq/internal/expr"
)

// Set is a set of column ids.
type Set map[int]bool

// Used returns the columns that expressions refer to. A nil expression refers to none.
func Used(exprs ...*expr.Expr) Set { return Set{}.add(exprs) }

// With returns a copy of s that also has the columns that expressions refer to.
func (s Set) With(exprs ...*expr.Expr) Set {
	with := make(Set, len(s))
	maps.Copy(with, s)
	return with.add(exprs)
}

func (s Set) add(exprs []*expr.Expr) Set {
	for _, e := range exprs {
		if e != nil {
			e.EachColumn(func(ref *expr.Expr) { s[ref.Column] = true })
		}
	}
	return s
}

// OutputOf returns the columns of a node.
func OutputOf(n Node) Set { return Used(n.Output()...) }

// Covers reports whether every column that e refers to is in s.
func (s Set) Covers(e *expr.Expr) bool {
	return !e.Any(func(e *expr.Expr) bool { return e.Op == expr.Column && !s[e.Column] })
}

// Touches reports whether e refers to any column in s.
func (s Set) Touches(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return e.Op == expr.Column && s[e.Column] })
}

// Keep returns those of the columns that are in s.
func (s Set) Keep(cols []*expr.Expr) []*expr.Expr {
	return slices.DeleteFunc(slices.Clone(cols), func(col *expr.Expr) bool { return !s[col.Column] })
}

// Index returns the position of the column with an id, or -1.
func Index(cols []*expr.Expr, id int) int {
	return slices.IndexFunc(cols, func(col *expr.Expr) bool { return col.Column == id })
}

// Locate returns e with its columns' ids replaced by their positions among cols.
func Locate(e *expr.Expr, cols []*expr.Expr) *expr.Expr {
	return e.Renumber(func(id int) int { return Index(cols, id) })
}

// Inline returns e with the columns that defs define replaced by what they hold.
func Inline(e *expr.Expr, defs []Def) *expr.Expr {
	return e.Replace(func(e *expr.Expr) *expr.Expr {
		for _, def := range defs {
			if e.Op == expr.Column && def.Col.Column == e.Column && (def.Expr.Op != expr.Column || def.Expr.Column != e.Column) {
				return def.Expr
			}
		}
		return nil
	})
}

// Where returns n with a filter, if the conditions ask for one.
func Where(n Node, conditions ...*expr.Expr) Node {
	switch cond := expr.AllOf(conditions...); {
	case cond.IsTrue():
		return n
	case cond.Op == expr.Literal:
		return &Values{Leaf: Leaf{n.Output()}}
	default:
		return &Filter{Over{n}, cond}
	}
}
