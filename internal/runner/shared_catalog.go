package runner

import (
	"errors"
	"path/filepath"
	"sync"

	"mrq/internal/files/scratch"
)

// SharedCatalog has the tables of several runners whose settings name no lasting catalog. It is a private warehouse in
// temp_dir, so that they get the same locks and commits as the processes that share any other. It is removed when
// the last of its holders releases it. The zero SharedCatalog is ready for use, by any number of goroutines.
type SharedCatalog struct {
	mutex   sync.Mutex
	folder  *scratch.Folder // nil until a runner joins
	holders int
}

// Hold keeps the tables until a matching Release.
func (c *SharedCatalog) Hold() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.holders++
}

// Release removes the tables if nothing else holds them.
func (c *SharedCatalog) Release() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.holders--
	if c.holders > 0 || c.folder == nil {
		return nil
	}
	folder := c.folder
	c.folder = nil
	return folder.Remove()
}

// Join has s keep its tables in c, unless its settings name a catalog. The caller holds c until it has closed s.
func (c *SharedCatalog) Join(s *Runner) (err error) {
	if s.settings.WarehouseFolder() != "" || s.settings.Metastore != "" {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.folder == nil {
		if c.folder, err = s.newScratch(); err != nil {
			return errors.Join(errors.New("cannot keep a catalog in temp_dir"), err)
		}
	}
	s.shared, err = filepath.Abs(filepath.Join(c.folder.Path(), "warehouse"))
	return err
}
