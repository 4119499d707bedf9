// Package exec runs physical plans.
//
// Its parts are under internal, from the top down: coordinator takes a plan through its jobs, and
// re-plans where an estimate proves wrong; an engine, local or spark, schedules the tasks, and commits
// them by the rules of package commit; task runs one task; operator is what rows pass through on the
// way; script runs the commands of TRANSFORM; and shuffle holds rows between tasks.
//
// Running a plan does not change it. Each run returns a plan.Report of its own, unless it fails.
package exec

import (
	"context"
	"errors"
	"fmt"
	"io"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/local"
	"mrq/exec/internal/spark"
	"mrq/exec/internal/spark/driver"
	"mrq/exec/internal/worker"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/encode"
	"mrq/internal/files/output"
	"mrq/internal/files/storage"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/plan/settings"
)

// Executor runs plans: any number at once locally, and one at a time on Spark. The zero Executor is
// ready for use.
type Executor struct{ cluster spark.Cluster }

// Ready starts the engine that the settings name, and returns what a plan for it may use.
func (e *Executor) Ready(ctx context.Context, s settings.Settings) (budget.Resources, error) {
	if s.Engine != settings.Spark {
		return s.Resources(), nil
	}
	slots, err := e.cluster.Connect(ctx, driver.Config{
		Master: s.SparkMaster, Worker: s.SparkWorker, Log: s.SparkLog,
		Wait: s.SparkTimeout(), Settings: s.SparkSettings, TaskMemory: s.ClusterResources(0).Memory,
	})
	return s.ClusterResources(slots), err
}

// OnNotice sets what is told of an engine's doings, such as the application that it has started on YARN.
func (e *Executor) OnNotice(notify func(notice string)) { e.cluster.Notify = notify }

// Close stops what Ready started.
func (e *Executor) Close() error {
	e.cluster.Close()
	return nil
}

// Encode runs p and writes its rows in order.
func (e *Executor) Encode(ctx context.Context, p *plan.Plan, w encode.Writer) (*plan.Report, error) {
	return e.run(ctx, p, coordinator.Result{Writer: w})
}

// Batches runs p and hands its rows in order to consume, or drops them if that is nil.
func (e *Executor) Batches(ctx context.Context, p *plan.Plan, consume vector.Consumer) (*plan.Report, error) {
	return e.run(ctx, p, coordinator.Result{Consume: consume})
}

// Assemble runs p into one file, of which the tasks of a cluster write what they can. The caller closes the assembly.
func (e *Executor) Assemble(ctx context.Context, p *plan.Plan, file *output.Assembly) (*plan.Report, error) {
	return e.run(ctx, p, coordinator.Result{Consume: file.Add, Assembly: file})
}

// Destination is the folder into which rows are written, and how they are laid out there.
type Destination struct {
	Folder *storage.Folder
	How    output.Partitioning
}

// Partition runs p into the files of a folder, which the caller commits.
func (e *Executor) Partition(
	ctx context.Context, p *plan.Plan, folder *storage.Folder, how output.Partitioning,
) (*plan.Report, error) {
	return e.Write(ctx, p, []Destination{{folder, how}})
}

// Write runs each target of p into the files of the destination at the same position. The caller commits the folders.
func (e *Executor) Write(ctx context.Context, p *plan.Plan, destinations []Destination) (*plan.Report, error) {
	results := make([]coordinator.Result, len(destinations))
	for i, to := range destinations {
		columns := p.Columns
		if i < len(p.Targets) {
			columns = p.Targets[i].Columns
		}
		var err error
		if results[i], err = to.result(ctx, columns, p.Resources); err != nil {
			return nil, err
		}
		if files := results[i].Partitioned; files != nil {
			defer files.Abort()
		}
	}
	return e.run(ctx, p, results...)
}

// result has the tasks of a cluster write the files. One process makes fewer and larger files by gathering the rows.
func (d Destination) result(
	ctx context.Context, columns []types.Column, resources budget.Resources,
) (none coordinator.Result, _ error) {
	d.How.Memory, d.How.Options.GroupBytes = resources.WriterMemory(), resources.RowGroupBytes()
	if resources.Cluster {
		if _, err := d.How.Keys(columns); err != nil {
			return none, err
		}
		staging, err := d.Folder.Stage()
		files := &output.Staged{Staging: staging, Columns: columns, How: d.How}
		return coordinator.Result{Files: files, Adopt: d.Folder.Adopt}, err
	}
	d.How.Threads = resources.Tasks()
	files, err := output.NewPartitioned(ctx, d.Folder.Create, columns, d.How)
	return coordinator.Result{Partitioned: files}, err
}

func (e *Executor) run(ctx context.Context, p *plan.Plan, results ...coordinator.Result) (*plan.Report, error) {
	if want := len(p.ResultJobs()); len(results) != want {
		return nil, fmt.Errorf("the plan has %d results, and there are places for %d", want, len(results))
	}
	if p.Version != plan.Version {
		return nil, fmt.Errorf("the plan has version %d, and this mrq runs version %d", p.Version, plan.Version)
	}
	if !p.Resources.Cluster {
		engine := local.New(p.Resources)
		defer engine.Close()
		return coordinator.Run(ctx, p, engine, results...)
	}
	if !e.cluster.Connected() {
		return nil, errors.New("the Spark driver has stopped since the query was planned")
	}
	engine := e.cluster.NewEngine(p.Resources)
	defer engine.Close()
	return coordinator.Run(ctx, p, engine, results...)
}

// ServeTask is the whole work of a process that a Spark task has started, with the task's pipes.
func ServeTask(in io.Reader, out io.Writer) error { return worker.Serve(in, out) }
