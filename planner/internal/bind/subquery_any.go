package bind

import (
	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// anyRow is x op ANY (query), and so IN too. It is TRUE if some row compares TRUE, or else NULL if
// some row compares NULL, or else FALSE. That is why NOT IN finds nothing beside a NULL.
func (c exprContext) anyRow(s *ast.Subquery, op ast.Op, r relation, onlyTruth bool) (*expr.Expr, error) {
	written := []ast.Expr{s.Operand}
	if row, ok := s.Operand.(*ast.Operation); ok && row.Op == ast.Row {
		written = row.Args
	}
	if row, ok := s.Operand.(*ast.Call); ok && row.Name == "row" && len(row.Args) > 1 && len(row.Args) == len(r.cols) {
		written = row.Args
	}
	operands, err := c.exprs(written)
	switch {
	case err != nil:
		return nil, err
	case len(operands) != len(r.cols):
		return nil, ast.Errorf(s.Pos, "the subquery has %d columns, and is compared with %d", len(r.cols),
			len(operands))
	case len(operands) > 1 && op != ast.Equal:
		return nil, unsupported(s.Pos, "this comparison of several columns", "use IN or EXISTS")
	}
	comparison := func(values []*expr.Expr) (_ *expr.Expr, err error) {
		each := make([]*expr.Expr, len(values))
		for i := 0; i < len(each) && err == nil; i++ {
			each[i], err = c.compare(string(op), operands[i], values[i])
		}
		if err != nil {
			return nil, err
		}
		return expr.AllOf(each...), c.repeat(expr.AllOf(each...), 1)
	}
	test, err := comparison(r.cols)
	if err != nil {
		return nil, err
	}
	if op != ast.Equal && test.Op == expr.Call && test.Args[0].Type == test.Args[1].Type {
		return c.anyByExtremes(op, r, test.Args[0], test.Args[1])
	}
	if onlyTruth {
		return c.exists(r, comparison)
	}
	r, again, err := c.duplicate(s.Query, r)
	if err != nil {
		return nil, err
	}
	found, err := c.exists(r, comparison)
	if err != nil {
		return nil, err
	}
	var unknown *expr.Expr
	switch {
	case op != ast.Equal:
		unknown, err = c.existsUnknown(again, comparison, func([]*expr.Expr) (*expr.Expr, error) {
			return expr.AllOf(), nil
		})
	case len(operands) > 1:
		unknown, err = c.rowMeetsNull(s.Query, again, operands, comparison)
	default:
		var counts []*expr.Expr
		if counts, err = c.joinSummary(again, again.cols[0], "count"); err == nil {
			unknown, err = meetsNull(operands[0], counts[0], counts[1])
		}
	}
	if err != nil {
		return nil, err
	}
	return threeValued(found, unknown)
}

// existsUnknown is whether the comparison is NULL for some row of r that passes a filter.
func (c exprContext) existsUnknown(r relation, comparison, filter rowTest) (*expr.Expr, error) {
	return c.exists(r, func(values []*expr.Expr) (*expr.Expr, error) {
		test, err := comparison(values)
		if err != nil {
			return nil, err
		}
		candidate, err := filter(values)
		if err != nil {
			return nil, err
		}
		return expr.AllOf(candidate, anyNull(test)), nil
	})
}

// rowMeetsNull is whether an equality of rows is NULL for some row of r. That takes a NULL on one
// side or the other, so only such rows are paired.
func (c exprContext) rowMeetsNull(
	q *ast.Query, r relation, operands []*expr.Expr, comparison rowTest,
) (*expr.Expr, error) {
	r, again, err := c.duplicate(q, r)
	if err != nil {
		return nil, err
	}
	inside, err := c.existsUnknown(r, comparison, func(values []*expr.Expr) (*expr.Expr, error) {
		return anyNull(values...), nil
	})
	if err != nil {
		return nil, err
	}
	// Written as an equality with an always-TRUE expression of the subquery, "an operand is NULL" becomes a join
	// key, so outer rows with no NULL are paired with nothing.
	outside, err := c.existsUnknown(again, comparison, func(values []*expr.Expr) (*expr.Expr, error) {
		return compare("=", anyNull(operands...), expr.AnyOf(anyNull(values[0]), not(anyNull(values[0]))))
	})
	if err != nil {
		return nil, err
	}
	return expr.AnyOf(inside, outside), nil
}

// duplicate returns two relations with the rows of a subquery, which has been bound once.
func (c exprContext) duplicate(q *ast.Query, r relation) (first, second relation, err error) {
	if len(logical.Free(r.node)) == 0 {
		shared := &logical.Shared{Root: r.node}
		return c.readShared(shared, r), c.readShared(shared, r), nil
	}
	second, err = c.within(c.enclosing(), q)
	return r, second, err
}

// anyByExtremes needs no pairs: x < ANY (ys) just where x < max(ys).
func (c exprContext) anyByExtremes(op ast.Op, r relation, x, y *expr.Expr) (*expr.Expr, error) {
	read, err := c.joinSummary(r, y, "count", "min", "max")
	if err != nil {
		return nil, err
	}
	var tests []*expr.Expr
	for _, extreme := range read[2:] {
		test, err := compare(string(op), x, extreme)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	unknown, err := meetsNull(x, read[0], read[1])
	if err != nil {
		return nil, err
	}
	return threeValued(expr.AnyOf(tests...), unknown)
}

// meetsNull is whether comparing x with the rows of a subquery meets a NULL, given count(*) and count(value).
func meetsNull(x, rows, values *expr.Expr) (*expr.Expr, error) {
	someNull, err := compare(">", rows, values)
	if err != nil {
		return nil, err
	}
	someRow, err := compare(">", rows, integer(0))
	if err != nil {
		return nil, err
	}
	return expr.AnyOf(someNull, expr.AllOf(someRow, anyNull(x))), nil
}

func threeValued(found, unknown *expr.Expr) (*expr.Expr, error) {
	return choose([]*expr.Expr{found, unknown},
		[]*expr.Expr{expr.AllOf(), expr.Const(types.NullOf(types.Boolean)), expr.AnyOf()})
}
