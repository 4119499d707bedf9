package coordinator

import "mrq/internal/plan"

type materializedRows struct {
	rows Rows
	last int    // the job that gave the rows; re-planning may have added it
	free func() // nil unless the rows are those of this coordinator's own jobs
}

// output returns the rows of a job, for one of its readers. A materialized job runs for its first reader, and each
// reader gets a stream of the stored rows, which last as long as the query or the round.
func (c *coordinator) output(job, reader *plan.Job) (_ *stream, err error) {
	kept, ok := c.materialized[job.ID]
	if !ok && !job.Materialized {
		return c.job(job)
	}
	if !ok {
		if kept, err = c.materialize(job); err != nil {
			return nil, err
		}
		c.materialized[kept.last] = materializedRows{rows: kept.rows, last: kept.last}
		c.materialized[job.ID] = kept
	}
	s := c.streamOf(reader, kept.rows)
	s.job, s.scattered = c.plan.Job(kept.last), true
	return s, nil
}

func (c *coordinator) materialize(job *plan.Job) (kept materializedRows, _ error) {
	out := c.newOrderedSink(job)
	kept.last, kept.free = job.ID, out.exchange.Close
	var err error
	if job.Loop != nil {
		err = c.runLoop(job, out)
	} else {
		kept.last, err = c.runInto(job, out)
	}
	kept.rows = out.exchange.Partition(0)
	return kept, err
}

// runInto runs a job, and returns the id of the one that gave its rows in the end.
func (c *coordinator) runInto(job *plan.Job, out *sink) (last int, _ error) {
	s, err := c.job(job)
	if err != nil {
		return 0, err
	}
	return s.job.ID, c.drain(s, out)
}
