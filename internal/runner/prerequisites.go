package runner

import (
	"context"
	"errors"

	"mrq/internal/data/vector"
	"mrq/internal/sql/ast"
	"mrq/planner"
)

// runPrerequisites runs the statements whose rows the planner needs for an item of FROM, such as the values of a
// PIVOT. Each runs once, however often the query is planned.
func (c *resolver) runPrerequisites(ctx context.Context, item ast.Table) error {
	for _, needed := range planner.Prerequisites(ctx, item, c) {
		if _, done := c.answers[needed.Node]; done {
			continue
		}
		if c.peeking {
			return errors.New("only running it shows its columns; DESCRIBE does that")
		}
		// A view that reads itself meets this entry, and so does not start the statement again.
		c.answers[needed.Node] = planner.Answer{Err: errors.New("this depends on its own result")}
		answer, err := c.runPrerequisite(ctx, needed.Statement)
		if err != nil {
			return err
		}
		c.answers[needed.Node] = answer
	}
	return nil
}

// runPrerequisite leaves an error in the text of a statement to the binder, which knows where to show it.
func (c *resolver) runPrerequisite(ctx context.Context, statement ast.Statement) (answer planner.Answer, err error) {
	c.planning++
	defer func() { c.planning-- }()
	var result *Result
	switch statement := statement.(type) {
	case *ast.Query:
		c.ranJobs = true
		result, err = c.prepare(ctx, statement)
	case *ast.Describe:
		result, err = c.listColumns(ctx, statement)
	case *ast.Summarize:
		c.ranJobs = true
		result, err = c.summarize(ctx, statement)
	}
	if _, inText := errors.AsType[*ast.Error](err); inText {
		return planner.Answer{Err: err}, nil
	}
	if err != nil {
		return answer, err
	}
	err = result.Read(ctx, func() error {
		answer = planner.Answer{Columns: result.columns}
		return result.Batches(ctx, func(b *vector.Batch) error {
			for i := range b.Rows {
				answer.Rows = append(answer.Rows, b.Values(i))
			}
			return nil
		})
	}, alwaysUndone)
	return answer, err
}

func (c *resolver) Answer(node ast.Node) (planner.Answer, bool) {
	answer, ok := c.answers[node]
	return answer, ok
}
