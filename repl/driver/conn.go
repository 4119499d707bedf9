package driver

import (
	"context"
	"database/sql/driver"
	"errors"

	"mrq/internal/runner"
)

// conn is one session. It has no socket that could break, so it never gives driver.ErrBadConn, and database/sql never
// runs a statement twice.
type conn struct {
	runner  *runner.Runner
	release func() error // of its hold on the pool's tables
}

var _ interface {
	driver.ConnPrepareContext
	driver.ConnBeginTx
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
} = (*conn)(nil)

var errNoTransactions = errors.New("mrq has no transactions: each statement commits by itself")

func (*conn) Begin() (driver.Tx, error) { return nil, errNoTransactions }

func (*conn) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) {
	return nil, errNoTransactions
}

func (c *conn) Ping(ctx context.Context) error { return c.runner.Connect(ctx) }

func (c *conn) Close() error { return errors.Join(c.runner.Close(), c.release()) }

// CheckNamedValue leaves every value for argumentsOf. The conversion of database/sql would make a Duration an integer
// and a float32 a float64, and refuse a slice.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *conn) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

// PrepareContext checks only the syntax. A plan depends on the values and on the files, so each run makes its own.
func (c *conn) PrepareContext(_ context.Context, query string) (driver.Stmt, error) {
	parsed, err := c.runner.Parse(query)
	if err != nil {
		return nil, err
	}
	return stmt{parsed}, nil
}

// ExecContext takes a whole script, if there are no values.
func (c *conn) ExecContext(ctx context.Context, script string, values []driver.NamedValue) (driver.Result, error) {
	arguments, err := argumentsOf(values)
	if err != nil {
		return nil, err
	}
	return result{}, c.runner.Exec(ctx, script, arguments)
}

func (c *conn) QueryContext(ctx context.Context, query string, values []driver.NamedValue) (driver.Rows, error) {
	parsed, err := c.runner.Parse(query)
	if err != nil {
		return nil, err
	}
	return stmt{parsed}.QueryContext(ctx, values)
}

// result is what a statement that gives no rows has to report.
type result struct{}

func (result) LastInsertId() (int64, error) { return 0, errors.New("mrq generates no ids") }

func (result) RowsAffected() (int64, error) {
	return 0, errors.New("mrq does not count the rows that a statement writes")
}
