// Package operator holds the operators that a task's rows pass through, one to a file.
package operator

import (
	"context"
	"errors"
	"sync/atomic"

	"mrq/exec/internal/script"
	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/window"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/sql/explode"
)

// Operator takes batches, and hands its output to the consumer that it was made with.
type Operator interface {
	Push(*vector.Batch) error
	// Finish says that no more rows will come, and hands on any that were held back.
	Finish() error
}

// Closer is an Operator that holds something besides memory. Its task closes it, however the task ends.
type Closer interface{ Close() }

// ErrEnough tells a source that no more rows are wanted. It is not a failure.
var ErrEnough = errors.New("enough rows")

// Env is what an operator may use.
type Env struct {
	Ctx     context.Context
	Memory  int64 // for this operator alone
	Store   *shuffle.Store
	Spilled *atomic.Int64
	Tables  map[*plan.Join]*JoinTable // the broadcast sides
	SideOut *SideOutput               // set for the operator whose keys were split

	StoppedCombining *bool
	// These are what the operator will get in all, or 0 if that is not known.
	InputRows, InputBytes int64
	TaskID                int
	AddedFiles            *script.Files // nil if there are none
}

// SideOutput is where a reducer sends what it cannot finish alone, for the follow-up job.
type SideOutput struct {
	Assignment plan.Assignment
	Push       vector.Consumer
}

// splitKeys returns the hashes of the keys that have several reducers. There are none if s is nil.
func (s *SideOutput) splitKeys() map[uint64]bool {
	split := map[uint64]bool{}
	if s != nil {
		for _, placement := range s.Assignment.Placed {
			split[placement.Hash] = len(placement.Reducers) > 1
		}
	}
	return split
}

// New makes the operator that op describes. A join of a reducer's two inputs is not made here, because it is the
// source of its pipeline: see JoinPartitions.
func New(env Env, op *plan.Op, next vector.Consumer) (Operator, error) {
	columns := types.Of(op.Columns)
	switch {
	case op.Select != nil:
		return newSelector(op.Select, next)
	case op.Expand != nil && op.Expand.Merge != nil:
		return newRollUp(env, op.Expand, next)
	case op.Expand != nil:
		return newExpander(op.Expand, next)
	case op.Firsts != nil:
		return newFirsts(env, op.Firsts, columns, next), nil
	case op.Explode != nil:
		return explode.New(op.Explode, columns, next)
	case op.Join != nil:
		return newProber(env, op.Join, env.Tables[op.Join], 1-op.Join.BroadcastSide, next)
	case op.Aggregate != nil && op.Aggregate.Stage == plan.Combine:
		return newCombiner(env, op.Aggregate, columns, next), nil
	case op.Aggregate != nil:
		return newAggregator(env, op.Aggregate, columns, next), nil
	case op.Sort != nil:
		return newSorter(env, op.Sort, columns, next), nil
	case op.Window != nil:
		return window.New(env.Ctx, op, env.Store.NewExchange(1, env.Spilled), env.Memory, next), nil
	case op.TopK != nil:
		return newFirstRows(env, op.TopK, columns, next), nil
	case op.Transform != nil:
		return newTransformer(env, op.Transform, next)
	case op.Limit != nil:
		return &limiter{skip: op.Limit.Offset, left: op.Limit.Count, next: next}, nil
	}
	return nil, errors.New("the plan has an operator that this version does not know")
}

// HoldsRows reports whether op needs a share of its task's memory.
func HoldsRows(op *plan.Op) bool {
	return op.Aggregate != nil || op.Sort != nil || op.Window != nil || op.TopK != nil || op.Firsts != nil ||
		op.Join != nil && op.Join.Broadcast == nil || op.Expand != nil && op.Expand.Merge != nil
}

// streaming is embedded by the operators that hold nothing back.
type streaming struct{}

func (streaming) Finish() error { return nil }
