package session

import (
	"context"
	"os"
	"slices"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/format"
	"mrq/internal/source"
	"mrq/internal/suggest"
	"mrq/internal/types"
)

// declared is a table of CREATE. Its files are looked at afresh by each query.
type declared struct {
	source.Definition
	view   *ast.CreateAs // nil unless it is one
	owned  bool          // the session made its files
	layout *layout       // nil unless Hive's DDL declared it
}

func (s *Session) dirs() []string {
	if s.scriptDir == "" {
		return []string{"."}
	}
	return []string{".", s.scriptDir}
}

func (s *Session) declaredNames() (names []string) {
	for _, table := range s.tables {
		names = append(names, table.Name)
	}
	slices.Sort(names)
	return names
}

// nameIsFree reports whether a CREATE should go ahead.
func (s *Session) nameIsFree(c ast.Creation) (bool, error) {
	_, exists := s.tables[strings.ToLower(c.Name.Text)]
	if !exists || c.OrReplace || c.IfNotExists {
		return !exists || c.OrReplace, nil
	}
	return false, ast.Errorf(c.Name.Pos, "table %s already exists; use CREATE OR REPLACE, or DROP it first", c.Name.Text)
}

func (s *Session) create(ctx context.Context, statement *ast.CreateTable) error {
	name := statement.Name
	if free, err := s.nameIsFree(statement.Creation); !free {
		return err
	}
	def := source.Definition{Name: name.Text, Location: statement.Location, Dirs: s.dirs(), Options: ast.OfFiles(statement.Options)}
	for _, column := range slices.Concat(statement.Columns, statement.PartitionedBy) {
		if slices.ContainsFunc(def.Columns, func(c types.Column) bool { return strings.EqualFold(c.Name, column.Name.Text) }) {
			return ast.Errorf(column.Name.Pos, "column %s is declared twice", column.Name.Text)
		}
		def.Columns = append(def.Columns, types.Column{Name: column.Name.Text, Type: column.Type})
	}
	table := declared{Definition: def}
	if err := s.declareAsHive(statement, &table); err != nil {
		return at(name.Pos, err)
	}
	// A wrong path or option is reported here, where it was written. Notices wait for a query.
	if _, err := format.Open(ctx, table.Definition, func(string) {}); err != nil {
		return at(name.Pos, err)
	}
	err := s.forget(name.Text)
	s.tables[strings.ToLower(name.Text)] = table
	return err
}

// drop forgets a declaration. It never touches a user's file.
func (s *Session) drop(statement *ast.Drop) error {
	name := statement.Name
	if _, exists := s.tables[strings.ToLower(name.Text)]; !exists && !statement.IfExists {
		return ast.Errorf(name.Pos, "no table %s is declared%s", name.Text, suggest.Hint(name.Text, s.declaredNames()))
	}
	return s.forget(name.Text)
}

// forget drops a name, with the files that the session made for it.
func (s *Session) forget(name string) error {
	table := s.tables[strings.ToLower(name)]
	if delete(s.tables, strings.ToLower(name)); table.owned {
		return os.RemoveAll(table.Location)
	}
	return nil
}
