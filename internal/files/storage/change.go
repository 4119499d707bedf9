package storage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Change is the changes that one statement makes to files and folders. Each shows as soon as it is made. Locally each
// is a rename, so Rollback can take them all back; and if the Change has a journal, so can Recover, after a crash.
//
// On HDFS each is a rename too, but none is in the journal. S3 has no rename: its folders are published at once and for
// good, and removed only on Commit.
type Change struct {
	journal *journal // nil for none
	steps   []step
	remote  []remoteStep
	emptied []string // see RemoveIfEmpty
}

// NewChange begins a change. Its journal is kept in a folder at that path, or nowhere if that is "". The caller must
// keep other processes from using the journal until the change has ended.
func NewChange(journalPath string) *Change {
	if journalPath == "" {
		return &Change{}
	}
	return &Change{journal: &journal{path: journalPath}}
}

// Publish is Folder.Commit, as a part of the change.
func (c *Change) Publish(f *Folder, named ...Partition) error {
	d, isFolder := f.draft.(folderDraft)
	if !isFolder {
		return f.Commit(named...)
	}
	defer f.Abort()
	changes, err := f.checkedChanges(named)
	if err != nil {
		return err
	}
	return d.publishIn(c, changes)
}

// Remove deletes files and folders, by way of the trash where there is one. It passes over those that are not there.
func (c *Change) Remove(paths ...string) error { return c.remove(paths, false) }

// Purge is Remove with no trash.
func (c *Change) Purge(paths ...string) error { return c.remove(paths, true) }

func (c *Change) remove(paths []string, purges bool) error {
	var s step
	for _, path := range paths {
		if IsRemote(path) {
			if err := c.removeRemote(path, purges); err != nil {
				return err
			}
		} else if err := s.discard(path); err != nil {
			return describe("remove", path, err)
		}
	}
	return c.take(s)
}

// RemoveIfEmpty deletes a folder if it is empty once the change has been committed.
func (c *Change) RemoveIfEmpty(path string) { c.emptied = append(c.emptied, path) }

// Move renames a file or folder, to a path that CanMove allows. Nothing may be at the new path.
func (c *Change) Move(from, to string) error {
	if IsRemote(to) {
		return c.moveRemote(from, to)
	}
	var s step
	if err := s.move(from, to); err != nil {
		return describe("write", to, err)
	}
	return c.take(s)
}

// MakeFolders makes the folders that are not there. On S3 a folder exists only by having files.
func (c *Change) MakeFolders(paths ...string) error {
	var drafts, moves step
	for _, path := range paths {
		if IsRemote(path) {
			if err := c.makeRemoteFolder(path); err != nil {
				return err
			}
			continue
		}
		if _, err := os.Stat(path); err == nil {
			continue
		}
		draft, err := drafts.temporaryBeside(path)
		if err != nil {
			return describe("write", path, err)
		}
		moves.Moves = append(moves.Moves, rename{draft, path})
	}
	if err := c.take(drafts); err != nil {
		return err
	}
	for _, move := range moves.Moves {
		if err := os.MkdirAll(move.From, 0o777); err != nil {
			return describe("write", move.To, err)
		}
	}
	return c.take(moves)
}

// WriteFile replaces or makes a small local file.
func (c *Change) WriteFile(path string, contents []byte) error {
	var drafts, moves step
	draft, err := drafts.temporaryBeside(path)
	if err == nil {
		err = c.take(drafts)
	}
	if err == nil {
		err = writeDurably(draft, contents)
	}
	if err == nil {
		err = errors.Join(moves.discard(path), moves.replace(draft, path))
	}
	if err != nil {
		return describe("write", path, err)
	}
	return c.take(moves)
}

// take records a step, and then makes its renames.
func (c *Change) take(s step) error {
	if s.Moves == nil && s.Temporary == nil {
		return nil
	}
	if err := s.makeAbsolute(); err != nil {
		return err
	}
	if err := c.journal.record(len(c.steps), s); err != nil {
		return err
	}
	c.steps = append(c.steps, s)
	for _, move := range s.Moves {
		if err := move.apply(); err != nil {
			return describe("write", move.To, err)
		}
	}
	return nil
}

