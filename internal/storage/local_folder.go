package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// localDraft is a hidden folder beside the target, whose partitions are each put in place in one step.
type localDraft struct {
	shown, target, draft string
	staged               string // another such folder, for other processes; "" if there is none
	merging              Merging
}

func (local) draft(_ context.Context, path string, merging Merging) (draft, error) {
	target, err := followLinks(filepath.Clean(Resolve("", path)))
	if err == nil {
		target, err = filepath.Abs(target)
	}
	if err != nil {
		return nil, describe("write", path, err)
	}
	d := &localDraft{shown: path, target: target, draft: draftName(target), merging: merging}
	if merging.whole() {
		if err := d.checkNotWorkingFolder(""); err != nil {
			return nil, err
		}
	}
	if err := os.Mkdir(d.draft, 0o777); err != nil {
		return nil, describe("write", path, err)
	}
	return d, nil
}

func (d *localDraft) checkNotWorkingFolder(partition string) error {
	here, _ := os.Stat(".")
	if there, _ := os.Stat(filepath.Join(d.target, partition)); os.SameFile(here, there) {
		return fmt.Errorf("cannot overwrite %s: it is the working folder", filepath.Join(d.shown, partition))
	}
	return nil
}

func (d *localDraft) mixes() bool { return d.merging == AddFiles }

func (d *localDraft) create(name string) (Output, error) {
	shown, path := filepath.Join(d.shown, name), filepath.Join(d.draft, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, describe("write", shown, err)
	}
	return createLocal(shown, path)
}

func (d *localDraft) stage(string) (place string, err error) {
	d.staged = draftName(d.target)
	return d.staged, os.Mkdir(d.staged, 0o777)
}

func (d *localDraft) adopt(file Staged) error {
	path := filepath.Join(d.draft, file.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.Rename(filepath.Join(d.staged, file.Hidden), path)
}

func (d *localDraft) publish(partitions []string) error {
	for _, partition := range partitions {
		if err := d.checkNotWorkingFolder(partition); err != nil && d.merging != AddFiles {
			return err
		}
	}
	if d.merging == ReplaceTable {
		if err := os.WriteFile(filepath.Join(d.draft, successName), nil, 0o666); err != nil {
			return describe("write", d.shown, err)
		}
	}
	for _, partition := range partitions {
		if err := d.move(filepath.Join(d.draft, partition), filepath.Join(d.target, partition)); err != nil {
			return describe("write", filepath.Join(d.shown, partition), err)
		}
	}
	return nil
}

func (d *localDraft) move(draft, target string) error {
	if err := errors.Join(os.MkdirAll(draft, 0o777), os.MkdirAll(filepath.Dir(target), 0o777)); err != nil {
		return err
	}
	old, err := os.Stat(target)
	if err != nil {
		return os.Rename(draft, target)
	}
	if d.merging != AddFiles {
		return replaceFolder(draft, target, old.Mode())
	}
	files, err := os.ReadDir(draft)
	for i := 0; err == nil && i < len(files); i++ {
		err = os.Rename(filepath.Join(draft, files[i].Name()), filepath.Join(target, files[i].Name()))
	}
	return err
}

// replaceFolder may leave the old folder at draft, to go with the rest of that.
func replaceFolder(draft, target string, mode os.FileMode) error {
	if err := os.Chmod(draft, mode); err != nil || exchange(draft, target) == nil {
		return err
	}
	aside := draftName(target)
	if err := os.Rename(target, aside); err != nil {
		return err
	}
	if err := os.Rename(draft, target); err != nil {
		return errors.Join(err, os.Rename(aside, target))
	}
	_ = os.RemoveAll(aside)
	return nil
}

func (d *localDraft) abort() { _, _ = os.RemoveAll(d.draft), os.RemoveAll(d.staged) }

// localAttempt writes files under random names in the staging's place.
type localAttempt struct {
	Staging
	files []Staged
}

func (local) attempt(_ context.Context, s Staging) (Attempt, error) {
	if _, err := os.Stat(s.Place); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Dir(s.Place), os.ErrNotExist)
	}
	return &localAttempt{Staging: s}, nil
}

func (a *localAttempt) Create(name string) (Output, error) {
	file := Staged{Name: tagged(name, a.Tag), Hidden: strings.ToLower(rand.Text())}
	a.files = append(a.files, file)
	return createLocal(within(a.Folder, file.Name), filepath.Join(a.Place, file.Hidden))
}

func (a *localAttempt) Finish() ([]Staged, error) { return a.files, nil }

// Abort leaves the files to go with their place.
func (*localAttempt) Abort() {}
