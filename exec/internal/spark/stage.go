package spark

import (
	"fmt"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/task"
	"mrq/exec/internal/wire"
	"mrq/internal/files/storage"
	"mrq/internal/plan"
)

const (
	// Shards must be few enough for Spark, and numerous enough to be grouped into even bundles.
	shardsPerSlot = 4
	fewestShards  = 16
	// orderedShards is shared among the bundles of an ordered exchange. Fetching a page reads its whole shard.
	orderedShards       = 8192
	mostShardsPerBundle = 32
	mostLanesPerBundle  = 4
	// inlineBytes is shared among them too: see wire.Stage.Inline.
	inlineBytes         = 32 << 20
	mostInlinePerBundle = 1 << 20
)

// stageOf describes a task set to its workers, and returns the broadcast tables that they need.
func (e *Engine) stageOf(set *coordinator.TaskSet, out *exchange, bundles int) (*wire.Stage, []int, error) {
	stage := e.newStage()
	stage.Spec = set.Shared
	stage.StopAfter = set.Commits.StopAfter()
	stage.Inline = min(inlineBytes/bundles, mostInlinePerBundle)
	stage.Files = set.Files()
	if set.Result != nil && set.Result.Assembly != nil {
		stage.Pieces = set.Result.Assembly.Pieces
	}
	if stage.Spec.Route == nil && stage.Files == nil && stage.Pieces == nil {
		stage.Spec.Route = &task.Route{}
	}
	if route := stage.Spec.Route; route != nil && route.SummaryFor != nil {
		stage.Spec.Route = &task.Route{InPlace: true, SummaryFor: forWorker(route.SummaryFor)}
	}
	if scan := set.Shared.Scan; scan != nil {
		for _, file := range scan.Table.Files {
			if storage.IsSpooled(file.Path) {
				return nil, nil, fmt.Errorf("%s is a pipe, which Spark's workers cannot read; "+
					"save it where they can, or SET engine = local", file.Path)
			}
		}
		stage.Spec.Scan = new(*scan)
		stage.Spec.Scan.Table = new(*scan.Table)
		stage.Spec.Scan.Splits, stage.Spec.Scan.Table.Files = nil, nil // each bundle is sent its own
	}
	for _, table := range e.tables {
		stage.LiveTables = append(stage.LiveTables, table.ID)
	}
	var tables []int
	stage.Spec.Ops = nil
	for i, op := range set.Shared.Ops {
		if table, broadcast := e.tables[op.Join]; broadcast {
			table.Op = i
			stage.Tables, tables = append(stage.Tables, table), append(tables, table.ID)
		}
		if op.Transform != nil {
			stage.AddedFiles = op.Transform.Files
		}
		stage.Spec.Ops = append(stage.Spec.Ops, forWorker(op))
	}
	if len(stage.AddedFiles) > 0 {
		tables = append([]int{e.addedFiles}, tables...)
	}

	stage.Out = e.shardMap(out, 0)
	written := stage.Out.Shards
	if out.ordered {
		stage.Out.Shards = min(max(orderedShards/bundles, 1), mostShardsPerBundle)
		written = stage.Out.Shards * bundles
	} else if set.MayMove && bundles > 1 {
		stage.Out.Lanes = min(max(orderedShards/bundles, 1), mostLanesPerBundle)
		written += stage.Out.Lanes * bundles
	}
	stage.SideOut.FirstShard = written
	if set.SideOut != nil {
		stage.SideOut = e.shardMap(set.SideOut.(*exchange), written)
	}
	return stage, tables, nil
}

func (e *Engine) shardMap(to *exchange, firstShard int) wire.ShardMap {
	shards := min(len(to.partitions), max(shardsPerSlot*e.resources.Tasks(), fewestShards))
	return wire.ShardMap{Partitions: len(to.partitions), FirstShard: firstShard, Shards: shards, Ordered: to.ordered}
}

// forWorker leaves out of an operator what only the coordinator and EXPLAIN need.
func forWorker(op *plan.Op) *plan.Op {
	sent := *op
	sent.Decision, sent.FollowUp, sent.Rows = nil, nil, plan.Rows{}
	if op.Join != nil && op.Join.Broadcast != nil {
		join := *op.Join
		sent.Join, join.Broadcast = &join, &plan.Input{}
	}
	return &sent
}
