package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Folder is a partitioned table being written. It appears whole on Commit, or not at all.
type Folder struct{ path, target, draft string }

// CreateFolder begins a folder that will replace any at path. It refuses to replace one that holds
// anything but key=value folders and Hadoop's own files, since that is no table to be overwritten.
func CreateFolder(path string) (*Folder, error) {
	if err := checkLocal(path); err != nil {
		return nil, err
	}
	target, err := followLinks(filepath.Clean(Resolve("", path)))
	if err != nil {
		return nil, describe("write", path, err)
	}
	old, err := os.ReadDir(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, describe("write", path, err)
	}
	for _, entry := range old {
		name := entry.Name()
		if entry.IsDir() && !strings.Contains(name, "=") && name != "_temporary" ||
			!entry.IsDir() && name[0] != '_' && name != ".DS_Store" && !strings.HasSuffix(name, ".crc") {
			return nil, fmt.Errorf("cannot overwrite %s: it holds %s, so it is not only a partitioned table", path, name)
		}
	}
	f := &Folder{path: path, target: target, draft: draftName(target)}
	if err := os.Mkdir(f.draft, 0o777); err != nil {
		return nil, describe("write", path, err)
	}
	return f, nil
}

// Create begins a file at a relative path inside f.
func (f *Folder) Create(name string) (*Output, error) {
	out, path := &Output{path: filepath.Join(f.path, name)}, filepath.Join(f.draft, name)
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = out.open(path)
	}
	if err != nil {
		out.Abort()
		return nil, describe("write", out.path, err)
	}
	return out, nil
}

// Commit puts the folder in its place.
func (f *Folder) Commit() error {
	defer f.Abort()
	if err := f.publish(); err != nil {
		return describe("write", f.path, err)
	}
	return nil
}

// publish leaves the old folder, if there is one, at f.draft.
func (f *Folder) publish() error {
	old, err := os.Stat(f.target)
	if err != nil {
		return os.Rename(f.draft, f.target)
	}
	if err := os.Chmod(f.draft, old.Mode()); err != nil {
		return err
	}
	if exchange(f.draft, f.target) == nil {
		return nil
	}
	aside := draftName(f.target)
	if err := os.Rename(f.target, aside); err != nil {
		return err
	}
	if err := os.Rename(f.draft, f.target); err != nil {
		return errors.Join(err, os.Rename(aside, f.target))
	}
	f.draft = aside
	return nil
}

// Abort discards what was written. After Commit it does nothing, so it can be deferred.
func (f *Folder) Abort() { _ = os.RemoveAll(f.draft) }
