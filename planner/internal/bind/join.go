package bind

import (
	"slices"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/plan"
	"mrq/planner/internal/logical"
)

var joinKinds = map[ast.JoinKind]plan.JoinKind{
	ast.InnerJoin: plan.Inner, ast.CrossJoin: plan.Inner, ast.LeftJoin: plan.Left, ast.RightJoin: plan.Right,
	ast.FullJoin: plan.Full, ast.SemiJoin: plan.Semi, ast.AntiJoin: plan.Anti,
}

func (f *from) join(j *ast.Join) (logical.Node, *scope, error) {
	leftNode, left, err := f.table(j.Left)
	if err != nil {
		return nil, nil, err
	}
	if call, ok := j.Right.(*ast.TableFunction); ok && isExploder(call.Name) {
		return f.joinUnnest(j, leftNode, left, call)
	}
	rightNode, right, err := f.table(j.Right)
	if err != nil {
		return nil, nil, err
	}
	for _, table := range right.tables() {
		if left.checkTable(0, table) == nil {
			return nil, nil, ast.Errorf(j.Right.Position(), "FROM names %s twice; give one an alias", table)
		}
	}
	node := &logical.Join{Kind: joinKinds[j.Kind], Sides: [2]logical.Node{leftNode, rightNode}, Cond: expr.AllOf()}
	both := left.joined(right)
	switch {
	case j.On != nil:
		node.Cond, err = f.scalarContext(both, "ON").condition(j.On)
	case j.Natural:
		both, err = using(node, sharedNames(j.Pos, left, right), left, right)
	default:
		both, err = using(node, j.Using, left, right)
	}
	if !node.Kind.Pairs() {
		both = left
	}
	return node, both, err
}

// joinUnnest binds FROM t, unnest(t.xs), whose right side sees the columns of its left.
func (f *from) joinUnnest(j *ast.Join, in logical.Node, left *scope, call *ast.TableFunction) (logical.Node, *scope, error) {
	kind := joinKinds[j.Kind]
	node, both, err := f.lateral(in, left, &ast.Call{Pos: call.Pos, Name: call.Name, Args: call.Args}, call.Alias, kind == plan.Left)
	cond := expr.AllOf()
	if err == nil && j.On != nil {
		cond, err = f.scalarContext(both, "ON").condition(j.On)
	}
	if err != nil {
		return nil, nil, err
	}
	if j.Natural || j.Using != nil || kind != plan.Inner && (kind != plan.Left || !cond.IsTrue()) {
		return nil, nil, unsupported(j.Pos, "this join with "+call.Name, "use an inner join, or LEFT JOIN ... ON true")
	}
	return logical.Where(node, cond), both, nil
}

func sharedNames(pos ast.Pos, left, right *scope) (names []ast.Name) {
	for _, l := range left.columns {
		same := func(r named) bool { return !r.qualifiedOnly && strings.EqualFold(l.name, r.name) }
		if !l.qualifiedOnly && slices.ContainsFunc(right.columns, same) {
			names = append(names, ast.Name{Pos: pos, Text: l.name})
		}
	}
	return names
}

// using sets a join's condition, and returns a scope in which each pair of columns is one. The
// merged column stands where the left one did.
func using(node *logical.Join, names []ast.Name, left, right *scope) (*scope, error) {
	sides := [2]*scope{{slices.Clone(left.columns)}, {slices.Clone(right.columns)}}
	var conditions []*expr.Expr
	for _, name := range names {
		var places [2]int
		var values []*expr.Expr
		column := &ast.Column{Pos: name.Pos, Name: name.Text}
		for i, side := range sides {
			place, err := side.find(column)
			if err != nil {
				return nil, err
			}
			if place < 0 {
				return nil, side.unknown(column, nil)
			}
			places[i], side.columns[place].qualifiedOnly = place, true
			values = append(values, side.columns[place].shown(side.columns[place].table))
		}
		equal, err := expr.NewCall("=", values...)
		merged := sides[0].columns[places[0]].value
		switch {
		case err != nil:
		case node.Kind == plan.Right:
			merged = values[1]
		case node.Kind == plan.Full:
			merged, err = coalesce(values)
		}
		if err != nil {
			return nil, at(name.Pos, err)
		}
		conditions = append(conditions, equal)
		sides[0].columns = slices.Insert(sides[0].columns, places[0], named{name: sides[0].columns[places[0]].name, value: merged})
	}
	node.Cond = expr.AllOf(conditions...)
	return sides[0].joined(sides[1]), nil
}

// shown returns the column's value under the name that EXPLAIN should show.
func (n named) shown(table string) *expr.Expr {
	if n.value.Op != expr.Column {
		return n.value
	}
	if table != "" {
		table += "."
	}
	return expr.Ref(n.value.Column, n.value.Type, table+n.name)
}
