package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/catalog"
	"mrq/internal/data/types"
	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/sql/ast"
)

// load puts files into a table as they are. As in Hive, LOCAL copies them, and otherwise they move.
func (s *Runner) load(ctx context.Context, statement *ast.Load) error {
	table, err := s.writable(ctx, "LOAD", statement.Table)
	if err == nil {
		table, err = s.inDeclaredFormat(ctx, table, statement.Table)
	}
	if err != nil {
		return at(statement.Table.Pos, err)
	}
	to, err := s.targetOf(ctx, table)
	if err != nil {
		return at(statement.Table.Pos, err)
	}
	name, err := s.partitionName(ctx, to.Table, statement.Partition, statement.Table.Pos)
	if err != nil {
		return err
	}
	p := newPublication(to, statement.Overwrite)
	table, _, err = p.aimAt(ctx, name, false)
	if err == nil {
		err = to.checkBuckets()
	}
	if err != nil {
		return at(statement.Table.Pos, err)
	}
	entries, err := s.filesToLoad(ctx, statement.Path.Text, table)
	if err != nil {
		return at(statement.Path.Pos, err)
	}
	moves := !statement.Local
	if moves && s.isTransient(to.Keeper) && to.OwnsFiles() {
		s.notify(statement.Path.Text + " is copied and not moved, since the files of " + to.Files.Name +
			" go when mrq exits")
		moves = false
	}
	defer p.abort()
	moved, err := p.draftFrom(ctx, entries, moves)
	if err != nil {
		return at(statement.Path.Pos, err)
	}
	claims := []catalog.Claim{to.claim}
	return s.catalog.Commit(ctx, claims, func(files *storage.Change) error {
		if err := checkUnchanged(ctx, moved); err != nil {
			return err
		}
		if err := p.publish(ctx, files); err != nil {
			return err
		}
		return files.Purge(p.leftBehind(moved)...)
	})
}

// filesToLoad finds the files at a path, and checks that they are in a table's format.
func (s *Runner) filesToLoad(ctx context.Context, written string, table *catalog.Table) ([]storage.Entry, error) {
	location, err := s.absoluteLocation(ctx, written)
	if err != nil {
		return nil, err
	}
	entries, err := storage.Find(ctx, "", location)
	switch kind, _ := storage.Stat(ctx, location); {
	case errors.Is(err, fs.ErrNotExist) || err == nil && entries == nil:
		return nil, fmt.Errorf("there are no files at %s", written)
	case err != nil:
		return nil, err
	case kind == storage.AFolder:
		if i := slices.IndexFunc(entries, func(e storage.Entry) bool { return len(e.Folders) > 0 }); i >= 0 {
			return nil, fmt.Errorf("%s holds the folder %s, and LOAD takes only files; name that, or use a glob",
				written, entries[i].Folders[0])
		}
	}
	files, nulls := table.Files, make([]types.Value, len(table.PartitionKeys))
	for i, key := range table.Keys() {
		nulls[i] = types.NullOf(key.Type)
	}
	files.Partitions = []source.Partition{{Name: table.PartitionName(nulls), Location: location}}
	_, err = format.Open(ctx, files, nil)
	return entries, err
}

// draftFrom begins the draft with some files. If they are to move, it returns them.
func (p *publication) draftFrom(ctx context.Context, entries []storage.Entry, moves bool) ([]storage.Entry, error) {
	if err := p.begin(ctx); err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for i, entry := range entries {
		name := filepath.Base(entry.Path)
		for taken[strings.ToLower(name)] {
			name = strconv.Itoa(i) + "-" + name
		}
		taken[strings.ToLower(name)] = true
		if err := p.draft.Import(p.certain[0]+name, entry, moves); err != nil {
			return nil, err
		}
	}
	if !moves {
		return nil, nil
	}
	return entries, nil
}

// checkUnchanged stops the second of two sessions that move the same files, which would otherwise load them twice.
func checkUnchanged(ctx context.Context, entries []storage.Entry) error {
	for _, entry := range entries {
		now, err := storage.Find(ctx, "", entry.Path)
		if err != nil || len(now) != 1 || now[0].Size != entry.Size {
			return fmt.Errorf("%s changed or went while it was being loaded, so nothing was", entry.Path)
		}
	}
	return nil
}

// leftBehind lists the originals of files that have moved. One that was in the folder that is overwritten has gone
// with that, and its path is now the new file's.
func (p *publication) leftBehind(moved []storage.Entry) (paths []string) {
	folder := storage.Within(p.path, p.certain[0])
	for _, entry := range moved {
		parent := strings.TrimSuffix(entry.Path, filepath.Base(entry.Path))
		if p.merging == storage.AddFiles || !storage.SameFolder(folder, parent) {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}
