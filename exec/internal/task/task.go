// Package task runs one task: rows from a source, through operators, to partitions or the result.
//
// A task is deterministic, and changes nothing that others see. What it wrote counts only once its
// engine commits the Report, so any task can be run again.
package task

import (
	"context"
	"errors"
	"sync/atomic"

	"mrq/exec/internal/operator"
	"mrq/exec/internal/script"
	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/window"
	"mrq/internal/data/hashing"
	"mrq/internal/data/vector"
	"mrq/internal/files/source"
	"mrq/internal/plan"
	"mrq/internal/plan/rebatch"
	"mrq/internal/report/fault"
	"mrq/internal/report/progress"
)

// Spec describes a task, as plain data. With neither Scan nor Values, it reads Env.Stored.
type Spec struct {
	ID        int // unique in its query, and the same when the task is run again
	Scan      *plan.Scan
	Split     source.Split
	Values    *plan.Values
	Partition int   // of a reducer
	FirstRow  int64 // the number of its first row among all that are routed by range
	// Piece is set where the first operator is a window whose partitions may go on in other tasks.
	Piece      *window.Piece
	Stride     int // if not 0, only one stored row in every Stride is read
	Pilot      *Pilot
	Ops        []*plan.Op
	Route      *Route // nil if the rows are the query's result
	SideOutput *SideOutput
	Memory     int64
}

// Pilot marks a task that runs only for the sample of its keys, ahead of the real one. Its rows are dropped. So are the
// faults in its input, which the real task will report, if they are not just those of a wrong guess.
type Pilot struct {
	Rows int64 // after which a scan stops
}

// SideOutput says which operator of a reducer sees split keys, and where it sends their rows.
type SideOutput struct {
	Op         int
	Assignment plan.Assignment
	Route      *Route
}

// Env is a task's inputs and outputs.
type Env struct {
	Stored       []shuffle.Rows // one for each input of a reducer
	Tables       map[*plan.Join]*operator.JoinTable
	Out, SideOut *shuffle.Exchange
	Result       vector.Consumer
	Store        *shuffle.Store
	Spilled      *atomic.Int64
	AddedFiles   *script.Files
}

// Report is what a task did.
type Report struct {
	Read             source.Outcome
	Rows             []int64        // from the source, then from each operator
	Out, SideOut     []*shuffle.Run `json:"-"`
	Sample           *KeySample
	Summary          *window.Summary
	StoppedCombining bool
}

// OutputRows is the number of rows that came out of the last operator.
func (r *Report) OutputRows() int64 { return r.Rows[len(r.Rows)-1] }

// Run runs a task. Its report holds runs to commit or discard, even after an error.
func Run(ctx context.Context, spec *Spec, env Env) (report *Report, err error) {
	t := &task{ctx: ctx, spec: spec, env: env, report: &Report{Rows: make([]int64, len(spec.Ops)+1)}}
	report = t.report
	defer fault.Catch(&err)
	var writers []*exchangeWriter
	open := func(route *Route, exchange *shuffle.Exchange, runs *[]*shuffle.Run) vector.Consumer {
		writers = append(writers, newExchangeWriter(t, route, exchange, runs))
		return writers[len(writers)-1].push
	}
	last := env.Result
	if spec.Route != nil {
		last = open(spec.Route, env.Out, &t.report.Out)
	}
	if spec.SideOutput != nil {
		push := open(spec.SideOutput.Route, env.SideOut, &t.report.SideOut)
		t.sideOut = &operator.SideOutput{Assignment: spec.SideOutput.Assignment, Push: push}
	}
	err = t.run(last)
	if spec.Pilot != nil {
		err = ctx.Err()
	}
	for _, w := range writers {
		err = w.close(err)
	}
	return t.report, err
}

type task struct {
	ctx     context.Context
	spec    *Spec
	env     Env
	sideOut *operator.SideOutput
	report  *Report
}

// share divides the task's memory evenly among its output and the operators that hold rows.
func (t *task) share() int64 {
	holders := int64(1)
	for _, op := range t.spec.Ops {
		if operator.HoldsRows(op) {
			holders++
		}
	}
	return t.spec.Memory / holders
}

