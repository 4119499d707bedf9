// Package bucket speaks to S3: it lists keys, reads ranges of objects, and uploads them in
// parts. Its errors are one line, and have nothing of the credentials or the endpoint in them.
package bucket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

	"mrq/internal/files/storage/internal/remote"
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
	// A search for credentials can take seconds to fail, so those who waited for it share its error.
	failure error
	failed  time.Time
}

// Named returns a bucket, which may turn out not to exist.
func Named(ctx context.Context, name string) (_ *Bucket, err error) {
	known.Lock()
	defer known.Unlock()
	if known.client == nil {
		if time.Since(known.failed) < time.Second {
			return nil, known.failure
		}
		if known.client, err = connect(ctx); err != nil {
			if ctx.Err() == nil {
				known.failure, known.failed = err, time.Now()
			}
			return nil, err
		}
		known.buckets = map[string]*Bucket{}
	}
	if known.buckets[name] == nil {
		known.buckets[name] = &Bucket{name: name, client: known.client, region: known.client.Options().Region}
	}
	return known.buckets[name], nil
}

func connect(ctx context.Context) (*s3.Client, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}))
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return nil, fmt.Errorf("there is no AWS profile %q", missing.Profile)
	} else if err != nil { // which may quote a line of the credentials file
		return nil, errors.New("the AWS configuration is not valid; check the AWS_ variables, and the files in ~/.aws")
	}
	credentials := discreet{cfg.Credentials}
	if _, err := credentials.Retrieve(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	transport, ok := cfg.HTTPClient.(*awshttp.BuildableClient) // there is one if it has an AWS_CA_BUNDLE
	if !ok {
		transport = awshttp.NewBuildableClient()
	}
	transport = transport.WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = 8*remote.Parallelism, 8*remote.Parallelism
		t.ResponseHeaderTimeout = stallTimeout
	})
	return s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.HTTPClient, o.Credentials = transport, credentials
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
