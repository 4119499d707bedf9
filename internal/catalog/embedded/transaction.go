package embedded

import (
	"context"
	"errors"

	"mrq/internal/catalog/store"
	"mrq/internal/files/storage"
)

// Hold implements store.Transactional.
func (s *Store) Hold(ctx context.Context, name store.Name) error { return s.locks.hold(ctx, name) }

// Release implements store.Transactional.
func (s *Store) Release() { s.locks.release() }

// View implements store.Transactional.
func (s *Store) View(ctx context.Context, read func() error) error {
	unlock, err := s.locks.lockCatalog(ctx, shared)
	if err != nil {
		return err
	}
	defer unlock()
	return read()
}

func view[T any](ctx context.Context, s *Store, read func() (T, error)) (result T, _ error) {
	err := s.View(ctx, func() (err error) {
		result, err = read()
		return err
	})
	return result, err
}

// Update implements store.Transactional.
func (s *Store) Update(ctx context.Context, tables []store.Name, change func(*storage.Change) error) (err error) {
	defer s.Release()
	if err := s.locks.seize(ctx, tables); err != nil {
		return err
	}
	unlock, err := s.locks.lockCatalog(ctx, exclusive)
	if err != nil {
		return err
	}
	defer unlock()
	files, undo := storage.NewChange(s.locks.journalPath()), s.records.mark()
	s.files = files
	isDone := false
	defer func() {
		s.files = nil
		if !isDone { // after a panic too
			undo()
			err = errors.Join(err, files.Rollback())
		}
	}()
	if err := change(files); err != nil {
		return err
	}
	isDone = true
	return files.Commit()
}
