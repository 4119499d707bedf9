package session

import (
	"context"
	"errors"

	"mrq/internal/ast"
	"mrq/internal/explain"
	"mrq/internal/output"
	"mrq/internal/plan"
	"mrq/internal/summary"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// outcome is what a statement gives. Its methods are those of backstage.Result, and are explained there.
type outcome struct {
	session *Session
	columns []types.Column
	text    string
	summary *summary.Table
	plan    *plan.Plan // nil once it has run
	catalog *catalog   // of a query, with which it can be planned again
	script  string     // set once prepare has returned, and can no longer place errors
}

func (r *outcome) Columns() []types.Column { return r.columns }

func (r *outcome) Text() string { return r.text }

func (r *outcome) Summary() *summary.Table { return r.summary }

func (r *outcome) Encode(ctx context.Context, w output.Writer) error {
	return r.run(func(p *plan.Plan) ([]string, error) { return r.session.executor.Encode(ctx, p, w) })
}

func (r *outcome) Batches(ctx context.Context, consume func(*vector.Batch) error) error {
	return r.run(func(p *plan.Plan) ([]string, error) { return r.session.executor.Batches(ctx, p, consume) })
}

func (r *outcome) run(execute func(*plan.Plan) ([]string, error)) error {
	p := r.plan
	if r.plan = nil; p == nil {
		return errors.New("the statement has no rows left to read")
	}
	notices, err := execute(p)
	if r.catalog != nil {
		r.catalog.notifyAll(notices)
	}
	return err
}

func (s *Session) query(ctx context.Context, query *ast.Query) (*outcome, error) {
	return s.newCatalog().prepare(ctx, query)
}

// prepare plans a query, with all that earlier ones in c have shown of the tables.
func (c *catalog) prepare(ctx context.Context, query *ast.Query) (*outcome, error) {
	c.query = query
	p, err := c.plan(ctx)
	if err != nil {
		return nil, err
	}
	return &outcome{session: c.session, columns: p.Columns, plan: p, catalog: c}, nil
}

// known returns rows that need no query.
func (s *Session) known(columns []types.Column, rows [][]types.Value) *outcome {
	p := &plan.Plan{Version: plan.Version, Resources: s.settings.Resources(), Columns: columns}
	p.Result = p.Add(&plan.Job{Inputs: []*plan.Input{{Values: &plan.Values{Types: types.Of(columns), Rows: rows}}}}).ID
	return &outcome{session: s, columns: columns, plan: p}
}

// listing returns known rows of text. An empty cell is NULL.
func (s *Session) listing(names []string, rows [][]string) *outcome {
	var columns []types.Column
	for _, name := range names {
		columns = append(columns, types.Column{Name: name, Type: types.Text})
	}
	values := make([][]types.Value, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			values[i] = append(values[i], types.Value{Type: types.Text, Text: cell, Null: cell == ""})
		}
	}
	return s.known(columns, values)
}

func (s *Session) explain(ctx context.Context, statement *ast.Explain) (*outcome, error) {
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
		return &outcome{text: explain.Text(p, statement.Analyze)}, nil
	}
	text, err := explain.JSON(p, statement.Analyze)
	return &outcome{text: text}, err
}
