package storage

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"mrq/internal/storage/internal/bucket"
)

// Staging is plain data with which other processes write files for a Folder. None of those shows
// unless the Folder adopts it, so an attempt that fails, or is made twice, does no harm.
type Staging struct {
	Folder string
	Tag    string // is in the name of every file
	Place  string // the hidden folder that holds the files, if they are local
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
			return describe("write", within(f.path, file.Name), err)
		}
	}
	return nil
}

// Attempt is one process's files for a Staging.
type Attempt struct {
	Staging
	files   []Staged
	remote  remote
	batch   *bucket.Batch // nil if the folder is local
	uploads []*bucket.Upload
}

// Begin starts an attempt, which must be finished or aborted.
func (s Staging) Begin(ctx context.Context) (*Attempt, error) {
	a := &Attempt{Staging: s}
	store, err := storeOf(ctx, "write", s.Folder)
	if r, ok := store.(remote); ok && err == nil {
		a.remote, a.batch = r, r.NewBatch(ctx)
	} else if err == nil {
		if _, err = os.Stat(s.Place); err != nil {
			err = fmt.Errorf("%s: %w", filepath.Dir(s.Place), os.ErrNotExist)
		}
	}
	return a, err
}

// Create is like that of a Folder. Each file must be committed before the attempt is finished.
func (a *Attempt) Create(name string) (Output, error) {
	file := Staged{Name: tagged(name, a.Tag), Hidden: strings.ToLower(rand.Text())}
	shown := within(a.Folder, file.Name)
	if a.files = append(a.files, file); a.batch == nil {
		return createLocal(shown, filepath.Join(a.Place, file.Hidden))
	}
	upload := a.batch.Add(a.remote.prefix(a.Folder) + file.Name)
	a.uploads = append(a.uploads, upload)
	return stagedOutput{remoteOutput{upload, shown}}, nil
}

// Finish returns the files, which are then the Folder's to adopt or discard.
func (a *Attempt) Finish() ([]Staged, error) {
	if a.batch != nil {
		if err := a.batch.Wait(); err != nil {
			return nil, describe("write", a.Folder, err)
		}
	}
	for i, upload := range a.uploads {
		a.files[i].Upload = upload.HandOver()
	}
	return a.files, nil
}

// Abort discards what has not been handed over, so it can be deferred.
func (a *Attempt) Abort() {
	if a.batch != nil {
		a.batch.Abort()
	}
}
