package wire

import (
	"mrq/exec/internal/task"
	"mrq/exec/internal/window"
	"mrq/internal/data/types"
	"mrq/internal/files/output"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
)

// Stage is all or part of a task set, which Spark runs as the map side of one shuffle.
type Stage struct {
	Sender  Build
	Shuffle int
	Spec    task.Spec // what the tasks have in common; its scan has no files
	Tables  []Table   // whose records follow, if they are wanted
	// LiveTables has the ids of those, and of the tables that later stages will use. A worker forgets all others.
	LiveTables []int
	StopAfter  int64
	// AddedFiles is those that come before the tables, if the tasks run a script.
	AddedFiles []plan.AddedFile `json:",omitempty"`

	Out, SideOut ShardMap
	Files        *output.Staged // takes the place of Out
	Pieces       *output.Pieces // takes the place of Out in the bundles that have many rows, and can write there
	// Inline is how many bytes of an ordered exchange a bundle may also send back in its Outcome. A small result or
	// broadcast side then needs no Spark job to fetch it.
	Inline int
	// Discarded lists for each shuffle the bundles that were not committed, whose rows don't count.
	Discarded map[int][]int

	Resources budget.Resources
	Dir       string // where relative paths begin
}

// Table is the table of a broadcast join.
type Table struct {
	ID   int // which no other table of the application has
	Op   int // the join, among the stage's operators
	Rows int64
}

// PageBytes is the size of the parts in which an ordered exchange is fetched.
const PageBytes = 16 << 20

// ShardMap maps the partitions of an exchange to shards, which are Spark's partitions. There are fewer shards than
// partitions, because a Spark task costs as much as thousands of mrq's.
type ShardMap struct {
	Partitions         int
	FirstShard, Shards int
	// Ordered gives each bundle its own partition, which has Shards shards. The bundle's pages take turns in them.
	Ordered bool
	// Lanes is how many shards each bundle has to itself, after the others, for a partition that takes much of its rows.
	// Spark hands a task the whole of a shard, so only by lanes can several tasks share the moving of a hot key.
	Lanes int
}

// Lane numbers, from 1, one of the lanes of a bundle.
func (o ShardMap) Lane(bundle, own int) int { return 1 + bundle*o.Lanes + own }

// Shard returns the shard of a partition or of one of its lanes; or in an ordered exchange, of one page of it.
func (o ShardMap) Shard(partition, lane, page int) int {
	switch {
	case o.Ordered:
		return o.FirstShard + partition*o.Shards + page%o.Shards
	case lane > 0:
		return o.FirstShard + o.Shards + lane - 1
	}
	return o.FirstShard + partition*o.Shards/o.Partitions
}

// Bundle is one Spark task: consecutive tasks of a set, which one worker runs in turn.
type Bundle struct {
	Index int
	Tasks []Task
	Files []source.File `json:",omitempty"` // that its splits read, and by which they number them
}

// Task is what one task does not share with the others of its set.
type Task struct {
	ID        int
	Split     source.Split
	Partition int
	Stored    [][]Part      // for each input of a reducer
	FirstRow  int64         `json:",omitempty"`
	Piece     *window.Piece `json:",omitempty"`
}

// Part is the rows that one shuffle has for one partition.
type Part struct {
	Address
	Rows int64
}

// Address names a part.
type Address struct {
	Shuffle   int
	SideOut   bool
	Lane      int `json:",omitempty"`
	Partition int
}

// OutcomeShard stands where a shard would, before the last frame that a worker writes.
const OutcomeShard = 1<<32 - 1

// Outcome is what a worker reports of its bundle.
type Outcome struct {
	Shuffle, Bundle int
	Began           int64          // as in source.Outcome, of the first task
	Reports         []*task.Report // of the tasks that succeeded
	Failure         *Failure       // of the first task that did not

	Out, SideOut Loads
	Lanes        []Load // in order; Out leaves their rows out
	Files        []storage.Staged
	Piece        *output.Piece
	TablesBuilt  int
	Pages        int
	Inline       [][]byte // all the records of an ordered exchange, if they are few
	Spilled      int64
}

// Failure is the error of a task. It is handed back as data, since trying again would not help.
type Failure struct {
	Message string
	// Wider is set for a source.InferenceMiss, whose cause the message then is.
	Wider  *types.Column
	Table  string
	NewKey bool
}
