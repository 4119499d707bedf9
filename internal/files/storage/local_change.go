package storage

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// publishIn is publish itself if the Change has no journal. That leaves each partition whole at every moment, and can't
// be taken back.
func (d *localDraft) publishIn(c *Change, changes []Partition) error {
	if c.journal == nil {
		return d.publish(changes)
	}
	if err := d.check(changes); err != nil || len(changes) == 0 {
		return err
	}
	// The draft first leaves its scratch folder, which another process would sweep away after a crash.
	var holding, moves step
	held, err := holding.temporaryBeside(d.target)
	if err != nil {
		return err
	}
	if err := c.take(holding); err != nil {
		return err
	}
	for _, partition := range changes {
		if err := os.MkdirAll(filepath.Join(d.draft, partition.Path), 0o777); err != nil {
			return err
		}
	}
	if err := (rename{d.draft, held}).apply(); err != nil {
		return err
	}
	for _, partition := range changes {
		if err := d.planPartition(&moves, filepath.Join(held, partition.Path), partition); err != nil {
			return err
		}
	}
	return c.take(moves)
}

func (d *localDraft) planPartition(moves *step, draft string, partition Partition) error {
	target := filepath.Join(d.target, partition.Path)
	old, _ := os.Stat(target)
	for _, path := range partition.Supersedes {
		superseded := filepath.Join(d.target, path)
		if info, _ := os.Stat(superseded); os.SameFile(info, old) { // as where names ignore case
			continue
		}
		if err := moves.discard(superseded); err != nil {
			return err
		}
	}
	if old != nil && d.merging == AddFiles {
		renames, err := additions(draft, target)
		moves.Moves = append(moves.Moves, renames...)
		return err
	}
	if old != nil {
		if err := os.Chmod(draft, old.Mode()); err != nil {
			return err
		}
	}
	if err := moves.discard(target); err != nil {
		return err
	}
	return moves.replace(draft, target)
}

// additions lists the renames that add the files of one folder to another. As in Hive, a file whose name is taken
// there gets _copy_1, _copy_2 and so on before its extension.
func additions(draft, target string) (renames []rename, _ error) {
	files, err := os.ReadDir(draft)
	for _, file := range files {
		name := file.Name()
		isTaken := func() bool {
			return exists(filepath.Join(target, name)) || name != file.Name() && exists(filepath.Join(draft, name))
		}
		for copies := 1; isTaken(); copies++ {
			name = tagged(file.Name(), "_copy_"+strconv.Itoa(copies))
		}
		renames = append(renames, rename{filepath.Join(draft, file.Name()), filepath.Join(target, name)})
	}
	return renames, err
}

func (d *localDraft) place() string { return d.draft }

func (d *localDraft) link(name, path string) bool {
	// Removing a symbolic link leaves its file, and whoever then wrote to that would change the table too.
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	inDraft := filepath.Join(d.draft, name)
	return os.MkdirAll(filepath.Dir(inDraft), 0o777) == nil && os.Link(path, inDraft) == nil
}

func (local) remove(_ context.Context, path string) error { return os.RemoveAll(path) }

// Inside returns the relative path, with slashes, of a location that is in a folder or is that folder.
func Inside(folder, location string) (path string, ok bool) {
	withSlash := func(s string) string { return strings.TrimSuffix(filepath.ToSlash(qualified(s)), "/") + "/" }
	path, ok = strings.CutPrefix(withSlash(location), withSlash(folder))
	return strings.TrimSuffix(path, "/"), ok
}

// SameFolder reports whether two locations are one folder, however they are spelled.
func SameFolder(a, b string) bool {
	if IsRemote(a) || IsRemote(b) {
		return sameRemoteFolder(a, b)
	}
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}
