package storage

import (
	"context"
	"path"

	"mrq/internal/files/storage/internal/bucket"
)

// Staging is plain data with which other processes write files for a Folder. None of those shows
// unless the Folder adopts it, so an attempt that fails, or is made twice, does no harm.
type Staging struct {
	Folder string
	Tag    string // is in the name of every file
	Place  string // the hidden folder that holds the files, if the store has folders
}

// Staged is a whole file that waits to be adopted.
type Staged struct {
	Name   string
	Hidden string         // its name in the staging's place
	Upload bucket.Receipt // or else its upload, which lacks only to be completed
}

// Stage opens f to other processes. What they leave unadopted goes when f is committed or aborted.
func (f *Folder) Stage() (Staging, error) {
	f.tag = newTag()
	place, err := f.draft.stage(f.tag)
	return Staging{Folder: f.path, Tag: f.tag, Place: place}, describe("write", f.path, err)
}

// Adopt makes staged files part of the change.
func (f *Folder) Adopt(files []Staged) error {
	for _, file := range files {
		partition, _ := path.Split(file.Name)
		f.partitions = append(f.partitions, partition)
		if err := f.draft.adopt(file); err != nil {
			return describe("write", Within(f.path, file.Name), err)
		}
	}
	return nil
}

// Attempt is one process's files for a Staging. It must be finished or aborted.
type Attempt interface {
	// Create is like that of a Folder. Each file must be committed before the attempt is finished.
	Create(name string) (Output, error)
	// Finish returns the files, which are then the Folder's to adopt or discard.
	Finish() ([]Staged, error)
	// Abort discards what has not been handed over, so it can be deferred.
	Abort()
}

// Begin starts an attempt.
func (s Staging) Begin(ctx context.Context) (Attempt, error) {
	store, err := storeOf(ctx, "write", s.Folder)
	if err != nil {
		return nil, err
	}
	return store.attempt(ctx, s)
}
