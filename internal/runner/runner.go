// Package runner runs statements. It holds the catalog and the settings that they share, and takes each one through
// the parser, the planner and the executor.
//
// The prompt (package repl) and the Go API (packages session and driver) are thin layers over a Runner. Here a result
// is column batches, or text that is encoded inside the parallel tasks, and nothing is promised to other modules.
package runner

import (
	"context"
	"errors"

	"mrq/exec"
	"mrq/internal/catalog"
	"mrq/internal/data/types"
	"mrq/internal/files/scratch"
	"mrq/internal/plan/settings"
	"mrq/parser"
)

// Runner serves one goroutine, and runs one statement at a time. Make one with New.
//
// It exports no field, because session.Session is this same struct under another name.
type Runner struct {
	settings  settings.Settings
	executor  exec.Executor
	catalog   *catalog.Catalog
	attached  attachment
	shared    string            // the folder of a SharedCatalog, or ""
	variables map[string]string // by name, with its namespace
	scriptDir string
	notify    func(string)
	told      map[doubt]bool
	scripts   scripts
	macros    macros
	values    map[string]types.Value // of SET VARIABLE, by name in lower case

	busy, closed bool

	scratch      *scratch.Folder // holds the tables that have no LOCATION; nil until there is one
	scratchFiles int
}

// New returns a Runner with no tables and the default settings.
func New() *Runner {
	s := &Runner{catalog: catalog.New(recordParser{}), variables: map[string]string{}, told: map[doubt]bool{},
		values: map[string]types.Value{}}
	s.OnNotice(nil)
	return s
}

// Close stops the Spark driver, if there is one, and removes the tables that have no LOCATION.
func (s *Runner) Close() error {
	if s.busy {
		return errBusy
	}
	s.closed = true
	return errors.Join(s.executor.Close(), s.catalog.Attach(nil), s.removeScratch())
}

// Reset forgets the tables, variables and settings, but keeps Spark's driver, which is slow to start.
func (s *Runner) Reset() error {
	err := s.catalog.Attach(nil)
	s.catalog, s.attached, s.settings = catalog.New(recordParser{}), attachment{}, settings.Settings{}
	clear(s.variables)
	clear(s.macros)
	clear(s.values)
	s.scripts.resources = nil
	return errors.Join(err, s.removeScratch())
}

// OnNotice sets the function that is told what a user should know; nil for none.
func (s *Runner) OnNotice(notify func(notice string)) {
	s.notify = notify
	if notify == nil {
		s.notify = func(string) {}
	}
	s.executor.OnNotice(s.notify)
}

// SetScriptDir names a folder in which to look for files after the working folder; "" for none.
func (s *Runner) SetScriptDir(dir string) { s.scriptDir = dir }

// MemoryLimit is the value of memory_limit, in bytes.
func (s *Runner) MemoryLimit() int64 { return s.settings.Resources().Memory }

// Complete reports whether input ends with a whole statement, so that a prompt need read no more.
func (s *Runner) Complete(input string) bool { return parser.Complete(input, s.dialect()) }

var errBusy = errors.New("the session is busy until the loop over its rows ends; use a second session inside that loop")

// checkIdle reports why no statement can start now.
func (s *Runner) checkIdle(ctx context.Context) error {
	switch {
	case s.closed:
		return errors.New("the session is closed")
	case s.busy:
		return errBusy
	}
	return ctx.Err()
}
