// Package embedded is the catalog that needs no server. It keeps its records in memory, or in the files of a
// warehouse that several processes may share.
//
// A table's partitions are its key=value folders. Only one that differs from its folder has a record: one that is
// somewhere else, has a format of its own, or was dropped while its files stay.
package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"mrq/internal/catalog/store"
	"mrq/internal/files/storage"
)

// Store is a store.Transactional.
type Store struct {
	records records
	locks   *locks          // nil in memory
	root    string          // the warehouse's folder; "" in memory
	files   *storage.Change // of the Update under way
}

// records is where a Store keeps what it knows. Names ignore letter case, and what is not there is nil.
type records interface {
	databases() ([]string, error)
	database(name string) (*store.Database, error)
	tables(database string) ([]store.Entry, error)
	table(name store.Name) (*tableRecord, error)

	// These two delete the record if they are given nil.
	putDatabase(files *storage.Change, name string, database *store.Database) error
	putTable(files *storage.Change, name store.Name, table *tableRecord) error

	// mark returns a function that takes back the changes made from now on, but for those made through files.
	mark() (undo func())
}

type tableRecord struct {
	*store.Table
	Partitions []partitionRecord `json:"partitions,omitempty"` // in order of name
}

// Close implements store.Store.
func (s *Store) Close() error {
	s.Release()
	return nil
}

// Databases implements store.Reader.
func (s *Store) Databases(ctx context.Context) ([]string, error) {
	return view(ctx, s, s.records.databases)
}

// Database implements store.Reader.
func (s *Store) Database(ctx context.Context, name string) (*store.Database, error) {
	return view(ctx, s, func() (*store.Database, error) { return s.records.database(name) })
}

// Tables implements store.Reader.
func (s *Store) Tables(ctx context.Context, database string) ([]store.Entry, error) {
	return view(ctx, s, func() ([]store.Entry, error) { return s.records.tables(database) })
}

// Table implements store.Reader.
func (s *Store) Table(ctx context.Context, name store.Name) (*store.Table, error) {
	record, err := view(ctx, s, func() (*tableRecord, error) { return s.records.table(name) })
	if record == nil {
		return nil, err
	}
	return record.Table, nil
}

// existing returns the record of a table that the caller has seen.
func (s *Store) existing(ctx context.Context, name store.Name) (*tableRecord, error) {
	record, err := view(ctx, s, func() (*tableRecord, error) { return s.records.table(name) })
	if record == nil && err == nil {
		err = fmt.Errorf("table %s has been dropped", name)
	}
	return record, err
}

func (s *Store) put(record *tableRecord) error {
	if _, holdsAll := storage.Inside(record.Location, s.root); holdsAll && s.root != "" && record.OwnsFiles() {
		return fmt.Errorf("the folder of %s would be %s, which holds the warehouse; give it another name, or a LOCATION",
			record.Name, record.Location)
	}
	record.Version = strings.ToLower(rand.Text()[:16])
	return s.records.putTable(s.files, record.Name, record)
}

// CreateDatabase implements store.Writer.
func (s *Store) CreateDatabase(ctx context.Context, database *store.Database) error {
	created := *database
	if s.root != "" {
		created.Location = cmp.Or(created.Location, storage.Within(s.root, fileName(database.Name)+".db"))
		if err := s.files.MakeFolders(created.Location); err != nil {
			return err
		}
	}
	return s.AlterDatabase(ctx, &created)
}

// AlterDatabase implements store.Writer.
func (s *Store) AlterDatabase(_ context.Context, database *store.Database) error {
	return s.records.putDatabase(s.files, database.Name, database)
}

// DropDatabase implements store.Writer. Its folder stays if that has files of external tables, or any others.
func (s *Store) DropDatabase(ctx context.Context, name string) error {
	database, err := s.Database(ctx, name)
	if database == nil {
		return err
	}
	if _, isOwn := storage.Inside(s.root, database.Location); isOwn && s.root != "" {
		s.files.RemoveIfEmpty(database.Location)
	}
	return s.records.putDatabase(s.files, name, nil)
}

