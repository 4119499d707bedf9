package storage

import (
	"context"
	"errors"
	"path"
	"syscall"

	"mrq/internal/files/storage/internal/hadoop"
)

// hdfsDraft is a hidden folder that holds these:
//
//	new      the new files, as the target will have them
//	staged   the files of other processes
//	old      what a commit has replaced, until that ends
type hdfsDraft struct {
	hdfsStore
	ctx           context.Context
	shown, target string
	merging       Merging
	folder        string
	status        *hadoop.Status    // of folder
	made          map[string]bool   // the folders in it
	links         map[string]string // the files that a commit is to move into it, by their names there
	isEnded       bool
}

func (h hdfsStore) draft(ctx context.Context, location string, merging Merging) (draft, error) {
	d := &hdfsDraft{
		hdfsStore: h, ctx: ctx, shown: location, target: hdfsPath(location), merging: merging,
		made: map[string]bool{}, links: map[string]string{},
	}
	if err := d.settleIn(); err != nil {
		return nil, describe("write", location, err)
	}
	return d, nil
}

// settleIn makes the draft's folder. That is beside the target, which can then be replaced whole or be deleted
// meanwhile. But it is inside if the user may write only there, or if files made there get another group or ACL.
func (d *hdfsDraft) settleIn() error {
	target, err := d.cluster.Stat(d.ctx, d.target)
	switch {
	case err != nil:
		return err
	case target == nil:
		return d.makeIn(path.Dir(d.target))
	case !target.IsFolder:
		return syscall.ENOTDIR
	}
	if err := target.Check(); err != nil {
		return err
	}
	if target.IsPlain() && d.target != "/" && d.makeIn(path.Dir(d.target)) == nil {
		if d.status.IsPlain() && d.status.Group == target.Group {
			return nil
		}
		d.tidy(d.folder)
	}
	return d.makeIn(d.target)
}

func (d *hdfsDraft) makeIn(parent string) (err error) {
	d.folder = path.Join(parent, draftPattern.NewName())
	d.status, err = d.prepare(d.ctx, d.folder)
	if err != nil && (d.status != nil || d.ctx.Err() != nil) {
		d.tidy(d.folder)
	}
	return err
}

// inNew returns the path that a name has among the new files.
func (d *hdfsDraft) inNew(name string) string { return path.Join(d.folder, "new", name) }

func (d *hdfsDraft) makeOnce(folder string) error {
	if d.made[folder] {
		return nil
	}
	err := d.cluster.MakeFolder(d.ctx, folder)
	d.made[folder] = err == nil
	return err
}

func (d *hdfsDraft) mixes() bool { return d.merging == AddFiles }

func (d *hdfsDraft) create(name string) (Output, error) {
	shown := Within(d.shown, name)
	if err := d.makeOnce(path.Dir(d.inNew(name))); err != nil {
		return nil, describe("write", shown, err)
	}
	return d.begin(d.ctx, shown, d.inNew(name))
}

func (d *hdfsDraft) stage(string) (place string, err error) {
	staged := path.Join(d.folder, "staged")
	return d.root + staged, d.makeOnce(staged)
}

func (d *hdfsDraft) adopt(file Staged) error {
	if err := d.makeOnce(path.Dir(d.inNew(file.Name))); err != nil {
		return err
	}
	return d.cluster.Rename(d.ctx, path.Join(d.folder, "staged", file.Hidden), d.inNew(file.Name))
}

// link leaves a file where it is until the commit. One in the target is copied instead: it could come back to its own
// path, from which the caller would then remove it.
func (d *hdfsDraft) link(name, location string) bool {
	name, from := d.inNew(name), hdfsPath(location)
	if _, isInTarget := Inside(d.target, from); isInTarget {
		return false
	}
	d.links[name] = from
	return true
}

func (d *hdfsDraft) place() string { return d.root + d.inNew("") }

// check makes sure that the draft is the one that was begun, and not one that a later file made afresh.
func (d *hdfsDraft) check() error {
	now, err := d.cluster.Stat(d.ctx, d.folder)
	if err == nil && (now == nil || now.ID != d.status.ID) {
		err = errors.New("its draft was deleted while it was being written")
	}
	return err
}

func (d *hdfsDraft) abort() {
	if !d.isEnded {
		d.isEnded = true
		d.tidy(d.folder)
	}
}
