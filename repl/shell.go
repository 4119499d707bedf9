// Package repl reads statements from scripts and from the prompt, and prints their results.
// It serves only cmd/mrq; package session is the one for other programs.
package repl

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"mrq/internal/files/format"
	"mrq/internal/report/display"
	"mrq/internal/report/figure"
	"mrq/internal/runner"
	"mrq/repl/internal/status"
	"mrq/repl/internal/terminal"
	"mrq/repl/session"
)

// The formats that are for people. The rest are package output's.
const (
	tableFormat    = "table"
	verticalFormat = "vertical"
)

// Formats lists the values of Options.Format.
func Formats() []string {
	return slices.Concat([]string{tableFormat}, format.TextWriterNames(), []string{verticalFormat})
}

// Options says where a Shell prints, and how.
type Options struct {
	Results  io.Writer
	Messages io.Writer // errors, notices and timing, and progress if it is a terminal
	Format   string    // "" for table if Results is a terminal, and otherwise tsv
	NoHeader bool
	History  string // the file in which the prompt keeps its history; "" for none
	// BeforeStatement, if set, is called before each statement runs.
	BeforeStatement func(memoryLimit int64)
	// Leave, if set, ends the process when the user gives up on a statement that won't stop.
	Leave func()
}

// Shell runs statements in a session and prints their results.
type Shell struct {
	runner   *runner.Runner
	options  Options
	messages io.Writer
	style    display.Style // of the messages
	status   *status.Line
	results  *results // usual, or the file of .output
	usual    *results

	interactive, timer bool
	maxRows            int    // 0 for no limit on a table's length or width
	depth              int    // of scripts within scripts, or within the prompt
	dir                string // of the script that is running
}

// New returns a Shell that runs statements in s, and takes over its notices.
func New(s *session.Session, options Options) *Shell {
	sh := &Shell{runner: (*runner.Runner)(s), options: options, style: terminal.StyleOf(options.Messages)}
	if terminal.IsCapable(options.Messages) {
		sh.status = status.New(options.Messages, func() int { return terminal.Width(options.Messages) }, sh.style)
	}
	sh.messages = sh.status.Sharing(options.Messages)
	sh.usual = sh.resultsTo(options.Results, options.Format)
	sh.results = sh.usual
	s.OnNotice(func(notice string) { sh.say("notice: %s", notice) })
	return sh
}

// Report prints err as the Shell prints the error of a statement at the prompt.
func (sh *Shell) Report(err error) {
	sh.tell(sh.style.Alarm("error:") + " " + escapeLines(err.Error()))
}

// say prints a message, which may quote data and so is escaped.
func (sh *Shell) say(format string, args ...any) { sh.tell(escapeLines(fmt.Sprintf(format, args...))) }

// tell prints text that is safe. If that fails there is nowhere to say so.
func (sh *Shell) tell(text string) { _, _ = io.WriteString(sh.messages, text) }

// escapeLines makes text safe for a terminal, and ends it with a line feed.
func escapeLines(text string) string {
	return display.EscapeLines(strings.TrimSuffix(text, "\n")) + "\n"
}

// runSQL runs statements, and stops at the first that fails.
func (sh *Shell) runSQL(ctx context.Context, sql string) error {
	for statement, err := range sh.runner.Statements(sql) {
		if err == nil && ctx.Err() == nil {
			err = sh.execute(ctx, statement)
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case sh.results.closed:
			return ErrClosedPipe
		case err != nil:
			return err
		}
	}
	return nil
}

func (sh *Shell) execute(ctx context.Context, statement *runner.Statement) error {
	if sh.options.BeforeStatement != nil {
		sh.options.BeforeStatement(sh.runner.MemoryLimit())
	}
	ctx, stop := sh.status.Watch(ctx)
	defer stop()
	start, rows := time.Now(), int64(-1)
	result, err := statement.Prepare(ctx)
	switch {
	case err != nil:
	case result.Text() != "":
		err = sh.printPlan(result)
	case result.Columns() != nil:
		rows, err = sh.printRows(ctx, result, sh.layoutFor(statement))
	}
	if err == nil && sh.timer {
		took := fmt.Sprintf("%.3f s", time.Since(start).Seconds())
		if rows >= 0 {
			took = figure.Rows(float64(rows), true) + " in " + took
		}
		sh.tell(sh.style.Faint(took) + "\n")
	}
	return err
}
