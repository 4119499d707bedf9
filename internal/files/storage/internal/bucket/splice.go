package bucket

import (
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"mrq/internal/files/storage/internal/remote"
	"mrq/internal/report/fault"
)

// The sizes of a part that is copied. S3 takes none but the last that is under 5 MB, and none over 5 GB.
const leastPartBytes, mostCopiedBytes = 5 << 20, 4 << 30

// Splice appends another object of the bucket, which S3 copies. contents is read only where what is pending, or what is
// left of the object, is too short to be a part.
func (u *Upload) Splice(key string, contents *io.SectionReader) error {
	var at int64
	if len(u.pending) > 0 {
		at = min(max(leastPartBytes-int64(len(u.pending)), 0), contents.Size())
	}
	if contents.Size()-at < leastPartBytes {
		_, err := io.Copy(u, contents)
		return err
	}
	if _, err := io.CopyN(u, contents, at); err != nil {
		return err
	}
	if err := u.Flush(); err != nil {
		return err
	}
	for parts := (contents.Size()-at-1)/mostCopiedBytes + 1; parts > 0; parts-- {
		span := remote.Span{Start: at, End: at + (contents.Size()-at)/parts}
		if err := u.startPart(0, func(part *types.CompletedPart) error { return u.copy(part, key, span) }); err != nil {
			return err
		}
		at = span.End
	}
	return nil
}

func (u *Upload) copy(part *types.CompletedPart, key string, span remote.Span) (err error) {
	defer fault.Catch(&err)
	if err := u.begin(); err != nil {
		return err
	}
	b := u.bucket
	out, err := call(u.ctx, b, b.client.UploadPartCopy, func() *s3.UploadPartCopyInput {
		return &s3.UploadPartCopyInput{
			Bucket: &b.name, Key: &u.key, UploadId: u.id, PartNumber: part.PartNumber,
			CopySource:      aws.String(strings.ReplaceAll(url.QueryEscape(b.name+"/"+key), "+", "%20")),
			CopySourceRange: aws.String(fmt.Sprintf("bytes=%d-%d", span.Start, span.End-1)),
		}
	})
	if err == nil {
		part.ETag = out.CopyPartResult.ETag
	}
	return err
}
