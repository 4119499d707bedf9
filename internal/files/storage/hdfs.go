package storage

import (
	"context"
	"errors"
	"path"
	"regexp"
	"strings"
	"syscall"

	"mrq/internal/files/storage/internal/hadoop"
)

var hdfsHost = regexp.MustCompile(`^(([\w.-]+|\[[[:xdigit:]:.]+])(:\d{1,5})?)?$`)

func checkHDFS(_, host, _ string) error {
	if strings.Contains(host, "@") {
		return errors.New("a location can't name a user; set HADOOP_USER_NAME, or run kinit")
	}
	if !hdfsHost.MatchString(host) {
		return errors.New("hdfs:// must be followed by a NameNode, a name service or a slash, " +
			"as in hdfs://host:8020/folder or hdfs:///folder")
	}
	return nil
}

// qualifyHDFS names the default file system, if that is known, and cleans the path as Hadoop does.
func qualifyHDFS(host, rest string) string {
	if host == "" {
		host, _ = hadoop.DefaultHost() // connecting reports the failure
	}
	return "hdfs://" + host + path.Clean("/"+rest)
}

func connectHDFS(_ context.Context, _, host string) (_ store, err error) {
	if host == "" {
		if host, err = hadoop.DefaultHost(); err != nil {
			return nil, err
		}
	}
	cluster, err := hadoop.Named(host)
	return hdfsStore{cluster, "hdfs://" + host}, err
}

// hdfsStore is the store of one HDFS file system.
type hdfsStore struct {
	cluster *hadoop.Cluster
	root    string // its URL, with no slash
}

// hdfsPath returns the absolute path, in its file system, that a location has.
func hdfsPath(location string) string {
	_, _, rest := splitURL(location)
	return path.Clean("/" + rest)
}

func (h hdfsStore) stat(ctx context.Context, location string) (Kind, error) {
	switch status, err := h.cluster.Stat(ctx, hdfsPath(location)); {
	case status == nil:
		return Nothing, err
	case status.IsFolder:
		return AFolder, nil
	}
	return AFile, nil
}

func (h hdfsStore) children(ctx context.Context, folder string) (children []Child, _ error) {
	listing, err := h.cluster.List(ctx, hdfsPath(folder))
	for _, status := range listing {
		if status.Name == "" {
			return nil, syscall.ENOTDIR
		}
		children = append(children, Child{Name: status.Name, Folder: status.IsFolder})
	}
	return children, err
}

func (h hdfsStore) open(ctx context.Context, e Entry) (File, error) {
	return openRemote(ctx, h.cluster, hdfsPath(e.Path), e), nil
}

func (h hdfsStore) remove(ctx context.Context, location string) error {
	return h.cluster.Delete(ctx, hdfsPath(location))
}

func (h hdfsStore) makeFolder(ctx context.Context, location string) error {
	return h.cluster.MakeFolder(ctx, hdfsPath(location))
}

func (h hdfsStore) removeIfEmpty(ctx context.Context, folder string) bool {
	return h.cluster.DeleteIfEmpty(ctx, hdfsPath(folder))
}

func (h hdfsStore) rename(ctx context.Context, from, to string) error {
	return h.cluster.Rename(ctx, hdfsPath(from), hdfsPath(to))
}

func (h hdfsStore) placeInTrash(ctx context.Context, location string) (string, error) {
	place, err := h.cluster.PlaceInTrash(ctx, hdfsPath(location))
	if place == "" {
		return "", err
	}
	return h.root + place, nil
}

func (h hdfsStore) identity(ctx context.Context, location string) (uint64, error) {
	status, err := h.cluster.Stat(ctx, hdfsPath(location))
	if status == nil {
		return 0, err
	}
	return status.ID, nil
}
