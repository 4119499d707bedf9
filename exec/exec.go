// Package exec runs physical plans.
//
// Its parts, from the top down, under internal: local schedules tasks and changes the plan where an
// estimate proves wrong; task runs one of them; operator is what rows pass through on the way; and
// shuffle holds them between tasks, in memory or on disk.
//
// Running a plan writes into it what happened, for EXPLAIN ANALYZE, so a plan is run once.
package exec

import (
	"context"
	"fmt"

	"mrq/exec/internal/local"
	"mrq/internal/output"
	"mrq/internal/plan"
	"mrq/internal/vector"
)

// Encode runs p and writes its rows in order, encoding them inside the parallel tasks.
// It returns notices for the user, such as a count of skipped rows.
func Encode(ctx context.Context, p *plan.Plan, w output.Writer) (notices []string, err error) {
	return run(ctx, p, local.Encoded{Writer: w})
}

// Batches runs p and hands its rows in order to consume, or drops them if that is nil.
func Batches(ctx context.Context, p *plan.Plan, consume vector.Consumer) (notices []string, err error) {
	return run(ctx, p, local.Batches(consume))
}

func run(ctx context.Context, p *plan.Plan, result local.Result) ([]string, error) {
	if p.Version != plan.Version {
		return nil, fmt.Errorf("the plan has version %d, and this mrq runs version %d", p.Version, plan.Version)
	}
	return local.Run(ctx, p, result)
}