func (t *task) operatorEnv(op int) operator.Env {
	env := operator.Env{Ctx: t.ctx, Memory: t.share(), Store: t.env.Store, Spilled: t.env.Spilled,
		Tables: t.env.Tables, StoppedCombining: &t.report.StoppedCombining,
		TaskID: t.spec.ID, AddedFiles: t.env.AddedFiles}
	if op == 0 && len(t.env.Stored) == 1 && t.spec.Stride == 0 {
		env.InputRows, env.InputBytes = t.env.Stored[0].Count(), t.env.Stored[0].Bytes()
	}
	if t.spec.SideOutput != nil && t.spec.SideOutput.Op == op {
		env.SideOut = t.sideOut
	}
	return env
}

// counted counts the rows that pass to next. It also checks for cancellation, so that every operator's loop sees it
// once a batch.
func (t *task) counted(step int, next vector.Consumer) vector.Consumer {
	var placed vector.Batch
	interrupt := t.ctx.Err
	first := hashing.Remix(uint64(t.spec.ID), uint64(step))
	return rebatch.Cut(t.ctx, first, func(b *vector.Batch) error {
		if err := t.ctx.Err(); err != nil || b.Rows == 0 {
			return err
		}
		placed = vector.Batch{Cols: b.Cols, Rows: b.Rows, Place: first + uint64(t.report.Rows[step]), Interrupt: interrupt}
		t.report.Rows[step] += int64(b.Rows)
		return next(&placed)
	})
}

func (t *task) run(next vector.Consumer) error {
	first := 0
	if t.spec.Piece != nil || len(t.env.Stored) == 2 {
		first = 1 // the first operator, a window or a join, reads the stored rows itself
	}
	operators := make([]operator.Operator, len(t.spec.Ops))
	for i := len(operators) - 1; i >= first; i-- {
		op, err := operator.New(t.operatorEnv(i), t.spec.Ops[i], t.counted(i+1, next))
		if err != nil {
			return err
		}
		if closer, ok := op.(operator.Closer); ok {
			defer closer.Close()
		}
		operators[i], next = op, op.Push
	}
	if err := t.produce(t.counted(first, next)); err != nil && !errors.Is(err, operator.ErrEnough) {
		return err
	}
	for _, op := range operators[first:] {
		if err := op.Finish(); err != nil && !errors.Is(err, operator.ErrEnough) {
			return err
		}
	}
	return nil
}

func (t *task) produce(next vector.Consumer) error {
	switch spec := t.spec; {
	case spec.Scan != nil && spec.Pilot != nil:
		return t.scan(upTo(spec.Pilot.Rows, next))
	case spec.Scan != nil:
		return t.scan(next)
	case spec.Values != nil:
		rows := vector.NewBatch(spec.Values.Types)
		for _, row := range spec.Values.Rows {
			rows.AppendValues(row)
		}
		return rows.Each(0, rows.Rows, next)
	case spec.Piece != nil:
		return window.RunPiece(t.ctx, spec.Ops[0], spec.Piece, t.env.Stored, next)
	case len(t.env.Stored) == 2:
		return operator.JoinPartitions(t.operatorEnv(0), spec.Ops[0].Join, [2]shuffle.Rows(t.env.Stored), next)
	case spec.Stride > 0:
		next = everyNth(spec.Stride, next)
	}
	read := progress.PartOf(t.ctx)
	return t.env.Stored[0].Read(t.ctx, func(b *vector.Batch) error {
		defer read.Add(int64(b.Rows))
		return next(b)
	})
}

func everyNth(stride int, next vector.Consumer) vector.Consumer {
	var rows []int32
	skip := 0
	return func(b *vector.Batch) error {
		for rows = rows[:0]; skip < b.Rows; skip += stride {
			rows = append(rows, int32(skip))
		}
		skip -= b.Rows
		picked := vector.NewBatch(b.Types())
		picked.Gather(b, rows)
		return next(picked)
	}
}

// upTo stops its source after the batch that brings the rows to some number.
func upTo(rows int64, next vector.Consumer) vector.Consumer {
	return func(b *vector.Batch) error {
		rows -= int64(b.Rows)
		if err := next(b); err != nil || rows > 0 {
			return err
		}
		return operator.ErrEnough
	}
}
