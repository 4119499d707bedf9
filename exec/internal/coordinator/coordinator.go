// Package coordinator runs a plan's jobs on either engine, and re-plans where an estimate proves wrong.
//
// It works back from the result. A job's output is a stream: tasks that are ready to run but have not
// started. The job that reads the stream adds its own map operators to those tasks, so no rows are
// stored between the two jobs. Only a shuffle, a broadcast and the result make tasks run.
package coordinator

import (
	"context"
	"fmt"
	"sync/atomic"

	"mrq/exec/internal/task"
	"mrq/internal/plan"
)

// coordinator is the state of one run.
type coordinator struct {
	ctx    context.Context
	engine Engine
	plan   *plan.Plan // the run's own clone, which re-planning edits
	report *plan.Report

	*counters
	spilled      map[*plan.Job]*atomic.Int64
	materialized map[int]materializedRows // by the id of the job
	round        *round                   // set in the coordinator of one round of a loop
}

// counters is what a run shares with the rounds of its loops.
type counters struct {
	broadcastBytes int64 // of the join tables that are in memory
	lastTaskID     int
}

func newReport() *plan.Report {
	return &plan.Report{
		Stats: map[*plan.Job]*plan.JobStats{}, InputRows: map[*plan.Input]int64{}, OpRows: map[*plan.Op]int64{},
	}
}

// Run runs p, which it does not change, and reports what happened. There is a result for each of p.ResultJobs.
func Run(ctx context.Context, p *plan.Plan, engine Engine, results ...Result) (*plan.Report, error) {
	c := &coordinator{
		ctx: ctx, engine: engine, plan: p.Clone(), report: newReport(), counters: new(counters),
		spilled: map[*plan.Job]*atomic.Int64{}, materialized: map[int]materializedRows{},
	}
	if err := engine.SendFiles(ctx, p.AddedFiles()); err != nil {
		return nil, err
	}
	for i, id := range c.plan.ResultJobs() {
		s, err := c.job(c.plan.Job(*id))
		if err == nil {
			err = c.deliver(s, &results[i])
		}
		if err != nil {
			return nil, err
		}
		*id = s.job.ID
	}
	c.plan.Renumber()
	c.report.Jobs, c.report.Targets = c.plan.Jobs, c.plan.Targets
	for _, job := range c.plan.Jobs {
		c.stats(job).SpilledBytes = c.spillCounter(job).Load()
	}
	return c.report, nil
}

func (c *coordinator) stats(job *plan.Job) *plan.JobStats {
	if c.report.Stats[job] == nil {
		c.report.Stats[job] = &plan.JobStats{}
	}
	return c.report.Stats[job]
}

// noteChange tells EXPLAIN ANALYZE of something that the plan did not foresee.
func (c *coordinator) noteChange(job *plan.Job, format string, args ...any) {
	stats := c.stats(job)
	stats.Changes = append(stats.Changes, fmt.Sprintf(format, args...))
}

func (c *coordinator) spillCounter(job *plan.Job) *atomic.Int64 {
	if c.spilled[job] == nil {
		c.spilled[job] = new(atomic.Int64)
	}
	return c.spilled[job]
}

// newExchange returns the place for what job's reducers will read.
func (c *coordinator) newExchange(job *plan.Job) Exchange {
	return c.engine.NewExchange(job.Reducers+job.Shuffle.Loose, c.spillCounter(job))
}

// newOrderedSink returns a sink that keeps rows in their order.
func (c *coordinator) newOrderedSink(job *plan.Job) *sink {
	return &sink{exchange: c.engine.NewOrderedExchange(c.spillCounter(job)), route: &task.Route{}}
}

// stream is rows that tasks will give once they run.
type stream struct {
	taskSets []*taskSet
	job      *plan.Job // whose output it is
	// scattered is set if the rows of a key may not be in the task where the planner expected them.
	scattered bool
	// split is set while the tasks have consecutive ranges of a window's order. It is the shuffle that made them.
	split   *plan.Shuffle
	release []func() // frees what the tasks read
}

