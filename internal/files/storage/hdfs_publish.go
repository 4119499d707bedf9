package storage

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"

	"mrq/internal/files/storage/internal/hadoop"
)

func (d *hdfsDraft) publish(changes []Partition) error {
	c := NewChange("")
	if err := d.publishIn(c, changes); err != nil {
		return errors.Join(err, c.Rollback())
	}
	return c.Commit()
}

// publishIn puts the files in place by renames that a Change can take back.
func (d *hdfsDraft) publishIn(c *Change, changes []Partition) error {
	if err := d.check(); err != nil {
		return describe("write", d.shown, err)
	}
	// From here on, to stop for an interrupt would leave more to mend than to finish does.
	d.ctx = context.WithoutCancel(d.ctx)
	// The draft will hold old files, so it may go only if the change is committed, or wholly taken back.
	d.isEnded = true
	end := func() error {
		d.tidy(d.folder)
		return nil
	}
	c.remote = append(c.remote, remoteStep{undo: end, finish: end})
	p := hdfsPublication{d, c}
	if err := p.complete(); err != nil {
		return describe("write", d.shown, err)
	}
	for _, partition := range changes {
		if err := p.publishPartition(partition); err != nil {
			return describe("write", Within(d.shown, partition.Path), err)
		}
	}
	return nil
}

// hdfsPublication is a draft on its way into its target.
type hdfsPublication struct {
	*hdfsDraft
	change *Change
}

func (p hdfsPublication) move(from, to string) error {
	return p.change.renameIn(p.hdfsStore, p.root+from, p.root+to)
}

// complete adds to the draft the files that were not written in it.
func (p hdfsPublication) complete() error {
	for _, name := range slices.Sorted(maps.Keys(p.links)) {
		if err := p.makeOnce(path.Dir(name)); err != nil {
			return err
		}
		if err := p.move(p.links[name], name); err != nil {
			return err
		}
	}
	if p.merging != ReplaceTable {
		return nil
	}
	success, err := p.create(successName)
	if err != nil {
		return err
	}
	return success.Commit()
}

func (p hdfsPublication) publishPartition(partition Partition) error {
	draft, target := p.inNew(partition.Path), path.Join(p.target, partition.Path)
	if err := p.makeOnce(draft); err != nil {
		return err
	}
	if err := p.cluster.MakeFolder(p.ctx, path.Dir(target)); err != nil {
		return err
	}
	for _, superseded := range partition.Supersedes {
		if err := p.retire(path.Join(p.target, superseded)); err != nil {
			return err
		}
		for parent := path.Dir(path.Clean(superseded)); parent != "."; parent = path.Dir(parent) {
			p.change.RemoveIfEmpty(p.root + path.Join(p.target, parent))
		}
	}
	old, err := p.cluster.Stat(p.ctx, target)
	if err != nil {
		return err
	}
	if old == nil {
		if err := p.move(draft, target); !errors.Is(err, fs.ErrExist) { // or else another writer has just made it
			return err
		}
	}
	switch {
	case p.merging == AddFiles:
		return p.addFiles(draft, target)
	case old != nil && p.canSwap(target, old):
		return p.swap(draft, target, old.Mode)
	}
	return p.replaceFiles(draft, target)
}

// canSwap reports whether the draft's folder can take the target's place, with nothing of the target's own lost.
func (p hdfsPublication) canSwap(target string, old *hadoop.Status) bool {
	if _, holdsDraft := Inside(target, p.folder); holdsDraft {
		return false
	}
	if !old.IsPlain() || old.Owner != p.status.Owner || old.Group != p.status.Group {
		return false
	}
	hasQuota, err := p.cluster.HasQuota(p.ctx, target)
	return err == nil && !hasQuota
}

// swap takes two renames, since HDFS can't exchange folders. Between them the target is missing.
func (p hdfsPublication) swap(draft, target string, mode fs.FileMode) error {
	if err := p.cluster.SetMode(p.ctx, draft, mode); err != nil {
		return err
	}
	if err := p.retire(target); err != nil {
		return err
	}
	return p.move(draft, target)
}

// replaceFiles keeps the folder itself, and the drafts that are in it.
func (p hdfsPublication) replaceFiles(draft, target string) error {
	old, err := p.children(p.ctx, p.root+target)
	for i := 0; err == nil && i < len(old); i++ {
		if !isDraftName(old[i].Name) {
			err = p.retire(path.Join(target, old[i].Name))
		}
	}
	if err != nil {
		return err
	}
	return p.addFiles(draft, target)
}

// addFiles moves _SUCCESS last. As in Hive, a file whose name is taken gets _copy_1, _copy_2 and so on.
func (p hdfsPublication) addFiles(draft, target string) error {
	files, err := p.children(p.ctx, p.root+draft)
	if success := slices.Index(files, Child{Name: successName}); success >= 0 {
		files = append(slices.Delete(files, success, success+1), Child{Name: successName})
	}
	for i := 0; err == nil && i < len(files); i++ {
		from := path.Join(draft, files[i].Name)
		err = p.move(from, path.Join(target, files[i].Name))
		for copies := 1; errors.Is(err, fs.ErrExist) && !files[i].Folder; copies++ {
			err = p.move(from, path.Join(target, tagged(files[i].Name, "_copy_"+strconv.Itoa(copies))))
		}
	}
	return err
}

// retire moves something old into the draft, and from there to the trash once the change is committed. As in Hive, it
// is deleted if the trash won't take it.
func (p hdfsPublication) retire(name string) error {
	aside := path.Join(p.folder, "old", name[len(p.target):])
	if name == p.target {
		aside = path.Join(aside, path.Base(name))
	}
	if err := p.makeOnce(path.Dir(aside)); err != nil {
		return err
	}
	if err := p.move(name, aside); err != nil {
		return err
	}
	p.change.remote = append(p.change.remote, remoteStep{finish: func() error {
		if place, _ := p.cluster.PlaceInTrash(p.ctx, name); place != "" {
			_ = p.cluster.Rename(p.ctx, aside, place)
		}
		return nil
	}})
	return nil
}
