package plan

import (
	"slices"

	"mrq/internal/sql/expr"
)

// ScanJoin is a broadcast join that drops the rows of a scan that have no partner, and whose keys are the scan's own
// columns. A reader that looks them up first decodes the other columns only for the rows that are left, and reads no
// page that has none.
type ScanJoin struct {
	Join *Join
	Keys []int // numbered as in a ScanPredicate
}

// computed stands for a column that is not one of the scan's.
const computed = -1

// Joins finds those among the operators that follow s.
func (s *Scan) Joins(ops []*Op) (joins []ScanJoin) {
	// A random value depends on its row's position, which a reader that leaves rows out would change.
	if slices.ContainsFunc(ops, drawsRandomValues) {
		return nil
	}
	origins := Positions(0, len(s.Columns))
	if s.Filter != nil {
		origins = s.Filter.Keep
	}
	for _, op := range ops {
		switch join := op.Join; {
		case op.Select != nil:
			origins = throughSelect(origins, op.Select)
		case join != nil && !join.Kind.ReportsMatches(join.BroadcastSide):
			streamed := 1 - join.BroadcastSide
			keys := Pick(origins, join.Keys[streamed])
			if len(keys) > 0 && !slices.Contains(keys, computed) && !join.Kind.KeepsUnmatched(streamed) {
				joins = append(joins, ScanJoin{join, keys})
			}
			origins = throughJoin(origins, op)
		default:
			return joins
		}
	}
	return joins
}

func drawsRandomValues(op *Op) bool {
	isRandom := func(e *expr.Expr) bool { return e != nil && e.IsRandom() }
	return op.Select != nil && (isRandom(op.Select.Where) || slices.ContainsFunc(op.Select.Exprs, isRandom)) ||
		op.Join != nil && isRandom(op.Join.Residual)
}

// throughSelect returns the scan's column for each that a Select gives, given those for its input.
func throughSelect(origins []int, s *Select) []int {
	out := slices.Repeat([]int{computed}, len(s.Exprs))
	for i, e := range s.Exprs {
		if e.Op == expr.Column {
			out[i] = origins[e.Column]
		}
	}
	return out
}

// throughJoin is throughSelect for a broadcast join.
func throughJoin(origins []int, op *Op) []int {
	join, streamed := op.Join, 1-op.Join.BroadcastSide
	out := slices.Repeat([]int{computed}, len(op.Columns))
	for i, column := range join.Output {
		if column -= streamed * len(join.Sides[0]); column >= 0 && column < len(join.Sides[streamed]) {
			out[i] = origins[column]
		}
	}
	return out
}
