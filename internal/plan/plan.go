// Package plan is the physical plan: a graph of MapReduce jobs, as plain data that survives a JSON
// round trip. A column is a position in the rows that reach an operator.
//
// A plan never changes once the planner has returned it, so it can run any number of times. The
// executor re-plans a Clone of it, and says what happened in a Report. EXPLAIN prints both.
package plan

import (
	"mrq/internal/data/types"
	"mrq/internal/files/source"
	"mrq/internal/plan/budget"
	"mrq/internal/sql/expr"
)

// Version is that of the plan's JSON form.
const Version = 2

// Plan is a query, ready to run.
type Plan struct {
	Version   int              `json:"version"`
	Columns   []types.Column   `json:"columns"`
	Jobs      []*Job           `json:"jobs"`   // each after the jobs that it reads
	Result    int              `json:"result"` // the job whose output is the answer
	Resources budget.Resources `json:"resources"`
	Notes     []string         `json:"notes,omitempty"` // hints and settings that could not be followed

	// Targets takes the place of Columns and Result in the plan of a statement that writes rows.
	Targets []Target `json:"targets,omitempty"`
}

// Target is rows that a plan writes to one place, such as a table.
type Target struct {
	Name    string         `json:"name"` // of the place, for EXPLAIN
	Job     int            `json:"job"`  // whose output the rows are
	Columns []types.Column `json:"columns"`
}

// ResultJobs points at the id of each job whose output leaves the plan: those of its targets, or else its result.
func (p *Plan) ResultJobs() []*int {
	if p.Targets == nil {
		return []*int{&p.Result}
	}
	ids := make([]*int, len(p.Targets))
	for i := range ids {
		ids[i] = &p.Targets[i].Job
	}
	return ids
}

// Job is a map phase over its inputs and, unless it is map-only, a shuffle and a reduce phase.
//
// Nothing is stored between jobs: a reducer's rows go straight on through the map operators of the
// job that reads them.
type Job struct {
	ID       int       `json:"id"`
	Inputs   []*Input  `json:"inputs"` // a join's left and right; otherwise one
	Reducers int       `json:"reducers"`
	Shuffle  *Shuffle  `json:"shuffle,omitempty"`
	Reduce   []*Op     `json:"reduce,omitempty"`
	Decision *Decision `json:"decision,omitempty"` // why it shuffles as it does

	// FollowUpOps is set in a follow-up job, which takes only the rows of split keys from the job
	// before it. It counts the first operators of Reduce, which all other rows skip, with the shuffle.
	FollowUpOps int `json:"follow_up_ops,omitempty"`

	// Materialized is set if the job's output is stored, as it must be where several inputs read it.
	Materialized bool `json:"materialized,omitempty"`

	Loop *Loop `json:"loop,omitempty"`
}

// Loop makes a job the step of a recursive query. It runs again and again, with the jobs that lie between Working and
// it. They read Working's own rows in the first round, and after that the rows that the round before added, until a
// round adds none. The job's output is all of those rows.
type Loop struct {
	Name       string         `json:"name"`
	Working    int            `json:"working"`
	Columns    []types.Column `json:"columns"`
	Distinct   bool           `json:"distinct,omitempty"` // a round adds only the rows that no earlier one has
	MostRounds int64          `json:"most_rounds"`        // that add rows
}

// ReduceJoin returns the join of the job's two inputs, or nil if it has one input.
func (j *Job) ReduceJoin() *Join {
	if len(j.Inputs) < 2 {
		return nil
	}
	return j.Reduce[0].Join
}

// Window returns the window that the job's shuffle serves, or nil if it serves none.
func (j *Job) Window() *Window {
	switch ops := j.Reduce; {
	case len(ops) == 0:
		return nil
	case ops[0].Sort != nil && ops[0].Sort.OfWindow:
		return ops[1].Window
	default:
		return ops[0].Window
	}
}

// SplitsWindow reports whether a partition of the job's window may be in several reducers.
func (j *Job) SplitsWindow() bool {
	return j.Window() != nil && j.Shuffle.Routing == ByRange && j.Reducers > 1
}

