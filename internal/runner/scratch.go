package runner

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"mrq/internal/files/scratch"
)

// scratchFolder makes a folder that is private to the user, and lasts until Close.
func (s *Runner) scratchFolder() (_ string, err error) {
	if s.scratch == nil {
		if s.scratch, err = s.newScratch(); err != nil {
			return "", errors.Join(errors.New("cannot keep a table in temp_dir"), err)
		}
	}
	s.scratchFiles++
	path, err := filepath.Abs(filepath.Join(s.scratch.Path(), strconv.Itoa(s.scratchFiles)))
	if err != nil {
		return "", err
	}
	return path, os.Mkdir(path, 0o700)
}

func (s *Runner) newScratch() (*scratch.Folder, error) {
	parent := s.settings.Resources().TempDir
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	return scratch.New(parent, scratch.Pattern{Prefix: "mrq-tables-"}, 0o700)
}

// isScratch reports whether scratchFolder gave a location.
func (s *Runner) isScratch(location string) bool {
	return s.scratch != nil && filepath.Dir(location) == canonical(s.scratch.Path())
}

func (s *Runner) removeScratch() error {
	if s.scratch == nil {
		return nil
	}
	folder := s.scratch
	s.scratch = nil
	return folder.Remove()
}
