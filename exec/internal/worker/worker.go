// Package worker is what a Spark task starts. It runs one bundle of tasks, with the same function as the local engine.
//
// Its input is frames: the stage, the bundle, any files for scripts, the records of each broadcast table, and the
// records that the tasks read, with an empty frame after each series. Before each broadcast it says whether it wants
// that, in a number. Its output is then records, each after the number of its shard, and last the outcome.
package worker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"

	"mrq/exec/internal/commit"
	"mrq/exec/internal/operator"
	"mrq/exec/internal/script"
	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/task"
	"mrq/exec/internal/wire"
	"mrq/internal/data/vector"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/plan"
)

type worker struct {
	stage   wire.Stage
	bundle  wire.Bundle
	store   *shuffle.Store
	tables  map[*plan.Join]*operator.JoinTable
	spilled atomic.Int64
	out     *bufio.Writer
	outcome wire.Outcome

	addedFiles    *script.Files
	unusableFiles error // why they could not be unpacked, which is then the failure of the first task
}

// serve runs a bundle. It stops when its input ends, which is how it learns that Spark has killed the task, or when
// abandoned is closed.
func (p *process) serve(abandoned <-chan struct{}, in io.Reader, out io.Writer) error {
	w := &worker{tables: map[*plan.Join]*operator.JoinTable{}, out: bufio.NewWriterSize(out, 1<<16)}
	frames := bufio.NewReaderSize(in, 1<<16)
	if err := w.readDescriptions(frames); err != nil {
		return fmt.Errorf("it cannot read its orders (%w); spark_worker must be the same version of mrq", err)
	}
	resources, tempDir := w.stage.Resources, cmp.Or(w.stage.Resources.TempDir, os.TempDir())
	defer p.admit(resources.Memory)()
	w.store = shuffle.NewStore(resources.SharedMemory(), tempDir)
	defer w.store.Close()
	_ = os.Chdir(w.stage.Dir) // only a relative path needs it, and then fails as a file that can't be seen

	// What arrives has a store of its own, so that the order of arrival can't change when a task spills.
	arrived := shuffle.NewStore(resources.ResultMemory(), tempDir)
	defer arrived.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		select {
		case <-abandoned:
			cancel()
		case <-ctx.Done():
		}
	}()
	defer func() { w.addedFiles.Remove() }()
	if err := w.receiveFiles(ctx, frames, tempDir); err != nil {
		return err
	}
	if err := w.receiveTables(ctx, frames, &p.tables); err != nil {
		return err
	}
	received, err := w.receive(frames, arrived.NewExchange(1, &w.spilled))
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, frames)
		cancel()
	}()

	sender := newSender(w)
	run := func(result vector.Consumer) error { return w.runTasks(ctx, received, sender, result) }
	switch {
	case w.stage.Files != nil:
		err = w.runWriting(ctx, run)
	case w.stage.Pieces != nil:
		err = w.runIntoPiece(ctx, sender, run)
	default:
		err = run(nil)
	}
	if err != nil {
		return err
	}
	w.outcome.Spilled = w.spilled.Load()
	return sender.finish()
}

func (w *worker) readDescriptions(frames io.Reader) error {
	text, err := wire.ReadFrame(frames, nil)
	if err != nil {
		return err
	}
	if w.stage, err = wire.Decode[wire.Stage](text); err != nil {
		return err
	}
	if err := w.stage.Sender.Check(wire.ThisBuild()); err != nil {
		return err
	}
	if text, err = wire.ReadFrame(frames, nil); err == nil {
		w.bundle, err = wire.Decode[wire.Bundle](text)
	}
	w.outcome.Shuffle, w.outcome.Bundle = w.stage.Shuffle, w.bundle.Index
	if scan := w.stage.Spec.Scan; scan != nil {
		scan.Table.Files = w.bundle.Files
	}
	return err
}

func (w *worker) runTasks(ctx context.Context, received inbox, sender *sender, result vector.Consumer) error {
	if w.unusableFiles != nil {
		return w.fail(ctx, w.unusableFiles)
	}
	commits := commit.NewSequence(w.stage.StopAfter, func(_ int, report *task.Report) {
		w.outcome.Reports = append(w.outcome.Reports, report)
	})
	commits.TrustsGuesses = w.stage.Spec.Pilot != nil
	for i, own := range w.bundle.Tasks {
		if commits.Satisfied() {
			break
		}
		spec := w.stage.Spec
		spec.ID, spec.Split, spec.Partition = own.ID, commits.Resume(own.Split), own.Partition
		spec.FirstRow, spec.Piece = own.FirstRow, own.Piece
		env := task.Env{Tables: w.tables, Store: w.store, Spilled: &w.spilled, Result: result, AddedFiles: w.addedFiles}
		env.Out = w.store.NewExchange(w.stage.Out.Partitions, &w.spilled)
		env.SideOut = w.store.NewExchange(w.stage.SideOut.Partitions, &w.spilled)
		var err error
		if env.Stored, err = received.read(own.Stored); err != nil {
			return w.fail(ctx, err)
		}
		report, err := task.Run(ctx, &spec, env)
		if i == 0 {
			w.outcome.Began = report.Read.Began
		}
		if err != nil {
			return w.fail(ctx, err)
		}
		env.Out.Commit(report.Out)
		env.SideOut.Commit(report.SideOut)
		if err := sender.send(ctx, spec.ID, env.Out, env.SideOut); err != nil {
			return err
		}
		w.store.Close()
		commits.Commit(report)
	}
	return nil
}

// fail makes err the bundle's outcome, unless the task was killed or another attempt might succeed.
func (w *worker) fail(ctx context.Context, err error) error {
	if isTransient(err) {
		return err
	}
	w.outcome.Failure = w.failure(err)
	return ctx.Err()
}

// isTransient reports whether err comes from this worker's disk or network, and not from the query or its files.
func isTransient(err error) bool {
	_, ofSystem := errors.AsType[syscall.Errno](err)
	return (ofSystem || storage.IsReadError(err)) && !isInaccessible(err) && !errors.Is(err, storage.ErrChanged)
}

func isInaccessible(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

func (w *worker) failure(err error) *wire.Failure {
	if miss, ok := errors.AsType[*source.InferenceMiss](err); ok {
		return &wire.Failure{Message: miss.Cause.Error(), Table: miss.Table, Wider: &miss.Wider, NewKey: miss.NewKey}
	}
	if (w.stage.Spec.Scan != nil || w.stage.Files != nil) && isInaccessible(err) {
		host, _ := os.Hostname()
		err = fmt.Errorf("the Spark worker on %s cannot see a file: %w; "+
			"workers need every input, output folder and temp_dir on HDFS or S3, or mounted at the same path", host, err)
	}
	return &wire.Failure{Message: err.Error()}
}
