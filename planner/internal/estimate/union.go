package estimate

import (
	"maps"
	"math"
	"slices"

	"mrq/internal/data/vector"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// united estimates the rows of several relations together. Each sample is thinned to the rate of the
// thinnest, so that every row of the result stands for as many.
func united(parts []*Relation, cols []*expr.Expr) *Relation {
	out := &Relation{Exact: true, widths: map[int]float64{}}
	weight, sampled := 1.0, 0
	for _, part := range parts {
		out.Rows, out.Exact = out.Rows+part.Rows, out.Exact && part.Exact
		weight, sampled = max(weight, part.weight()), sampled+part.sample.Rows
		cols = slices.DeleteFunc(slices.Clone(cols), func(col *expr.Expr) bool { return !part.knows(col) })
		maps.Copy(out.widths, part.widths)
		out.standIns = out.standIns.With(part.standIns.Keep(part.cols)...)
	}
	if sampled > mostDerivedRows {
		weight, out.Exact = max(weight, out.Rows/mostDerivedRows), false
	}
	out.sample, out.cols = vector.NewBatch(expr.Types(cols)), cols
	var firstPlace int32
	for _, part := range parts {
		part = part.thinned(int(min(math.Round(weight/max(part.weight(), 1)), float64(part.sample.Rows))))
		out.sample.Append(part.evalAll(cols), 0, part.sample.Rows)
		for _, place := range part.places {
			out.places = append(out.places, firstPlace+place)
		}
		if len(part.places) > 0 {
			firstPlace += slices.Max(part.places) + 1
		}
	}
	return out
}

func (r *Relation) expand(n *logical.Expand) *Relation {
	r = r.thinned(r.sample.Rows*len(n.Forms)/mostDerivedRows + 1)
	forms := make([]*Relation, len(n.Forms))
	for i, form := range n.Forms {
		forms[i] = r.project(append(logical.Pass(r.cols), logical.Pair(n.Added, form)...))
	}
	out := united(forms, n.Output())
	maps.Copy(out.widths, r.widths) // for the columns that the sample lacks
	return out
}
