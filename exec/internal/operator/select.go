package operator

import (
	"math"

	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
)

// selector filters and projects in one step, so that only the columns that go on are gathered.
type selector struct {
	streaming
	where *expr.Predicate
	exprs []expr.Evaluator
	out   vector.Batch
	next  vector.Consumer

	longColumns []int // those that it computes, and whose values may be long
	step        int   // the rows that it takes at a time
	piece       vector.Batch
}

// A selector whose values may be long begins with a few rows, and then takes as many as make about stepBytes.
const (
	firstStep = 64
	stepBytes = 1 << 20
)

func newSelector(spec *plan.Select, next vector.Consumer) (s *selector, err error) {
	s = &selector{next: next, step: firstStep}
	for i, e := range spec.Exprs {
		if e.Op != expr.Column && e.Op != expr.Literal && !e.Type.HasFixedWidth() {
			s.longColumns = append(s.longColumns, i)
		}
	}
	if spec.Where != nil {
		if s.where, err = expr.CompilePredicate(spec.Where); err != nil {
			return nil, err
		}
	}
	s.exprs, err = expr.CompileAll(spec.Exprs)
	return s, err
}

func (s *selector) Push(b *vector.Batch) error {
	if s.longColumns == nil || b.Rows <= s.step {
		return s.evaluate(b)
	}
	for from := 0; from < b.Rows; from += s.piece.Rows {
		s.piece.View(b, from, min(from+s.step, b.Rows))
		s.piece.Place, s.piece.Interrupt = b.Place+uint64(from), b.Interrupt
		if err := s.evaluate(&s.piece); err != nil {
			return err
		}
	}
	return nil
}

// adjustStep sets the step by the size of the values just made. It grows gradually, in case longer ones follow.
func (s *selector) adjustStep() {
	const growth = 8
	var bytes int64
	for _, column := range s.longColumns {
		bytes += s.out.Cols[column].Size(0, s.out.Rows)
	}
	fitting := stepBytes * int64(s.out.Rows) / (bytes + 1)
	s.step = int(max(min(fitting, int64(growth*s.step), math.MaxInt32/growth), 1))
}

func (s *selector) evaluate(b *vector.Batch) (err error) {
	var rows []int32
	if s.where != nil {
		if rows, err = s.where.Select(b); err != nil || len(rows) == 0 {
			return err
		}
		if len(rows) == b.Rows {
			rows = nil
		}
	}
	if err := expr.EvalAll(&s.out, s.exprs, b, rows); err != nil {
		return err
	}
	s.adjustStep()
	return s.next(&s.out)
}

// expander gives each batch once in each form.
type expander struct {
	streaming
	forms []*selector
}

func newExpander(spec *plan.Expand, next vector.Consumer) (*expander, error) {
	e := &expander{}
	for _, exprs := range spec.Forms {
		form, err := newSelector(&plan.Select{Exprs: exprs}, next)
		if err != nil {
			return nil, err
		}
		e.forms = append(e.forms, form)
	}
	return e, nil
}

func (e *expander) Push(b *vector.Batch) error {
	for _, form := range e.forms {
		if err := form.Push(b); err != nil {
			return err
		}
	}
	return nil
}
