package spark

import (
	"context"
	"slices"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/spark/driver"
	"mrq/exec/internal/wire"
	"mrq/internal/plan"
)

// gatheredShards is how many shards Spark's driver collects at one time. Each has a page or so.
const gatheredShards = 8

// Broadcast has Spark's driver collect the side and offer it to the executors. The rows don't come to this process.
func (e *Engine) Broadcast(ctx context.Context, join *plan.Join, side coordinator.Rows) (release func(), err error) {
	var inline [][]byte
	var reads []driver.Read
	for _, p := range side.(rows) {
		inline = append(inline, p.inline...)
		for page := 0; p.inline == nil && page < min(p.pages, p.shardMap.Shards); page++ {
			reads = append(reads, driver.Read{Shuffle: p.Shuffle, Shards: []int{p.shardMap.Shard(p.Partition, 0, page)}})
		}
	}
	for some := range slices.Chunk(reads, gatheredShards) {
		if err := e.driver.Gather(ctx, some, e.countRepeat); err != nil {
			return nil, err
		}
	}
	e.serial++
	e.tables[join] = wire.Table{ID: e.serial, Rows: side.Count()}
	return func() { delete(e.tables, join) }, e.driver.Broadcast(ctx, e.serial, inline)
}
