package bind

import (
	"slices"
	"strings"

	"mrq/internal/plan"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/decorrelate"
	"mrq/planner/internal/logical"
)

var joinKinds = map[ast.JoinKind]plan.JoinKind{
	ast.InnerJoin: plan.Inner, ast.CrossJoin: plan.Inner, ast.LeftJoin: plan.Left, ast.RightJoin: plan.Right,
	ast.FullJoin: plan.Full, ast.SemiJoin: plan.Semi, ast.AntiJoin: plan.Anti,
}

func (f *from) join(j *ast.Join) (logical.Node, *scope, error) {
	if err := f.step(); err != nil {
		return nil, nil, err
	}
	leftNode, left, err := f.table(j.Left)
	if err != nil {
		return nil, nil, err
	}
	if call, ok := j.Right.(*ast.TableFunction); ok && !j.AsOf &&
		(isExploder(call.Name) || isSeries(call.Name) && left.isUsedBy(call.Args)) {
		return f.joinUnnest(j, leftNode, left, call)
	}
	saved, lateral := f.environment, f.seesLeft(j) && !j.AsOf
	if lateral {
		f.environment = f.inside(left)
	}
	rightNode, right, err := f.table(j.Right)
	f.environment = saved
	if err != nil {
		return nil, nil, err
	}
	if lateral {
		lateral = slices.ContainsFunc(logical.Free(rightNode), logical.OutputOf(leftNode).Touches)
	}
	for _, table := range right.tables() {
		if slices.ContainsFunc(left.tables(), func(other string) bool { return strings.EqualFold(other, table) }) {
			return nil, nil, ast.Errorf(j.Right.Position(), "FROM names %s twice; give one an alias", table)
		}
	}
	node := &logical.Join{Kind: joinKinds[j.Kind], Sides: [2]logical.Node{leftNode, rightNode}, Cond: expr.AllOf()}
	both := left.joined(right)
	var pending subqueries
	switch {
	case j.On != nil:
		c := f.scalarContext(both, "ON")
		c.onlyTruth = true
		if !j.AsOf {
			c.pending = &pending
		}
		node.Cond, err = c.condition(j.On)
	case j.Natural:
		names := sharedNames(j.Pos, left, right)
		if len(names) == 0 {
			return nil, nil, ast.Errorf(j.Pos,
				"the sides of this NATURAL JOIN have no column name in common; use ON, or CROSS JOIN")
		}
		both, err = f.using(node, names, "=", left, right)
	case j.AsOf:
		both, err = f.using(node, j.Using, ">=", left, right)
	default:
		both, err = f.using(node, j.Using, "=", left, right)
	}
	if !node.Kind.Pairs() {
		both = left
	}
	if err != nil {
		return nil, nil, err
	}
	if j.AsOf {
		joined, err := f.asOf(node)
		return joined, both, at(j.Pos, err)
	}
	joined, err := f.finishJoin(j.Pos, node, lateral, pending)
	return joined, both, err
}

// seesLeft reports whether a join's right side may refer to its left, with or without the word LATERAL.
// It cannot where its rows are kept with no partner there.
func (f *from) seesLeft(j *ast.Join) bool {
	switch right := j.Right.(type) {
	case *ast.TableName, *ast.TableFunction:
		if f.tableMacroOf(right) == nil {
			return false
		}
	case *ast.Derived:
		if right.Lateral {
			return true // so that finishJoin can say why not
		}
	}
	return !joinKinds[j.Kind].ReportsMatches(1)
}

