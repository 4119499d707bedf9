package storage

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"mrq/internal/files/storage/internal/bucket"
	"mrq/internal/files/storage/internal/remote"
)

// look returns the object at path or, if that is a folder, what it holds. Where a key is both, it
// is the object, unless that is empty or the path ends in a slash.
func (r s3Store) look(ctx context.Context, path string, reach bucket.Reach) (Kind, []bucket.Object, error) {
	key, prefix := r.key(path), r.prefix(path)
	object, headErr := bucket.Object{}, fs.ErrNotExist
	if key != prefix {
		object, headErr = r.Head(ctx, key)
	}
	switch {
	case object.Size > 0:
		return AFile, []bucket.Object{object}, nil
	case headErr != nil && !errors.Is(headErr, fs.ErrNotExist) && !errors.Is(headErr, bucket.ErrDenied):
		return Nothing, nil, headErr
	}
	// The answer to a HEAD has no body, so it takes a listing to learn of a missing bucket or a wrong key.
	switch inside, err := r.List(ctx, prefix, reach); {
	case err == nil && (inside != nil || prefix == "" || object.Key == prefix):
		return AFolder, inside, nil
	case headErr == nil && object.Key == key && (err == nil || errors.Is(err, bucket.ErrDenied)):
		return AFile, []bucket.Object{object}, nil
	default:
		return Nothing, nil, err
	}
}

func (r s3Store) stat(ctx context.Context, path string) (Kind, error) {
	kind, _, err := r.look(ctx, path, bucket.FirstOnly)
	return kind, err
}

// markerSuffix ends the name of the empty object by which older Hadoop tools stand for a folder.
const markerSuffix = "_$folder$"

// withoutMarkers leaves out of a listing the empty objects that only stand for folders. Keys that end in a slash stay.
func withoutMarkers(objects []bucket.Object) (kept []bucket.Object) {
	for _, o := range objects {
		if o.Size == 0 {
			i, _ := slices.BinarySearchFunc(objects, o.Key+"/", func(o bucket.Object, key string) int {
				return strings.Compare(o.Key, key)
			})
			hasChildren := i < len(objects) && strings.HasPrefix(objects[i].Key, o.Key+"/")
			if hasChildren || strings.HasSuffix(o.Key, markerSuffix) {
				continue
			}
		}
		kept = append(kept, o)
	}
	return kept
}

func (r s3Store) children(ctx context.Context, folder string) (children []Child, _ error) {
	prefix := r.prefix(folder)
	objects, err := r.List(ctx, prefix, bucket.OneLevel)
	for _, o := range withoutMarkers(objects) {
		if name, isFolder := strings.CutSuffix(o.Key[len(prefix):], "/"); o.Key != prefix {
			children = append(children, Child{Name: name, Folder: isFolder})
		}
	}
	return children, err
}

// entries returns the files among objects, all of which begin with prefix, that a glob has below that.
func (r s3Store) entries(objects []bucket.Object, prefix string, patterns []string) (found []Entry) {
	for _, o := range withoutMarkers(objects) {
		names := strings.Split(o.Key[len(prefix):], "/")
		if last := len(names) - 1; names[last] != "" && matchesPath(patterns, names) {
			found = append(found, Entry{Path: r.root + o.Key, Size: o.Size, Version: o.ETag, Folders: names[:last]})
		}
	}
	return found
}

func (r s3Store) find(ctx context.Context, _, location string) ([]Entry, error) {
	// As with local files, a name that looks like a glob is first taken as it stands.
	kind, objects, err := r.look(ctx, location, bucket.AllLevels)
	switch {
	case kind == AFile:
		return []Entry{{Path: location, Size: objects[0].Size, Version: objects[0].ETag}}, nil
	case kind == AFolder:
		found := r.entries(objects, r.prefix(location), nil)
		slices.SortStableFunc(found, byLevel)
		return found, nil
	case err != nil:
		return nil, describe("read", location, err)
	case !isPattern(location):
		return nil, describe("read", location, fs.ErrNotExist)
	}
	parts := strings.Split(r.key(location), "/")
	fixed := slices.IndexFunc(parts, isPattern)
	prefix, patterns := strings.Join(append(parts[:fixed:fixed], ""), "/"), parts[fixed:]
	if err := checkPatterns(patterns); err != nil {
		return nil, err
	}
	if objects, err = r.candidates(ctx, prefix, patterns); err != nil {
		return nil, describe("read", location, err)
	}
	return inOrder(r.entries(objects, prefix, patterns))
}

// candidates returns, in order, a superset of what a glob has below prefix. It goes down a level at
// a time, into the folders that match, until the glob ends or has a **.
func (r s3Store) candidates(ctx context.Context, prefix string, patterns []string) (objects []bucket.Object, _ error) {
	folders := []string{prefix}
	for level := 0; len(folders) > 0; level++ {
		pattern := "**"
		if level < len(patterns) {
			pattern = patterns[level]
		}
		literal, reach := pattern[:strings.IndexAny(pattern+"*", `*?[\`)], bucket.OneLevel
		switch {
		case pattern == "":
			continue
		case pattern == "**":
			reach = bucket.AllLevels
		case literal == pattern && level < len(patterns)-1:
			for i := range folders {
				folders[i] += literal + "/"
			}
			continue
		}
		var mu sync.Mutex
		var below []string
		err := remote.Each(ctx, folders, func(ctx context.Context, folder string) error {
			listed, err := r.List(ctx, folder+literal, reach)
			mu.Lock()
			defer mu.Unlock()
			for _, o := range listed {
				name, isFolder := strings.CutSuffix(o.Key[len(folder):], "/")
				if isFolder && reach == bucket.OneLevel && matchesName(pattern, name) {
					below = append(below, o.Key)
				}
			}
			objects = append(objects, listed...)
			return err
		})
		if err != nil {
			return nil, err
		}
		folders = below
	}
	slices.SortFunc(objects, func(a, b bucket.Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, nil
}
