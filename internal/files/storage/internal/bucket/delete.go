package bucket

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"mrq/internal/files/storage/internal/remote"
)

// deletedAtOnce is S3's limit for one request.
const deletedAtOnce = 1000

// transientCodes are the failures of one key that a second try may get past. The SDK retries only a
// request that fails as a whole, and these come inside an answer of 200.
var transientCodes = []string{"InternalError", "ServiceUnavailable", "SlowDown", "RequestTimeout", "OperationAborted"}

// Delete removes keys, which need not exist.
func (b *Bucket) Delete(ctx context.Context, keys ...string) error {
	return remote.Each(ctx, slices.Collect(slices.Chunk(keys, deletedAtOnce)), b.deleteWithRetries)
}

func (b *Bucket) deleteWithRetries(ctx context.Context, keys []string) error {
	for attempt := 1; ; attempt++ {
		failures, err := b.deleteOnce(ctx, keys)
		if err != nil {
			return err
		}
		keys = nil
		for _, failure := range failures {
			key, code := aws.ToString(failure.Key), plainCode(aws.ToString(failure.Code))
			switch {
			case code == "NoSuchKey":
			case slices.Contains(transientCodes, code) && attempt < attempts:
				keys = append(keys, key)
			default:
				return fmt.Errorf("%q can't be deleted (%s)", key, code)
			}
		}
		if keys == nil {
			return nil
		}
		select {
		case <-time.After(pause(attempt)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *Bucket) deleteOnce(ctx context.Context, keys []string) ([]types.Error, error) {
	doomed := &types.Delete{Quiet: aws.Bool(true)}
	for _, key := range keys {
		doomed.Objects = append(doomed.Objects, types.ObjectIdentifier{Key: &key})
	}
	input := func() *s3.DeleteObjectsInput { return &s3.DeleteObjectsInput{Bucket: &b.name, Delete: doomed} }
	out, err := call(ctx, b, b.client.DeleteObjects, input, s3.WithAPIOptions(useContentMD5))
	if err != nil {
		return nil, err
	}
	return out.Errors, nil
}

// useContentMD5 sends the checksum that every server takes, in place of the CRC that the SDK would send.
// DeleteObjects must have a checksum, and many servers know only this one.
func useContentMD5(stack *middleware.Stack) error {
	// If the SDK renames this step, the request has both checksums, which AWS accepts too.
	_, _ = stack.Initialize.Remove("AWSChecksum:SetupInputContext")
	return smithyhttp.AddContentChecksumMiddleware(stack)
}
