package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// objectStore is a remote store that has only keys, and can't rename them.
type objectStore interface {
	// doom lists what is at a path now, and returns the function that deletes just that.
	doom(ctx context.Context, path string) (remove func() error, _ error)
}

// hierarchy is any other remote store: one that has real folders, and renames in one step.
type hierarchy interface {
	store
	// makeFolder also makes those above it. That it is there is no error.
	makeFolder(ctx context.Context, path string) error
	removeIfEmpty(ctx context.Context, folder string) bool
	// rename fails with fs.ErrExist if something is at the new path.
	rename(ctx context.Context, from, to string) error
	// placeInTrash returns the path to which a rename puts something in the trash, or "" if there is none.
	placeInTrash(ctx context.Context, path string) (string, error)
	// identity returns a number that no other file or folder of the store has, or 0 if nothing is there.
	identity(ctx context.Context, path string) (uint64, error)
}

// committing is the context of a Change's requests. To stop for an interrupt would leave it half made.
var committing = context.Background()

// hierarchyOf returns the store of a remote location, or nil if that has no real folders.
func hierarchyOf(verb, location string) (hierarchy, error) {
	if !HasFolders(location) {
		return nil, nil
	}
	s, err := storeOf(committing, verb, location)
	if err != nil {
		return nil, err
	}
	return s.(hierarchy), nil
}

// remoteStep is something that a Change has done to a remote store, or will. Either function may be nil.
type remoteStep struct {
	undo   func() error
	finish func() error // runs once the change is committed
}

func (c *Change) renameIn(h hierarchy, from, to string) error {
	if err := h.rename(committing, from, to); err != nil {
		return err
	}
	undo := func() error {
		if err := h.rename(committing, to, from); err != nil {
			return fmt.Errorf("cannot move %s back to %s: %w", to, from, err)
		}
		return nil
	}
	c.remote = append(c.remote, remoteStep{undo: undo})
	return nil
}

func parentOf(location string) string {
	return location[:strings.LastIndexByte(strings.TrimSuffix(location, "/"), '/')+1]
}

func (c *Change) moveRemote(from, to string) error {
	h, err := hierarchyOf("write", to)
	if err != nil {
		return err
	}
	if err = h.makeFolder(committing, parentOf(to)); err == nil {
		err = c.renameIn(h, from, to)
	}
	return describe("write", to, err)
}

func (c *Change) makeRemoteFolder(path string) error {
	h, err := hierarchyOf("write", path)
	if h == nil {
		return err
	}
	if kind, err := h.stat(committing, path); kind != Nothing || err != nil {
		return describe("write", path, err)
	}
	undo := func() error {
		h.removeIfEmpty(committing, path)
		return nil
	}
	c.remote = append(c.remote, remoteStep{undo: undo})
	return describe("write", path, h.makeFolder(committing, path))
}

// removeRemote moves something to the trash, or else deletes it once the change is committed. Either way it spares
// what the change goes on to write there, as when a table is replaced.
func (c *Change) removeRemote(path string, purges bool) error {
	s, err := storeOf(committing, "remove", path)
	if err != nil {
		return err
	}
	if objects, ok := s.(objectStore); ok {
		remove, err := objects.doom(committing, path)
		if err == nil {
			c.remote = append(c.remote, remoteStep{finish: func() error { return describe("remove", path, remove()) }})
		}
		return describe("remove", path, err)
	}
	h := s.(hierarchy)
	if kind, err := h.stat(committing, path); kind == Nothing {
		return describe("remove", path, err)
	}
	if !purges {
		if isTrashed, err := c.trash(h, path); isTrashed || err != nil {
			return err
		}
	}
	aside := parentOf(path) + draftPattern.NewName()
	if err := c.renameIn(h, path, aside); err != nil {
		return describe("remove", path, err)
	}
	finish := func() error { return describe("remove", path, h.remove(committing, aside)) }
	c.remote = append(c.remote, remoteStep{finish: finish})
	return nil
}

func (c *Change) trash(h hierarchy, path string) (isTrashed bool, _ error) {
	place, err := h.placeInTrash(committing, path)
	if place != "" {
		err = c.renameIn(h, path, place)
	}
	if err != nil {
		return false, fmt.Errorf("cannot move %s to the trash: %w; PURGE deletes it for good", path, err)
	}
	return place != "", nil
}

// undoRemote stops at the first failure, since an earlier step may delete what a later one has moved.
func (c *Change) undoRemote() error {
	steps := c.remote
	c.remote = nil
	for _, s := range slices.Backward(steps) {
		if s.undo == nil {
			continue
		}
		if err := s.undo(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Change) finishRemote() (err error) {
	for _, s := range slices.Backward(c.remote) {
		if s.finish != nil {
			err = errors.Join(err, s.finish())
		}
	}
	c.remote = nil
	return err
}

// sameRemoteFolder asks the stores, since a cluster has several names: a name service, and each of its NameNodes.
func sameRemoteFolder(a, b string) bool {
	_, hostA, restA := splitURL(Resolve("", a))
	_, hostB, restB := splitURL(Resolve("", b))
	if !IsRemote(a) || !IsRemote(b) || HasFolders(a) != HasFolders(b) ||
		strings.Trim(restA, "/") != strings.Trim(restB, "/") {
		return false
	}
	if hostA == hostB {
		return true
	}
	var identities [2]uint64
	for i, location := range []string{a, b} {
		h, _ := hierarchyOf("reach", location)
		if h == nil {
			return false
		}
		var err error
		if identities[i], err = h.identity(committing, location); err != nil {
			return true // on which no caller deletes anything
		}
	}
	return identities[0] == identities[1] && identities[0] != 0
}
