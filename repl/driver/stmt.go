package driver

import (
	"context"
	"database/sql/driver"
	"fmt"

	"mrq/internal/data/govalue"
	"mrq/internal/runner"
)

// stmt is a prepared statement. It holds nothing but memory.
type stmt struct{ parsed *runner.Statement }

var _ interface {
	driver.StmtExecContext
	driver.StmtQueryContext
} = stmt{}

func (stmt) Close() error { return nil }

// NumInput leaves the counting to Bind, whose error shows which placeholder has no value.
func (stmt) NumInput() int { return -1 }

func (s stmt) ExecContext(ctx context.Context, values []driver.NamedValue) (driver.Result, error) {
	bound, err := s.bind(values)
	if err != nil {
		return nil, err
	}
	return result{}, bound.Exec(ctx)
}

// QueryContext runs any statement, since a tool that is handed SQL can't know whether it gives rows.
func (s stmt) QueryContext(ctx context.Context, values []driver.NamedValue) (driver.Rows, error) {
	bound, err := s.bind(values)
	if err != nil {
		return nil, err
	}
	if !bound.GivesRows() {
		return &rows{}, bound.Exec(ctx)
	}
	planned, err := bound.PrepareRows(ctx)
	if err != nil {
		return nil, err
	}
	return openRows(ctx, planned)
}

func (s stmt) Exec(values []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), numbered(values))
}

func (s stmt) Query(values []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), numbered(values))
}

func numbered(values []driver.Value) []driver.NamedValue {
	list := make([]driver.NamedValue, len(values))
	for i, value := range values {
		list[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	return list
}

func (s stmt) bind(values []driver.NamedValue) (*runner.Statement, error) {
	arguments, err := argumentsOf(values)
	if err != nil {
		return nil, err
	}
	return s.parsed.Bind(arguments)
}

func argumentsOf(values []driver.NamedValue) ([]runner.Argument, error) {
	arguments := make([]runner.Argument, len(values))
	for i, named := range values {
		value, err := govalue.From(named.Value)
		if err != nil {
			return nil, fmt.Errorf("value %d: %w", named.Ordinal, err)
		}
		arguments[i] = runner.Argument{Name: named.Name, Value: value}
	}
	return arguments, nil
}
