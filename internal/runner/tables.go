package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mrq/internal/catalog"
	"mrq/internal/catalog/store"
	"mrq/internal/data/types"
	"mrq/internal/files/storage"
	"mrq/internal/report/suggest"
	"mrq/internal/sql/ast"
)

func (s *Runner) dirs() []string {
	if s.scriptDir == "" {
		return []string{"."}
	}
	return []string{".", s.scriptDir}
}

// absoluteLocation returns what a location stands for just now, in a form that holds from any working folder.
func (s *Runner) absoluteLocation(ctx context.Context, location string) (string, error) {
	location = storage.WithoutFileScheme(location)
	if storage.IsRemote(location) {
		return canonical(location), storage.Check(location)
	}
	// Of a glob, only the folders before the first pattern can be looked for.
	fixed := location
	if i := strings.IndexAny(location, "*?["); i >= 0 {
		fixed = filepath.Dir(location[:i] + "x")
	}
	for _, dir := range s.dirs() {
		if kind, _ := storage.Stat(ctx, storage.Resolve(dir, fixed)); kind != storage.Nothing {
			return filepath.Abs(storage.Resolve(dir, location))
		}
	}
	return filepath.Abs(storage.Resolve("", location))
}

// canonical spells a location that has been found, so that it can be compared with another.
func canonical(location string) string {
	if storage.IsRemote(location) {
		return strings.TrimSuffix(storage.Resolve("", location), "/")
	}
	absolute, err := filepath.Abs(storage.Resolve("", location))
	if err != nil {
		return location
	}
	return absolute
}

// existing returns a table that a statement is to change or show. Unlike a query's, its name never finds a file.
func (s *Runner) existing(ctx context.Context, name ast.Name) (*catalog.Table, error) {
	table, err := s.catalog.Resolve(ctx, name.Text, "")
	if table != nil || err != nil {
		return table, at(name.Pos, err)
	}
	unknown := fmt.Errorf("no table %s is declared%s", name.Text, suggest.Hint(name.Text, s.catalog.Names(ctx)))
	return nil, at(name.Pos, cmp.Or(s.checkUnambiguous(ctx, name.Text), unknown))
}

// exactly is existing for a statement that takes something away, and so must not reach another database's table.
func (s *Runner) exactly(ctx context.Context, name ast.Name) (*catalog.Table, error) {
	table, err := s.existing(ctx, name)
	if err == nil && !s.isNamedExactly(table, name.Text) {
		return nil, ast.Errorf(name.Pos, "database %s has no table %s; to change that of another, write %s",
			s.catalog.Current(), name.Text, table.Name)
	}
	return table, err
}

// isNamedExactly reports whether a name found a table in the stated or current database, and not in another.
func (s *Runner) isNamedExactly(table *catalog.Table, written string) bool {
	return strings.EqualFold(table.Name.Database, s.catalog.Qualify(written).Database)
}

func indexOfColumn(columns []types.Column, name string) int {
	return slices.IndexFunc(columns, func(c types.Column) bool { return strings.EqualFold(c.Name, name) })
}

func indexOfDeclared(columns []store.Column, name string) int {
	return slices.IndexFunc(columns, func(c store.Column) bool { return strings.EqualFold(c.Name, name) })
}

// drop forgets a table. An unqualified name means the current database alone: scripts drop a table before they
// create it, and must not take another database's table of that name.
func (s *Runner) drop(ctx context.Context, statement *ast.Drop) error {
	name := statement.Name
	table, err := s.catalog.Resolve(ctx, name.Text, "")
	switch {
	case err != nil:
		return at(name.Pos, err)
	case table == nil && !statement.IfExists && !s.dropsMissing():
		_, err := s.existing(ctx, name)
		return err
	case table == nil:
		return nil
	case !s.isNamedExactly(table, name.Text):
		if !statement.IfExists {
			s.notify(fmt.Sprintf("database %s has no table %s, and %s is left as it is",
				s.catalog.Current(), name.Text, table.Name))
		}
		return nil
	case table.Keeper.Kind != catalog.Memory && statement.View && table.Kind != store.View:
		if statement.IfExists {
			return nil
		}
		return ast.Errorf(name.Pos, "%s is a table, and not a view; DROP TABLE drops it", name.Text)
	}
	return at(name.Pos, s.catalog.Commit(ctx, []catalog.Claim{table.ExclusiveClaim()},
		func(*storage.Change) error { return s.forget(ctx, table, statement.Purge) }))
}

// forget drops a table in the course of a commit.
func (s *Runner) forget(ctx context.Context, table *catalog.Table, purge bool) error {
	if table.KeepsFiles && (s.speaksHive() || table.Keeper.Kind != catalog.Memory) {
		s.notify(fmt.Sprintf("the files of %s stay in %s, since mrq never deletes a stated LOCATION",
			table.Files.Name, table.Location))
	}
	return table.Keeper.DropTable(ctx, table.Table, purge)
}
