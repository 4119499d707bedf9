package session

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
)

// scratchPath returns a new path in a folder that is private to the user, and lasts until Close.
func (s *Session) scratchPath(extension string) (_ string, err error) {
	if s.scratch == "" {
		parent := s.settings.Resources().TempDir
		if err = os.MkdirAll(parent, 0o700); err == nil {
			s.scratch, err = os.MkdirTemp(parent, "mrq-tables-")
		}
		if err != nil {
			return "", errors.Join(errors.New("cannot keep a table in temp_dir"), err)
		}
	}
	s.scratchFiles++
	return filepath.Abs(filepath.Join(s.scratch, strconv.Itoa(s.scratchFiles)+extension))
}

func (s *Session) removeScratch() error {
	if s.scratch == "" {
		return nil
	}
	dir := s.scratch
	s.scratch = ""
	return os.RemoveAll(dir)
}
