package physical

import (
	"slices"

	"mrq/internal/expr"
	"mrq/internal/plan"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// pipe is a pipeline that can still take operators: the map side of a job not yet made, or the
// reduce side of the last one.
type pipe struct {
	input *plan.Input
	job   *plan.Job

	cols  []*expr.Expr
	rows  *estimate.Relation
	tasks int
	// held lists keys, as column ids, each of whose values is in one reducer only. An empty key
	// means that there is only one reducer.
	held [][]int

	names []string      // of the tables that it reads
	hint  plan.Strategy // for the next join that it enters
}

func (p *pipe) ops() *[]*plan.Op {
	if p.job != nil {
		return &p.job.Reduce
	}
	return &p.input.Map
}

// close returns the pipe as an input of another job.
func (p *pipe) close(keys []int) *plan.Input {
	if p.job != nil {
		p.input, p.job = &plan.Input{Job: p.job.ID, Rows: p.rows.Estimate()}, nil
	}
	p.input.Keys = keys
	return p.input
}

// reduce ends pipes with a shuffle, and returns the pipe of the reducers.
func (l *lowerer) reduce(job *plan.Job, from *pipe) *pipe {
	p := &pipe{job: l.plan.Add(job), cols: from.cols, rows: from.rows, tasks: job.Reducers, names: from.names}
	if job.Reducers == 1 {
		p.held = [][]int{{}}
	}
	return p
}

// followUp adds the job that finishes split keys, if the pipe's job needs one.
func (l *lowerer) followUp(p *pipe) {
	if next := l.plan.FollowUp(p.job); next != nil {
		p.job = next
	}
}

func (p *pipe) add(op *plan.Op, cols []*expr.Expr, rows *estimate.Relation) *plan.Op {
	op.Columns, op.Rows = columnsOf(cols), rows.Estimate()
	*p.ops(), p.cols, p.rows = append(*p.ops(), op), cols, rows
	return op
}

func (p *pipe) positions(cols []*expr.Expr) []int {
	positions := make([]int, len(cols))
	for i, col := range cols {
		positions[i] = logical.Index(p.cols, col.Column)
	}
	return positions
}

func (p *pipe) locate(exprs []*expr.Expr) []*expr.Expr {
	located := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		located[i] = logical.Locate(e, p.cols)
	}
	return located
}

// holds reports whether each value of the given columns is in one reducer only.
func (p *pipe) holds(cols []*expr.Expr) bool {
	return p.job != nil && slices.ContainsFunc(p.held, func(key []int) bool {
		return !slices.ContainsFunc(key, func(id int) bool { return logical.Index(cols, id) < 0 })
	})
}

func idsOf(cols []*expr.Expr) []int {
	ids := make([]int, len(cols))
	for i, col := range cols {
		ids[i] = col.Column
	}
	return ids
}

// compute leaves the pipe with the kept columns and a column for each expression, and returns those.
func (l *lowerer) compute(p *pipe, kept []*expr.Expr, exprs []*expr.Expr) (cols []*expr.Expr) {
	defs := logical.Pass(kept)
	for _, e := range exprs {
		i := slices.IndexFunc(defs, func(def logical.Def) bool { return expr.Equal(def.Expr, e) })
		if i < 0 {
			i, defs = len(defs), append(defs, l.ids.Define(e, e.String()))
		}
		cols = append(cols, defs[i].Col)
	}
	p.selectRows(nil, defs, p.rows)
	return cols
}

// selectRows filters and projects, within the operator before if that can be done for nothing.
func (p *pipe) selectRows(where *expr.Expr, defs []logical.Def, rows *estimate.Relation) {
	spec, cols := &plan.Select{Exprs: p.locate(logical.Exprs(defs))}, logical.Cols(defs)
	if where != nil {
		spec.Where = logical.Locate(where, p.cols)
	}
	if spec.Where == nil && len(spec.Exprs) == len(p.cols) && isIdentity(spec.Exprs) {
		p.cols, p.rows = cols, rows
		return
	}
	ops := p.ops()
	// The first operators of a follow-up job don't see all the rows.
	if last := len(*ops) - 1; last >= 0 && (p.job == nil || last >= p.job.Rejoin) && (*ops)[last].Select != nil {
		if merged := mergeSelects((*ops)[last].Select, spec); merged != nil {
			spec, *ops = merged, (*ops)[:last]
		}
	}
	p.add(&plan.Op{Select: spec}, cols, rows)
}

func isIdentity(exprs []*expr.Expr) bool {
	for i, e := range exprs {
		if e.Op != expr.Column || e.Column != i {
			return false
		}
	}
	return true
}

func onlyColumns(exprs []*expr.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Op != expr.Column })
}

// mergeSelects returns one Select that does the work of two, or nil if it would do more.
func mergeSelects(first, second *plan.Select) *plan.Select {
	if !onlyColumns(first.Exprs) && (second.Where != nil || !onlyColumns(second.Exprs)) {
		return nil
	}
	through := func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			switch {
			case e.Op != expr.Column:
				return nil
			case first.Exprs[e.Column].Op == expr.Column:
				return expr.Ref(first.Exprs[e.Column].Column, e.Type, e.Name)
			}
			return first.Exprs[e.Column]
		})
	}
	merged := &plan.Select{Where: first.Where}
	if second.Where != nil {
		if merged.Where = through(second.Where); first.Where != nil {
			merged.Where = expr.AllOf(first.Where, merged.Where)
		}
	}
	for _, e := range second.Exprs {
		merged.Exprs = append(merged.Exprs, through(e))
	}
	return merged
}
