package bind

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// frame returns a call with only its frame set. By default that is all the rows up to the last peer.
// A GROUPS frame with an offset changes the order of node.
func (c exprContext) frame(over *ast.Window, node *logical.Window) (w logical.WindowCall, err error) {
	w.Spec.Frame = [2]plan.Bound{{Kind: plan.Unbounded}, {Kind: plan.ByPeers}}
	if over.Frame == nil {
		return w, nil
	}
	w.Spec.Exclude = plan.Exclusion(over.Frame.Exclude)
	if over.Frame.Unit == ast.ByGroups && (over.Frame.Start.Offset != nil || over.Frame.End.Offset != nil) {
		node.Order = []logical.SortKey{{Col: c.groupNumber(node)}}
	}
	for side, written := range []ast.Bound{over.Frame.Start, over.Frame.End} {
		bound := &w.Spec.Frame[side]
		switch {
		case written.Kind == ast.UnboundedPreceding || written.Kind == ast.UnboundedFollowing:
			bound.Kind = plan.Unbounded
		case written.Offset != nil && !c.isConstant(written.Offset):
			*bound, w.Bounds[side], err = c.varyingBound(over, node, written)
		case over.Frame.Unit == ast.ByRows:
			bound.Kind = plan.ByRows
			bound.Rows, err = c.countedOffset(written)
		case written.Kind == ast.CurrentRow:
			bound.Kind = plan.ByPeers
		case over.Frame.Unit == ast.ByGroups:
			bound.Kind = plan.ByValue
			w.Bounds[side], err = c.groupLimit(node.Order[0].Col, written)
		case (written.Kind == ast.Preceding) == (side == 0) && c.hiveOrderType(over) == types.Text &&
			!c.isConstantInterval(written.Offset):
			// To Hive, any two texts that differ are further apart than every offset.
			bound.Kind, err = plan.ByPeers, c.checkOffset(written.Offset)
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

// isConstant reports whether an expression can be bound with no row at hand.
func (b *binder) isConstant(e ast.Expr) bool {
	value, err := b.scalarContext(&scope{}, "").expr(e)
	return err == nil && len(logical.Used(value)) == 0 && !value.IsRandom()
}

// varyingBound binds a bound whose offset is computed for each row.
func (c exprContext) varyingBound(over *ast.Window, node *logical.Window, written ast.Bound) (plan.Bound, []*expr.Expr, error) {
	bound := plan.Bound{Kind: plan.ByValue, Varies: true}
	offset, err := c.varyingOffset(written.Offset, over.Frame.Unit)
	if err != nil {
		return bound, nil, at(written.Offset.Position(), err)
	}
	if over.Frame.Unit == ast.ByRows {
		bound.Kind = plan.ByRows
		if written.Kind == ast.Preceding {
			offset, err = expr.NewCall("negate", offset)
		}
		return bound, []*expr.Expr{offset}, err
	}
	if len(node.Order) != 1 {
		return bound, nil, errOneRangeKey(over)
	}
	key, err := c.rangeKey(node.Order[0].Col)
	if err != nil {
		return bound, nil, err
	}
	definition := "a + b"
	if (written.Kind == ast.Preceding) != node.Order[0].Desc {
		definition = "a - b"
	}
	limit, err := c.expand("RANGE", definition, []*expr.Expr{key, offset})
	if err != nil {
		return bound, nil, at(over.Frame.Pos, err)
	}
	pair, _, err := unify([]*expr.Expr{key, limit})
	return bound, pair, at(over.Frame.Pos, err)
}

// varyingOffset binds an offset that fails in a row where it is negative or NULL.
func (c exprContext) varyingOffset(written ast.Expr, unit ast.FrameUnit) (*expr.Expr, error) {
	offset, err := c.expr(written)
	if err == nil && unit != ast.ByRange {
		offset, err = c.expand("the offset of a frame", "if(a IS NOT NULL, least(CAST(a AS BIGINT), b), NULL)",
			[]*expr.Expr{offset, integer(maxRowOffset)})
	}
	if err != nil {
		return nil, err
	}
	isValid, err := c.expand("the offset of a frame", "a >= a * 0", []*expr.Expr{offset})
	if err != nil {
		return nil, err
	}
	refusal := &expr.Expr{Op: expr.Fail, Type: offset.Type, Name: "the offset of a frame cannot be negative or NULL"}
	return choose([]*expr.Expr{isValid}, []*expr.Expr{offset, refusal})
}

// rangeKey makes a TIME the interval since midnight, so that a frame does not wrap round the clock.
func (c exprContext) rangeKey(key *expr.Expr) (*expr.Expr, error) {
	if key.Type != types.Time {
		return key, nil
	}
	return c.expand("RANGE", "a - TIME '00:00'", []*expr.Expr{key})
}

func errOneRangeKey(over *ast.Window) error {
	return ast.Errorf(over.Frame.Pos, "RANGE with an offset needs exactly one key in ORDER BY")
}

// countedOffset is how many rows or groups a bound lies after the current one.
func (c exprContext) countedOffset(bound ast.Bound) (int64, error) {
	n, err := c.count(bound.Offset, "the offset of a frame", 0)
	n = min(n, maxRowOffset)
	if bound.Kind == ast.Preceding {
		n = -n
	}
	return n, err
}

// groupNumber numbers the groups of peers in a window's order. A GROUPS frame is a RANGE of those numbers, so it is
// split and spilled as that is.
func (c exprContext) groupNumber(node *logical.Window) *expr.Expr {
	rank := logical.WindowCall{Col: c.ids.New(types.BigInt, "dense_rank()")}
	rank.Spec.Name, rank.Spec.N = plan.DenseRank, 1
	rank.Spec.Frame = [2]plan.Bound{{Kind: plan.Unbounded}, {Kind: plan.Unbounded}}
	ranked := &logical.Window{Partition: slices.Clone(node.Partition), Order: node.Order}
	return c.block.addWindow(ranked, []logical.WindowCall{rank}, rank.Col)
}

// groupLimit returns the number of a row's group, and that number moved by the bound's offset.
func (c exprContext) groupLimit(number *expr.Expr, bound ast.Bound) ([]*expr.Expr, error) {
	offset, err := c.countedOffset(bound)
	if err != nil {
		return nil, err
	}
	moved, err := c.expand("GROUPS", "a + b", []*expr.Expr{number, integer(offset)})
	return []*expr.Expr{number, moved}, err
}

// hiveOrderType returns the type of a window's only key in Hive's dialect, and otherwise the type of NULL.
func (c exprContext) hiveOrderType(over *ast.Window) types.Type {
	if !c.hive || len(over.OrderBy) != 1 {
		return types.Null
	}
	key, err := c.expr(over.OrderBy[0].Expr)
	if err != nil {
		return types.Null
	}
	return key.Type
}

// rangeLimit returns the order's key and, in the same type, that key moved by the bound's offset.
func (c exprContext) rangeLimit(over *ast.Window, bound ast.Bound) ([]*expr.Expr, error) {
	if len(over.OrderBy) != 1 {
		return nil, errOneRangeKey(over)
	}
	if err := c.checkOffset(bound.Offset); err != nil {
		return nil, err
	}
	key, op := over.OrderBy[0], ast.Add
	if (bound.Kind == ast.Preceding) != key.Desc {
		op = ast.Subtract
	}
	offset := bound.Offset
	if c.hiveOrderType(over) == types.Timestamp && !c.isConstantInterval(offset) {
		offset = &ast.Interval{Pos: offset.Position(), Parts: []ast.IntervalPart{{Amount: offset, Unit: "second"}}}
	}
	if value, err := c.expr(key.Expr); err == nil && value.Type == types.Time {
		midnight := &ast.Literal{Pos: offset.Position(), Value: types.Value{Type: types.Time}}
		key.Expr = &ast.Operation{Pos: offset.Position(), Op: ast.Subtract, Args: []ast.Expr{key.Expr, midnight}} // as in rangeKey
	}
	pair, err := c.exprs([]ast.Expr{
		key.Expr, &ast.Operation{Pos: offset.Position(), Op: op, Args: []ast.Expr{key.Expr, offset}},
	})
	if err == nil {
		pair, _, err = unify(pair)
	}
	return pair, at(over.Frame.Pos, err)
}

func (b *binder) checkOffset(offset ast.Expr) error {
	const clause = "the offset of a frame"
	var amounts []types.Value
	if b.isConstantInterval(offset) {
		n, err := b.scalarContext(&scope{}, clause).interval(offset)
		if err != nil || n.months.Op != expr.Literal || n.micros.Op != expr.Literal {
			return ast.Errorf(offset.Position(), "%s must be a constant", clause)
		}
		amounts = []types.Value{*n.months.Value, *n.micros.Value}
	} else {
		amount, err := b.constant(offset, clause, types.Double)
		amounts = append(amounts, amount)
		if err != nil {
			return err
		}
	}
	if slices.ContainsFunc(amounts, func(v types.Value) bool { return v.Null || v.Int < 0 || v.Float < 0 }) {
		return ast.Errorf(offset.Position(), "%s cannot be negative or NULL", clause)
	}
	return nil
}
