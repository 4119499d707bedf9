package coordinator

import (
	"slices"

	"mrq/exec/internal/task"
	"mrq/internal/plan"
	"mrq/internal/plan/balance"
)

// reduce runs a job's map phase, and returns the stream of its reducers. unforeseen marks a job that re-planning
// added, whose rows are not partitioned as the operators after it expect.
func (c *coordinator) reduce(job *plan.Job, input func(i int) (*stream, error), unforeseen bool) (*stream, error) {
	exchanges := make([]Exchange, len(job.Inputs))
	for i := range exchanges {
		shuffle := func() (Exchange, error) {
			s, err := input(i)
			if err != nil {
				return nil, err
			}
			return c.shuffle(job, i, s)
		}
		var err error
		if c.round.keepsShuffle(job, i) {
			exchanges[i], err = c.round.shuffleOnce(job, i, shuffle)
		} else {
			exchanges[i], err = shuffle()
		}
		if err != nil {
			return nil, err
		}
	}
	rebalance := c.rebalance
	if job.Window() != nil {
		rebalance = c.splitWindow
	}
	rebalanced, err := rebalance(job, exchanges)
	if err != nil {
		return nil, err
	}
	s := c.reducers(job, exchanges)
	s.scattered = rebalanced || unforeseen
	if job.SplitsWindow() {
		s.split, s.scattered = job.Shuffle, true
	}
	pending := 0
	if followUp := balance.FollowUp(c.plan, job); followUp != nil {
		c.addFollowUp(s, job, followUp)
		job, pending = followUp, followUp.FollowUpOps
	} else if job.ReduceJoin() != nil {
		s.add(job.Reduce[0])
		pending = 1
	}
	return c.finishReduce(job, s, pending)
}

// finishReduce adds job.Reduce[from:] to the stream. If an operator turns out to need a shuffle, it and the
// operators after it move to a new job.
func (c *coordinator) finishReduce(job *plan.Job, s *stream, from int) (*stream, error) {
	s.job = job
	added, err := c.extend(job, s, job.Reduce[from:])
	s.split = nil
	if added == nil || err != nil {
		return s, err
	}
	at := from + added.at
	inserted := c.plan.Add(added.job(&plan.Input{Job: job.ID}, job.Reduce[at:]))
	job.Reduce = job.Reduce[:at:at]
	return c.reduce(inserted, added.inputs(s), true)
}

func (c *coordinator) reducers(job *plan.Job, exchanges []Exchange) *stream {
	set := &taskSet{job: job, tasks: job.Reducers, reduces: true, lastRead: !slices.ContainsFunc(exchanges, isLent),
		anyOrder: job.Shuffle.Routing == plan.ByHash}
	set.inputs = func() (inputs []Input) {
		loads := make([]int64, job.Reducers)
		for p := range loads {
			in := Input{Partition: p}
			for _, exchange := range exchanges {
				in.Stored = append(in.Stored, exchange.Partition(p))
			}
			// A lone reducer runs even with no rows, since an aggregate with no GROUP BY still gives a row.
			loads[p] = in.Count()
			if loads[p] > 0 || job.Reducers == 1 {
				inputs = append(inputs, in)
			}
		}
		c.stats(job).ReducerRows = loads
		return inputs
	}
	s := &stream{taskSets: []*taskSet{set}}
	for _, exchange := range exchanges {
		s.release = append(s.release, exchange.Close)
	}
	return s
}

// addFollowUp makes job's reducers send the rows of split keys to the follow-up, whose reducers then
// join the stream as a second task set.
func (c *coordinator) addFollowUp(s *stream, job, followUp *plan.Job) {
	sideOut := c.newExchange(followUp)
	s.add(job.Reduce...)
	first := s.taskSets[0]
	first.sideOut = sideOut
	first.sideOutput = &task.SideOutput{
		Op: len(job.Reduce) - 1, Assignment: job.Shuffle.Assignment, Route: hashRoute(followUp, 0),
	}

	second := c.reducers(followUp, []Exchange{sideOut})
	second.add(followUp.Reduce[:followUp.FollowUpOps]...)
	second.taskSets[0].followsUp = true
	inputs := second.taskSets[0].inputs
	second.taskSets[0].inputs = func() []Input {
		c.countShuffled(followUp, sideOut)
		return inputs()
	}
	s.concat(second)
}

func (c *coordinator) countShuffled(job *plan.Job, exchange Exchange) {
	for p := range job.Reducers {
		rows := exchange.Partition(p)
		c.stats(job).ShuffleRows += rows.Count()
		c.stats(job).ShuffleBytes += rows.Bytes()
	}
}

func hashRoute(job *plan.Job, input int) *task.Route {
	return &task.Route{Hash: &task.HashRoute{
		Keys: job.Inputs[input].Keys, Salt: job.Shuffle.Salt, Assignment: job.Shuffle.Assignment, Input: input,
		Join: job.ReduceJoin(), SpreadNulls: job.Shuffle.SpreadNulls, CopyIDs: job.CopiesReportedRows(input),
	}}
}

// shuffle runs the map tasks of one input.
func (c *coordinator) shuffle(job *plan.Job, input int, s *stream) (_ Exchange, err error) {
	out := &sink{exchange: c.newExchange(job), route: hashRoute(job, input), stopAfter: job.Shuffle.StopAfter}
	if s.scattered {
		job.Inputs[input].InPlace = false
	}
	if job.Inputs[input].InPlace {
		out.route = &task.Route{InPlace: true}
		return out.exchange, c.drain(s, out)
	}
	if job.Shuffle.Routing == plan.ByRange && job.Reducers > 1 {
		err = c.shuffleByRange(job, s, out)
	} else {
		out.mayMove = job.Shuffle.Adaptive
		err = c.drain(s, out)
	}
	if err != nil {
		return nil, err
	}
	dealLoose(job, out.exchange)
	c.countShuffled(job, out.exchange)
	if out.stoppedCombining > 0 {
		c.noteStoppedCombining(job, out)
	}
	return out.exchange, nil
}

// dealLoose levels the reducers with the partitions that the plan left to no reducer.
func dealLoose(job *plan.Job, exchange Exchange) {
	if job.Shuffle.Loose == 0 {
		return
	}
	loads := takeCensus([]Exchange{exchange}, job.Reducers+job.Shuffle.Loose).loads
	for i, reducer := range balance.Deal(loads[job.Reducers:], loads[:job.Reducers]) {
		exchange.Move(job.Reducers+i, reducer)
	}
}

// reread returns a stream of the rows that were shuffled for a job's reducers, which frees them once it has run.
func (c *coordinator) reread(job *plan.Job, exchange Exchange) *stream {
	var inputs []Input
	for p := range job.Reducers {
		for _, part := range exchange.Partition(p).Divide(c.plan.Resources.Tasks()) {
			inputs = append(inputs, Input{Stored: []Rows{part}})
		}
	}
	set := &taskSet{job: job, tasks: len(inputs), lastRead: true, inputs: func() []Input { return inputs }}
	return &stream{taskSets: []*taskSet{set}, release: []func(){exchange.Close}}
}
