package bind

import (
	"mrq/internal/ast"
	"mrq/internal/expr"
	"mrq/internal/plan"
	"mrq/internal/types"
	"mrq/planner/internal/logical"
)

// frame returns a call with only its frame set. By default that is all the rows up to the last peer.
func (c exprContext) frame(over *ast.Window) (w logical.WindowCall, err error) {
	w.Spec.Frame = [2]plan.Bound{{Kind: plan.Unbounded}, {Kind: plan.ByPeers}}
	if over.Frame == nil {
		return w, nil
	}
	for side, written := range []ast.Bound{over.Frame.Start, over.Frame.End} {
		bound := &w.Spec.Frame[side]
		switch {
		case written.Kind == ast.UnboundedPreceding || written.Kind == ast.UnboundedFollowing:
			bound.Kind = plan.Unbounded
		case !over.Frame.Range:
			bound.Kind = plan.ByRows
			bound.Rows, err = c.count(written.Offset, "the offset of a frame", 0)
			if bound.Rows = min(bound.Rows, farthestRow); written.Kind == ast.Preceding {
				bound.Rows = -bound.Rows
			}
		case written.Kind == ast.CurrentRow:
			bound.Kind = plan.ByPeers
		default:
			bound.Kind = plan.ByValue
			w.Bounds[side], err = c.rangeLimit(over, written)
		}
		if err != nil {
			return w, err
		}
	}
	return w, nil
}

// rangeLimit returns the order's key and, in the same type, that key moved by the bound's offset.
func (c exprContext) rangeLimit(over *ast.Window, bound ast.Bound) ([]*expr.Expr, error) {
	if len(over.OrderBy) != 1 {
		return nil, ast.Errorf(over.Frame.Pos, "RANGE with an offset needs exactly one key in ORDER BY")
	}
	amounts := []ast.Expr{bound.Offset}
	if interval, ok := bound.Offset.(*ast.Interval); ok {
		amounts = nil
		for _, part := range interval.Parts {
			amounts = append(amounts, part.Amount)
		}
	}
	for _, amount := range amounts {
		value, err := c.constant(amount, "the offset of a frame", types.Double)
		if err == nil && (value.Null || value.Float < 0) {
			err = ast.Errorf(amount.Position(), "the offset of a frame cannot be negative or NULL")
		}
		if err != nil {
			return nil, err
		}
	}
	key, op := over.OrderBy[0], ast.Add
	if (bound.Kind == ast.Preceding) != key.Desc {
		op = ast.Subtract
	}
	pair, err := c.exprs([]ast.Expr{key.Expr, &ast.Operation{Pos: bound.Offset.Position(), Op: op, Args: []ast.Expr{key.Expr, bound.Offset}}})
	if err == nil {
		pair, _, err = unify(pair)
	}
	return pair, at(over.Frame.Pos, err)
}
