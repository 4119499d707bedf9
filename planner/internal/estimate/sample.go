package estimate

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/report/fault"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// tableSample serves all the scans of one table.
type tableSample struct {
	table  *source.Table
	fields []int
	*source.Sample
	// measured has the columns of which only the width matters, where leaving them out of the sample saves reading.
	measured []int
	widths   []float64
	err      error
}

// Sample samples the tables of a plan, each once and several at a time. It leaves out the columns
// whose values and sizes decide nothing, such as a number that is only summed.
func (e *Estimator) Sample(root logical.Node) error {
	s := &survey{telling: logical.Set{}, sources: map[int][]*expr.Expr{}, seen: map[*logical.Shared]bool{}}
	s.uses = uses{partners: map[int]logical.Set{}, outsideJoins: logical.Set{}}
	s.visit(root)
	e.uses = s.uses
	s.trace()
	var samples []*tableSample
	for _, scan := range s.scans {
		if err := format.Usable(scan.Table, scan.Fields); err != nil {
			return err
		}
		at := slices.IndexFunc(samples, func(t *tableSample) bool {
			return t.table.Name == scan.Table.Name && reflect.DeepEqual(t.table, scan.Table)
		})
		if at < 0 {
			at, samples = len(samples), append(samples, &tableSample{table: scan.Table})
		}
		sample := samples[at]
		e.samples[scan] = sample
		for i, col := range scan.Cols {
			switch sized := !col.Type.HasFixedWidth(); {
			case s.telling[col.Column] || sized && !format.Filters(scan.Table):
				sample.fields = append(sample.fields, scan.Fields[i])
			case sized:
				sample.measured = append(sample.measured, scan.Fields[i])
			}
		}
	}
	var readers errgroup.Group
	readers.SetLimit(e.threads)
	for _, t := range slices.SortedStableFunc(slices.Values(samples),
		func(a, b *tableSample) int { return cmp.Compare(b.table.Size(), a.table.Size()) }) {
		readers.Go(func() error {
			defer fault.Catch(&t.err)
			t.err = t.read(e.ctx, e.sampleBytes)
			return nil
		})
	}
	// The errors wait for their scans, so that of several the first in the query is reported.
	return readers.Wait()
}

func (t *tableSample) read(ctx context.Context, bytes int64) (err error) {
	const measuredBytes = 64 << 10
	if t.table.Size() <= wholeTableBytes {
		bytes = max(bytes, wholeTableBytes)
	}
	t.fields = slices.Compact(slices.Sorted(slices.Values(t.fields)))
	if t.Sample, err = format.Sample(ctx, t.table, t.fields, bytes); err != nil {
		return err
	}
	if t.Complete {
		numberStretches(t.Places)
	}
	t.measured = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(t.measured))),
		func(field int) bool { return slices.Contains(t.fields, field) })
	if len(t.measured) == 0 {
		return nil
	}
	few, err := format.Sample(ctx, t.table, t.measured, measuredBytes)
	if err != nil {
		return err
	}
	for _, col := range few.Rows.Cols {
		t.widths = append(t.widths, float64(col.Size(0, few.Rows.Rows))/float64(max(few.Rows.Rows, 1)))
	}
	return nil
}

func (e *Estimator) scan(n *logical.Scan) (*Relation, error) {
	t := e.samples[n]
	if t.err != nil {
		return nil, t.err
	}
	r := &Relation{Rows: t.Total, Exact: t.Complete, sample: &vector.Batch{Rows: t.Rows.Rows}, places: t.Places}
	r.layouts, r.widths = map[int]layout{}, map[int]float64{}
	for i, field := range n.Fields {
		if at := slices.Index(t.measured, field); at >= 0 {
			r.widths[n.Cols[i].Column] = t.widths[at]
		}
		if n.Cols[i].Type.Layout() == types.Ints {
			r.layouts[n.Cols[i].Column] = newLayout(e, n.Table, field)
		}
		if at := slices.Index(t.fields, field); at >= 0 {
			r.cols, r.sample.Cols = append(r.cols, n.Cols[i]), append(r.sample.Cols, t.Rows.Cols[at])
		}
	}
	return r.measure(), nil
}
