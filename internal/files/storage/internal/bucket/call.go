package bucket

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (

	// A server that has once answered is given patience. Until then, silence most often means a wrong address.
	attempts, firstAttempts    = 8, 3
	stallTimeout, firstTimeout = 30 * time.Second, 10 * time.Second
	firstBackoff               = 25 * time.Millisecond
)

var answered atomic.Bool

func backoff(attempt int, err error) (time.Duration, error) {
	if attempt >= firstAttempts && !answered.Load() && responseIn(err) == nil {
		return 0, err
	}
	return pause(attempt), nil
}

// pause is how long to wait after an attempt has failed.
func pause(attempt int) time.Duration {
	limit := firstBackoff << min(attempt, attempts-1)
	return limit/2 + rand.N(limit/2)
}

// responseIn returns the answer that an error was made of, or nil if there was none.
func responseIn(err error) *http.Response {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil {
		if response := failure.Response.Response; response != nil && response.StatusCode != 0 {
			return response
		}
	}
	return nil
}

// call makes a request of b's region, which a refusal by another one may reveal. So in may be called twice.
func call[In, Out any](
	ctx context.Context, b *Bucket, operation func(context.Context, In, ...func(*s3.Options)) (Out, error),
	in func() In, options ...func(*s3.Options),
) (Out, error) {
	patience := ctx
	if !answered.Load() {
		var giveUp context.CancelFunc // not deferred, since a body is read after the call
		patience, giveUp = context.WithCancel(ctx)
		defer time.AfterFunc(firstTimeout, func() {
			if !answered.Load() {
				giveUp()
			}
		}).Stop()
	}
	b.mu.Lock()
	region := b.region
	b.mu.Unlock()
	options = append(options, func(o *s3.Options) { o.Region = region })
	out, err := operation(patience, in(), options...)
	refusal := responseIn(err)
	if err == nil || refusal != nil {
		answered.Store(true)
	}
	if refusal != nil {
		if home := refusal.Header.Get("X-Amz-Bucket-Region"); home != "" && home != region {
			b.mu.Lock()
			b.region, region = home, home
			b.mu.Unlock()
			out, err = operation(ctx, in(), options...)
		}
	}
	if err != nil {
		return out, cmp.Or(ctx.Err(), b.explain(err))
	}
	return out, nil
}
