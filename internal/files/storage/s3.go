package storage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mrq/internal/files/storage/internal/bucket"
)

func checkS3(scheme, host, rest string) error {
	// A secret key may have a slash, which puts the @ after the host.
	if strings.Contains(host, "@") || strings.Contains(host, ":") && strings.Contains(rest, "@") {
		return errors.New("a location can't hold credentials; " +
			"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
	}
	if host == "" || strings.Trim(host, alphanumerics+"._-") != "" {
		return fmt.Errorf("%s:// must be followed by the name of one bucket, as in %[1]s://bucket/folder; "+
			"AWS_ENDPOINT_URL names a server", scheme)
	}
	return nil
}

func connectS3(ctx context.Context, scheme, name string) (store, error) {
	b, err := bucket.Named(ctx, name)
	return s3Store{b, scheme + "://" + name + "/"}, err
}

// s3Store is the store of one S3 bucket. A folder is the keys that begin with its name and a slash.
type s3Store struct {
	*bucket.Bucket
	root string // its URL, as the user spelled it, with a slash
}

func (r s3Store) key(path string) string { return path[min(len(r.root), len(path)):] }

// prefix is what the keys in a folder begin with.
func (r s3Store) prefix(folder string) string {
	return strings.TrimPrefix(strings.TrimSuffix(folder, "/")+"/", r.root)
}

func (r s3Store) open(ctx context.Context, e Entry) (File, error) {
	return openRemote(ctx, r.Bucket, r.key(e.Path), e), nil
}
