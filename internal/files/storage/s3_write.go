package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"syscall"

	"mrq/internal/files/storage/internal/bucket"
	"mrq/internal/files/storage/internal/remote"
)

// s3Output is what every Output on S3 shares.
type s3Output struct {
	upload *bucket.Upload
	path   string
}

func (o s3Output) Write(p []byte) (int, error) {
	n, err := o.upload.Write(p)
	return n, describe("write", o.path, err)
}

func (o s3Output) Mark() (undo func() error) { return o.upload.Mark() }

// loneOutput is a file that appears by itself.
type loneOutput struct {
	s3Output
	store  s3Store
	ctx    context.Context
	batch  *bucket.Batch
	pieces Place // see Assembler
}

func (r s3Store) create(ctx context.Context, path string) (Output, error) {
	kind, err := r.stat(ctx, path)
	if kind == AFolder || r.key(path) == r.prefix(path) {
		err = syscall.EISDIR
	}
	if err != nil && !errors.Is(err, bucket.ErrDenied) { // some may write who may not look
		return nil, describe("write", path, err)
	}
	batch := r.NewBatch(ctx)
	o := &loneOutput{s3Output: s3Output{batch.Add(r.key(path)), path}, store: r, ctx: ctx, batch: batch}
	if err := o.upload.Begin(); err != nil {
		o.Abort()
		return nil, describe("write", path, err)
	}
	return o, nil
}

func (o *loneOutput) Commit() error {
	defer o.Abort()
	err := cmp.Or(o.upload.Flush(), o.batch.Wait())
	if err == nil {
		err = o.upload.Complete(o.ctx)
	}
	return describe("write", o.path, err)
}

func (o *loneOutput) Abort() {
	o.removePieces()
	o.batch.Abort()
}

func (r s3Store) remove(ctx context.Context, path string) error {
	remove, err := r.doom(ctx, path)
	if err != nil {
		return err
	}
	return remove()
}

func (r s3Store) doom(ctx context.Context, path string) (remove func() error, _ error) {
	_, objects, err := r.look(ctx, path, bucket.AllLevels)
	keys := make([]string, len(objects))
	for i, o := range objects {
		keys[i] = o.Key
	}
	return func() error { return r.Delete(ctx, keys...) }, err
}

// s3Draft holds a folder's new files as uploads that are not yet completed. S3 can't change many
// keys in one step, so the folder has no _SUCCESS from the first change to the last.
type s3Draft struct {
	s3Store
	ctx     context.Context
	folder  string
	merging Merging
	existed bool
	batch   *bucket.Batch
	files   map[string]*bucket.Upload // by key
	joining sync.Mutex                // guards files while several are being written
	success *bucket.Upload
	staged  string // the tag of other processes' uploads; "" if there are none
}

func (r s3Store) draft(ctx context.Context, folder string, merging Merging) (draft, error) {
	kind, err := r.stat(ctx, folder)
	if kind == AFile {
		err = syscall.ENOTDIR
	}
	if err != nil {
		return nil, describe("write", folder, err)
	}
	d := &s3Draft{
		s3Store: r, ctx: ctx, folder: folder, merging: merging, existed: kind == AFolder,
		batch: r.NewBatch(ctx), files: map[string]*bucket.Upload{},
	}
	d.success = d.batch.Add(d.prefix(folder) + successName)
	if err := d.success.Begin(); err != nil {
		d.abort()
		return nil, describe("write", folder, err)
	}
	return d, nil
}

// mixes keeps every old file until every new one is there, so that a commit that fails loses nothing.
func (d *s3Draft) mixes() bool { return d.existed || d.merging == AddFiles }

func (d *s3Draft) create(name string) (Output, error) {
	key := d.prefix(d.folder) + name
	return draftOutput{stagedOutput{s3Output{d.batch.Add(key), d.root + key}}, d}, nil
}

// stagedOutput is a file that appears with its folder, and is still being sent while the next is written.
type stagedOutput struct{ s3Output }

func (o stagedOutput) Commit() error { return describe("write", o.path, o.upload.Flush()) }

// Abort leaves the upload to be discarded along with its batch.
func (stagedOutput) Abort() {}

// draftOutput is a stagedOutput of the draft's own process, which joins the draft once it is whole.
type draftOutput struct {
	stagedOutput
	draft *s3Draft
}

