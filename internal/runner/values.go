package runner

import (
	"context"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
)

// Variable returns the value that SET VARIABLE gave a name, or NULL.
func (c *resolver) Variable(name string) types.Value {
	if value, ok := c.runner.values[name]; ok {
		return value
	}
	return types.NullOf(types.Null)
}

func (s *Runner) setVariable(ctx context.Context, statement *ast.SetVariable) error {
	if statement.Value == nil {
		delete(s.values, statement.Name.Text)
		return nil
	}
	value := &ast.Subquery{Pos: statement.Pos, Kind: ast.Scalar, Query: selecting(statement.Value)}
	query := selecting(value)
	query.Hive = s.speaksHive()
	answer, err := s.newResolver().runPrerequisite(ctx, query)
	if err != nil {
		return err
	}
	if answer.Err == nil {
		s.values[statement.Name.Text] = answer.Rows[0][0]
	}
	return answer.Err
}

func selecting(value ast.Expr) *ast.Query {
	pos := value.Position()
	return &ast.Query{Pos: pos, Body: &ast.Select{Pos: pos, Items: []ast.Item{{Expr: value}}}}
}
