package physical

import (
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// materialized is a job whose output is stored for several others to read.
type materialized struct {
	job   *plan.Job
	cols  []*expr.Expr
	tasks int
	names []string
}

// materialize lowers a shared plan for its first reader.
func (l *lowerer) materialize(shared *logical.Shared) (m materialized, err error) {
	if m, ok := l.materialized[shared]; ok {
		return m, nil
	}
	var loop *plan.Loop
	if shared.Loop != nil {
		working, err := l.materialize(shared.Loop.Working)
		if err != nil {
			return m, err
		}
		loop = &plan.Loop{Name: shared.Loop.Name, Working: working.job.ID, Distinct: shared.Loop.Distinct,
			Columns: columnsOf(shared.Fixed), MostRounds: l.settings.MostRounds()}
		l.hasLoop = true
	}
	p, err := l.lower(shared.Root, shared.Needed)
	if err != nil {
		return m, err
	}
	cols := shared.Fixed
	if cols == nil {
		cols = shared.Needed.Keep(p.cols)
	}
	p.selectRows(nil, logical.Pass(cols), p.rows)
	if p.job == nil {
		p.job = l.plan.Add(&plan.Job{Inputs: []*plan.Input{p.input}})
	}
	p.job.Materialized, p.job.Loop = true, loop
	m = materialized{p.job, p.cols, p.tasks, p.names}
	if shared.Fixed != nil {
		m.tasks = l.plan.Resources.Tasks()
	}
	l.materialized[shared] = m
	return m, nil
}

func (l *lowerer) sharedRows(n *logical.SharedRows, result *estimate.Relation) (*pipe, error) {
	m, err := l.materialize(n.Shared)
	if err != nil {
		return nil, err
	}
	input := &plan.Input{Job: m.job.ID, Rows: result.Estimate()}
	p := &pipe{input: input, cols: m.cols, rows: result, tasks: m.tasks, names: m.names}
	p.selectRows(nil, n.Defs(), result)
	return p, nil
}
