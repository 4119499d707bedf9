package coordinator

import (
	"slices"
	"sync/atomic"

	"mrq/internal/plan"
)

// round is one run of a loop's jobs. It knows the original, in the run's plan, of each part of its own copy.
type round struct {
	loop   *loop
	own    *coordinator
	jobs   map[*plan.Job]*plan.Job
	inputs map[*plan.Input]*plan.Input
	ops    map[*plan.Op]*plan.Op
}

// newRound returns a round whose working table is the rows that were added last.
func (l *loop) newRound(added int64) *round {
	own := &coordinator{ctx: l.ctx, engine: l.engine, plan: l.plan.Clone(), report: newReport(), counters: l.counters,
		spilled: map[*plan.Job]*atomic.Int64{}, materialized: map[int]materializedRows{}}
	for id, kept := range l.materialized {
		own.materialized[id] = materializedRows{rows: kept.rows, last: kept.last}
	}
	own.materialized[l.working] = materializedRows{rows: l.all.exchange.Partition(0).Last(added), last: l.working}
	r := &round{loop: l, own: own,
		jobs: map[*plan.Job]*plan.Job{}, inputs: map[*plan.Input]*plan.Input{}, ops: map[*plan.Op]*plan.Op{}}
	for i, job := range own.plan.Jobs {
		r.jobs[job] = l.plan.Jobs[i]
		pair(r.inputs, job.EachInput, l.plan.Jobs[i].EachInput)
		pair(r.ops, job.EachOp, l.plan.Jobs[i].EachOp)
	}
	own.round = r
	return r
}

// pair notes the original of each copy, given ways to visit both in one order.
func pair[T comparable](originalOf map[T]T, eachCopy, eachOriginal func(visit func(T))) {
	var originals []T
	eachOriginal(func(original T) { originals = append(originals, original) })
	eachCopy(func(copied T) { originalOf[copied], originals = originals[0], originals[1:] })
}

func (r *round) run(added int64) error {
	l, step := r.loop, r.own.plan.Job(r.loop.step.ID)
	s, err := r.own.job(step)
	if err == nil && l.seen != nil {
		s, err = l.seen.without(r.own, step, s, l.all, added)
	}
	if err == nil {
		err = r.own.drain(s, l.all)
	}
	if err != nil {
		return err
	}
	for _, kept := range r.own.materialized {
		if kept.free != nil {
			kept.free()
		}
	}
	r.report()
	return nil
}

// keptTable returns the join under which an earlier round built the table of an operator, or nil.
func (r *round) keptTable(op *plan.Op) *plan.Join {
	if r == nil {
		return nil
	}
	return r.loop.tables[r.ops[op]]
}

// keepTable takes over the table that was built for an operator, and reports whether later rounds can use it.
func (r *round) keepTable(op *plan.Op, release func()) bool {
	if r == nil || r.ops[op] == nil || r.loop.tableVaries(r.ops[op]) {
		return false
	}
	r.loop.tables[r.ops[op]], r.loop.release = op.Join, append(r.loop.release, release)
	return true
}

// keepsShuffle reports whether an input of a join is the same in every round, and so is shuffled only in the first.
func (r *round) keepsShuffle(job *plan.Job, input int) bool {
	if r == nil || r.jobs[job] == nil || job.ReduceJoin() == nil {
		return false
	}
	in := r.jobs[job].Inputs[input]
	return !r.loop.inputVaries(in) && !in.InPlace
}

// shuffleOnce returns the exchange of such an input, which the loop closes.
func (r *round) shuffleOnce(job *plan.Job, input int, shuffle func() (Exchange, error)) (Exchange, error) {
	l, original := r.loop, r.jobs[job].Inputs[input]
	job.Shuffle.Adaptive = false // the rows must stay where the next round's partners will go
	if l.exchanges[original] == nil {
		exchange, err := shuffle()
		if err != nil {
			return nil, err
		}
		l.exchanges[original], l.release = exchange, append(l.release, exchange.Close)
	}
	return lent{l.exchanges[original]}, nil
}

// lent is an exchange that will be read again, so that its reader must not free it.
type lent struct{ Exchange }

func (lent) Close() {}

func isLent(exchange Exchange) bool {
	_, ok := exchange.(lent)
	return ok
}

// report adds the round's figures to those of the originals. A job that the round added counts towards the step.
func (r *round) report() {
	l, counted := r.loop, r.own.report
	for in, rows := range counted.InputRows {
		if original := r.inputs[in]; original != nil {
			l.report.InputRows[original] += rows
		}
	}
	for op, rows := range counted.OpRows {
		if original := r.ops[op]; original != nil {
			l.report.OpRows[original] += rows
		}
	}
	for job, stats := range counted.Stats {
		original := r.jobs[job]
		if original == nil {
			original, stats.ReducerRows = l.step, nil
		}
		addStats(l.stats(original), stats)
		l.spillCounter(original).Add(r.own.spillCounter(job).Load())
	}
	l.report.Notices = withNew(l.report.Notices, counted.Notices)
}

func addStats(sum, stats *plan.JobStats) {
	const mostNotes = 5 // of a job, since each round may have others
	sum.Seconds, sum.Rounds = sum.Seconds+stats.Seconds, sum.Rounds+stats.Rounds
	sum.ShuffleRows, sum.ShuffleBytes = sum.ShuffleRows+stats.ShuffleRows, sum.ShuffleBytes+stats.ShuffleBytes
	for p, rows := range stats.ReducerRows {
		if p == len(sum.ReducerRows) {
			sum.ReducerRows = append(sum.ReducerRows, 0)
		}
		sum.ReducerRows[p] += rows
	}
	if len(sum.Changes)+len(sum.Details) < mostNotes {
		sum.Changes, sum.Details = withNew(sum.Changes, stats.Changes), withNew(sum.Details, stats.Details)
	}
}

// withNew appends the notes that a list lacks.
func withNew(list, notes []string) []string {
	for _, note := range notes {
		if !slices.Contains(list, note) {
			list = append(list, note)
		}
	}
	return list
}
