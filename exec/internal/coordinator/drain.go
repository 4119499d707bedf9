package coordinator

import (
	"time"

	"mrq/exec/internal/commit"
	"mrq/exec/internal/task"
	"mrq/exec/internal/window"
	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/report/progress"
)

// sink is where a stream's rows go: an exchange, or a result.
type sink struct {
	exchange  Exchange
	route     *task.Route
	stopAfter int64
	result    *Result
	mayMove   bool // see TaskSet

	tasks, stoppedCombining int
	rows                    int64
	samples                 []*task.KeySample
	summaries               []*window.Summary // of the tasks that had rows
}

// deliver runs a stream's tasks into a result.
func (c *coordinator) deliver(s *stream, result *Result) error {
	err := c.drain(s, &sink{result: result})
	if err != nil || result.Partitioned == nil {
		return err
	}
	return result.Partitioned.Close()
}

// drain runs a stream's tasks.
func (c *coordinator) drain(s *stream, out *sink) error {
	for _, set := range s.taskSets {
		start := time.Now()
		if err := c.run(set, out); err != nil {
			return err
		}
		c.stats(set.job).Seconds += time.Since(start).Seconds()
	}
	for _, release := range s.release {
		release()
	}
	return nil
}

func (c *coordinator) run(set *taskSet, out *sink) error {
	inputs := set.inputs()
	if len(inputs) == 0 || out.stopAfter > 0 && out.rows >= out.stopAfter {
		return c.ctx.Err()
	}
	shared := task.Spec{ID: c.lastTaskID + 1, Stride: set.stride, Pilot: set.pilot, Ops: set.ops,
		Route: out.route, SideOutput: set.sideOutput, Memory: c.plan.Resources.TaskMemory()}
	if set.source != nil {
		shared.Scan, shared.Values = set.source.Scan, set.source.Values
	}
	c.lastTaskID += len(inputs)

	meter := c.announce(set, inputs)
	var skipped source.Skipped
	commits := commit.NewSequence(max(out.stopAfter-out.rows, 0), func(i int, report *task.Report) {
		meter.Add(set.size(inputs[i]))
		if set.pilot != nil {
			out.takePilot(report, inputs[i].FirstRow, set.scale(inputs[i], report))
			return
		}
		skipped.Add(report.Read.Skipped)
		c.countRows(set, report)
		out.count(report)
	})
	commits.TrustsGuesses = set.pilot != nil
	err := c.engine.Run(c.ctx, &TaskSet{
		Shared: shared, Inputs: inputs, Commits: commits, AnyOrder: set.anyOrder, LastRead: set.lastRead,
		Out: out.exchange, SideOut: set.sideOut, Result: out.result, Spilled: c.spillCounter(set.job),
		MayMove: out.mayMove,
		Note:    func(note string) { c.noteChange(set.job, "%s", note) },
		Detail:  func(detail string) { c.stats(set.job).Details = append(c.stats(set.job).Details, detail) },
	})
	if shared.Scan != nil {
		c.report.Notices = withNew(c.report.Notices, format.Notices(shared.Scan.Table, skipped))
	}
	return err
}

func (c *coordinator) announce(set *taskSet, inputs []Input) *progress.Meter {
	phase := progress.Phase{Job: set.job.ID, Jobs: len(c.plan.Jobs), Name: "map", InBytes: set.scan() != nil}
	if set.reduces {
		phase.Name = "reduce"
	}
	for _, in := range inputs {
		phase.Total += set.size(in)
	}
	meter := progress.From(c.ctx)
	meter.Begin(phase)
	return meter
}

// size is a task's input in bytes of files, or else in rows.
func (set *taskSet) size(in Input) int64 {
	if scan := set.scan(); scan != nil {
		return scan.Table.Bytes(in.Split)
	}
	return in.Count()
}

// bytes is a task's input in bytes of files, or of memory.
func (set *taskSet) bytes(in Input) (bytes int64) {
	if scan := set.scan(); scan != nil {
		return scan.Table.Bytes(in.Split)
	}
	for _, stored := range in.Stored {
		bytes += stored.Bytes()
	}
	return bytes
}

func (c *coordinator) countRows(set *taskSet, report *task.Report) {
	if set.source != nil {
		c.report.InputRows[set.source] += report.Rows[0]
	}
	for i, op := range set.ops {
		c.report.OpRows[op] += report.Rows[i+1]
	}
}

func (s *sink) count(report *task.Report) {
	s.tasks++
	if report.StoppedCombining {
		s.stoppedCombining++
	}
	if report.Sample != nil {
		if !s.route.WholeTies {
			report.Sample.Renumber(s.rows)
		}
		s.samples = append(s.samples, report.Sample)
	}
	if report.Summary != nil {
		s.summaries = append(s.summaries, report.Summary)
	}
	s.rows += report.OutputRows()
}

// takePilot keeps the sample of a pilot task, each of whose rows stands for several.
func (s *sink) takePilot(report *task.Report, firstRow int64, scale float64) {
	if report.Sample == nil {
		return
	}
	if !s.route.WholeTies {
		report.Sample.Renumber(firstRow)
	}
	report.Sample.Stride = int(float64(report.Sample.Stride) * scale)
	s.samples = append(s.samples, report.Sample)
}
