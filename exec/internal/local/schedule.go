package local

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/task"
	"mrq/internal/format"
	"mrq/internal/source"
	"mrq/internal/vector"
)

// sink is where a stream's rows go: an exchange, or the query's result.
type sink struct {
	exchange  *shuffle.Exchange
	route     *task.Route
	stopAfter int64
	result    Result

	tasks, stoppedCombining int
	rows                    int64
	samples                 []*task.KeySample
}

func (s *sink) satisfied() bool { return s.stopAfter > 0 && s.rows >= s.stopAfter }

// drain runs a stream's tasks.
func (e *engine) drain(s *stream, out *sink) error {
	for _, w := range s.waves {
		start := time.Now()
		if err := e.runWave(w, out); err != nil {
			return err
		}
		actual(w.job).Seconds += time.Since(start).Seconds()
	}
	for _, release := range s.release {
		release()
	}
	return nil
}

// attempt is one run of a task.
type attempt struct {
	spec   *task.Spec
	env    task.Env
	cancel context.CancelFunc
	chunks chan chunk // of the result; closed when the attempt has ended
	report *task.Report
	err    error
}

// waveRun runs the tasks of a wave in parallel, and commits them in order. So the result keeps the
// order of the input, and of several errors the first is the one reported.
type waveRun struct {
	*engine
	ctx     context.Context
	wave    *wave
	out     *sink
	running sync.WaitGroup
	ended   int64 // where the last committed split did
	skipped source.Skipped
}

func (e *engine) runWave(w *wave, out *sink) (err error) {
	inputs := w.inputs()
	if len(inputs) == 0 || out.satisfied() {
		return e.ctx.Err()
	}
	ctx, cancel := context.WithCancel(e.ctx)
	r := &waveRun{engine: e, ctx: ctx, wave: w, out: out}
	ahead := len(inputs)
	if out.result != nil {
		ahead = e.plan.Resources.Tasks() // finished tasks hold their results until their turn
	}
	attempts, env, firstID := make(chan *attempt, ahead), r.env(), e.taskIDs+1
	e.taskIDs += len(inputs)
	r.running.Go(func() { r.launch(inputs, env, firstID, attempts) })
	for a := range attempts {
		if err == nil && !out.satisfied() {
			err = r.commit(a)
		} else {
			cancel()
			r.discard(a)
		}
	}
	cancel()
	r.running.Wait()
	if scan := inputs[0].scan; scan != nil {
		e.noteSkipped(scan.Table, r.skipped)
	}
	if err == nil {
		err = e.ctx.Err()
	}
	return err
}

func (r *waveRun) env() task.Env {
	return task.Env{Tables: r.tables, Out: r.out.exchange, Strays: r.wave.strays, Store: r.store, Spilled: r.spillCounter(r.wave.job)}
}

func (r *waveRun) launch(inputs []taskInput, env task.Env, firstID int, attempts chan<- *attempt) {
	defer close(attempts)
	threads := make(chan struct{}, r.plan.Resources.Tasks())
	for i, in := range inputs {
		select {
		case threads <- struct{}{}:
		case <-r.ctx.Done():
			return
		}
		env.Stored = in.stored
		spec := &task.Spec{ID: firstID + i, Scan: in.scan, Split: in.split, Values: in.values, Partition: in.partition,
			Ops: r.wave.ops, Route: r.out.route, Divert: r.wave.divert, Memory: r.plan.Resources.TaskMemory()}
		attempts <- r.start(spec, env, func() { <-threads })
	}
}

func (r *waveRun) start(spec *task.Spec, env task.Env, done func()) *attempt {
	ctx, cancel := context.WithCancel(r.ctx)
	resources := r.plan.Resources
	waiting := min(resources.ResultMemory()/int64(2*resources.Tasks())/chunkBytes, mostChunksWaiting)
	a := &attempt{spec: spec, env: env, cancel: cancel, chunks: make(chan chunk, waiting)}
	r.running.Go(func() {
		defer close(a.chunks)
		defer done()
		var part *resultPart
		if r.out.result != nil {
			part = &resultPart{ctx: ctx, pack: r.out.result.newPacker(), chunks: a.chunks}
			env.Result = part.push
		}
		if a.report, a.err = task.Run(ctx, spec, env); a.err == nil && part != nil {
			a.err = part.flush()
		}
	})
	return a
}

func (r *waveRun) discard(a *attempt) {
	a.cancel()
	for range a.chunks { // until the attempt has ended
	}
	if r.out.exchange != nil {
		r.out.exchange.Discard(a.report.Out)
	}
}

var errProbed = errors.New("probed")

// verified returns the attempt, or a second one if the first guessed wrongly where its first row
// begins. Finding the guess again takes one short read, and lets the attempt's result flow before
// it has ended.
func (r *waveRun) verified(a *attempt) *attempt {
	spec := *a.spec
	if spec.Scan == nil || len(spec.Split.Ranges) == 0 || !spec.Split.Ranges[0].Guess {
		return a
	}
	// Began is valid whatever the error, and the attempt meets any real one itself.
	guess, _ := format.Read(r.ctx, spec.Scan.Table, spec.Split, nil, func(*vector.Batch) error { return errProbed })
	if guess.Began == r.ended {
		return a
	}
	r.discard(a)
	spec.Split.Ranges = slices.Clone(spec.Split.Ranges)
	spec.Split.Ranges[0].Start, spec.Split.Ranges[0].Guess = r.ended, false
	return r.start(&spec, a.env, func() {})
}

func (r *waveRun) commit(a *attempt) error {
	a = r.verified(a)
	defer a.cancel()
	for c := range a.chunks {
		if err := r.out.result.deliver(c); err != nil {
			r.discard(a)
			return err
		}
	}
	if a.err != nil {
		return a.err
	}
	r.record(a.report)
	return nil
}

func (r *waveRun) record(report *task.Report) {
	w, out := r.wave, r.out
	r.ended = report.Read.Ended
	r.skipped.Add(report.Read.Skipped)
	if w.rows != nil {
		w.rows.Actual += report.Rows[0]
	}
	for i, op := range w.ops {
		op.Rows.Actual += report.Rows[i+1]
	}
	out.tasks++
	out.rows += report.Rows[len(w.ops)]
	if report.StoppedCombining {
		out.stoppedCombining++
	}
	if report.Sample != nil {
		out.samples = append(out.samples, report.Sample)
	}
	if out.exchange != nil {
		out.exchange.Commit(report.Out)
	}
	if w.strays != nil {
		w.strays.Commit(report.Strays)
	}
}
