// Package progress tells whoever waits for a query how far it has come. The executor writes to the
// Meter that its context carries, and the prompt reads it from another goroutine.
package progress

import (
	"context"
	"sync"
	"time"
)

// Phase is the tasks that are running now, and what those that have finished came to.
type Phase struct {
	Job, Jobs int    // Job is 0 before any task runs
	Name      string // "map" or "reduce", or what is being waited for
	Began     time.Time

	Done, Total int64 // in bytes of files, or else in rows
	InBytes     bool
}

// Meter holds the current Phase. A nil Meter ignores what it is told.
type Meter struct {
	mu    sync.Mutex
	phase Phase
}

type key struct{}

// With returns a context under which queries report to m.
func With(ctx context.Context, m *Meter) context.Context { return context.WithValue(ctx, key{}, m) }

// From returns the Meter of ctx, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(key{}).(*Meter)
	return m
}

// Begin starts a phase.
func (m *Meter) Begin(p Phase) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.phase, m.phase.Began = p, time.Now()
}

// Add counts work that is done.
func (m *Meter) Add(done int64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.phase.Done = min(m.phase.Done+done, m.phase.Total)
}

// Read returns the current phase.
func (m *Meter) Read() Phase {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.phase
}
