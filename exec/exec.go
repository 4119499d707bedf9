// Package exec runs physical plans.
//
// Running a plan writes into it what happened, for EXPLAIN ANALYZE, so a plan is run once.
package exec

import (
	"context"
	"fmt"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/local"
	"mrq/internal/output"
	"mrq/internal/plan"
	"mrq/internal/settings"
	"mrq/internal/vector"
)

// Executor runs a session's plans, one at a time. The zero Executor is ready for use.
type Executor struct{}

// Ready starts the engine that the settings name, and returns them with what that has to offer.
func (e *Executor) Ready(_ context.Context, s settings.Settings) (settings.Settings, error) {
	return s, nil
}

// Close stops what Ready started.
func (e *Executor) Close() error { return nil }

// Encode runs p and writes its rows in order, encoding them inside the parallel tasks.
// It returns notices for the user, such as a count of skipped rows.
func (e *Executor) Encode(ctx context.Context, p *plan.Plan, w output.Writer) (notices []string, err error) {
	return run(ctx, p, coordinator.Result{Writer: w})
}

// Batches runs p and hands its rows in order to consume, or drops them if that is nil.
func (e *Executor) Batches(ctx context.Context, p *plan.Plan, consume vector.Consumer) (notices []string, err error) {
	return run(ctx, p, coordinator.Result{Consume: consume})
}

func run(ctx context.Context, p *plan.Plan, result coordinator.Result) ([]string, error) {
	if p.Version != plan.Version {
		return nil, fmt.Errorf("the plan has version %d, and this mrq runs version %d", p.Version, plan.Version)
	}
	engine := local.New(p.Resources)
	defer engine.Close()
	return coordinator.Run(ctx, p, engine, result)
}
