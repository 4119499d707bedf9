package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"mrq/internal/files/storage/internal/remote"
)

var errBrokeOff = errors.New("the connection to S3 keeps breaking off")

// RangeBytes implements remote.Source. It is short, since several connections are much quicker than one.
func (*Bucket) RangeBytes() int64 { return 256 << 10 }

// ReadRange implements remote.Source. The SDK retries a request only until its body begins; one that breaks off after
// that is resumed here, for as long as that gains anything.
func (b *Bucket) ReadRange(ctx context.Context, v remote.File, p []byte, offset int64) error {
	for fruitless := 0; ; {
		n, err := b.readOnce(ctx, v, p, offset)
		if !errors.Is(err, errBrokeOff) {
			return err
		}
		p, offset, fruitless = p[n:], offset+int64(n), fruitless+1
		if n > 0 {
			fruitless = 0
		}
		if fruitless == attempts {
			return err
		}
		select {
		case <-time.After(firstBackoff << fruitless):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *Bucket) readOnce(ctx context.Context, v remote.File, p []byte, offset int64) (n int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	asked := fmt.Sprintf("%d-%d", offset, offset+int64(len(p))-1)
	in := &s3.GetObjectInput{Bucket: &b.name, Key: &v.Name, Range: aws.String("bytes=" + asked)}
	if v.Version != "" {
		in.IfMatch = aws.String(`"` + v.Version + `"`)
	}
	out, err := call(ctx, b, b.client.GetObject, func() *s3.GetObjectInput { return in })
	if errors.Is(err, remote.ErrChanged) { // as some stores also say of an object that is gone
		if _, absence := b.Head(ctx, v.Name); errors.Is(absence, fs.ErrNotExist) {
			err = absence
		}
	}
	if err != nil {
		return 0, err
	}
	defer func() { _ = out.Body.Close() }()
	// Not every store heeds If-Match, or Range.
	given, total, isRange := strings.Cut(aws.ToString(out.ContentRange), "/")
	switch etag := bareETag(out.ETag); {
	case etag != v.Version && etag != "" && v.Version != "", isRange && total != "*" && total != fmt.Sprint(v.Size):
		return 0, remote.ErrChanged
	case isRange && given != "bytes "+asked,
		!isRange && (int64(len(p)) != v.Size || aws.ToInt64(out.ContentLength) != v.Size):
		return 0, errors.New("the endpoint sent other bytes than were asked for")
	}
	watchdog := time.AfterFunc(stallTimeout, cancel)
	defer watchdog.Stop()
	for n < len(p) && err == nil {
		var more int
		more, err = out.Body.Read(p[n:])
		n += more
		watchdog.Reset(stallTimeout)
	}
	if n < len(p) {
		return n, errBrokeOff
	}
	_, _ = io.Copy(io.Discard, out.Body) // a connection is used again only once its body has ended
	return n, nil
}
