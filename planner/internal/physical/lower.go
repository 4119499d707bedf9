// Package physical lowers a logical plan to MapReduce jobs, choosing each strategy by its cost.
//
// Each strategy's legality, cost and jobs are in one file, such as join_NAME.go. join.go, aggregate.go and
// window.go list the strategies, cost.go has the cost model, and choose.go picks the cheapest.
package physical

import (
	"cmp"
	"fmt"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/plan/settings"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

type lowerer struct {
	plan         *plan.Plan
	settings     settings.Settings
	estimator    *estimate.Estimator
	ids          *logical.IDs
	materialized map[*logical.Shared]materialized
	hasLoop      bool
}

// Lower makes the physical plan of q.
func Lower(
	q *logical.Query, estimator *estimate.Estimator, options settings.Settings, resources budget.Resources,
) (*plan.Plan, error) {
	l := &lowerer{settings: options, estimator: estimator, ids: q.IDs, materialized: map[*logical.Shared]materialized{},
		plan: &plan.Plan{Version: plan.Version, Resources: resources, Notes: q.Notes}}
	if err := l.results(q); err != nil {
		return nil, err
	}
	l.plan.Renumber()
	for _, job := range l.plan.Jobs {
		job.EachInput(pushFilterIntoScan)
	}
	return l.plan, nil
}

// results adds the jobs that give the answer of q, or the rows of each of its targets.
func (l *lowerer) results(q *logical.Query) (err error) {
	targets, ok := q.Root.(*logical.Targets)
	if !ok {
		l.plan.Columns = columnsOf(q.Columns)
		l.plan.Result, err = l.result(q.Root, q.Columns)
		return err
	}
	for _, target := range targets.Each {
		job, err := l.result(target.In, target.Columns)
		if err != nil {
			return err
		}
		lowered := plan.Target{Name: target.Name, Job: job, Columns: columnsOf(target.Columns)}
		l.plan.Targets = append(l.plan.Targets, lowered)
	}
	return nil
}

// result adds the jobs that give some columns of n, and returns the id of the last.
func (l *lowerer) result(n logical.Node, cols []*expr.Expr) (job int, _ error) {
	p, err := l.lower(n, logical.Used(cols...))
	if err != nil {
		return 0, err
	}
	p.selectRows(nil, logical.Pass(cols), p.rows)
	if p.job == nil {
		if scan := p.input.Scan; scan != nil && !l.plan.Resources.Cluster {
			l.splitForStreaming(p, scan)
		}
		p.job = l.plan.Add(&plan.Job{Inputs: []*plan.Input{p.input}})
	}
	return p.job.ID, nil
}

// lower returns a pipe that has at least the columns of n that are in need.
func (l *lowerer) lower(n logical.Node, need logical.Set) (*pipe, error) {
	// Where nothing is to be chosen, only EXPLAIN wants the estimate; but a sample takes milliseconds.
	relation, err := l.estimator.Of(n)
	if err != nil {
		return nil, err
	}
	if limit, ok := n.(*logical.Limit); ok {
		return l.limit(limit, need, relation)
	}
	if aggregate, ok := n.(*logical.Aggregate); ok {
		if r := rollUpOf(aggregate); r != nil {
			return l.groupingSets(r, need, relation)
		}
	}
	var inputs []*pipe
	for _, input := range n.Inputs() {
		p, err := l.lower(*input, logical.InputNeeds(n, need))
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, p)
	}
	var p *pipe
	if len(inputs) > 0 {
		p = inputs[0]
	}
	switch n := n.(type) {
	case *logical.Scan:
		p = l.scan(n, relation)
	case *logical.Values:
		values := &plan.Values{Types: types.Of(columnsOf(n.Cols)), Rows: n.Rows}
		p = &pipe{input: &plan.Input{Values: values, Rows: relation.Estimate()}, cols: n.Cols, rows: relation, tasks: 1}
	case *logical.Named:
		p.hint = n.Hint
		if n.Name != "" {
			p.names = []string{cmp.Or(n.Table, n.Name)}
		}
	case *logical.Filter:
		p.selectRows(n.Cond, logical.Pass(need.Keep(p.cols)), relation)
	case *logical.Project:
		p.selectRows(nil, n.Defs, relation)
	case *logical.Explode:
		explode(p, n, need, relation)
	case *logical.Join:
		p = l.join(n, [2]*pipe(inputs), need, relation)
	case *logical.Aggregate:
		p = l.aggregate(n, p, relation)
	case *logical.Sort:
		p = l.sort(n, p, need)
	case *logical.Window:
		p = l.window(n, p, need, relation)
	case *logical.Transform:
		p = l.transform(n, p, relation)
	case *logical.Union:
		p = union(n, inputs, need, relation)
	case *logical.Expand:
		expand(n, p, need, relation)
	case *logical.SharedRows:
		return l.sharedRows(n, relation)
	default:
		return nil, fmt.Errorf("internal error: cannot plan a %T", n)
	}
	return p, nil
}

func explode(p *pipe, n *logical.Explode, need logical.Set, relation *estimate.Relation) {
	kept, arrays := need.Keep(p.cols), logical.Exprs(n.Arrays)
	spec := &plan.Explode{Keep: p.positions(kept), Arrays: p.locate(arrays),
		Position: n.Position != nil, Outer: n.Outer}
	p.add(&plan.Op{Explode: spec, Label: expr.List(arrays)}, append(kept, n.Added()...), relation)
}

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

func columnsOf(cols []*expr.Expr) []types.Column {
	columns := make([]types.Column, len(cols))
	for i, col := range cols {
		columns[i] = types.Column{Name: col.Name, Type: col.Type}
	}
	return columns
}

func namesOf(cols []*expr.Expr) []string {
	names := make([]string, len(cols))
	for i, col := range cols {
		names[i] = col.Name
	}
	return names
}
