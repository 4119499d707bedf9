package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mrq/internal/catalog"
	"mrq/internal/catalog/store"
	"mrq/internal/files/format"
	"mrq/internal/files/partition"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/sql/ast"
)

// target is a table that a statement writes to: a folder with a known storage and columns.
type target struct {
	*catalog.Table
	folder string
	claim  catalog.Claim
	isNew  bool // it is not yet in the catalog
	// isCompleted says that its files have settled what its declaration left open. The commit keeps that, for the
	// table to have its columns even once it has no files.
	isCompleted bool
}

// writable returns the table that an INSERT or LOAD names.
func (s *Runner) writable(ctx context.Context, verb string, name ast.Name) (*catalog.Table, error) {
	table, err := s.catalog.Resolve(ctx, name.Text, "")
	switch {
	case err != nil:
		return nil, err
	case table == nil:
		unknown := fmt.Errorf("no table %s is declared; %s needs a CREATE TABLE, and COPY writes a file", name.Text, verb)
		return nil, cmp.Or(s.checkUnambiguous(ctx, name.Text), unknown)
	case table.Kind == store.View:
		return nil, fmt.Errorf("%s is a view, which takes no %s", name.Text, verb)
	case table.Unusable != nil:
		return nil, table.Check()
	case table.Storage == nil:
		return nil, fmt.Errorf("%s into %s is not supported, since it has no ROW FORMAT or STORED AS; "+
			"declare it with one, or use COPY", verb, name.Text)
	case !s.isNamedExactly(table, name.Text):
		s.notify(fmt.Sprintf("database %s has no table %s, so %s writes to %s",
			s.catalog.Current(), name.Text, verb, table.Name))
	}
	return table, nil
}

// targetOf completes a writable table.
func (s *Runner) targetOf(ctx context.Context, table *catalog.Table) (*target, error) {
	to := &target{Table: table, claim: table.Claim()}
	completed, err := s.completed(ctx, table)
	if err != nil {
		return nil, err
	}
	to.Table, to.isCompleted = completed, completed != table
	folder, kind, err := to.Folder(ctx)
	key, _, isKeyed := partition.Split(filepath.Base(folder))
	switch to.folder = folder; {
	case err != nil:
		return nil, err
	case kind == storage.AFile, kind == storage.Nothing && !to.Files.MayBeEmpty:
		return nil, fmt.Errorf("INSERT needs a table whose LOCATION is a folder, and that of %s is %s",
			to.Files.Name, to.Location)
	case isKeyed && indexOfDeclared(to.PartitionKeys, key) >= 0:
		return nil, fmt.Errorf("the LOCATION of %s is one of its partitions; INSERT needs the folder that holds them",
			to.Files.Name)
	}
	return to, nil
}

// completed returns the table with what its declaration leaves to its files: the columns, and which of them folders
// spell. It returns the same one if that is nothing.
func (s *Runner) completed(ctx context.Context, table *catalog.Table) (*catalog.Table, error) {
	mayHaveKeys := table.PartitionKeys == nil && !table.OwnsFiles() && table.Keeper.Kind != catalog.Metastore
	if table.Files.Columns != nil && !mayHaveKeys {
		return table, nil
	}
	var opened *source.Table
	err := s.catalog.Read(ctx, table, func() (err error) {
		opened, err = format.Open(ctx, table.Files, nil)
		return err
	})
	if err != nil || table.Files.Columns != nil && opened.Options.PartitionBy == nil {
		return table, err
	}
	record := table.Clone()
	if record.Columns == nil {
		record.Columns = declaredColumns(opened.Columns[:opened.Stored()+len(opened.Options.PartitionBy)])
		record.Properties = record.Properties.With(catalog.OwnTypesProperty, "true")
	}
	if record.Format == nil && record.Session.StandIn {
		record.Format, _, _ = catalog.FormatOf(&ast.Storage{Class: source.ParquetSerde})
	}
	if keys := opened.Options.PartitionBy; keys != nil {
		record.Columns, record.PartitionKeys = slices.Clip(record.Columns[:opened.Stored()]), record.Columns[opened.Stored():]
	}
	completed := s.catalog.Derive(ctx, table.Keeper, record)
	return completed, completed.Check()
}

// checkBuckets refuses to add files that other programs would take for buckets.
func (to *target) checkBuckets() error {
	if to.Buckets == nil || to.Buckets.Count <= 0 || to.Keeper.Kind != catalog.Metastore {
		return nil
	}
	return fmt.Errorf("%s is clustered by %s, and Hive would join it by buckets that mrq doesn't write; "+
		"ALTER TABLE ... NOT CLUSTERED lets mrq write it", to.Name, strings.Join(to.Buckets.Keys, ", "))
}

// keepCompletion is the first step of a commit.
func (to *target) keepCompletion(ctx context.Context) error {
	if !to.isCompleted {
		return nil
	}
	return to.Keeper.AlterTable(ctx, to.claim.Seen, to.Table.Table, true)
}

// setAside makes way for a partition that was dropped, and is now added again. Hive would have deleted its files, and
// mrq has only left them because the table's LOCATION was stated; so they move to a hidden folder.
func (to *target) setAside(ctx context.Context, files *storage.Change, name string) error {
	if !to.KeepsFiles {
		return nil
	}
	folder := storage.Within(to.folder, name)
	switch kind, err := storage.Stat(ctx, folder); {
	case kind == storage.Nothing:
		return err
	case !storage.HasFolders(folder):
		return fmt.Errorf("%s still has the files of a partition that was dropped; delete them, or use OVERWRITE",
			folder)
	}
	aside := time.Now().UTC().Format("_dropped/20060102-150405.000000/") + name
	return files.Move(folder, storage.Within(to.folder, aside))
}
