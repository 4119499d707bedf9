// Package estimate predicts the rows, sizes and keys of each step of a plan.
//
// It keeps no statistics. Each table is sampled at scattered places, and the query's own filters,
// expressions, explodes and joins are run over the sample, so a hot key is seen even where only an
// expression makes it.
package estimate

import (
	"maps"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// Relation is what is known of a node's rows.
type Relation struct {
	Rows float64
	// Exact is set if the sample is all the rows.
	Exact bool

	sample *vector.Batch
	cols   []*expr.Expr // of the sample; an aggregate's results, for one, are not among them
	places []int32      // where in its file each row of the sample came from
	widths map[int]float64
	// origins are relations that know some columns better than the sample does: the input of a
	// filter that few rows passed, or a side of a join whose rows in the sample are stand-ins.
	origins []*Relation
	// standIns is the columns in which the sample shows how values repeat, but not which do.
	standIns logical.Set
	// layouts has, for columns that come straight from a table's files, what the footers say of them.
	layouts map[int]layout
	tallies tallyCache
}

const (
	// unknownWidth is for text that the sample doesn't have.
	unknownWidth = 24
	// unknownSelectivity is for a condition that can't be run over the sample.
	unknownSelectivity = 1.0 / 3
	// thinSample is the size below which a sample says little about its keys.
	thinSample = 100
)

// Estimate returns the rows in the form that plans hold.
func (r *Relation) Estimate() plan.Rows { return plan.Rows{Estimate: r.Rows, Exact: r.Exact} }

// Width is the mean size in memory of a row of the given values, in bytes.
func (r *Relation) Width(values ...*expr.Expr) (width float64) {
	for _, e := range values {
		switch known, ok := r.widths[e.Column]; {
		case ok && e.Op == expr.Column:
			width += known
		case e.Type.Layout() == types.Wides:
			width += 16
		case e.Type.Layout() == types.Bytes || e.Type.Layout() == types.Lists:
			width += unknownWidth
		default:
			width += 8
		}
	}
	return width
}

// measure notes the widths of the sample's columns.
func (r *Relation) measure() *Relation {
	widths := map[int]float64{}
	maps.Copy(widths, r.widths)
	for i, col := range r.cols {
		if _, known := widths[col.Column]; !known && r.sample.Rows > 0 {
			widths[col.Column] = float64(r.sample.Cols[i].Size(0, r.sample.Rows)) / float64(r.sample.Rows)
		}
	}
	r.widths = widths
	return r
}

func (r *Relation) knows(e *expr.Expr) bool {
	return !e.Any(func(e *expr.Expr) bool { return e.Op == expr.Column && logical.Index(r.cols, e.Column) < 0 })
}

// eval computes e over the sample. It returns nil if e needs other columns, or fails: an error is
// the executor's to report, if a row really reaches it.
func (r *Relation) eval(e *expr.Expr) *vector.Vector {
	if !r.knows(e) {
		return nil
	}
	if e.Op == expr.Column {
		return r.sample.Cols[logical.Index(r.cols, e.Column)]
	}
	evaluator, err := expr.Compile(logical.Locate(e, r.cols))
	if err != nil {
		return nil
	}
	values, interrupt := vector.New(e.Type), expr.WhilePlanning()
	err = r.sample.Each(0, r.sample.Rows, func(b *vector.Batch) error {
		v, err := evaluator.Eval(&vector.Batch{Cols: b.Cols, Rows: b.Rows, Interrupt: interrupt}, nil)
		if err == nil {
			values.Append(v, 0, b.Rows)
		}
		if err == nil && values.Footprint() > largestValues {
			return errFull
		}
		return err
	})
	if err != nil {
		return nil
	}
	return values
}

// evalAll computes several expressions, or returns nil if any can't be.
func (r *Relation) evalAll(exprs []*expr.Expr) *vector.Batch {
	values := &vector.Batch{Rows: r.sample.Rows}
	for _, e := range exprs {
		values.Cols = append(values.Cols, r.eval(e))
	}
	if slices.Contains(values.Cols, nil) {
		return nil
	}
	return values
}

// pick returns a relation of so many rows, whose sample is the given rows of r's.
func (r *Relation) pick(picked []int32, rows float64) *Relation {
	out := *r
	out.Rows, out.sample, out.places = rows, vector.NewBatch(r.sample.Types()), make([]int32, len(picked))
	out.sample.Gather(r.sample, picked)
	for i, row := range picked {
		out.places[i] = r.places[row]
	}
	if !r.Exact && len(picked) < thinSample && r.sample.Rows >= thinSample {
		out.origins = append(slices.Clip(r.origins), r)
	}
	return &out
}

// thinned returns r with every so many rows of its sample.
func (r *Relation) thinned(step int) *Relation {
	if step <= 1 {
		return r
	}
	var kept []int32
	for row := 0; row < r.sample.Rows; row += step {
		kept = append(kept, int32(row))
	}
	out := r.pick(kept, r.Rows)
	out.Exact, out.origins = false, r.origins
	return out
}

// ForMany returns r with a sample that is small enough to be asked about so many keys.
func (r *Relation) ForMany(keys int) *Relation {
	const mostTalliedRows = 500_000
	return r.thinned(keys*r.sample.Rows/mostTalliedRows + 1)
}

// scaled returns r with another number of rows, of the same kind.
func (r *Relation) scaled(rows float64) *Relation {
	out := *r
	out.Rows, out.Exact = rows, r.Exact && rows == r.Rows
	return &out
}

// weight is the number of rows that each row of the sample stands for.
func (r *Relation) weight() float64 { return r.Rows / float64(max(r.sample.Rows, 1)) }

func (r *Relation) filter(cond *expr.Expr) *Relation {
	if cond.IsTrue() {
		return r
	}
	r = r.unevenIn(cond)
	if kept, ok := r.passing(cond); ok && (len(kept) >= thinSample || r.Exact) {
		return r.pick(kept, float64(len(kept))*r.weight())
	}
	// One condition at a time, those that can be run still count, and the origins keep the most rows.
	for _, conjunct := range cond.Conjuncts() {
		kept, ok := r.passing(conjunct)
		if !ok {
			r = r.scaled(r.Rows * unknownSelectivity)
			continue
		}
		rows := float64(len(kept)) * r.weight()
		if len(kept) == 0 && !r.Exact {
			rows = r.weight() / 2 // rare, rather than absent
		}
		r = r.pick(kept, rows)
	}
	return r
}

// passing returns the rows of the sample for which a condition is TRUE, if it can be run over them.
func (r *Relation) passing(cond *expr.Expr) (kept []int32, ok bool) {
	if !r.knows(cond) || r.sample.Rows == 0 {
		return nil, false
	}
	predicate, err := expr.CompilePredicate(logical.Locate(cond, r.cols))
	if err != nil {
		return nil, false
	}
	var first int32
	interrupt := expr.WhilePlanning()
	err = r.sample.Each(0, r.sample.Rows, func(b *vector.Batch) error {
		rows, err := predicate.Select(&vector.Batch{Cols: b.Cols, Rows: b.Rows, Interrupt: interrupt})
		for _, row := range rows {
			kept = append(kept, first+row)
		}
		first += int32(b.Rows)
		return err
	})
	return kept, err == nil
}

func (r *Relation) project(defs []logical.Def) *Relation {
	out := *r
	out.sample, out.cols, out.widths = &vector.Batch{Rows: r.sample.Rows}, nil, map[int]float64{}
	out.layouts = map[int]layout{}
	for _, def := range defs {
		if l, ok := r.layoutOf(def.Expr); ok {
			out.layouts[def.Col.Column] = l
		}
		if width, known := r.widths[def.Col.Column]; known {
			out.widths[def.Col.Column] = width
		}
		if values := r.eval(def.Expr); values != nil {
			out.sample.Cols, out.cols = append(out.sample.Cols, values), append(out.cols, def.Col)
		} else if width, known := r.widths[def.Expr.Column]; known && def.Expr.Op == expr.Column {
			out.widths[def.Col.Column] = width
		}
		if r.standIns.Touches(def.Expr) {
			out.standIns = out.standIns.With(def.Col)
		}
	}
	return out.measure()
}