// finishJoin joins in the subqueries of ON, and frees a LATERAL side of the other's columns.
func (f *from) finishJoin(
	pos ast.Pos, node *logical.Join, lateral bool, pending subqueries,
) (joined logical.Node, err error) {
	after := expr.AllOf()
	if node.Kind == plan.Inner && len(pending) > 0 {
		after, node.Cond = node.Cond, after
	}
	for i := 0; node.Kind != plan.Inner && i < len(pending); i++ {
		// An outer join's condition can't wait until after it, so each subquery goes to one side.
		used := append(logical.Free(pending[i].Plan), pending[i].Cond)
		left, right := slices.ContainsFunc(used, logical.OutputOf(node.Sides[0]).Touches),
			slices.ContainsFunc(used, logical.OutputOf(node.Sides[1]).Touches)
		if left && right {
			return f.asLateral(pos, node, pending[i:])
		}
		side := &node.Sides[1]
		if left {
			side = &node.Sides[0]
		}
		if *side, err = decorrelate.Attach(f.ids, *side, pending[i:i+1]); err != nil {
			return nil, err
		}
	}
	joined = node
	if lateral {
		if node.Kind.ReportsMatches(1) {
			return nil, unsupported(pos, "a RIGHT or FULL join with a LATERAL subquery", "use an inner or LEFT join")
		}
		joined, err = decorrelate.Attach(f.ids, node.Sides[0],
			subqueries{{Kind: node.Kind, Plan: node.Sides[1], Cond: node.Cond}})
	}
	if err != nil || after.IsTrue() {
		return joined, err
	}
	return pending.filter(f.ids, joined, after)
}

// asLateral joins each kept row to a subquery of its partners. In there, the subqueries of ON can see both sides.
func (f *from) asLateral(pos ast.Pos, node *logical.Join, pending subqueries) (logical.Node, error) {
	kept, other, kind := node.Sides[0], node.Sides[1], node.Kind
	switch {
	case kind == plan.Full:
		return nil, unsupported(pos, "a subquery in a FULL join's ON that refers to both sides",
			"use a LEFT join, and add the other side's rows with UNION ALL and an ANTI join")
	case kind == plan.Right && len(logical.Free(other)) > 0:
		return nil, unsupported(pos, "a RIGHT or FULL join with a LATERAL subquery", "use an inner or LEFT join")
	case kind == plan.Right:
		kept, other, kind = other, kept, plan.Left
	}
	partners, err := pending.filter(f.ids, other, node.Cond)
	if err != nil {
		return nil, err
	}
	return decorrelate.Attach(f.ids, kept, subqueries{{Kind: kind, Plan: partners, Cond: expr.AllOf()}})
}

func sharedNames(pos ast.Pos, left, right *scope) (names []ast.Name) {
	for _, l := range left.columns {
		place, err := right.find(&ast.Column{Name: l.name})
		isShared := err != nil || place >= 0 && right.columns[place].isDeclaredAs(l.name) // using reports the error
		if isShared && !l.qualifiedOnly && !l.virtual {
			names = append(names, ast.Name{Pos: pos, Text: l.name})
		}
	}
	return names
}

// using sets a join's condition, and returns a scope in which each pair of columns is one. The
// merged column stands where the left one did. The last pair is compared by lastOp, and the others are equal.
func (f *from) using(node *logical.Join, names []ast.Name, lastOp string, left, right *scope) (*scope, error) {
	sides := [2]*scope{{columns: slices.Clone(left.columns)}, {columns: slices.Clone(right.columns)}}
	var conditions []*expr.Expr
	mergedAt := map[int]scopeColumn{}
	for n, name := range names {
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
			values = append(values, side.columns[place].reference(side.columns[place].table))
		}
		op := "="
		if n == len(names)-1 {
			op = lastOp
		}
		condition, err := f.compare(op, values[0], values[1])
		merged := sides[0].columns[places[0]].value
		switch {
		case err != nil:
		case node.Kind == plan.Right:
			merged = values[1]
		case node.Kind == plan.Full:
			merged, err = coalesce(f.scalarContext(left, "USING").alternatives(values))
		}
		if err != nil {
			return nil, at(name.Pos, err)
		}
		conditions = append(conditions, condition)
		first := sides[0].columns[places[0]]
		mergedAt[places[0]] = scopeColumn{name: first.name, hiveName: first.hiveName, value: merged}
	}
	node.Cond = expr.AllOf(conditions...)
	var columns []scopeColumn
	for i, column := range sides[0].columns {
		if merged, ok := mergedAt[i]; ok {
			columns = append(columns, merged)
		}
		columns = append(columns, column)
	}
	return &scope{columns: append(columns, sides[1].columns...)}, nil
}
