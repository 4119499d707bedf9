package bucket

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/semaphore"

	"mrq/internal/files/storage/internal/remote"
	"mrq/internal/report/fault"
)

const (
	// S3 takes 10,000 parts of 5 MB to 5 GB. Doubling after each thousand makes those 8 TB.
	firstPartBytes, partsOfOneSize, mostParts = 8 << 20, 1000, 10_000

	mostBehindBytes = 64 << 20
	// tidyTimeout bounds what is still done after an interrupt, so that no upload is left open.
	tidyTimeout = 2 * time.Second

	tokenName = "mrq-upload"
)

func partBytes(index int) int { return firstPartBytes << (index / partsOfOneSize) }

// Batch is some uploads, whose parts are sent in the background. The first failure stops them all.
// No object appears before its upload is completed. Its methods are for one goroutine, but each
// upload may be written by another.
type Batch struct {
	bucket  *Bucket
	ctx     context.Context
	fail    context.CancelCauseFunc
	budget  int64
	memory  *semaphore.Weighted
	sending sync.WaitGroup
	uploads []*Upload
}

// NewBatch returns a Batch, on which Abort must be called in the end.
func (b *Bucket) NewBatch(ctx context.Context) *Batch {
	batch := &Batch{bucket: b, budget: max(remote.MemoryShare(mostBehindBytes), firstPartBytes)}
	batch.memory = semaphore.NewWeighted(batch.budget)
	batch.ctx, batch.fail = context.WithCancelCause(ctx)
	return batch
}

// Upload is an object being written.
type Upload struct {
	*Batch
	key     string
	token   string       // random, and kept in the object's metadata, where it shows that this upload was completed
	begin   func() error // sets id, once
	id      *string      // nil unless S3 holds the upload open
	parts   []*types.CompletedPart
	pending []byte // only ever appended to, so that a mark can share it
}

// Add returns a new upload, of which S3 is told along with its first part.
func (b *Batch) Add(key string) *Upload {
	u := &Upload{Batch: b, key: key, token: rand.Text()}
	u.begin = sync.OnceValue(func() error {
		// If the request were dropped, S3 might open an upload whose id nobody has.
		ctx, cancel := context.WithCancel(context.WithoutCancel(b.ctx))
		defer cancel()
		defer context.AfterFunc(b.ctx, func() { time.AfterFunc(tidyTimeout, cancel) })()
		out, err := call(ctx, b.bucket, b.bucket.client.CreateMultipartUpload, func() *s3.CreateMultipartUploadInput {
			metadata := map[string]string{tokenName: u.token}
			return &s3.CreateMultipartUploadInput{Bucket: &b.bucket.name, Key: &key, Metadata: metadata}
		})
		if err == nil {
			u.id = out.UploadId
		}
		return err
	})
	b.uploads = append(b.uploads, u)
	return u
}

// Begin tells S3 of u at once, so that a refusal comes before any work is done.
func (u *Upload) Begin() error { return u.begin() }

func (u *Upload) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		size := partBytes(len(u.parts))
		if u.pending == nil && u.parts != nil {
			u.pending = make([]byte, 0, size)
		}
		more := min(len(p)-n, size-len(u.pending))
		if u.pending, n = append(u.pending, p[n:n+more]...), n+more; len(u.pending) == size {
			err = u.Flush()
		}
	}
	return n, err
}

// Flush starts to send what is pending. Only the last part may be short, so unless that is 5 MB, no Write may follow.
func (u *Upload) Flush() error {
	data := u.pending
	if len(data) == 0 || u.ctx.Err() != nil {
		return context.Cause(u.ctx)
	}
	u.pending = nil
	return u.startPart(cap(data), func(part *types.CompletedPart) error { return u.send(part, data) })
}

// startPart has the next part sent in the background, which holds some memory until it is done.
func (u *Upload) startPart(memory int, send func(*types.CompletedPart) error) error {
	if len(u.parts) == mostParts {
		return errors.New("it is too large for one object")
	}
	weight := min(max(int64(memory), u.budget/remote.Parallelism), u.budget)
	if u.memory.Acquire(u.ctx, weight) != nil {
		return context.Cause(u.ctx)
	}
	part := &types.CompletedPart{PartNumber: aws.Int32(int32(len(u.parts) + 1))}
	u.parts = append(u.parts, part)
	u.sending.Go(func() {
		defer u.memory.Release(weight)
		if err := send(part); err != nil {
			u.fail(err)
		}
	})
	return nil
}

