package coordinator

import (
	"bytes"
	"slices"
	"sync"

	"mrq/exec/internal/task"
	"mrq/internal/plan"
	"mrq/internal/report/figure"
)

// The size of the sample from which a sort's bounds are chosen. Reducers that all run at once must be even, and need
// many keys each. Reducers that take turns on a few threads need only be small.
const (
	keysPerWorker  = 2000
	keysPerReducer = 100
	bytesPerKey    = 200 // allows for sorting the sample, and for its being twice the size asked for
)

const (
	// A pilot reads one part in so many of its input.
	pilotParts = 16
	// A pilot is worth its stage once the input is one part in so many of a task's memory.
	pilotMemoryParts = 16
	// rowNumbers is how many numbers the rows that are routed by range have between them.
	rowNumbers = 1 << 46
)

// shuffleByRange runs the map tasks of a sort. Its bounds come from the keys that those tasks give, and so, unlike an
// estimate, are right whatever operators came before.
//
// In one process the rows wait in memory while all their keys are sampled. On a cluster that would be a further
// shuffle, so a pilot runs a part of the tasks first. If its bounds prove poor, the rows are shuffled again.
func (c *coordinator) shuffleByRange(job *plan.Job, s *stream, out *sink) (err error) {
	out.route = &task.Route{Order: job.Shuffle.Order, WholeTies: job.Shuffle.WholeTies}
	if c.suitsPilot(s) {
		bounds, err := c.pilotBounds(job, s)
		if err != nil {
			return err
		}
		out.route.Bounds = bounds
		if err := c.drain(s, out); err != nil {
			return err
		}
		counted := takeCensus([]Exchange{out.exchange}, job.Reducers)
		most, fair := slices.Max(counted.loads), counted.total()/float64(min(c.plan.Resources.Workers(), job.Reducers))
		// Bounds that repeat show rows that tie and must stay together, which no other bounds would spread.
		hasTies := job.Shuffle.WholeTies && len(slices.CompactFunc(slices.Clone(bounds), bytes.Equal)) < len(bounds)
		if hasTies || !counted.overloads(most, fair, reshuffleRatio, reshuffleRows) {
			return nil
		}
		c.noteChange(job, "the first bounds gave one reducer %s of the load, so the rows were shuffled again",
			figure.Percent(most/counted.total()))
		c.countShuffled(job, out.exchange)
		s, out.exchange = c.reread(job, out.exchange), c.newExchange(job)
	}
	waiting := c.newSampler(job, s)
	if err := c.drain(s, waiting); err != nil {
		return err
	}
	if out.route.Bounds, err = task.ChooseBounds(c.ctx, waiting.samples, job.Reducers); err != nil {
		return err
	}
	s = c.stored(job, waiting.exchange)
	s.taskSets[0].lastRead = true // or the rows would be held twice
	return c.drain(s, out)
}

// newSampler returns an ordered sink that samples the keys of a stream's rows.
func (c *coordinator) newSampler(job *plan.Job, s *stream) *sink {
	resources := c.plan.Resources
	keys := max(keysPerWorker*min(resources.Workers(), job.Reducers), keysPerReducer*job.Reducers)
	keys = min(keys, int(resources.Memory/4/bytesPerKey))
	sampler := c.newOrderedSink(job)
	sampler.route = &task.Route{
		Order: job.Shuffle.Order, WholeTies: job.Shuffle.WholeTies, SampleSize: max(keys/(s.tasks()+1), 16),
	}
	return sampler
}

func (s *stream) tasks() (tasks int) {
	for _, set := range s.taskSets {
		tasks += set.tasks
	}
	return tasks
}

// suitsPilot reports whether a stream is large, and can run twice. A script may do more than give rows, so it can't.
func (c *coordinator) suitsPilot(s *stream) bool {
	if !c.plan.Resources.Cluster {
		return false
	}
	var size int64
	for _, set := range s.taskSets {
		if slices.ContainsFunc(set.ops, func(op *plan.Op) bool { return op.Transform != nil }) {
			return false
		}
		if set.followsUp {
			continue
		}
		for _, in := range set.inputs() {
			size += set.bytes(in)
		}
	}
	return size >= c.plan.Resources.Memory/pilotMemoryParts
}

// pilotBounds chooses bounds from a pilot of each task set. Nobody knows how many rows come before a task, so it
// numbers those of each task from a place of its own.
func (c *coordinator) pilotBounds(job *plan.Job, s *stream) ([][]byte, error) {
	numbersEach, tasks := int64(rowNumbers/(s.tasks()+1)), int64(0)
	var samples []*task.KeySample
	for i, set := range s.taskSets {
		set.numberRows(tasks*numbersEach, numbersEach)
		tasks += int64(set.tasks)
		if set.followsUp {
			continue // its rows don't exist yet, and are those of only a few keys
		}
		sampler, pilot := c.newSampler(job, s), pilotOf(set)
		ahead := &stream{taskSets: []*taskSet{pilot}, release: []func(){sampler.exchange.Close}}
		if set.sideOut != nil {
			pilot.sideOut = c.newExchange(s.taskSets[i+1].job)
			ahead.release = append(ahead.release, pilot.sideOut.Close)
		}
		if err := c.drain(ahead, sampler); err != nil {
			return nil, err
		}
		samples = append(samples, sampler.samples...)
	}
	return task.ChooseBounds(c.ctx, samples, job.Reducers)
}

// numberRows has each task number its rows from a place of its own.
func (set *taskSet) numberRows(first, each int64) {
	unnumbered := set.inputs
	set.inputs = sync.OnceValue(func() []Input {
		inputs := slices.Clone(unnumbered())
		for i := range inputs {
			inputs[i].FirstRow = first + int64(i)*each
		}
		return inputs
	})
}

// pilotOf returns the part of a task set that runs ahead, which must be like the whole: the first rows of every split,
// some of the reducers of a hash shuffle, or kept rows at even steps. Other reducers have no such part, and all run.
func pilotOf(set *taskSet) *taskSet {
	sum := func(inputs []Input) (size float64) {
		for _, in := range inputs {
			size += float64(set.size(in))
		}
		return max(size, 1)
	}
	pilot, inputs := *set, set.inputs()
	whole := sum(inputs)
	pilot.pilot, pilot.lastRead = &task.Pilot{}, false
	if set.scan() == nil {
		scale := 1.0
		if set.anyOrder && set.tasks >= pilotParts/2 {
			some := inputs[:(len(inputs)+pilotParts-1)/pilotParts]
			pilot.inputs = func() []Input { return some }
			scale = whole / sum(some)
		} else if set.source == nil && !set.reduces {
			pilot.stride, scale = pilotParts, pilotParts
		}
		pilot.scale = func(Input, *task.Report) float64 { return scale }
		return &pilot
	}
	rows := set.source.Rows.Estimate
	pilot.pilot.Rows = int64(rows/float64(max(len(inputs), 1))/pilotParts) + 1
	pilot.scale = func(in Input, report *task.Report) float64 {
		if report.Rows[0] < pilot.pilot.Rows {
			return 1 // it read the whole split
		}
		return max(rows*float64(set.size(in))/whole/float64(report.Rows[0]), 1)
	}
	return &pilot
}
