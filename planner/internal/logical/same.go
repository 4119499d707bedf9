package logical

import (
	"reflect"
	"slices"

	"mrq/internal/sql/expr"
)

// Same reports whether two trees are known to give the same rows, column for column. Their ids may differ.
func Same(a, b Node) bool {
	isSame := func(x, y *Node) bool { return Same(*x, *y) }
	if !doTheSame(a, b) || !slices.EqualFunc(a.Inputs(), b.Inputs(), isSame) {
		return false
	}
	given := [2][]*expr.Expr{givenTo(a), givenTo(b)}
	return slices.EqualFunc(Slots(a), Slots(b), func(x, y **expr.Expr) bool {
		return !(*x).IsRandom() && expr.Equal(Locate(*x, given[0]), Locate(*y, given[1]))
	})
}

func givenTo(n Node) (cols []*expr.Expr) {
	for _, input := range n.Inputs() {
		cols = append(cols, (*input).Output()...)
	}
	return cols
}

// doTheSame compares all of two nodes but their inputs and their expressions. It knows only the commonest kinds,
// and must be told of any field that is added to one of them.
func doTheSame(a, b Node) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	switch a := a.(type) {
	case *Filter, *Project:
		return true
	case *Named:
		return a.Hint == b.(*Named).Hint
	case *Join:
		return a.Kind == b.(*Join).Kind
	case *SharedRows:
		b := b.(*SharedRows)
		return a.Shared == b.Shared && slices.EqualFunc(a.From, b.From, expr.Equal)
	case *Scan:
		b := b.(*Scan)
		return slices.Equal(a.Fields, b.Fields) && slices.Equal(expr.Types(a.Cols), expr.Types(b.Cols)) &&
			reflect.DeepEqual(a.Table, b.Table)
	case *Aggregate:
		b := b.(*Aggregate)
		return a.Hint == b.Hint && len(a.Keys) == len(b.Keys) && slices.EqualFunc(a.Calls, b.Calls, func(x, y Call) bool {
			return x.Name == y.Name && x.Distinct == y.Distinct && len(x.Args) == len(y.Args)
		})
	}
	return false
}
