// Package bucket speaks to S3: it lists keys, reads objects in parallel ranges, and uploads them in
// parts. Its errors are one line, and have nothing of the credentials or the endpoint in them.
package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (
	// Parallelism is how many small requests of one kind are under way together.
	Parallelism = 32

	connectTimeout = 3 * time.Second
	stallTimeout   = 20 * time.Second

	// A busy server is given more tries than one that doesn't answer, which is most often a wrong address.
	attempts, silentAttempts = 8, 3
	firstBackoff             = 50 * time.Millisecond
)

// Bucket is one bucket, and what has been learnt of it.
type Bucket struct {
	name   string
	client *s3.Client

	mu     sync.Mutex
	region string
}

// known is filled on first use, so that a run with no S3 path reads no AWS configuration.
var known struct {
	sync.Mutex
	client  *s3.Client
	buckets map[string]*Bucket
}

// Named returns a bucket, which may turn out not to exist.
func Named(ctx context.Context, name string) (_ *Bucket, err error) {
	known.Lock()
	defer known.Unlock()
	if known.client == nil {
		if known.client, err = connect(ctx); err != nil {
			return nil, err
		}
		known.buckets = map[string]*Bucket{}
	}
	if known.buckets[name] == nil {
		known.buckets[name] = &Bucket{name: name, client: known.client}
	}
	return known.buckets[name], nil
}

func connect(ctx context.Context) (*s3.Client, error) {
	transport := awshttp.NewBuildableClient().
		WithDialerOptions(func(d *net.Dialer) { d.Timeout = connectTimeout }).
		WithTransportOptions(func(t *http.Transport) {
			t.MaxIdleConns, t.MaxIdleConnsPerHost, t.ResponseHeaderTimeout = 8*Parallelism, 8*Parallelism, stallTimeout
		})
	cfg, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}))
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return nil, fmt.Errorf("there is no AWS profile %q", missing.Profile)
	} else if err != nil { // which may quote a line of the credentials file
		return nil, errors.New("the AWS configuration is not valid; check the AWS_ variables, and the files in ~/.aws")
	}
	if custom, ok := cfg.HTTPClient.(*awshttp.BuildableClient); ok { // it has any AWS_CA_BUNDLE
		transport = transport.WithTransportOptions(func(t *http.Transport) { t.TLSClientConfig = custom.GetTransport().TLSClientConfig })
	}
	return s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.HTTPClient, o.Credentials = transport, discreet{cfg.Credentials}
		o.Region, o.UsePathStyle = cmp.Or(o.Region, "us-east-1"), o.BaseEndpoint != nil
		// Many stores don't know the newer checksums. Parts are sent with their MD5, which all do.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.Retryer = retry.NewStandard(func(r *retry.StandardOptions) {
			r.MaxAttempts, r.Backoff, r.RateLimiter = attempts, retry.BackoffDelayerFunc(backoff), ratelimit.None
		})
	}), nil
}

// discreet drops the cause of a failure to get credentials, which may quote them.
type discreet struct{ aws.CredentialsProvider }

func (d discreet) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := d.CredentialsProvider.Retrieve(ctx)
	if err != nil {
		err = errNoCredentials
	}
	return credentials, err
}

func backoff(attempt int, err error) (time.Duration, error) {
	if attempt >= silentAttempts && isSilence(err) {
		return 0, err
	}
	limit := firstBackoff << min(attempt, attempts-1)
	return limit/2 + rand.N(limit/2), nil
}

// call makes a request of b's region, which a refusal by another one may reveal.
func call[In, Out any](ctx context.Context, b *Bucket, operation func(context.Context, In, ...func(*s3.Options)) (Out, error), in func() In) (Out, error) {
	b.mu.Lock()
	region := cmp.Or(b.region, b.client.Options().Region)
	b.mu.Unlock()
	inRegion := func(o *s3.Options) { o.Region = region }
	out, err := operation(ctx, in(), inRegion)
	if home := regionIn(err); home != "" && home != region {
		b.mu.Lock()
		b.region, region = home, home
		b.mu.Unlock()
		out, err = operation(ctx, in(), inRegion)
	}
	if err != nil {
		return out, cmp.Or(ctx.Err(), b.explain(err))
	}
	return out, nil
}

func regionIn(err error) string {
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && refusal.Response != nil && refusal.Response.Response != nil {
		return refusal.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}
