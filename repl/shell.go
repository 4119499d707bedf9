// Package repl reads statements from scripts and from the prompt, and prints their results.
// Package session runs them.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"mrq/internal/backstage"
	"mrq/internal/display"
	"mrq/internal/output"
	"mrq/repl/internal/table"
	"mrq/repl/internal/terminal"
	"mrq/repl/session"
)

const tableFormat = "table"

// Formats lists the values of Options.Format.
func Formats() []string {
	names := []string{tableFormat}
	for _, format := range output.Formats {
		names = append(names, string(format))
	}
	return names
}

// checkFormat returns an error that lists the formats, unless name is one.
func checkFormat(name string) error {
	if !slices.Contains(Formats(), name) {
		return fmt.Errorf("unknown format %q; the formats are %s", name, strings.Join(Formats(), ", "))
	}
	return nil
}

// Options says where a Shell prints, and how.
type Options struct {
	Results  io.Writer
	Messages io.Writer // errors, notices and timing
	Format   string    // "" for table if Results is a terminal, and otherwise tsv
	NoHeader bool
	History  string // the file in which the prompt keeps its history; "" for none
	// BeforeStatement, if set, is called before each statement runs.
	BeforeStatement func(memoryLimit int64)
}

// Shell runs statements in a session and prints their results.
type Shell struct {
	session backstage.Session
	options Options
	results *resultWriter

	timer   bool
	maxRows int // 0 for no limit on a table's length or width
}

// New returns a Shell that runs statements in s, and takes over its notices.
func New(s *session.Session, options Options) *Shell {
	if options.Format == "" {
		options.Format = string(output.TSV)
		if terminal.Width(options.Results) >= 0 {
			options.Format = tableFormat
		}
	}
	sh := &Shell{session: backstage.Of(s), options: options, results: &resultWriter{Writer: options.Results}}
	s.OnNotice(func(notice string) { sh.say("notice: %s", notice) })
	return sh
}

// Report prints err as the Shell prints the error of a statement at the prompt.
func (sh *Shell) Report(err error) { sh.say("error: %v", err) }

// say prints a message, which may quote data and so is escaped. If that fails there is nowhere to say so.
func (sh *Shell) say(format string, args ...any) {
	_, _ = io.WriteString(sh.options.Messages, escapeLines(fmt.Sprintf(format, args...)))
}

// escapeLines makes text safe for a terminal, and ends it with a line feed.
func escapeLines(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(display.Escape(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return out.String()
}

// Run runs the statements of script, and stops at the first that fails.
func (sh *Shell) Run(ctx context.Context, script string) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %s", display.Escape(fmt.Sprint(fault)))
		}
	}()
	for statement, err := range sh.session.Statements(script) {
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

func (sh *Shell) execute(ctx context.Context, statement backstage.Statement) error {
	if sh.options.BeforeStatement != nil {
		sh.options.BeforeStatement(sh.session.MemoryLimit())
	}
	start := time.Now()
	result, err := statement(ctx)
	count := ""
	switch {
	case err != nil:
	case sh.options.Format == string(output.Parquet) && (result.Text() != "" || result.Columns() != nil && sh.results.used):
		err = errors.New("a Parquet file holds the rows of one query, and nothing else")
	case result.Text() != "":
		_, err = io.WriteString(sh.results, strings.TrimSuffix(result.Text(), "\n")+"\n")
	case result.Columns() == nil:
	default:
		count, err = sh.printRows(ctx, result)
	}
	if err == nil && sh.timer {
		sh.say("%s%.3f s", count, time.Since(start).Seconds())
	}
	return err
}

// printRows prints a result, from the start again if its query has to be planned again.
func (sh *Shell) printRows(ctx context.Context, result backstage.Result) (count string, err error) {
	format := output.Format(sh.options.Format)
	if format == output.Markdown && sh.results.used {
		// Without a blank line, Markdown reads two tables as one.
		if _, err := io.WriteString(sh.results, "\n"); err != nil {
			return "", err
		}
	}
	undo, err := sh.results.mark()
	if err != nil {
		return "", err
	}
	err = result.Read(ctx, func() (err error) {
		switch format {
		case tableFormat:
			count, err = sh.printTable(ctx, result)
			return err
		case output.Parquet:
			return result.Drain(ctx, output.NewParquet(sh.results, result.Columns(), ""))
		}
		return sh.printEncoded(ctx, format, result)
	}, undo)
	return count, err
}

// printTable returns the count of rows, as the timer's line begins.
func (sh *Shell) printTable(ctx context.Context, result backstage.Result) (count string, err error) {
	layout := table.Layout{NoHeader: sh.options.NoHeader}
	if width := terminal.Width(sh.options.Results); width >= 0 && sh.maxRows > 0 {
		layout.MaxRows, layout.MaxWidth = sh.maxRows, width
	}
	t := table.New(sh.results, result.Columns(), layout)
	if err := result.Batches(ctx, t.Add); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s %s in ", humanize.Comma(t.Rows()), english.PluralWord(int(t.Rows()), "row", "")), t.Close()
}

func (sh *Shell) printEncoded(ctx context.Context, format output.Format, result backstage.Result) error {
	_, stored := sh.results.Writer.(*output.File)
	w := output.NewWriter(sh.results, format, result.Columns(), output.Header(!sh.options.NoHeader), output.Stored(stored))
	if err := result.Encode(ctx, w); err != nil {
		return err
	}
	return w.Close()
}
