package remote

import (
	"context"

	"golang.org/x/sync/errgroup"

	"mrq/internal/report/fault"
)

// Parallelism is how many small requests of one kind are under way together.
const Parallelism = 32

// Each makes a request for each item, many at a time, until one fails.
func Each[T any](ctx context.Context, items []T, request func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Parallelism)
	for _, item := range items {
		group.Go(func() (err error) {
			defer fault.Catch(&err)
			if err := ctx.Err(); err != nil {
				return err
			}
			return request(ctx, item)
		})
	}
	return group.Wait()
}
