package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"mrq/internal/files/encode"
	"mrq/internal/files/format"
	"mrq/internal/files/output"
	"mrq/internal/report/display"
	"mrq/internal/runner"
	"mrq/repl/internal/table"
	"mrq/repl/internal/terminal"
)

// ErrClosedPipe ends a run whose results are no longer read, as with | head.
var ErrClosedPipe = errors.New("the reader of the results has gone")

// results is where results go, and in what format. It notes a closed pipe where that happens, so that
// one met anywhere else is still an error.
type results struct {
	target io.Writer
	out    io.Writer // writes to target, once the progress bar is out of the way
	format string

	used, closed bool
	writes       int
}

func (sh *Shell) resultsTo(target io.Writer, formatName string) *results {
	r := &results{target: target, out: target, format: formatName}
	if terminal.Width(target) >= 0 {
		r.out, r.format = sh.status.Sharing(target), cmp.Or(formatName, tableFormat)
	} else if file, ok := target.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			r.out = sh.status.Yielding(target)
		}
	}
	r.format = cmp.Or(r.format, format.TSV)
	return r
}

func (r *results) Write(p []byte) (int, error) {
	n, err := r.out.Write(p)
	r.used, r.closed = true, errors.Is(err, syscall.EPIPE)
	r.writes++
	return n, err
}

// mark returns a function that takes back what is written from now on, and reports whether it could.
func (r *results) mark() (undo func() bool, err error) {
	if file, ok := r.target.(*output.File); ok {
		return file.Mark()
	}
	before := r.writes
	return func() bool { return r.writes == before }, nil
}

// writer is the zero Writer for the formats that the prompt draws itself.
func (r *results) writer() format.Writer { return format.WriterNamed(r.format) }

func (r *results) errFull() error {
	return fmt.Errorf("a %s file holds the rows of one query, and nothing else", r.writer().BinaryName)
}

// printText prints a result that is the same in every format.
func (r *results) printText(text string) error {
	if r.writer().IsBinary() {
		return r.errFull()
	}
	_, err := io.WriteString(r, text)
	return err
}

// printPlan fits the text of EXPLAIN to a terminal, and gives anything else the whole of it.
func (sh *Shell) printPlan(result *runner.Result) error {
	text := result.Text()
	if width := terminal.Width(sh.results.target); width > 0 && sh.maxRows > 0 {
		text = result.TextWithin(width)
	}
	return sh.results.printText(strings.TrimSuffix(text, "\n") + "\n")
}

// printRows prints a result, from the start again if its query has to be planned again. It returns the
// count of rows if it drew them as a table, and otherwise -1.
func (sh *Shell) printRows(
	ctx context.Context, result *runner.Result, layout table.Options,
) (count int64, err error) {
	out, used := sh.results, sh.results.used
	if out.writer().IsBinary() && used {
		return 0, out.errFull()
	}
	if out.format == format.Markdown && used {
		// Without a blank line, Markdown reads two tables as one.
		if err := out.printText("\n"); err != nil {
			return 0, err
		}
	}
	undo, err := out.mark()
	if err != nil {
		return 0, err
	}
	count = -1
	err = result.Read(ctx, func() (err error) {
		switch {
		case out.format == tableFormat && result.Summary() != nil:
			return table.Summary(out, result.Summary(), layout)
		case out.format == tableFormat || out.format == verticalFormat:
			t := table.New(out, result.Columns(), layout)
			if err = result.Batches(ctx, t.Add); err == nil {
				err = t.Close()
			}
			count = t.Rows()
			return err
		}
		return sh.printForPrograms(ctx, result)
	}, undo)
	// The prompt goes on after a failure, and the file must not keep half a result.
	if err != nil && undo() {
		out.used = used
	}
	return count, err
}

func (sh *Shell) omitsHeader() bool { return sh.options.NoHeader || sh.runner.OmitsHeader() }

func (sh *Shell) layoutFor(statement *runner.Statement) table.Options {
	r := sh.results
	layout := table.Options{NoHeader: sh.omitsHeader(), Vertical: r.format == verticalFormat,
		Style: terminal.StyleOf(r.target)}
	if width := terminal.Width(r.target); width >= 0 && sh.maxRows > 0 {
		layout.MaxRows, layout.MaxWidth = sh.maxRows, width
	}
	if statement.Describes() {
		layout.MaxRows = 0
	}
	return layout
}

func (sh *Shell) printForPrograms(ctx context.Context, result *runner.Result) error {
	file, stored := sh.results.target.(*output.File)
	var out io.Writer = sh.results
	switch {
	case stored && result.RunsOnCluster(): // whose tasks may write pieces of the file
		out, sh.results.used = file, true
	case terminal.Width(sh.results.target) >= 0:
		out = escaping{out}
	}
	return result.Write(ctx, out,
		encode.Options{Format: sh.results.format, NoHeader: sh.omitsHeader(), ToFile: stored})
}

// escaping keeps the formats that are for programs from driving a terminal. It is given whole rows.
type escaping struct{ out io.Writer }

func (e escaping) Write(rows []byte) (int, error) {
	if _, err := io.WriteString(e.out, display.EscapeLines(string(rows))); err != nil {
		return 0, err
	}
	return len(rows), nil
}