// CopiesReportedRows reports whether the shuffle copies rows of an input that the job's join gives
// according to whether they have a partner. No single reducer can tell that for a copied row.
func (j *Job) CopiesReportedRows(input int) bool {
	join := j.ReduceJoin()
	return join != nil && join.Kind.ReportsMatches(input) && j.Shuffle.Copies(input)
}

// Input is a source of rows and the map operators that they pass. One source is set.
type Input struct {
	Scan   *Scan    `json:"scan,omitempty"`
	Values *Values  `json:"values,omitempty"`
	Job    int      `json:"job,omitempty"`
	Union  []*Input `json:"union,omitempty"`
	Rows   Rows     `json:"rows"` // from the source

	Map  []*Op `json:"map,omitempty"`
	Keys []int `json:"keys,omitempty"` // what a hash shuffle routes by
	// InPlace is set where the job that gives these rows has already partitioned them by Keys.
	InPlace bool `json:"in_place,omitempty"`
}

// Scan reads some columns of a table, with one map task for each split.
type Scan struct {
	Table   *source.Table  `json:"table"`
	Columns []int          `json:"columns"`
	Names   []string       `json:"names"` // of the columns, in the query
	Splits  []source.Split `json:"splits"`
	Filter  *ScanFilter    `json:"filter,omitempty"`
}

// ScanFilter is a condition that the reader of a scan applies before it has decoded every column.
// It numbers columns by their positions in Scan.Columns.
type ScanFilter struct {
	Predicates []ScanPredicate `json:"predicates"` // each sees only the rows that passed the predicates before it
	Keep       []int           `json:"keep"`       // the columns that the scan gives
}

// ScanPredicate is one part of a ScanFilter.
type ScanPredicate struct {
	Columns []int      `json:"columns"`
	Where   *expr.Expr `json:"where"` // over a batch of only Columns
}

// Values is rows that the plan itself holds.
type Values struct {
	Types []types.Type    `json:"types"`
	Rows  [][]types.Value `json:"rows"`
}

// Rows is how many rows the planner expects a step to give.
type Rows struct {
	Estimate float64 `json:"estimate"`
	Exact    bool    `json:"exact,omitempty"`
}

// Job returns the job with the given id.
func (p *Plan) Job(id int) *Job {
	for _, job := range p.Jobs {
		if job.ID == id {
			return job
		}
	}
	return nil
}

// Add gives job an id, and puts it in a plan that is being built.
func (p *Plan) Add(job *Job) *Job {
	job.ID = len(p.Jobs) + 1
	p.Jobs = append(p.Jobs, job)
	return job
}

// Renumber puts the jobs in the order in which they run, and numbers them from 1.
func (p *Plan) Renumber() {
	var ordered []*Job
	ids := map[int]int{}
	var visit func(id int) int
	visit = func(id int) int {
		if ids[id] == 0 {
			job := p.Job(id)
			if job.Loop != nil {
				job.Loop.Working = visit(job.Loop.Working)
			}
			job.EachInput(func(in *Input) {
				if in.Job != 0 {
					in.Job = visit(in.Job)
				}
			})
			ordered = append(ordered, job)
			ids[id] = len(ordered)
		}
		return ids[id]
	}
	for _, id := range p.ResultJobs() {
		*id = visit(*id)
	}
	for i, job := range ordered {
		job.ID = i + 1
	}
	p.Jobs = ordered
}

// EachInput visits the job's inputs, the branches of its unions and its broadcast sides.
func (j *Job) EachInput(visit func(*Input)) {
	j.walk(visit, func(*Op) {})
}

// EachOp visits the job's operators, in the order in which rows reach them.
func (j *Job) EachOp(visit func(*Op)) {
	j.walk(func(*Input) {}, visit)
}

func (j *Job) walk(onInput func(*Input), onOp func(*Op)) {
	var input func(*Input)
	ops := func(list []*Op) {
		for _, op := range list {
			if op.Join != nil && op.Join.Broadcast != nil {
				input(op.Join.Broadcast)
			}
			onOp(op)
		}
	}
	input = func(in *Input) {
		onInput(in)
		for _, branch := range in.Union {
			input(branch)
		}
		ops(in.Map)
	}
	for _, in := range j.Inputs {
		input(in)
	}
	ops(j.Reduce)
}