func (o draftOutput) Commit() error {
	o.draft.joining.Lock()
	o.draft.files[o.draft.key(o.path)] = o.upload
	o.draft.joining.Unlock()
	return o.stagedOutput.Commit()
}

func (d *s3Draft) stage(tag string) (place string, err error) {
	d.staged = tag
	return "", nil
}

func (d *s3Draft) adopt(file Staged) error {
	key := d.prefix(d.folder) + file.Name
	d.files[key] = d.batch.TakeOver(key, file.Upload)
	return nil
}

func (d *s3Draft) publish(changes []Partition) error {
	if err := d.batch.Wait(); err != nil {
		return describe("write", d.folder, err)
	}
	old, err := d.replaced(changes)
	if err == nil {
		// From here on, to stop for an interrupt would leave more to mend than to finish does.
		err = d.swap(context.WithoutCancel(d.ctx), old)
	}
	return describe("write", d.folder, err)
}

// replaced lists the keys that are to go, but for _SUCCESS and the marker of a folder that stays.
func (d *s3Draft) replaced(changes []Partition) (keys []string, _ error) {
	if d.merging == AddFiles {
		return nil, nil
	}
	var mu sync.Mutex
	root := d.prefix(d.folder)
	stays := map[string]bool{}
	for _, partition := range changes {
		stays[root+partition.Path] = true
	}
	err := remote.Each(d.ctx, touchedPaths(changes), func(ctx context.Context, folder string) error {
		objects, err := d.List(ctx, root+folder, bucket.AllLevels)
		mu.Lock()
		defer mu.Unlock()
		for _, o := range objects {
			if !stays[o.Key] && o.Key != root+successName && d.files[o.Key] == nil {
				keys = append(keys, o.Key)
			}
		}
		return err
	})
	return keys, err
}

func (d *s3Draft) swap(ctx context.Context, old []string) error {
	success := d.prefix(d.folder) + successName
	_, err := d.Head(ctx, success)
	wasComplete := err == nil
	if wasComplete {
		err = d.Delete(ctx, success)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	keys := slices.Sorted(maps.Keys(d.files))
	// A request that was dropped might yet take effect, so those under way are left to end.
	err = remote.Each(ctx, keys, func(_ context.Context, key string) error { return d.files[key].Complete(ctx) })
	if err != nil {
		if d.Delete(ctx, keys...) != nil || wasComplete && d.success.Complete(ctx) != nil {
			return fmt.Errorf("%w; it may have some of the new files, and has no %s", err, successName)
		}
		return err
	}
	if err := d.Delete(ctx, old...); err != nil {
		return fmt.Errorf("%w; it has old files beside the new ones, and no %s", err, successName)
	}
	if err := d.success.Complete(ctx); err != nil {
		return fmt.Errorf("%w; it has the new files, but no %s", err, successName)
	}
	return nil
}

func (d *s3Draft) abort() {
	if d.staged != "" {
		d.batch.TakeStrays(d.prefix(d.folder), d.staged)
		d.staged = ""
	}
	d.batch.Abort()
}

// s3Attempt sends files as uploads, which it leaves to the Folder to complete.
type s3Attempt struct {
	Staging
	prefix  string
	batch   *bucket.Batch
	files   []Staged
	uploads []*bucket.Upload // one for each file
}

func (r s3Store) attempt(ctx context.Context, s Staging) (Attempt, error) {
	return &s3Attempt{Staging: s, prefix: r.prefix(s.Folder), batch: r.NewBatch(ctx)}, nil
}

func (a *s3Attempt) Create(name string) (Output, error) {
	name = tagged(name, a.Tag)
	upload := a.batch.Add(a.prefix + name)
	a.files, a.uploads = append(a.files, Staged{Name: name}), append(a.uploads, upload)
	return stagedOutput{s3Output{upload, Within(a.Folder, name)}}, nil
}

func (a *s3Attempt) Finish() ([]Staged, error) {
	if err := a.batch.Wait(); err != nil {
		return nil, describe("write", a.Folder, err)
	}
	for i, upload := range a.uploads {
		a.files[i].Upload = upload.HandOver()
	}
	return a.files, nil
}

func (a *s3Attempt) Abort() { a.batch.Abort() }
