// Package spark is the engine that runs tasks on a Spark cluster.
//
// Each task set is a Spark stage that ends in a shuffle. Spark places the tasks, moves their rows and runs again
// what was lost; all decisions stay with the coordinator. Spark's tasks and partitions are costly, so one Spark task
// runs a bundle of mrq's tasks, and one Spark partition, called a shard here, holds several of mrq's partitions.
// Package driver talks to Spark, package worker is what runs in its tasks, and package wire is what passes between
// them.
package spark

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"mrq/exec/internal/spark/driver"
	"mrq/exec/internal/wire"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/report/progress"
)

// Cluster is a connection to Spark that lasts from one query to the next. Its zero value has none.
type Cluster struct {
	Notify func(string) // may be nil

	driver *driver.Driver
	serial int // numbers the shuffles and tables
}

// Connect starts a driver, unless one with these settings is running, and returns how many tasks
// the cluster runs at once.
func (c *Cluster) Connect(ctx context.Context, config driver.Config) (slots int, err error) {
	if !c.Connected() || !c.driver.Serves(config) {
		c.Close()
		if err := c.start(ctx, config); err != nil {
			c.Close()
			return 0, err
		}
	}
	cluster, err := c.driver.Cluster(ctx)
	return cluster.Slots, err
}

// Connected reports whether a driver is running.
func (c *Cluster) Connected() bool { return c.driver != nil && !c.driver.Stopped() }

func (c *Cluster) start(ctx context.Context, config driver.Config) error {
	progress.From(ctx).Begin(progress.Phase{Name: "starting Spark"})
	started, err := driver.Start(ctx, config, func(notice string) {
		if c.Notify != nil {
			c.Notify(notice)
		}
	})
	if err != nil {
		return err
	}
	c.driver = started
	cluster, err := c.driver.Cluster(ctx)
	if err != nil {
		return err
	}
	if config.Master == "" && strings.HasPrefix(cluster.Master, "local") {
		return errors.New("engine is spark, but no master is named; " +
			"set spark_master to spark://host:7077, yarn or local[4]")
	}
	// A stage of empty bundles waits for the executors, and shows that the worker runs on them.
	progress.From(ctx).Begin(progress.Phase{Name: "waiting for Spark's executors"})
	e := c.NewEngine(budget.Resources{Memory: 1 << 30})
	defer e.Close()
	empty := make([]bundle, cluster.Slots)
	for i := range empty {
		empty[i].Index = i
	}
	return e.launch(ctx, e.newStage(), nil, empty, func(*wire.Outcome) error { return nil })
}

// Close stops the driver.
func (c *Cluster) Close() {
	if c.driver != nil {
		c.driver.Close()
		c.driver = nil
	}
}

// Engine serves one query.
type Engine struct {
	*Cluster
	resources  budget.Resources
	tables     map[*plan.Join]wire.Table
	addedFiles int             // the number of their broadcast
	discarded  map[int][]int   // as in wire.Stage
	reported   map[[2]int]bool // by shuffle and bundle: whether it failed
	repeats    int             // the bundles that Spark ran again, and that EXPLAIN ANALYZE has yet to be told of
}

// NewEngine returns an engine, which must be closed. The cluster must be connected.
func (c *Cluster) NewEngine(resources budget.Resources) *Engine {
	return &Engine{Cluster: c, resources: resources, tables: map[*plan.Join]wire.Table{},
		discarded: map[int][]int{}, reported: map[[2]int]bool{}}
}

// forgetWait bounds a wait that Ctrl-C can't end.
const forgetWait = 30 * time.Second

// Close frees the query's shuffles and tables. Until then any may be needed to replace lost rows.
func (e *Engine) Close() {
	if e.Connected() {
		ctx, cancel := context.WithTimeout(context.Background(), forgetWait)
		defer cancel()
		_ = e.driver.Forget(ctx) // a failure stops the driver, which frees them too
	}
}

func (e *Engine) newStage() *wire.Stage {
	dir, _ := os.Getwd()
	return &wire.Stage{Sender: wire.ThisBuild(), Discarded: e.discarded, Resources: e.resources, Dir: dir}
}

// launch runs bundles as one Spark stage with a new shuffle, and calls report with their outcomes.
func (e *Engine) launch(
	ctx context.Context, stage *wire.Stage, tables []int, bundles []bundle, report func(*wire.Outcome) error,
) error {
	e.serial++
	stage.Shuffle = e.serial
	request, err := encodeStage(stage, bundles)
	if err != nil {
		return err
	}
	request.Tables = tables
	return e.driver.Run(ctx, request, func(text []byte) error { return e.filterOutcome(text, stage.Shuffle, report) })
}

// countRepeat takes the outcome of a task that Spark had to run again, to fetch its rows.
func (e *Engine) countRepeat(text []byte) error { return e.filterOutcome(text, 0, nil) }

// filterOutcome lets through only the first outcome of each bundle of the shuffle that is being written.
func (e *Engine) filterOutcome(text []byte, shuffle int, report func(*wire.Outcome) error) error {
	outcome, err := wire.Decode[*wire.Outcome](text)
	if err != nil {
		return fmt.Errorf("spark_worker must be the same version of mrq: %w", err)
	}
	key := [2]int{outcome.Shuffle, outcome.Bundle}
	failedBefore, repeated := e.reported[key]
	switch {
	case repeated && outcome.Failure != nil && !failedBefore:
		return errors.New(outcome.Failure.Message)
	case repeated:
		e.repeats++
	case outcome.Shuffle == shuffle:
		e.reported[key] = outcome.Failure != nil
		return report(outcome)
	}
	return nil
}
