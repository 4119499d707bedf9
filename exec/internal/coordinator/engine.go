package coordinator

import (
	"context"
	"sync/atomic"

	"mrq/exec/internal/commit"
	"mrq/exec/internal/task"
	"mrq/exec/internal/window"
	"mrq/internal/data/vector"
	"mrq/internal/files/encode"
	"mrq/internal/files/output"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/plan"
)

// Engine runs the tasks of one query and holds the rows between them. It makes no decisions.
type Engine interface {
	// NewExchange returns a place for shuffled rows, with one partition for each reducer.
	NewExchange(partitions int, spilled *atomic.Int64) Exchange
	// NewOrderedExchange returns an exchange of one partition, which keeps the order of its writers and can be
	// divided among several readers.
	NewOrderedExchange(spilled *atomic.Int64) Exchange
	// Broadcast makes the rows of an ordered exchange the table of a join, in every task until it is released.
	Broadcast(ctx context.Context, join *plan.Join, side Rows) (release func(), err error)
	// SendFiles puts the files that ADD has named within reach of every task that runs a script.
	SendFiles(ctx context.Context, added []plan.AddedFile) error
	// Run runs the tasks of a set, and commits them in order: see package commit.
	Run(ctx context.Context, set *TaskSet) error
}

// Exchange is the rows that committed tasks wrote, in numbered partitions.
type Exchange interface {
	Partition(p int) Rows
	// Take returns the rows of a partition, and leaves it empty for other rows to be committed.
	Take(p int) Rows
	// Move adds the rows of one partition to those of another.
	Move(from, to int)
	Close()
}

// Rows stands for stored rows, which only the tasks of their own engine can read.
type Rows interface {
	Count() int64
	// Bytes is about the memory that the rows take.
	Bytes() int64
	// Divide returns the rows, in order, in at most the given number of parts.
	Divide(parts int) []Rows
	// Last returns the rows that the last tasks committed to an ordered exchange, given how many those are.
	Last(rows int64) Rows
}

// TaskSet is tasks that differ only in their input.
type TaskSet struct {
	Shared task.Spec // what the tasks have in common; its ID is the first task's
	Inputs []Input
	// Commits is given the report of each task that the engine commits, in the order of Inputs.
	Commits *commit.Sequence
	// AnyOrder is set where Inputs may be sorted, in place, before the first task starts.
	AnyOrder bool
	// LastRead is set where Inputs will not be read again, so that each may be freed once its task is committed.
	LastRead bool

	Out, SideOut Exchange
	Result       *Result // takes the rows if Out is nil
	Spilled      *atomic.Int64

	// MayMove is set where the rows of a partition of Out may be moved, if they are too many. Several tasks should
	// then be able to divide them.
	MayMove bool

	// Note tells EXPLAIN ANALYZE of something unforeseen that the engine had to do, and Detail of how it ran the tasks.
	Note, Detail func(string)
}

// Files describes the files that the tasks write themselves, or is nil if they write none.
func (set *TaskSet) Files() *output.Staged {
	if set.Result == nil {
		return nil
	}
	return set.Result.Files
}

// Input is what one task reads: a split of the task set's scan, stored rows, or else the task set's values.
type Input struct {
	Split     source.Split
	Stored    []Rows // one for each input of a reducer; or a piece and its neighbours, in order
	Partition int
	FirstRow  int64 // see task.Spec
	Piece     *window.Piece
}

// Own returns the stored rows that no other task of the set has as its own.
func (in Input) Own() []Rows {
	if in.Piece != nil {
		return in.Stored[in.Piece.Neighbours[0]:][:1]
	}
	return in.Stored
}

// Count is the number of its own stored rows.
func (in Input) Count() (rows int64) {
	for _, stored := range in.Own() {
		rows += stored.Count()
	}
	return rows
}

// Result receives a query's rows in order. Where all fields are nil, they are dropped.
type Result struct {
	Writer  encode.Writer
	Consume vector.Consumer
	// Files is set where the tasks of a cluster write the rows. Adopt is then given the files of each task that is
	// committed.
	Files *output.Staged
	Adopt func([]storage.Staged) error
	// Assembly is set where Consume writes one file, of which the tasks of a cluster may write pieces themselves.
	Assembly *output.Assembly
	// Partitioned is set where one process writes the rows into files. It is closed after the last row, before any job
	// of a further result runs.
	Partitioned *output.Partitioned
}
