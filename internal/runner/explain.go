package runner

import (
	"context"

	"mrq/internal/plan"
	"mrq/internal/plan/explain"
	"mrq/internal/sql/ast"
	"mrq/planner"
)

func (s *Runner) explain(ctx context.Context, statement *ast.Explain) (*Result, error) {
	result, err := s.planExplained(ctx, statement)
	if err == nil && statement.Analyze {
		err = result.Drain(ctx)
	}
	if err != nil {
		return nil, err
	}
	if !statement.JSON {
		return &Result{text: result.Explain(), explained: result}, nil
	}
	text, err := explain.JSON(result.plan, result.report)
	return &Result{text: text}, err
}

// planExplained plans the statement that follows EXPLAIN, and changes nothing.
func (s *Runner) planExplained(ctx context.Context, explained *ast.Explain) (*Result, error) {
	var inserts []*ast.Insert
	var targets []planner.Target
	switch statement := explained.Statement.(type) {
	case *ast.Query:
		return s.query(ctx, statement)
	case *ast.Insert:
		inserts = []*ast.Insert{statement}
	case *ast.MultiInsert:
		inserts = statement.Inserts
	case *ast.CreateAs:
		if statement.View {
			return nil, ast.Errorf(statement.Pos, "CREATE VIEW runs no jobs, so there is nothing to explain")
		}
		targets = []planner.Target{{Name: "create table " + statement.Name.Text, Query: statement.Query}}
	default:
		return nil, ast.Errorf(statement.Position(), "EXPLAIN takes a query, an INSERT or CREATE TABLE ... AS")
	}
	if explained.Analyze {
		return nil, ast.Errorf(explained.Pos,
			"EXPLAIN ANALYZE runs its statement, and this one would write; leave out ANALYZE, or explain only the query")
	}
	insertions, err := s.planInsertions(ctx, inserts)
	if err != nil {
		return nil, err
	}
	targets = append(targets, plannerTargets(insertions)...)
	if len(targets) == 0 {
		s.notify("the partition exists, so the INSERT would run no job")
		return &Result{plan: &plan.Plan{}}, nil
	}
	return s.newResolver().prepareTargets(ctx, targets)
}