// DefaultLocation returns the folder of a table that states none.
func DefaultLocation(database *store.Database, table string) string {
	return storage.Within(database.Location, fileName(table))
}

// CreateTable implements store.Writer.
func (s *Store) CreateTable(ctx context.Context, table *store.Table) error {
	record := &tableRecord{Table: table.Clone()}
	if s.root == "" {
		return s.put(record)
	}
	database, err := s.Database(ctx, table.Name.Database)
	if database == nil {
		return cmp.Or(err, fmt.Errorf("database %s has been dropped", table.Name.Database))
	}
	if table.Kind == store.View {
		return s.put(record)
	}
	record.Location = cmp.Or(record.Location, DefaultLocation(database, table.Name.Table))
	if record.Location == DefaultLocation(database, table.Name.Table) {
		if err := s.files.MakeFolders(record.Location); err != nil {
			return err
		}
	}
	return errors.Join(s.put(record), s.locks.prepare(table.Name))
}

// AlterTable implements store.Writer. Every partition has the table's columns, with or without cascade.
func (s *Store) AlterTable(ctx context.Context, old, table *store.Table, _ bool) error {
	record, err := s.existing(ctx, old.Name)
	if err != nil {
		return err
	}
	if table.Location != old.Location || !sameFormat(table.Format, old.Format) {
		if err := s.pinPartitions(ctx, record, table); err != nil {
			return err
		}
	}
	record.Table = table.Clone()
	if table.Name != old.Name {
		err = errors.Join(s.records.putTable(s.files, old.Name, nil), s.moveFolder(ctx, record),
			s.locks.prepare(table.Name))
	}
	return cmp.Or(err, s.put(record))
}

// moveFolder gives a renamed table the folder of its new name, if it owns its files and a rename can reach that.
func (s *Store) moveFolder(ctx context.Context, record *tableRecord) error {
	if s.root == "" || !record.OwnsFiles() {
		return nil
	}
	database, err := s.Database(ctx, record.Name.Database)
	if database == nil {
		return err
	}
	from, to := record.Location, DefaultLocation(database, record.Name.Table)
	if !storage.CanMove(from, to) {
		return fmt.Errorf("a new name would move the table's files from %s to %s, which no rename can do; "+
			"copy it with CREATE TABLE ... LIKE and INSERT", from, to)
	}
	if from == to {
		return nil
	}
	record.Location = to
	for i, partition := range record.Partitions {
		if path, ok := storage.Inside(from, partition.Location); ok {
			record.Partitions[i].Location = storage.Within(to, path)
		}
	}
	if kind, err := storage.Stat(ctx, from); err != nil {
		return err
	} else if kind == storage.Nothing {
		return s.files.MakeFolders(to)
	}
	return s.files.Move(from, to)
}

// DropTable implements store.Writer.
func (s *Store) DropTable(_ context.Context, table *store.Table, purge bool) error {
	if table.OwnsFiles() {
		if err := s.remove(purge, table.Location); err != nil {
			return err
		}
	}
	return s.records.putTable(s.files, table.Name, nil)
}

func (s *Store) remove(purge bool, paths ...string) error {
	if purge {
		return s.files.Purge(paths...)
	}
	return s.files.Remove(paths...)
}

// FilesChanged implements store.Writer.
func (s *Store) FilesChanged(ctx context.Context, table *store.Table) error {
	record, err := s.existing(ctx, table.Name)
	if err != nil {
		return err
	}
	return s.put(record)
}

// fileName spells the name of a database or table so that it is one plain, visible name on any file system.
func fileName(name string) string {
	var spelled strings.Builder
	for i, r := range strings.ToLower(name) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || i > 0 && (r == '_' || r == '-') {
			spelled.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&spelled, "%%%02X", b)
		}
	}
	return spelled.String()
}
