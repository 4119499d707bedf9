// Package storage finds the files of tables and results, reads them at any offset, and writes them whole or not at
// all. A location is a local path, or a URL of one of the file systems that location.go lists.
//
// Files that are always local and hold no table, such as spills, scratch folders, scripts and the prompt's history,
// don't come through here: their packages use os.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"mrq/internal/files/storage/internal/hadoop"
	"mrq/internal/files/storage/internal/remote"
)

// store is the files of one host of a file system. Its methods take whole locations, as the user spelled them.
type store interface {
	// find, open and create do the work of Find, Open and Create, and word their own errors with describe.
	find(ctx context.Context, dir, location string) ([]Entry, error)
	open(ctx context.Context, e Entry) (File, error)
	create(ctx context.Context, path string) (Output, error)
	// stat says what is at a path. That nothing is there is no error.
	stat(ctx context.Context, path string) (Kind, error)
	// children lists what is directly inside a folder, hidden names too.
	children(ctx context.Context, folder string) ([]Child, error)
	// remove deletes a file, or a folder with all that it holds. That nothing is there is no error.
	remove(ctx context.Context, path string) error
	// draft begins a change to a folder, and attempt begins another process's files for such a change.
	draft(ctx context.Context, folder string, merging Merging) (draft, error)
	attempt(ctx context.Context, s Staging) (Attempt, error)
}

// Entry is a file that was found.
type Entry struct {
	Path    string
	Size    int64
	Version string   // changes with the contents, and holds on every host; "" goes unchecked
	Folders []string // those between the folder that was named, or a glob's fixed start, and the file
	Blocks  []Block  // in order, if the store keeps the file in blocks on many hosts
}

// Block is a part of a file, and the hosts that hold it.
type Block = hadoop.Block

// Child is a file or folder directly inside a folder.
type Child struct {
	Name   string
	Folder bool
}

// Find lists, in order of name, the files of a file, folder or glob that is looked for in dir.
// If there is no such thing, the error is fs.ErrNotExist; an empty folder is no error.
func Find(ctx context.Context, dir, location string) ([]Entry, error) {
	s, err := storeOf(ctx, "read", location)
	if err != nil {
		return nil, err
	}
	return s.find(ctx, dir, location)
}

// Subfolders lists the names of the folders, but for hidden ones, at a relative path inside root.
func Subfolders(ctx context.Context, root, path string) (names []string, _ error) {
	s, err := storeOf(ctx, "read", root)
	if err != nil {
		return nil, err
	}
	folder := Within(root, path)
	children, err := s.children(ctx, folder)
	for _, child := range children {
		if child.Folder && !hidden(child.Name) {
			names = append(names, child.Name)
		}
	}
	return names, describe("read", folder, err)
}

// Kind is what a path holds.
type Kind uint8

// The kinds.
const (
	Nothing Kind = iota // that writing would replace; it may be a device or a pipe
	AFile
	AFolder
)

// Stat says what is at path.
func Stat(ctx context.Context, path string) (Kind, error) {
	s, err := storeOf(ctx, "reach", path)
	if err != nil {
		return Nothing, err
	}
	kind, err := s.stat(ctx, path)
	return kind, describe("reach", path, err)
}

// MakeFolder makes a folder and those above it, where the file system has folders. That it is there is no error.
func MakeFolder(ctx context.Context, path string) error {
	if !IsRemote(path) {
		return os.MkdirAll(Resolve("", path), 0o777)
	}
	h, err := hierarchyOf("write", path)
	if h == nil {
		return err
	}
	return describe("write", path, h.makeFolder(ctx, path))
}

// Search returns the path that a location has in the first of dirs in which something is at it, and what that is.
// If there is none, the path is that in the first of them.
func Search(ctx context.Context, dirs []string, location string) (path string, kind Kind, err error) {
	if len(dirs) == 0 || IsRemote(location) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		path = Resolve(dir, location)
		if kind, err = Stat(ctx, path); kind != Nothing || err != nil {
			return path, kind, err
		}
	}
	return Resolve(dirs[0], location), Nothing, nil
}

// Span is the bytes [Start, End) of a file.
type Span = remote.Span

// File is an open file. Reads may be concurrent, and any error but io.EOF is a *ReadError.
type File interface {
	io.ReaderAt
	io.Closer
	// Expect says which spans will be read next, each from its start to its end, so that a distant
	// store can fetch ahead. It replaces what was expected before. Any other read still works.
	Expect(spans ...Span)
}

// Open opens a file that Find returned, for reads that end with ctx. Whatever they return is of the
// version that was found. If the file is gone the error is fs.ErrNotExist, and if it has changed
// ErrChanged; in a remote store it is the first read that says so.
func Open(ctx context.Context, e Entry) (File, error) {
	s, err := storeOf(ctx, "read", e.Path)
	if err != nil {
		return nil, &ReadError{err}
	}
	return s.open(ctx, e)
}

// prefetcher is a File that can fetch a span for whoever opens the file next. It holds nothing that needs closing.
type prefetcher interface{ Prefetch(Span) }

// Prefetch starts to fetch a short span that will soon be read, if the file is remote and its store can.
func Prefetch(ctx context.Context, e Entry, span Span) {
	if !IsRemote(e.Path) {
		return
	}
	file, err := Open(ctx, e)
	if err != nil {
		return // the read will report it
	}
	if ahead, ok := file.(prefetcher); ok {
		ahead.Prefetch(span)
		return
	}
	_ = file.Close() // nothing was read
}

// ErrChanged is the error of reading a file that is no longer as it was found.
var ErrChanged = remote.ErrChanged

// ReadError is a failure to get a file's bytes, as against a fault in them. It names the file, so
// readers pass it on as it is.
type ReadError struct{ error }

func (e *ReadError) Unwrap() error { return e.error }

// IsReadError reports whether err is, or wraps, a *ReadError.
func IsReadError(err error) bool {
	_, ok := errors.AsType[*ReadError](err)
	return ok
}

// readError words the failure to read a file that was found.
func readError(path string, err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return err
	case errors.Is(err, fs.ErrNotExist):
		err = vanished{}
	}
	return &ReadError{describe("read", path, err)}
}

type vanished struct{}

func (vanished) Error() string { return "it was there when the query began, but is not now" }
func (vanished) Unwrap() error { return fs.ErrNotExist }

// Output is a file being written. It appears whole on Commit, or not at all.
type Output interface {
	io.Writer
	// Mark returns a function that takes back what is written after this call. That fails for a
	// device or pipe that has had anything since.
	Mark() (undo func() error)
	Commit() error
	// Abort discards what was written. After Commit it does nothing, so it can be deferred.
	Abort()
}

// Create begins a file that will replace any at path. Writes to a remote one end with ctx.
func Create(ctx context.Context, path string) (Output, error) {
	s, err := storeOf(ctx, "write", path)
	if err != nil {
		return nil, err
	}
	return s.create(ctx, path)
}

// describe words any error for the user's own spelling of the path.
func describe(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, err)
}
