// Package dfs has the syntax tree of Hive's dfs statement, which is a command of Hadoop's shell and not SQL.
package dfs

import "mrq/internal/sql/ast"

// Command is a dfs statement, such as dfs -rm -r /tmp/out.
type Command struct {
	ast.Statement // is nil, and only marks the type as a statement
	Pos           ast.Pos
	Words         []string // those after dfs
}

// Position implements ast.Statement.
func (c *Command) Position() ast.Pos { return c.Pos }
