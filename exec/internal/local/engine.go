// Package local runs a plan in this process, on goroutines.
//
// It works back from the result. A job's output is a stream: tasks that are ready to run but have
// not, so that the job that reads it can add its own map operators to them, and no rows are stored
// between the two. Only a shuffle, a broadcast and the result make tasks run.
package local

import (
	"context"
	"slices"
	"sync/atomic"

	"mrq/exec/internal/operator"
	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/task"
	"mrq/internal/format"
	"mrq/internal/plan"
	"mrq/internal/source"
)

type engine struct {
	ctx     context.Context
	plan    *plan.Plan
	store   *shuffle.Store
	tables  map[*plan.Join]*operator.JoinTable
	held    int64 // by the tables
	spilled map[*plan.Job]*atomic.Int64
	kept    map[*plan.Job]keptRows
	taskIDs int
	notices []string
}

// Run runs p, and notes in it what happened. It returns notices for the user.
func Run(ctx context.Context, p *plan.Plan, result Result) (notices []string, err error) {
	e := &engine{ctx: ctx, plan: p, store: shuffle.NewStore(p.Resources.SharedMemory(), p.Resources.TempDir),
		tables: map[*plan.Join]*operator.JoinTable{}, spilled: map[*plan.Job]*atomic.Int64{}, kept: map[*plan.Job]keptRows{}}
	defer e.store.Close()
	s, err := e.job(p.Job(p.Result))
	if err != nil {
		return nil, err
	}
	p.Result = s.job.ID
	if err := e.drain(s, &sink{result: result}); err != nil {
		return nil, err
	}
	for _, job := range p.Jobs {
		actual(job).SpilledBytes = e.spillCounter(job).Load()
	}
	p.Renumber()
	return e.notices, nil
}

func actual(job *plan.Job) *plan.Actual {
	if job.Actual == nil {
		job.Actual = &plan.Actual{ReducerRows: []int64{}}
	}
	return job.Actual
}

func (e *engine) spillCounter(job *plan.Job) *atomic.Int64 {
	if e.spilled[job] == nil {
		e.spilled[job] = new(atomic.Int64)
	}
	return e.spilled[job]
}

func (e *engine) newExchange(job *plan.Job, partitions int) *shuffle.Exchange {
	return e.store.NewExchange(partitions, e.spillCounter(job))
}

func (e *engine) noteSkipped(table *source.Table, skipped source.Skipped) {
	for _, notice := range format.Notices(table, skipped) {
		if !slices.Contains(e.notices, notice) {
			e.notices = append(e.notices, notice)
		}
	}
}

// stream is rows that tasks will give once they run.
type stream struct {
	waves []*wave
	job   *plan.Job // whose output it is
	// scattered is set once the rows of a key may be in other tasks than the plan has them in.
	scattered bool
	release   []func() // frees what the tasks read
}

// wave is tasks that differ only in their input. They may run once the waves before have.
type wave struct {
	job    *plan.Job // that their time and spilling count towards
	inputs func() []taskInput
	tasks  int        // the most that inputs will give
	rows   *plan.Rows // counts what the inputs give
	ops    []*plan.Op
	divert *task.Divert
	strays *shuffle.Exchange
}

type taskInput struct {
	scan      *plan.Scan
	split     source.Split
	values    *plan.Values
	stored    []shuffle.Rows
	partition int
}

func (s *stream) add(ops ...*plan.Op) {
	for _, w := range s.waves {
		w.ops = append(w.ops, ops...)
	}
}

// job returns the output of a job, having run all that precedes its last tasks.
func (e *engine) job(job *plan.Job) (*stream, error) {
	if job.Rejoin > 0 {
		job = e.plan.Job(job.Inputs[0].Job) // which runs its follow-up
	}
	if job.Reducers > 0 {
		return e.reduce(job, func(i int) (*stream, error) { return e.input(job, job.Inputs[i]) }, false)
	}
	s, err := e.input(job, job.Inputs[0])
	if err == nil {
		s.job = job
	}
	return s, err
}

// input returns the rows of one of job's inputs, after its map operators.
func (e *engine) input(job *plan.Job, in *plan.Input) (*stream, error) {
	s, err := e.source(job, in)
	for err == nil {
		var cut *cut
		if cut, err = e.extend(job, s, in.Map); cut == nil || err != nil {
			break
		}
		before := *in
		before.Map, before.InPlace = in.Map[:cut.at], false
		for _, w := range s.waves {
			if w.rows == &in.Rows {
				w.rows = &before.Rows
			}
		}
		inserted := e.plan.Add(cut.job(&before, in.Map[cut.at:cut.at+1]))
		*in = plan.Input{Rows: plan.Rows{Estimate: in.Map[cut.at].Rows.Estimate}, Map: in.Map[cut.at+1:], Keys: in.Keys}
		if s, err = e.reduce(inserted, cut.inputs(s), true); err == nil {
			in.Job = s.job.ID
		}
	}
	return s, err
}

func (e *engine) source(job *plan.Job, in *plan.Input) (*stream, error) {
	switch {
	case in.Job != 0:
		output := e.job
		if e.plan.Job(in.Job).Kept {
			output = func(kept *plan.Job) (*stream, error) { return e.keptOutput(kept, job) }
		}
		s, err := output(e.plan.Job(in.Job))
		if err == nil {
			in.Job = s.job.ID
		}
		return s, err
	case in.Union != nil:
		all := &stream{scattered: true}
		for _, branch := range in.Union {
			s, err := e.input(job, branch)
			if err != nil {
				return nil, err
			}
			all.waves, all.release = append(all.waves, s.waves...), append(all.release, s.release...)
		}
		return all, nil
	}
	inputs := []taskInput{{values: in.Values}}
	if in.Scan != nil {
		inputs = make([]taskInput, len(in.Scan.Splits))
		for i, split := range in.Scan.Splits {
			inputs[i] = taskInput{scan: in.Scan, split: split}
		}
	}
	actual(job).MapTasks += len(inputs)
	return &stream{waves: []*wave{{job: job, rows: &in.Rows, tasks: len(inputs), inputs: func() []taskInput { return inputs }}}}, nil
}

// stored returns a stream of rows that wait in the one partition of an exchange.
func (e *engine) stored(job *plan.Job, exchange *shuffle.Exchange) *stream {
	const tasksPerThread = 4
	tasks := tasksPerThread * e.plan.Resources.Tasks()
	return &stream{release: []func(){exchange.Close}, waves: []*wave{{job: job, tasks: tasks, inputs: func() (inputs []taskInput) {
		for _, rows := range exchange.Partition(0).Cut(tasks) {
			inputs = append(inputs, taskInput{stored: []shuffle.Rows{rows}})
		}
		return inputs
	}}}}
}
