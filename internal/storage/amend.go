package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Merging says what becomes of the files that are already where new ones go.
type Merging uint8

// The ways to merge.
const (
	AddFiles      Merging = iota // they stay
	ReplaceFiles                 // they are a table's, and go
	ReplaceOutput                // they go, if their names show that a job wrote them
)

// Amendment is a change to a table's folder, written as a draft of the partitions that it touches.
// Nothing changes until Commit. Other partitions are never touched, so others may be writing those.
type Amendment struct {
	*Folder
	merging Merging
}

// AmendFolder begins a change to the folder at path, which need not exist.
func AmendFolder(path string, merging Merging) (*Amendment, error) {
	if err := checkLocal(path); err != nil {
		return nil, err
	}
	target, err := followLinks(filepath.Clean(Resolve("", path)))
	if err == nil {
		target, err = filepath.Abs(target)
	}
	if err != nil {
		return nil, describe("write", path, err)
	}
	a := &Amendment{&Folder{path: path, target: target, draft: draftName(target)}, merging}
	if merging == ReplaceOutput {
		if err := a.checkReplaceable("."); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(a.draft, 0o777); err != nil {
		return nil, describe("write", path, err)
	}
	return a, nil
}

var outputName = regexp.MustCompile(`^(part-|\d{6}_\d|_|\..*\.crc$|\.DS_Store$)`)

func (a *Amendment) checkReplaceable(partition string) error {
	target, shown := filepath.Join(a.target, partition), filepath.Join(a.path, partition)
	if here, err := os.Stat("."); err == nil {
		if there, err := os.Stat(target); err == nil && os.SameFile(here, there) {
			return fmt.Errorf("cannot overwrite %s: it is the working folder", shown)
		}
	}
	old, err := os.ReadDir(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return describe("write", shown, err)
	}
	for _, entry := range old {
		name := entry.Name()
		if entry.IsDir() && name != "_temporary" && !strings.HasPrefix(name, ".hive-staging") ||
			!entry.IsDir() && a.merging == ReplaceOutput && !outputName.MatchString(name) {
			return fmt.Errorf("cannot overwrite %s: it holds %s, which no job wrote; move that, or name another folder", shown, name)
		}
	}
	return nil
}

// Commit puts in place each partition of the draft, which are so many folders deep. The one that is
// named, unless that is "", counts even if it got no file. Each is replaced in one step.
func (a *Amendment) Commit(depth int, named string) error {
	defer a.Abort()
	if err := os.MkdirAll(filepath.Join(a.draft, named), 0o777); err != nil {
		return describe("write", a.path, err)
	}
	partitions := []string{"."}
	if depth > 0 {
		partitions, _ = fs.Glob(os.DirFS(a.draft), "*"+strings.Repeat("/*", depth-1))
	}
	for _, partition := range partitions {
		if a.merging == AddFiles {
			break
		}
		if err := a.checkReplaceable(partition); err != nil {
			return err
		}
	}
	for _, partition := range partitions {
		if err := a.commit(partition); err != nil {
			return describe("write", filepath.Join(a.path, partition), err)
		}
	}
	return nil
}

func (a *Amendment) commit(partition string) error {
	f := &Folder{target: filepath.Join(a.target, partition), draft: filepath.Join(a.draft, partition)}
	if err := os.MkdirAll(filepath.Dir(f.target), 0o777); err != nil {
		return err
	}
	if _, err := os.Stat(f.target); err != nil || a.merging != AddFiles {
		defer f.Abort()
		return f.publish()
	}
	files, err := os.ReadDir(f.draft)
	for i := 0; err == nil && i < len(files); i++ {
		err = os.Rename(filepath.Join(f.draft, files[i].Name()), filepath.Join(f.target, files[i].Name()))
	}
	return err
}
