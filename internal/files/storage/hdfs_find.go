package storage

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"mrq/internal/files/storage/internal/hadoop"
	"mrq/internal/files/storage/internal/remote"
)

func (h hdfsStore) find(ctx context.Context, _, location string) ([]Entry, error) {
	// As with local files, a name that looks like a glob is first taken as it stands.
	w := hdfsWalk{hdfsStore: h, start: hdfsPath(location)}
	listing, err := h.cluster.Locate(ctx, w.start)
	switch {
	case err == nil:
		err = w.walk(ctx, listing)
		slices.SortFunc(w.found, byLevel)
		return w.found, err
	case !errors.Is(err, fs.ErrNotExist) || !isPattern(w.start):
		return nil, describe("read", location, err)
	}
	parts := strings.Split(w.start, "/")
	fixed := slices.IndexFunc(parts, isPattern)
	w.start, w.patterns = path.Join("/", path.Join(parts[:fixed]...)), parts[fixed:]
	if err := checkPatterns(w.patterns); err != nil {
		return nil, err
	}
	if listing, err = h.cluster.Locate(ctx, w.start); err != nil {
		return nil, describe("read", location, err)
	}
	if err := w.walk(ctx, listing); err != nil {
		return nil, err
	}
	return inOrder(w.found)
}

// hdfsWalk finds the files that a glob has below a folder; with no patterns, all of them.
type hdfsWalk struct {
	hdfsStore
	start    string
	patterns []string

	mu      sync.Mutex
	found   []Entry
	folders [][]string // to list next, by the names that lead to them
}

// walk goes down a level at a time, from the listing of the start.
func (w *hdfsWalk) walk(ctx context.Context, listing []*hadoop.Status) error {
	err := w.take(ctx, nil, listing)
	for err == nil && w.folders != nil {
		level := w.folders
		w.folders = nil
		err = remote.Each(ctx, level, func(ctx context.Context, names []string) error {
			folder := path.Join(w.start, path.Join(names...))
			listing, err := w.cluster.Locate(ctx, folder)
			if errors.Is(err, fs.ErrNotExist) { // It may be being replaced, so its rows can't be left out.
				err = ErrChanged
			}
			if err != nil {
				return describe("read", w.root+folder, err)
			}
			return w.take(ctx, names, listing)
		})
	}
	return err
}

func (w *hdfsWalk) take(ctx context.Context, folders []string, listing []*hadoop.Status) error {
	var found []Entry
	var below [][]string
	for _, status := range listing {
		names := slices.Clip(folders)
		if status.Name != "" { // or else a file itself was listed
			names = append(names, status.Name)
		}
		if status.IsFolder && mayLeadToMatch(w.patterns, names) {
			below = append(below, names)
		}
		if status.IsFolder || !matchesPath(w.patterns, names) {
			continue
		}
		name := path.Join(w.start, path.Join(names...))
		if err := w.cluster.Measure(ctx, name, status); err != nil {
			// Not wrapped: a file that has gone must not pass for a table that isn't there.
			return errors.New(describe("read", w.root+name, err).Error())
		}
		found = append(found, Entry{
			Path: w.root + name, Size: status.Size, Version: status.Version(), Folders: slices.Clip(folders),
			Blocks: status.Blocks,
		})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.found, w.folders = append(w.found, found...), append(w.folders, below...)
	return nil
}
