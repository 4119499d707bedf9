package runner

import (
	"context"

	"mrq/internal/files/storage/shell"
	"mrq/internal/sql/ast"
)

// dfs runs a command of Hadoop's shell. A path with no scheme is on HDFS there, and local in SQL, so the first gets a
// notice.
func (s *Runner) dfs(ctx context.Context, command *ast.DFS) (*Result, error) {
	sh := shell.Shell{Dirs: s.dirs(), Qualified: func(written, location string) {
		const difference = "in any other statement, a path with no scheme is local"
		if !s.told[doubt{notice: difference}] {
			s.notify("dfs takes " + written + " for " + location + "; " + difference)
		}
		s.told[doubt{notice: difference}] = true
	}}
	columns, rows, err := sh.Run(ctx, command.Words)
	if err != nil || columns == nil {
		return &Result{}, at(command.Pos, err)
	}
	return s.listing(columns, rows), nil
}
