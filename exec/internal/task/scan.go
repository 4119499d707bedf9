package task

import (
	"mrq/internal/data/vector"
	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
)

// scan reads the task's split.
func (t *task) scan(next vector.Consumer) error {
	scan := t.spec.Scan
	filter, err := compileFilter(scan.Filter)
	if err != nil {
		return err
	}
	if format.Filters(scan.Table) {
		filter = t.withJoins(filter)
	}
	t.report.Read, err = format.ReadWhere(t.ctx, scan.Table, t.spec.Split, scan.Columns, filter, next)
	t.report.Rows[0] += t.report.Read.Filtered
	return err
}

func compileFilter(spec *plan.ScanFilter) (*source.Filter, error) {
	if spec == nil {
		return nil, nil
	}
	filter := &source.Filter{Keep: spec.Keep}
	for _, predicate := range spec.Predicates {
		compiled, err := expr.CompilePredicate(predicate.Where)
		if err != nil {
			return nil, err
		}
		filter.Predicates = append(filter.Predicates,
			source.Predicate{Columns: predicate.Columns, Select: compiled.Select})
	}
	return filter, nil
}

// withJoins adds to a filter, which may be nil, a test for each join that a reader can anticipate.
func (t *task) withJoins(filter *source.Filter) *source.Filter {
	for _, j := range t.spec.Scan.Joins(t.spec.Ops) {
		if filter == nil {
			filter = &source.Filter{Keep: plan.Positions(0, len(t.spec.Scan.Columns))}
		}
		table := t.env.Tables[j.Join]
		filter.Predicates = append(filter.Predicates,
			source.Predicate{Columns: j.Keys, Select: table.KeyTest(j.Join), MayPass: table.RangeTest(j.Join), Optional: true})
	}
	return filter
}
