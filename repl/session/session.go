// Package session is mrq as a Go library. A Session holds tables and settings, and parses, plans and
// runs statements. It has no terminal code, and serves one goroutine at a time.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"mrq/exec"
	"mrq/internal/ast"
	"mrq/internal/settings"
	"mrq/parser"
)

// Session is the state that statements share. Nothing of it outlasts Close.
type Session struct {
	settings  settings.Settings
	executor  exec.Executor
	tables    map[string]declared // by name in lower case
	variables map[string]string   // by name, with its namespace
	scriptDir string
	notify    func(string)

	scratch      string // the folder of the tables that it made, once there is one
	scratchFiles int
}

// New returns a session with no tables and the default settings.
func New() *Session {
	return &Session{tables: map[string]declared{}, variables: map[string]string{}, notify: func(string) {}}
}

// Close stops the session's Spark driver, if it has one, and removes the tables that it made.
func (s *Session) Close() error { return errors.Join(s.executor.Close(), s.removeScratch()) }

// SetScriptDir names a folder in which to look for files after the working folder; "" for none.
func (s *Session) SetScriptDir(dir string) { s.scriptDir = dir }

// OnNotice sets the function that is told what the user should know, such as of skipped rows.
func (s *Session) OnNotice(notify func(string)) { s.notify = notify }

// MemoryLimit is the value of memory_limit, in bytes.
func (s *Session) MemoryLimit() int64 { return s.settings.Resources().Memory }

// Statement is one parsed statement.
type Statement struct {
	tree   ast.Statement
	script string
}

// Parse reads a script's statements. Each is read only once the one before has been handled, and
// the first error ends the sequence.
func (s *Session) Parse(script string) iter.Seq2[*Statement, error] {
	return func(yield func(*Statement, error) bool) {
		for from := ast.Pos(0); ; {
			var tree ast.Statement
			var err error
			if script, err = s.substituted(script, from); err == nil {
				tree, from, err = parser.Parse(script, from, s.dialect())
			}
			if err != nil {
				yield(nil, placed(err, script))
				return
			}
			if tree == nil || !yield(&Statement{tree, script}, nil) {
				return
			}
		}
	}
}

// Complete reports whether input ends with a whole statement, so that a prompt need read no more.
func (s *Session) Complete(input string) bool { return parser.Complete(input, s.dialect()) }

// placed shows an error at its place in the script, if it has one.
func placed(err error, script string) error {
	if fault, ok := errors.AsType[*ast.Error](err); ok {
		return errors.New(fault.Render(script))
	}
	return err
}

// Prepare carries out a statement that gives no rows, such as SET, and plans one that does.
func (s *Session) Prepare(ctx context.Context, statement *Statement) (result *Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			result, err = nil, fmt.Errorf("internal error: %v", fault)
		}
	}()
	if result, err = s.prepare(ctx, statement.tree); err == nil {
		result.script = statement.script
	}
	return result, placed(err, statement.script)
}

func (s *Session) prepare(ctx context.Context, tree ast.Statement) (*Result, error) {
	switch tree := tree.(type) {
	case *ast.Query:
		return s.query(ctx, tree)
	case *ast.Explain:
		return s.explain(ctx, tree)
	case *ast.Copy:
		return &Result{}, s.copy(ctx, tree)
	case *ast.Set:
		return &Result{}, at(tree.Name.Pos, s.set(tree.Name.Text, tree.Value, cmp.Or(tree.Quoted, tree.Value)))
	case *ast.Reset:
		return &Result{}, at(tree.Name.Pos, s.Set(tree.Name.Text, "auto"))
	case *ast.Show:
		return s.show(tree)
	case *ast.Describe:
		return s.describe(ctx, tree)
	case *ast.CreateTable:
		return &Result{}, s.create(ctx, tree)
	case *ast.CreateAs:
		return &Result{}, s.createAs(ctx, tree)
	case *ast.Insert:
		return &Result{}, s.insert(ctx, tree)
	case *ast.Repair:
		return &Result{}, s.repair(ctx, tree)
	case *ast.Ignored:
		s.notify(tree.Notice)
		return &Result{}, nil
	case *ast.Drop:
		return &Result{}, s.drop(tree)
	}
	return nil, ast.Errorf(tree.Position(), "this statement is not supported")
}

func at(pos ast.Pos, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return &ast.Error{Pos: pos, Message: err.Error()}
}
