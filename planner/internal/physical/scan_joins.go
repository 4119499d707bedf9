package physical

import (
	"slices"

	"mrq/internal/files/format"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
)

// computed stands for a column that is not one of the scan's.
const computed = -1

// pushJoinsIntoScan lets the reader of an input look its keys up in the tables of the broadcast joins that follow. It
// then decodes the other columns only for rows that have partners in them all, and reads no page that has none. The
// joins stay. It must run after pushFilterIntoScan.
func pushJoinsIntoScan(in *plan.Input) {
	if in.Scan == nil || !format.Filters(in.Scan.Table) {
		return
	}
	origins := plan.Positions(0, len(in.Scan.Columns))
	if in.Scan.Filter != nil {
		origins = in.Scan.Filter.Keep
	}
	// A random value depends on its row's position, which a reader that leaves rows out would change.
	if slices.ContainsFunc(in.Map, drawsRandomValues) {
		return
	}
	for _, op := range in.Map {
		switch {
		case op.Select != nil:
			origins = throughSelect(origins, op.Select)
		case op.Join != nil && op.Join.Broadcast != nil && !op.Join.Kind.ReportsMatches(op.Join.BroadcastSide):
			origins = throughJoin(origins, op)
		default:
			return
		}
	}
}

func drawsRandomValues(op *plan.Op) bool {
	switch {
	case op.Select != nil:
		return slices.ContainsFunc(op.Select.Exprs, (*expr.Expr).IsRandom) || op.Select.Where != nil && op.Select.Where.IsRandom()
	case op.Join != nil:
		return op.Join.Residual != nil && op.Join.Residual.IsRandom()
	}
	return false
}

// throughSelect returns the scan's column for each that a Select gives, given those for its input.
func throughSelect(origins []int, s *plan.Select) []int {
	out := slices.Repeat([]int{computed}, len(s.Exprs))
	for i, e := range s.Exprs {
		if e.Op == expr.Column {
			out[i] = origins[e.Column]
		}
	}
	return out
}

// throughJoin is throughSelect for a broadcast join, whose ScanKeys it sets.
func throughJoin(origins []int, op *plan.Op) []int {
	join, streamed := op.Join, 1-op.Join.BroadcastSide
	keys := plan.Pick(origins, join.Keys[streamed])
	if len(keys) > 0 && !slices.Contains(keys, computed) && !join.Kind.KeepsUnmatched(streamed) {
		join.ScanKeys = keys
	}
	out := slices.Repeat([]int{computed}, len(op.Columns))
	for i, column := range join.Output {
		if column -= streamed * len(join.Sides[0]); column >= 0 && column < len(join.Sides[streamed]) {
			out[i] = origins[column]
		}
	}
	return out
}