func (u *Upload) send(part *types.CompletedPart, data []byte) (err error) {
	defer fault.Catch(&err)
	if err := u.begin(); err != nil {
		return err
	}
	b, sum := u.bucket, checksum(data)
	out, err := call(u.ctx, b, b.client.UploadPart, func() *s3.UploadPartInput {
		return &s3.UploadPartInput{
			Bucket: &b.name, Key: &u.key, UploadId: u.id, PartNumber: part.PartNumber,
			Body: bytes.NewReader(data), ContentMD5: sum,
		}
	})
	if err == nil {
		part.ETag = out.ETag
	}
	return err
}

func checksum(data []byte) *string {
	sum := md5.Sum(data)
	return aws.String(base64.StdEncoding.EncodeToString(sum[:]))
}

// Mark returns a function that takes back what is written after this call. Later parts then take
// the numbers, and so the places, of those that had been sent.
func (u *Upload) Mark() (undo func() error) {
	parts, pending := len(u.parts), slices.Clip(u.pending)
	return func() error {
		err := u.Wait()
		u.parts, u.pending = u.parts[:parts], pending
		return err
	}
}

// Wait returns once every part that was flushed has been sent.
func (b *Batch) Wait() error {
	b.sending.Wait()
	return context.Cause(b.ctx)
}

// Complete makes the object appear. It follows Flush and Wait, and may run beside that of other uploads.
func (u *Upload) Complete(ctx context.Context) error {
	b, whole := u.bucket, &types.CompletedMultipartUpload{}
	if len(u.parts) == 0 { // which an upload can't be made of
		u.abort(ctx)
		_, err := call(ctx, b, b.client.PutObject, func() *s3.PutObjectInput {
			return &s3.PutObjectInput{Bucket: &b.name, Key: &u.key, ContentMD5: checksum(nil)}
		})
		return err
	}
	for _, part := range u.parts {
		whole.Parts = append(whole.Parts, *part)
	}
	_, err := call(ctx, b, b.client.CompleteMultipartUpload, func() *s3.CompleteMultipartUploadInput {
		return &s3.CompleteMultipartUploadInput{Bucket: &b.name, Key: &u.key, UploadId: u.id, MultipartUpload: whole}
	})
	if err != nil {
		return u.settle(ctx, err)
	}
	u.id = nil
	return nil
}

// settle finds out whether a completion that was reported as a failure took effect all the same. When the
// reply to one is lost, the SDK asks again, and many servers then say that there is no such upload.
func (u *Upload) settle(ctx context.Context, failure error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*tidyTimeout)
	defer cancel()
	u.abort(ctx) // so that a request that is still under way can't take effect after the look
	b := u.bucket
	object, err := call(ctx, b, b.client.HeadObject, func() *s3.HeadObjectInput {
		return &s3.HeadObjectInput{Bucket: &b.name, Key: &u.key}
	})
	switch {
	case err == nil && object.Metadata[tokenName] == u.token:
		return nil
	case err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(failure, ErrDenied):
		return failure
	}
	return fmt.Errorf("%w; the object may have been written all the same", failure)
}

// abort reports whether S3 answered in time.
func (u *Upload) abort(ctx context.Context) bool {
	if u.id == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, tidyTimeout)
	defer cancel()
	b := u.bucket
	_, _ = call(ctx, b, b.client.AbortMultipartUpload, func() *s3.AbortMultipartUploadInput {
		return &s3.AbortMultipartUploadInput{Bucket: &b.name, Key: &u.key, UploadId: u.id}
	})
	u.id = nil
	return ctx.Err() == nil
}

// Abort discards the uploads that have not been completed, even after an interrupt.
func (b *Batch) Abort() {
	b.fail(errors.New("the upload has ended"))
	b.sending.Wait()
	_ = remote.Each(context.WithoutCancel(b.ctx), b.uploads, func(ctx context.Context, u *Upload) error {
		if !u.abort(ctx) {
			return context.DeadlineExceeded // and so would the rest
		}
		return nil
	})
	b.uploads = nil
}