// taskSet is a TaskSet to which operators may still be added. It may run once the task sets before it
// in its stream have run.
type taskSet struct {
	job        *plan.Job   // that its time and spilling count towards
	source     *plan.Input // the scan or the values that it reads; nil if it reads stored rows
	inputs     func() []Input
	tasks      int // the most that inputs will give
	stride     int
	ops        []*plan.Op
	sideOutput *task.SideOutput
	sideOut    Exchange

	reduces, anyOrder, lastRead bool
	followsUp                   bool // it reads the side output of the task set before it

	pilot *task.Pilot
	scale func(Input, *task.Report) float64 // of a pilot: how many rows each of a task's stands for
}

// scan returns what the tasks scan, or nil.
func (set *taskSet) scan() *plan.Scan {
	if set.source == nil {
		return nil
	}
	return set.source.Scan
}

func (s *stream) concat(other *stream) {
	s.taskSets = append(s.taskSets, other.taskSets...)
	s.release = append(s.release, other.release...)
}

func (s *stream) add(ops ...*plan.Op) {
	for _, set := range s.taskSets {
		set.ops = append(set.ops, ops...)
	}
}

// job runs everything that comes before a job's last tasks, and returns those tasks as a stream.
func (c *coordinator) job(job *plan.Job) (*stream, error) {
	if job.FollowUpOps > 0 {
		job = c.plan.Job(job.Inputs[0].Job) // reduce runs the follow-up along with the job that it follows
	}
	if job.Reducers > 0 {
		return c.reduce(job, func(i int) (*stream, error) { return c.input(job, job.Inputs[i]) }, false)
	}
	s, err := c.input(job, job.Inputs[0])
	if err == nil {
		s.job = job
	}
	return s, err
}

// input returns the rows of one of job's inputs, after its map operators. Where an operator turns out
// to need a shuffle, that operator and those before it move to a new job, which the input then reads.
func (c *coordinator) input(job *plan.Job, in *plan.Input) (*stream, error) {
	s, err := c.source(job, in)
	if err != nil {
		return nil, err
	}
	for {
		added, err := c.extend(job, s, in.Map)
		if added == nil || err != nil {
			return s, err
		}
		op := in.Map[added.at]
		before := *in
		before.Map, before.InPlace = in.Map[:added.at], false
		for _, set := range s.taskSets {
			if set.source == in {
				set.source = &before
			}
		}
		inserted := c.plan.Add(added.job(&before, []*plan.Op{op}))
		*in = plan.Input{Rows: plan.Rows{Estimate: op.Rows.Estimate}, Map: in.Map[added.at+1:], Keys: in.Keys}
		if s, err = c.reduce(inserted, added.inputs(s), true); err != nil {
			return nil, err
		}
		in.Job = s.job.ID
	}
}

func (c *coordinator) source(job *plan.Job, in *plan.Input) (*stream, error) {
	switch {
	case in.Job != 0:
		s, err := c.output(c.plan.Job(in.Job), job)
		if err == nil {
			in.Job = s.job.ID
		}
		return s, err
	case in.Union != nil:
		all := &stream{scattered: true}
		for _, branch := range in.Union {
			s, err := c.input(job, branch)
			if err != nil {
				return nil, err
			}
			all.concat(s)
		}
		return all, nil
	}
	inputs := []Input{{}}
	if in.Scan != nil {
		inputs = make([]Input, len(in.Scan.Splits))
		for i, split := range in.Scan.Splits {
			inputs[i] = Input{Split: split}
		}
	}
	set := &taskSet{job: job, source: in, tasks: len(inputs), inputs: func() []Input { return inputs }}
	return &stream{taskSets: []*taskSet{set}}, nil
}

// stored returns a stream of the rows of an ordered exchange, which it closes once it has run.
func (c *coordinator) stored(job *plan.Job, exchange Exchange) *stream {
	s := c.streamOf(job, exchange.Partition(0))
	s.release = []func(){exchange.Close}
	return s
}

// streamOf returns a stream of some rows of an ordered exchange.
func (c *coordinator) streamOf(job *plan.Job, all Rows) *stream {
	const tasksPerThread = 4
	set := &taskSet{job: job, tasks: tasksPerThread * c.plan.Resources.Tasks()}
	set.inputs = func() (inputs []Input) {
		var firstRow int64
		for _, rows := range all.Divide(set.tasks) {
			inputs = append(inputs, Input{Stored: []Rows{rows}, FirstRow: firstRow})
			firstRow += rows.Count()
		}
		return inputs
	}
	return &stream{taskSets: []*taskSet{set}}
}
