package coordinator

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"mrq/exec/internal/operator"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
)

// addedShuffle is a shuffle that the plan lacks, and that an operator of a pipeline turns out to need.
type addedShuffle struct {
	at int // the operator's position
	// job makes the job that shuffles, from the input that ends before the operator, and the reduce operators.
	job func(before *plan.Input, reduce []*plan.Op) *plan.Job
	// inputs gives the streams of that job's inputs, given the stream that ends before the operator.
	inputs func(before *stream) func(int) (*stream, error)
}

// extend adds operators to a stream, and builds the tables of broadcast joins. It stops at an operator that cannot
// run without a shuffle, and returns that shuffle.
func (c *coordinator) extend(job *plan.Job, s *stream, ops []*plan.Op) (*addedShuffle, error) {
	for at, op := range ops {
		var needed *addedShuffle
		var err error
		switch {
		case op.Sort != nil && op.Sort.Shared && (!s.scattered || s.servesWindow(ops[at+1].Window)):
			continue
		case op.Reshuffle != nil && s.scattered:
			needed = c.reshuffle(op)
		case op.Window != nil && s.split != nil:
			if err := c.runInPieces(job, s, op); err != nil {
				return nil, err
			}
			continue
		case op.Join != nil:
			needed, err = c.broadcast(job, s, op)
		}
		if needed != nil {
			needed.at = at
		}
		if needed != nil || err != nil {
			return needed, err
		}
		s.add(op)
	}
	return nil, nil
}

// broadcast builds the table of a broadcast join. If the side has outgrown its budget, it instead returns the
// shuffle of a shuffle join, which reads the rows that were collected.
func (c *coordinator) broadcast(job *plan.Job, s *stream, op *plan.Op) (*addedShuffle, error) {
	if kept := c.round.keptTable(op); kept != nil {
		op.Join = kept
		return nil, nil
	}
	join, resources := op.Join, c.plan.Resources
	side, err := c.input(job, join.Broadcast)
	if err != nil {
		return nil, err
	}
	collected := c.newOrderedSink(job)
	if err := c.drain(side, collected); err != nil {
		return nil, err
	}
	rows := collected.exchange.Partition(0)
	size, allowed, setting := operator.TableBytes(rows), resources.BroadcastMemory()-c.broadcastBytes, "memory_limit"
	if op.Decision.Forced == "" && len(join.Keys[0]) > 0 && resources.BroadcastLimit < allowed {
		allowed, setting = resources.BroadcastLimit, "broadcast_limit"
	}
	if size > allowed && rows.Count() > 1 {
		why := fmt.Sprintf("broadcast became shuffle: the side has %s rows and takes %s, and %s allows it %s",
			humanize.Comma(rows.Count()), humanize.Bytes(uint64(size)), setting,
			humanize.Bytes(uint64(max(allowed, 0))))
		return c.shuffleInstead(op, c.stored(job, collected.exchange), float64(size), why), nil
	}
	defer collected.exchange.Close()
	release, err := c.buildTable(join, rows)
	if !c.round.keepTable(op, release) {
		s.release = append(s.release, release)
	}
	return nil, err
}

// buildTable makes some rows the table of a broadcast join, until it is released.
func (c *coordinator) buildTable(join *plan.Join, rows Rows) (release func(), _ error) {
	size := operator.TableBytes(rows)
	forget, err := c.engine.Broadcast(c.ctx, join, rows)
	c.broadcastBytes += size
	return func() {
		forget()
		c.broadcastBytes -= size
	}, err
}

func (c *coordinator) shuffleInstead(op *plan.Op, side *stream, size float64, why string) *addedShuffle {
	join := op.Join
	return &addedShuffle{
		job: func(before *plan.Input, reduce []*plan.Op) *plan.Job {
			job := &plan.Job{Inputs: make([]*plan.Input, 2), Reduce: reduce, Decision: op.Decision,
				Reducers: c.plan.Resources.ReducersFor(max(op.Rows.Estimate, size/budget.TableBytes(1, 0)), size),
				Shuffle:  &plan.Shuffle{Routing: plan.ByHash, Adaptive: true}}
			if len(join.Keys[0]) == 0 {
				job.Reducers = 1 // with no key to hash, any others would get nothing
			}
			job.Inputs[join.BroadcastSide], job.Inputs[1-join.BroadcastSide] = join.Broadcast, before
			job.Inputs[0].Keys, job.Inputs[1].Keys = join.Keys[0], join.Keys[1]
			job.Decision.Switch(plan.ShuffleJoin)
			join.Broadcast, op.Decision = nil, nil
			c.noteChange(job, "%s", why)
			return job
		},
		inputs: func(before *stream) func(int) (*stream, error) {
			return func(i int) (*stream, error) {
				if i == join.BroadcastSide {
					return side, nil
				}
				return before, nil
			}
		},
	}
}

func (c *coordinator) reshuffle(op *plan.Op) *addedShuffle {
	return &addedShuffle{
		job: func(before *plan.Input, reduce []*plan.Op) *plan.Job {
			before.Keys = op.Reshuffle.Keys
			job := &plan.Job{Inputs: []*plan.Input{before}, Reduce: reduce, Decision: op.Decision,
				Reducers: 1, Shuffle: &plan.Shuffle{Routing: plan.Gather}}
			if len(before.Keys) > 0 {
				job.Reducers = c.plan.Job(before.Job).Reducers
				job.Shuffle = &plan.Shuffle{Routing: plan.ByHash, Salt: op.Reshuffle.Salt,
					Adaptive: op.Aggregate != nil}
			}
			if job.Window() != nil {
				job.Shuffle.Adaptive = op.Reshuffle.MaySplit
			}
			if op.Sort != nil {
				op.Sort = new(*op.Sort)
				op.Sort.Shared = false
			}
			op.Reshuffle, op.Decision = nil, nil
			c.noteChange(job,
				"this shuffle was added: a change of plan before it left a key's rows in several reducers")
			return job
		},
		inputs: func(before *stream) func(int) (*stream, error) {
			return func(int) (*stream, error) { return before, nil }
		},
	}
}

func (c *coordinator) noteStoppedCombining(job *plan.Job, out *sink) {
	c.noteChange(job, "%d of %d map tasks stopped combining, which was not shrinking their rows",
		out.stoppedCombining, out.tasks)
	if job.Decision != nil && job.Decision.Strategy == plan.Combiner && 2*out.stoppedCombining > out.tasks {
		job.Decision.Switch(plan.Direct)
	}
}
