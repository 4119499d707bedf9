package coordinator

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"mrq/internal/plan"
)

// loop is the state of a plan.Loop that lasts from one round to the next. Each round runs a copy of the plan of its
// own, since re-planning edits that.
type loop struct {
	*coordinator
	step    *plan.Job
	working int          // the job that the rounds read their input as
	varying map[int]bool // by job: whether its rows depend on the working table
	all     *sink        // the rows so far
	seen    *seenRows    // nil unless the loop is Distinct

	// What is the same in every round is made in the first, and kept by the operator or input of the run's own plan.
	tables    map[*plan.Op]*plan.Join
	exchanges map[*plan.Input]Exchange
	release   []func()
}

// runLoop gives all a loop's rows to a sink.
func (c *coordinator) runLoop(step *plan.Job, all *sink) (err error) {
	spec := step.Loop
	l := &loop{coordinator: c, step: step, working: spec.Working, varying: map[int]bool{spec.Working: true}, all: all,
		tables: map[*plan.Op]*plan.Join{}, exchanges: map[*plan.Input]Exchange{}}
	if spec.Distinct {
		l.seen = &seenRows{columns: spec.Columns}
		l.release = append(l.release, l.seen.free)
	}
	if spec.Working, err = c.runInto(c.plan.Job(spec.Working), all); err != nil || all.rows == 0 {
		return err
	}
	if err := l.runInvariants(step, map[int]bool{l.working: true}); err != nil {
		return err
	}
	stats := c.stats(step)
	for added := all.rows; added > 0; stats.Rounds++ {
		if stats.Rounds > spec.MostRounds {
			return fmt.Errorf("%s still grows after %s rounds; end it with a WHERE, use UNION if it meets a cycle, "+
				"or raise recursion_limit", spec.Name, humanize.Comma(spec.MostRounds))
		}
		before := all.rows
		if err := l.newRound(added).run(added); err != nil {
			return err
		}
		added = all.rows - before
	}
	for _, release := range l.release {
		release()
	}
	return nil
}

// jobVaries reports whether a job's rows depend on the working table.
func (l *loop) jobVaries(id int) bool {
	varies, known := l.varying[id]
	if !known {
		job := l.plan.Job(id)
		varies = job.Loop != nil && l.jobVaries(job.Loop.Working) ||
			slices.ContainsFunc(job.Inputs, l.inputVaries) || slices.ContainsFunc(job.Reduce, l.tableVaries)
		l.varying[id] = varies
	}
	return varies
}

func (l *loop) inputVaries(in *plan.Input) bool {
	return in.Job != 0 && l.jobVaries(in.Job) ||
		slices.ContainsFunc(in.Union, l.inputVaries) || slices.ContainsFunc(in.Map, l.tableVaries)
}

func (l *loop) tableVaries(op *plan.Op) bool {
	return op.Join != nil && op.Join.Broadcast != nil && l.inputVaries(op.Join.Broadcast)
}

// runInvariants runs the materialized jobs that a job of the loop reads, and that are the same in every round. It
// doesn't enter an inner loop, whose jobs have a working table of their own.
func (l *loop) runInvariants(job *plan.Job, visited map[int]bool) (err error) {
	job.EachInput(func(in *plan.Input) {
		if err != nil || in.Job == 0 || visited[in.Job] {
			return
		}
		switch source := l.plan.Job(in.Job); {
		case source.Materialized && !l.jobVaries(source.ID):
			_, err = l.source(job, in)
		case source.Loop == nil:
			visited[source.ID] = true
			err = l.runInvariants(source, visited)
		}
	})
	return err
}
