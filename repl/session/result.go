package session

import (
	"context"
	"errors"

	"mrq/internal/ast"
	"mrq/internal/explain"
	"mrq/internal/output"
	"mrq/internal/plan"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// Result is what a statement gives: nothing, text, or rows that can be read once.
type Result struct {
	session *Session
	columns []types.Column
	text    string
	plan    *plan.Plan // nil once it has run
	catalog *catalog   // of a query, with which it can be planned again
	script  string     // set once Prepare has returned, and can no longer place errors
}

// Columns lists the columns of the rows. It is nil if the statement gives none.
func (r *Result) Columns() []types.Column { return r.columns }

// Text is the output of EXPLAIN, and "" for any other statement.
func (r *Result) Text() string { return r.text }

// Encode runs the query, and writes its rows. The caller closes the writer.
func (r *Result) Encode(ctx context.Context, w output.Writer) error {
	return r.run(func(p *plan.Plan) ([]string, error) { return r.session.executor.Encode(ctx, p, w) })
}

// Batches runs the query, and hands consume its rows in order. A batch is valid only for the call.
func (r *Result) Batches(ctx context.Context, consume func(*vector.Batch) error) error {
	return r.run(func(p *plan.Plan) ([]string, error) { return r.session.executor.Batches(ctx, p, consume) })
}

func (r *Result) run(execute func(*plan.Plan) ([]string, error)) error {
	p := r.plan
	if r.plan = nil; p == nil {
		return errors.New("the statement has no rows left to read")
	}
	notices, err := execute(p)
	for _, notice := range notices {
		r.session.notify(notice)
	}
	return err
}

func (s *Session) query(ctx context.Context, query *ast.Query) (*Result, error) {
	c := s.newCatalog()
	c.query = query
	p, err := c.plan(ctx)
	if err != nil {
		return nil, err
	}
	return &Result{session: s, columns: p.Columns, plan: p, catalog: c}, nil
}

// listing returns rows of text that are already known. An empty cell is NULL.
func (s *Session) listing(names []string, rows [][]string) *Result {
	values, p := &plan.Values{}, &plan.Plan{Version: plan.Version, Resources: s.settings.Resources()}
	for _, name := range names {
		p.Columns, values.Types = append(p.Columns, types.Column{Name: name, Type: types.Text}), append(values.Types, types.Text)
	}
	for _, row := range rows {
		cells := make([]types.Value, len(row))
		for i, cell := range row {
			cells[i] = types.Value{Type: types.Text, Text: cell, Null: cell == ""}
		}
		values.Rows = append(values.Rows, cells)
	}
	p.Result = p.Add(&plan.Job{Inputs: []*plan.Input{{Values: values}}}).ID
	return &Result{session: s, columns: p.Columns, plan: p}
}

func (s *Session) explain(ctx context.Context, statement *ast.Explain) (*Result, error) {
	query, ok := statement.Statement.(*ast.Query)
	if !ok {
		return nil, ast.Errorf(statement.Statement.Position(), "EXPLAIN takes a query")
	}
	result, err := s.query(ctx, query)
	if err != nil {
		return nil, err
	}
	p := result.plan
	if statement.Analyze {
		run := func() error {
			p = result.plan
			return result.Batches(ctx, nil)
		}
		if err := result.Read(ctx, run, func() bool { return true }); err != nil {
			return nil, err
		}
	}
	if !statement.JSON {
		return &Result{text: explain.Text(p, statement.Analyze)}, nil
	}
	text, err := explain.JSON(p, statement.Analyze)
	return &Result{text: text}, err
}
