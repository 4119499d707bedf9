package storage

import (
	"context"

	"mrq/internal/files/storage/internal/remote"
)

// remoteFile words the errors of a reader.
type remoteFile struct {
	*remote.Reader
	path string
}

// openRemote opens a file that its store knows by name.
func openRemote(ctx context.Context, source remote.Source, name string, e Entry) File {
	file := remote.File{Source: source, Name: name, Size: e.Size, Version: e.Version}
	return remoteFile{remote.Open(ctx, file), e.Path}
}

func (f remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.Reader.ReadAt(p, offset)
	return n, readError(f.path, err)
}
