// Package local is the engine that runs tasks in this process, on goroutines. Rows pass between
// them in memory, as the batches that they are, while there is room.
package local

import (
	"context"
	"sync/atomic"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/operator"
	"mrq/exec/internal/script"
	"mrq/exec/internal/shuffle"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
)

// Engine serves one query.
type Engine struct {
	resources  budget.Resources
	store      *shuffle.Store
	tables     map[*plan.Join]*operator.JoinTable
	addedFiles *script.Files
}

// New returns an engine, which must be closed.
func New(resources budget.Resources) *Engine {
	store := shuffle.NewStore(resources.SharedMemory(), resources.TempDir)
	return &Engine{resources: resources, store: store, tables: map[*plan.Join]*operator.JoinTable{}}
}

// SendFiles copies the files that the query's scripts need, if there are any.
func (e *Engine) SendFiles(ctx context.Context, added []plan.AddedFile) (err error) {
	e.addedFiles, err = script.Copy(ctx, added, e.resources.TempDir)
	return err
}

// Close frees all the rows and files.
func (e *Engine) Close() {
	e.store.Close()
	e.addedFiles.Remove()
}

func (e *Engine) NewExchange(partitions int, spilled *atomic.Int64) coordinator.Exchange {
	return exchange{e.store.NewExchange(partitions, spilled)}
}

func (e *Engine) NewOrderedExchange(spilled *atomic.Int64) coordinator.Exchange {
	return e.NewExchange(1, spilled)
}

func (e *Engine) Broadcast(ctx context.Context, join *plan.Join, side coordinator.Rows) (release func(), err error) {
	size := operator.TableBytes(side)
	if err := e.store.Hold(size); err != nil {
		return nil, err
	}
	e.tables[join], err = operator.BuildJoinTable(ctx, join, side.(rows).Rows, e.resources.Tasks())
	return func() {
		e.store.Release(size)
		delete(e.tables, join)
	}, err
}

type exchange struct{ *shuffle.Exchange }

func (e exchange) Partition(p int) coordinator.Rows { return rows{e.Exchange.Partition(p)} }

func (e exchange) Take(p int) coordinator.Rows { return rows{e.Exchange.Take(p)} }

// unwrapped returns the engine's own form of e, or nil if e is nil.
func unwrapped(e coordinator.Exchange) *shuffle.Exchange {
	own, _ := e.(exchange)
	return own.Exchange
}

type rows struct{ shuffle.Rows }

func (r rows) Divide(parts int) (divided []coordinator.Rows) {
	for _, part := range r.Rows.Divide(parts) {
		divided = append(divided, rows{part})
	}
	return divided
}

func (r rows) Last(count int64) coordinator.Rows { return rows{r.Rows.Last(count)} }
