package session

import (
	"context"
	"errors"
	"fmt"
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
	def := source.Definition{Name: name.Text, Location: statement.Location, Dirs: s.dirs()}
	for _, column := range slices.Concat(statement.Columns, statement.PartitionedBy) {
		if slices.ContainsFunc(def.Columns, func(c types.Column) bool { return strings.EqualFold(c.Name, column.Name.Text) }) {
			return ast.Errorf(column.Name.Pos, "column %s is declared twice", column.Name.Text)
		}
		def.Columns = append(def.Columns, types.Column{Name: column.Name.Text, Type: column.Type})
	}
	for _, option := range statement.Options {
		def.Options = append(def.Options, source.Option{Name: option.Name, Value: option.Value})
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

// catalog finds the tables of one query. It opens each once, however often the query names it.
type catalog struct {
	session *Session
	query   *ast.Query
	opened  []*opened
	said    []string // notices
	glance  bool     // see backstage.Session.Glance
}

// opened is a table of a query, and its definition with whatever reading it has shown.
type opened struct {
	key   string
	def   source.Definition
	table *source.Table // nil if it is to be opened again
}

func (s *Session) newCatalog() *catalog { return &catalog{session: s} }

func (c *catalog) open(ctx context.Context, def source.Definition) (_ *source.Table, err error) {
	if c.glance && !isAtHand(def) {
		return nil, fmt.Errorf("%s is not a local file, so only a statement reads it; DESCRIBE shows its columns", def.Location)
	}
	key := fmt.Sprintf("%q %q %v %q", def.Name, def.Location, def.Bare, def.Options)
	i := slices.IndexFunc(c.opened, func(o *opened) bool { return o.key == key })
	if i < 0 {
		i, c.opened = len(c.opened), append(c.opened, &opened{key: key, def: def})
	}
	entry := c.opened[i]
	if entry.table == nil {
		entry.table, err = format.Open(ctx, entry.def, c.notify)
	}
	return entry.table, err
}

func (c *catalog) Table(ctx context.Context, name string) (*source.Table, error) {
	s := c.session
	if table, ok := s.tables[strings.ToLower(name)]; ok {
		return c.open(ctx, table.Definition)
	}
	table, err := c.open(ctx, source.Definition{Name: name, Location: name, Dirs: s.dirs(), Bare: true})
	if errors.Is(err, format.ErrNotFound) {
		return nil, fmt.Errorf("unknown table %s: it is not declared, and no file has that name%s",
			name, suggest.Hint(name, append(s.declaredNames(), format.Names(s.dirs())...)))
	}
	return table, err
}

func (c *catalog) Files(ctx context.Context, location string, options []source.Option) (*source.Table, error) {
	return c.open(ctx, source.Definition{Name: location, Location: location, Dirs: c.session.dirs(), Options: options})
}
