package coordinator

import (
	"slices"

	"mrq/exec/internal/task"
	"mrq/exec/internal/window"
	"mrq/internal/plan"
	"mrq/internal/plan/balance"
	"mrq/internal/report/figure"
)

// When the reducer of a window or a sort is overloaded enough to pay for moving all the rows twice more.
const (
	reshuffleRatio = 1.5    // of its load to a worker's fair share
	reshuffleRows  = 50_000 // above the fair share
)

// splitWindow looks at the rows that the map tasks counted for each reducer of a window. If partitions that the sample
// missed overload one, it shuffles the rows again, by range. It reports whether it did.
func (c *coordinator) splitWindow(job *plan.Job, exchanges []Exchange) (bool, error) {
	if !job.Shuffle.Adaptive {
		return false, nil
	}
	counted := takeCensus(exchanges, job.Reducers)
	total, most := counted.total(), slices.Max(counted.loads)
	if !counted.overloads(most, total/float64(c.plan.Resources.Workers()), reshuffleRatio, reshuffleRows) {
		return false, nil
	}
	hot, err := c.inspect(job, exchanges, counted, slices.Index(counted.loads, most), most/mostNamedKeys)
	if err != nil {
		return false, err
	}
	rows, bytes := c.reread(job, exchanges[0]), total*(counted.meanWeight[0]-balance.RowBytes)
	var label string
	if job.Reduce[0].Sort != nil {
		label = job.Reduce[0].Label
	}
	job.Reducers = max(job.Reducers, c.plan.Resources.ReducersFor(total, bytes))
	job.Shuffle = job.Window().SplitShuffle(label)
	c.recordSplit(job, hot, most/total, total)

	exchanges[0], err = c.shuffle(job, 0, rows)
	return true, err
}

func (c *coordinator) recordSplit(job *plan.Job, hot []hotKey, busiestShare, total float64) {
	c.noteChange(job, "one reducer turned out to have %s of the load, so the rows were split by range over %d",
		figure.Percent(busiestShare), job.Reducers)
	d := job.Decision
	if d == nil {
		return
	}
	d.Switch(plan.SplitWindow)
	for _, found := range hot {
		d.HotKeys = slices.DeleteFunc(d.HotKeys, func(key plan.HotKey) bool { return key.Hash == found.Hash })
		if len(found.key) > 0 {
			key := plan.HotKey{Key: found.key, Hash: found.Hash, Share: min(found.Rows[0]/total, 1)}
			key.SplitByRange(job.Reducers)
			d.HotKeys = append(d.HotKeys, key)
		}
	}
}

// servesWindow reports whether the stream is split in a way that will do for another window in the same order.
func (s *stream) servesWindow(spec *plan.Window) bool {
	return s.split != nil && s.split.Serves(spec)
}

// runInPieces adds a window to a stream whose tasks each have a range of its order. Those tasks run now, to store
// their rows and report a summary of them. Each task that takes their place is told what it needs of the others.
func (c *coordinator) runInPieces(job *plan.Job, s *stream, op *plan.Op) error {
	sorted := &sink{exchange: c.newExchange(job), route: &task.Route{InPlace: true, SummaryFor: op}}
	if err := c.drain(s, sorted); err != nil {
		return err
	}
	pieces, err := window.Connect(op, sorted.summaries)
	if err != nil {
		return err
	}
	var stored []Rows
	var inputs []Input
	for p := range job.Reducers {
		if rows := sorted.exchange.Partition(p); rows.Count() > 0 {
			stored, inputs = append(stored, rows), append(inputs, Input{Partition: p})
		}
	}
	set := &taskSet{job: job, tasks: len(inputs), ops: []*plan.Op{op}, reduces: true, lastRead: true}
	for i := range inputs {
		before, after := pieces[i].Neighbours[0], pieces[i].Neighbours[1]
		inputs[i].Piece, inputs[i].Stored = &pieces[i], stored[i-before:i+1+after]
		set.lastRead = set.lastRead && before+after == 0
	}
	set.inputs = func() []Input { return inputs }
	s.taskSets, s.release = []*taskSet{set}, []func(){sorted.exchange.Close}
	return nil
}
