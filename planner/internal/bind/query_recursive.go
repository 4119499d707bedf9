package bind

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// recursion binds a WITH query as a loop, and reports false if it does not read itself. Only the last query of its UNION
// can, which is the step; those before it are the seed. The columns have the seed's types.
func (b *binder) recursion(n *namedQuery) (r relation, isLoop bool, err error) {
	union, ok := n.query.Body.(*ast.SetOperation)
	if !ok || union.Op != ast.Union || union.ByName {
		return r, false, nil
	}
	first, last := *union, union.Inputs[len(union.Inputs)-1]
	first.Inputs = union.Inputs[:len(union.Inputs)-1]
	seedQuery, stepQuery := &ast.Query{Pos: union.Pos, With: n.query.With, Body: &first}, *n.query
	stepQuery.Body, stepQuery.OrderBy, stepQuery.Limit, stepQuery.Offset = last, nil, nil, nil
	stepQuery.DistributeBy, stepQuery.SortBy = nil, nil
	if len(first.Inputs) == 1 {
		seedQuery.Body = first.Inputs[0]
	}
	seed, err := b.within(n.sees, seedQuery)
	if err == nil {
		seed, err = b.renamed(seed, n.alias)
	}
	if err != nil {
		return r, false, err
	}
	loop := &logical.Loop{Name: n.alias.Name.Text, Distinct: !union.All}
	step, err := b.loopStep(n, loop, seed, &stepQuery)
	if err != nil || !slices.Contains(logical.SharedPlans(step.node), loop.Working) {
		return r, false, err
	}
	if err := checkLoop(n, seed, step); err != nil {
		return r, true, err
	}
	shared, err := b.fixedPlan(step, loop.Working.Fixed, loop.Distinct)
	if err != nil {
		return r, true, at(last.Position(), err)
	}
	shared.Loop = loop
	return b.readShared(shared, relation{cols: shared.Fixed}), true, b.step()
}

// loopStep makes the loop's working table, and binds the step that reads it. Where the seed has only NULL or [], the
// step shows the type, and is then bound again.
func (b *binder) loopStep(n *namedQuery, loop *logical.Loop, seed relation, query *ast.Query) (step relation, err error) {
	// A WITH query inside the step has another meaning each time, so it can't be shared with another binding.
	defer func(shared map[*ast.Query]*namedQuery) { b.sharedWiths = shared }(b.sharedWiths)
	b.sharedWiths = nil
	cols := slices.Clone(seed.cols)
	for widened := true; widened; {
		if loop.Working, err = b.fixedPlan(seed, cols, loop.Distinct); err != nil {
			return step, err
		}
		loop.Working.IsWorking = true
		working := &namedQuery{alias: n.alias, shared: loop.Working, bound: relation{cols: loop.Working.Fixed}}
		sees := n.sees
		sees.withQueries = append(slices.Clip(sees.withQueries), working)
		if step, err = b.within(sees, query); err != nil || len(step.cols) != len(cols) {
			return step, err
		}
		widened = false
		for i, col := range cols {
			common, ok := types.Common(col.Type, step.cols[i].Type)
			gainsMonths := common != col.Type && common.WithMonths() == col.Type.WithMonths()
			if ok && (gainsMonths || col.Type.Innermost() == types.Null && common.Innermost() != types.Null) {
				cols[i], widened = b.ids.New(common, col.Name), true
			}
		}
	}
	return step, nil
}

func checkLoop(n *namedQuery, seed, step relation) error {
	q, pos := n.query, n.alias.Name.Pos
	switch {
	case len(step.cols) != len(seed.cols):
		return ast.Errorf(pos, "each query of UNION needs as many columns: the first has %d, and the last has %d",
			len(seed.cols), len(step.cols))
	case q.OrderBy != nil || q.SortBy != nil || q.DistributeBy != nil || q.Limit != nil || q.Offset != nil:
		return unsupported(pos, "ORDER BY or LIMIT on the UNION of a recursive query", "put it in the query that reads it")
	case logical.Free(seed.node) != nil || logical.Free(step.node) != nil:
		return unsupported(pos, "a recursive query that refers to an enclosing one",
			"begin it with all of the enclosing query's keys, and join on those")
	}
	return nil
}

// fixedPlan returns the seed or the step of a loop, with columns of the names and types of some others.
func (b *binder) fixedPlan(r relation, like []*expr.Expr, distinct bool) (*logical.Shared, error) {
	defs := make([]logical.Def, len(like))
	for i, col := range like {
		value, err := b.scalarContext(&scope{}, "UNION").convert(r.cols[i], col.Type)
		if err != nil {
			return nil, err
		}
		defs[i] = logical.Def{Col: b.ids.New(col.Type, col.Name), Expr: value}
	}
	cols := logical.Cols(defs)
	var root logical.Node = &logical.Project{Over: logical.Over{In: r.node}, Defs: defs}
	if distinct {
		root = &logical.Aggregate{Over: logical.Over{In: root}, Keys: logical.Pass(cols)}
	}
	return &logical.Shared{Root: root, Needed: logical.Used(cols...), Fixed: cols}, nil
}
