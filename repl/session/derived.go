package session

import (
	"context"
	"slices"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/source"
)

// createAs declares a view, or runs a query and keeps its rows as a table.
func (s *Session) createAs(ctx context.Context, statement *ast.CreateAs) error {
	if free, err := s.nameIsFree(statement.Creation); !free {
		return err
	}
	rows := &ast.Derived{Pos: statement.Pos, Query: statement.Query, Alias: ast.Alias{Columns: statement.Columns}}
	columns, _, err := s.newCatalog().describe(ctx, rows)
	if err != nil {
		return err
	}
	var names []string
	for _, column := range columns {
		if slices.Contains(names, strings.ToLower(column.Name)) {
			return ast.Errorf(statement.Name.Pos, "%s would have two columns named %s; give one an alias", statement.Name.Text, column.Name)
		}
		names = append(names, strings.ToLower(column.Name))
	}
	table := declared{Definition: source.Definition{Name: statement.Name.Text}, view: statement}
	if !statement.View {
		if table.Location, err = s.scratchPath(".parquet"); err != nil {
			return err
		}
		all := &ast.Select{Pos: statement.Pos, Items: []ast.Item{{Expr: &ast.Star{Pos: statement.Pos}}}, From: rows}
		if err := s.copy(ctx, &ast.Copy{Pos: statement.Pos, Query: &ast.Query{Pos: statement.Pos, Body: all}, Path: table.Location}); err != nil {
			return err
		}
		if table.view, table.owned, table.Dirs = nil, true, s.dirs(); !statement.Temp {
			s.notify("table " + table.Name + " lasts until mrq exits; COPY keeps rows in a file, and CREATE TEMP TABLE skips this notice")
		}
	}
	err = s.forget(table.Name)
	s.tables[strings.ToLower(table.Name)] = table
	return err
}
