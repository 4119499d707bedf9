package physical

import (
	"mrq/internal/expr"
	"mrq/internal/plan"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// union moves no rows: the tasks of all its branches go on through the same operators.
func union(n *logical.Union, branches []*pipe, need logical.Set, result *estimate.Relation) *pipe {
	all := &pipe{input: &plan.Input{Rows: result.Estimate()}, cols: need.Keep(n.Output()), rows: result}
	for _, p := range branches {
		p.selectRows(nil, logical.Pass(all.cols), p.rows)
		all.input.Union, all.tasks = append(all.input.Union, p.close(nil)), all.tasks+p.tasks
	}
	return all
}

func expand(n *logical.Expand, p *pipe, need logical.Set, result *estimate.Relation) {
	kept := need.Keep(p.cols)
	spec := &plan.Expand{}
	for _, form := range n.Forms {
		spec.Forms = append(spec.Forms, append(p.locate(kept), p.locate(form)...))
	}
	p.add(&plan.Op{Expand: spec, Label: "each row, once for each grouping set"}, append(kept, n.Added...), result)
}

// kept is a job whose output is stored for several others to read.
type kept struct {
	job   *plan.Job
	cols  []*expr.Expr
	tasks int
	names []string
}

func (l *lowerer) sharedRows(n *logical.SharedRows, result *estimate.Relation) (*pipe, error) {
	k, ok := l.kept[n.Shared]
	if !ok {
		p, err := l.lower(n.Shared.Root, n.Shared.Needed)
		if err != nil {
			return nil, err
		}
		p.selectRows(nil, logical.Pass(n.Shared.Needed.Keep(p.cols)), p.rows)
		if p.job == nil {
			p.job = l.plan.Add(&plan.Job{Inputs: []*plan.Input{p.input}})
		}
		p.job.Kept = true
		k = kept{p.job, p.cols, p.tasks, p.names}
		l.kept[n.Shared] = k
	}
	p := &pipe{input: &plan.Input{Job: k.job.ID, Rows: result.Estimate()}, cols: k.cols, rows: result, tasks: k.tasks, names: k.names}
	p.selectRows(nil, n.Defs(), result)
	return p, nil
}
