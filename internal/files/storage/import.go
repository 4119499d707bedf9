package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
)

// Import adds a file as it is, at a relative path inside f. Where there are folders it keeps its name, unless that
// is taken. With mayShare the two may be one file, so the caller must be about to remove the original.
func (f *Folder) Import(name string, file Entry, mayShare bool) error {
	if hidden(path.Base(name)) {
		name = path.Join(path.Dir(name), "loaded"+path.Base(name))
	}
	partition, _ := path.Split(name)
	f.partitions = append(f.partitions, partition)
	d, isFolder := f.draft.(folderDraft)
	if !isFolder {
		name = tagged(name, f.tag)
	} else if mayShare && CanMove(file.Path, f.path) && d.link(name, file.Path) {
		return nil
	}
	from, err := Open(f.ctx, file)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := f.draft.create(name)
	if err != nil {
		return err
	}
	defer to.Abort()
	from.Expect(Span{End: file.Size})
	if _, err := io.CopyBuffer(to, io.NewSectionReader(from, 0, file.Size), make([]byte, 1<<20)); err != nil {
		return err
	}
	return to.Commit()
}

// Detach takes the new files of one partition out of f, and returns them as a change to another folder.
func (f *Folder) Detach(partition, location string) (*Folder, error) {
	d, isFolder := f.draft.(folderDraft)
	if !isFolder {
		return nil, fmt.Errorf("the files for %s are on their way to %s, and can't be moved there", location, f.path)
	}
	detached, err := CreateFolder(f.ctx, location, f.merging)
	if err != nil {
		return nil, err
	}
	folder := Within(d.place(), partition)
	files, err := Find(f.ctx, "", folder)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for i := 0; err == nil && i < len(files); i++ {
		err = detached.Import(filepath.Base(files[i].Path), files[i], !IsRemote(folder)) // HDFS links only on commit
	}
	if err = errors.Join(err, f.store.remove(f.ctx, folder)); err != nil {
		detached.Abort()
		return nil, err
	}
	f.partitions = slices.DeleteFunc(f.partitions, func(p string) bool { return p == partition })
	return detached, nil
}
