package bucket

import (
	"context"

	"mrq/internal/files/storage/internal/remote"
)

// Parallelism is that of any remote store.
const Parallelism = remote.Parallelism

// Span is the bytes [Start, End) of an object.
type Span = remote.Span

var memoryShare = remote.MemoryShare

// Each is remote.Each.
func Each[T any](ctx context.Context, items []T, request func(context.Context, T) error) error {
	return remote.Each(ctx, items, request)
}
