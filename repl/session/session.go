// Package session is mrq as a Go library: it runs SQL over files, and gives typed rows.
//
// [Session.Query] runs a query, and [Session.Exec] a script. To look before running, take the steps
// one by one: [Session.Parse], [Statement.Plan], [Plan.Explain] and [Plan.Rows].
// [Session.QueryWith], [Session.ExecWith] and [Statement.Bind] give values to placeholders.
//
// The package prints nothing. What the mrq command would show as a notice, such as a count of
// skipped rows, goes to the function given to [Session.OnNotice].
package session

import (
	"context"
	"iter"

	"mrq/internal/runner"
)

// Session holds the tables and settings that statements share. Make one with [New].
//
// It serves one goroutine and runs one statement at a time, on all cores. Sessions share nothing,
// so several can run at once.
type Session runner.Runner

// Error is a fault at some place in the SQL, such as bad syntax or an unknown column. Its fields are Message, and
// the Line and Column of the place, from 1. Its text is the message, and then the line of SQL with a caret.
type Error = runner.Error

// InferenceError ends a query that has delivered rows with a type, or a set of JSON keys, that was inferred from a
// sample, and that the rest of the table then proved too narrow. Its field Declaration is the CREATE statement that
// gives the table the wider columns: Exec it, and query the table that it names.
type InferenceError = runner.InferenceError

// New returns a session with no tables and the default settings.
func New() *Session { return (*Session)(runner.New()) }

func (s *Session) runner() *runner.Runner { return (*runner.Runner)(s) }

// Close stops the session's Spark driver, if it has one, and removes the tables that it made.
func (s *Session) Close() error { return s.runner().Close() }

// OnNotice sets the function that is told what a user should know, such as of skipped rows; nil for none.
// It is never called twice at once, nor while the body of a loop over rows is running.
func (s *Session) OnNotice(notify func(notice string)) { s.runner().OnNotice(notify) }

// Set changes a setting, as SET does. The name may be one of Hive's, or hivevar:x for a variable.
func (s *Session) Set(name, value string) error { return s.runner().Set(name, value) }

// AllowScripts says whether TRANSFORM may run commands, which at first it may not. Allow it only where the SQL is as
// trusted as the program itself. No statement or setting can change it.
func (s *Session) AllowScripts(allowed bool) { s.runner().AllowScripts(allowed) }

// Exec runs the statements of a script, and stops at the first that fails. It drops any rows.
func (s *Session) Exec(ctx context.Context, script string) error { return s.ExecWith(ctx, script) }

// ExecWith is Exec for one statement with placeholders, which take values as in [Statement.Bind].
func (s *Session) ExecWith(ctx context.Context, sql string, values ...any) error {
	arguments, err := argumentsOf(values)
	if err != nil {
		return err
	}
	return s.runner().Exec(ctx, sql, arguments)
}

// Query runs one statement that gives rows, each time that a loop ranges over it, and yields them as
// [Plan.Rows] does. Besides a query, it may be SHOW, DESCRIBE or SUMMARIZE; or EXPLAIN, whose text is
// the one value of one row.
func (s *Session) Query(ctx context.Context, sql string) iter.Seq2[Row, error] {
	return s.QueryWith(ctx, sql)
}

// QueryWith is Query for a statement with placeholders, which take values as in [Statement.Bind].
func (s *Session) QueryWith(ctx context.Context, sql string, values ...any) iter.Seq2[Row, error] {
	arguments, unusable := argumentsOf(values)
	return func(yield func(Row, error) bool) {
		var statement *runner.Statement
		var result *runner.Result
		err := unusable
		if err == nil {
			statement, err = s.runner().ParseWith(sql, arguments)
		}
		if err == nil {
			result, err = statement.PrepareRows(ctx)
		}
		if err != nil {
			yield(Row{}, err)
			return
		}
		(&Plan{result}).Rows(ctx)(yield)
	}
}

// Statement is one parsed statement.
type Statement struct {
	parsed *runner.Statement
}

// Parse checks the syntax of one statement. It looks at no table.
func (s *Session) Parse(sql string) (*Statement, error) {
	parsed, err := s.runner().Parse(sql)
	if err != nil {
		return nil, err
	}
	return &Statement{parsed}, nil
}
