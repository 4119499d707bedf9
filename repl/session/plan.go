package session

import (
	"context"
	"iter"

	"mrq/internal/data/types"
	"mrq/internal/runner"
)

// Plan is a query compiled to jobs, for the files and the settings of the moment. It can run
// any number of times.
type Plan struct {
	result *runner.Result
}

// Plan samples a query's tables and chooses its strategies, but runs no job. The statement must be
// a query, and can be planned any number of times.
func (st *Statement) Plan(ctx context.Context) (*Plan, error) {
	result, err := st.parsed.PrepareQuery(ctx)
	if err != nil {
		return nil, err
	}
	return &Plan{result}, nil
}

// Columns lists the columns of the query. Running it may widen an inferred type before the first
// row; [Row.Columns] is always the last word.
func (p *Plan) Columns() []Column { return describe(p.result.Columns()) }

// Explain describes the jobs, and why each strategy was chosen, as EXPLAIN does. Once all the rows have
// been read it adds what happened, as EXPLAIN ANALYZE does. The wording is for people, and may change.
func (p *Plan) Explain() string { return p.result.Explain() }

// Rows runs the plan each time that a loop ranges over it, and yields its rows as they are made. An error is
// yielded last, with an empty Row. Leaving the loop early stops the query and frees all that it held. Ending
// ctx does too, with ctx's error.
func (p *Plan) Rows(ctx context.Context) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := p.read(ctx, yield); err != nil {
			yield(Row{}, err)
		}
	}
}

// read returns nil if the loop was left.
func (p *Plan) read(ctx context.Context, yield func(Row, error) bool) error {
	cursor, err := p.result.Open(ctx)
	if err != nil {
		return err
	}
	defer cursor.Close()
	for {
		page, err := cursor.Next()
		if page == nil {
			return err
		}
		for i := range page.Batch.Rows {
			if !yield(Row{page, i}, nil) {
				return nil
			}
		}
	}
}

// Column is a column of a result.
type Column struct {
	Name string
	Type string // as DESCRIBE spells it: BIGINT, DECIMAL(10,2), TEXT[] and so on
}

func describe(columns []types.Column) []Column {
	list := make([]Column, len(columns))
	for i, column := range columns {
		list[i] = Column{column.Name, column.Type.String()}
	}
	return list
}
