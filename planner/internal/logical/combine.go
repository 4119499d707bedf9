package logical

import (
	"slices"

	"mrq/internal/sql/expr"
)

// Union is the rows of all its branches. Each gives the same columns, under the same ids.
type Union struct{ Branches []Node }

// Inputs implements Node.
func (u *Union) Inputs() []*Node {
	inputs := make([]*Node, len(u.Branches))
	for i := range inputs {
		inputs[i] = &u.Branches[i]
	}
	return inputs
}

// Output implements Node.
func (u *Union) Output() []*expr.Expr { return u.Branches[0].Output() }

// Expand gives each row once for each form, with columns added that hold the form's values.
type Expand struct {
	Over
	Added []*expr.Expr
	Forms [][]*expr.Expr
}

// Output implements Node.
func (e *Expand) Output() []*expr.Expr { return slices.Concat(e.In.Output(), e.Added) }

// Shared is a plan that is computed once, however many read it. It is no part of their trees, and
// refers to no column outside itself.
type Shared struct {
	Root   Node
	Needed Set // by its readers, once their columns have been pruned

	// Fixed is set in the two plans of a loop, to their columns in order. Those keep every row and column, whoever
	// reads them.
	Fixed []*expr.Expr
	Loop  *Loop // set if Root is the step of a loop
	// IsWorking marks the working table of a loop. It has the rows of Root in the first round, and after that the rows
	// that the round before added.
	IsWorking bool
}

// Loop makes a shared plan recursive. Its rows are those of Working, and then those of each round of its step, until a
// round adds none.
type Loop struct {
	Name     string
	Working  *Shared
	Distinct bool // a round adds only the rows that no earlier one has
}

// Varies reports whether n is inside a loop, and may give other rows in each round.
func Varies(n Node) bool {
	working := 0
	for _, shared := range SharedPlans(n) {
		switch {
		case shared.IsWorking:
			working++
		case shared.Loop != nil:
			working--
		}
	}
	return working > 0
}

// SharedPlans lists the shared plans that are read under root, each after the shared plans that it reads itself.
func SharedPlans(root Node) (plans []*Shared) {
	seen := map[*Shared]bool{}
	var visit func(n Node)
	var enter func(shared *Shared)
	enter = func(shared *Shared) {
		if seen[shared] {
			return
		}
		seen[shared] = true
		if shared.Loop != nil {
			enter(shared.Loop.Working)
		}
		visit(shared.Root)
		plans = append(plans, shared)
	}
	visit = func(n Node) {
		if rows, ok := n.(*SharedRows); ok {
			enter(rows.Shared)
		}
		for _, input := range n.Inputs() {
			visit(*input)
		}
	}
	visit(root)
	return plans
}

// SharedRows reads a Shared. From has the shared plan's column for each of its own.
type SharedRows struct {
	Leaf
	Shared *Shared
	From   []*expr.Expr
}

// Read returns a reader of the given columns, under new ids.
func (s *Shared) Read(ids *IDs, cols []*expr.Expr) *SharedRows {
	rows := &SharedRows{Shared: s, From: slices.Clone(cols)}
	for _, col := range cols {
		rows.Cols = append(rows.Cols, ids.New(col.Type, col.Name))
	}
	return rows
}

// Defs says what each column holds, in terms of the shared plan's.
func (s *SharedRows) Defs() []Def { return Pair(s.Cols, s.From) }