// Commit keeps the changes, and deletes what they replaced.
func (c *Change) Commit() error {
	if err := c.journal.commit(c.steps); err != nil {
		return errors.Join(err, c.Rollback())
	}
	for _, s := range c.steps {
		s.cleanUp()
	}
	c.steps = nil
	err := c.finishRemote()
	for _, path := range c.emptied {
		removeIfEmpty(path)
	}
	return errors.Join(err, c.journal.remove())
}

func removeIfEmpty(path string) {
	if IsRemote(path) {
		if h, _ := hierarchyOf("remove", path); h != nil {
			h.removeIfEmpty(committing, path)
		}
	} else if info, err := os.Lstat(path); err == nil && info.IsDir() {
		_ = os.Remove(path) // which fails unless it is empty
	}
}

// Rollback takes the changes back. If that fails, the journal keeps what is still to be undone.
func (c *Change) Rollback() error { return errors.Join(c.undoRemote(), c.undoLocal()) }

func (c *Change) undoLocal() error {
	for number, s := range slices.Backward(c.steps) {
		if err := s.undo(); err != nil {
			return err
		}
		if err := c.journal.forget(number); err != nil {
			return err
		}
		c.steps = c.steps[:number]
	}
	return c.journal.remove()
}

// step is renames that are recorded together. The From of each exists when the step is recorded, and no two have the
// same one. So a rename has been made exactly if its From is gone, once those after it have been undone.
type step struct {
	Moves []rename `json:"moves,omitempty"`
	// Temporary lists the paths to delete when the change ends, either way.
	Temporary []string `json:"temporary,omitempty"`
}

type rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (r rename) apply() error {
	if err := os.MkdirAll(filepath.Dir(r.To), 0o777); err != nil {
		return err
	}
	beforeEffect()
	return os.Rename(r.From, r.To)
}

// temporaryBeside returns a hidden path from which a rename reaches path. No sweep takes such a name.
func (s *step) temporaryBeside(path string) (string, error) {
	temporary := draftName(filepath.Clean(path)) + ".held"
	s.Temporary = append(s.Temporary, temporary)
	return temporary, os.MkdirAll(filepath.Dir(temporary), 0o777)
}

func (s *step) discard(path string) error {
	if !exists(path) {
		return nil
	}
	aside, err := s.temporaryBeside(path)
	s.Moves = append(s.Moves, rename{path, aside})
	return err
}

func (s *step) move(from, to string) error {
	if exists(to) {
		return fs.ErrExist
	}
	return s.replace(from, to)
}

// replace is move to a path that is free, or that the step has already discarded.
func (s *step) replace(from, to string) error {
	if !exists(from) {
		return fs.ErrNotExist
	}
	s.Moves = append(s.Moves, rename{from, to})
	return nil
}

// makeAbsolute lets a process with another working folder undo the step.
func (s *step) makeAbsolute() (err error) {
	absolute := func(path *string) {
		if err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	for i := range s.Moves {
		absolute(&s.Moves[i].From)
		absolute(&s.Moves[i].To)
	}
	for i := range s.Temporary {
		absolute(&s.Temporary[i])
	}
	return err
}

// undo may be run again after a crash at any point of it.
func (s *step) undo() error {
	for _, move := range slices.Backward(s.Moves) {
		if exists(move.From) || !exists(move.To) {
			continue
		}
		if err := (rename{move.To, move.From}).apply(); err != nil {
			return describe("restore", move.From, err)
		}
	}
	s.cleanUp()
	return nil
}

// cleanUp passes over what it can't delete, which is hidden and so does no harm.
func (s *step) cleanUp() {
	for _, path := range s.Temporary {
		beforeEffect()
		_ = os.RemoveAll(path)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
