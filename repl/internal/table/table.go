// Package table draws results for people to read.
package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/report/display"
)

// Options says how much of a result to show, and how. The zero Options shows all of it, in a plain grid.
type Options struct {
	NoHeader bool
	Vertical bool // a line for each value, which is never cut
	MaxRows  int  // a longer result shows its first and last rows, and its count
	MaxWidth int  // the widest columns are cut to fit this, and then those in the middle left out
	Style    display.Style
}

const (
	pageRows = 1000 // drawing needs its rows in memory, so a whole long result is many tables
	gap      = "⋮"
	null     = "NULL"
)

// Table collects rows and draws them.
type Table struct {
	out     io.Writer
	columns []types.Column
	options Options
	rows    [][]string // not yet drawn
	count   int64
	drawn   int64
}

// New returns a Table that draws on out.
func New(out io.Writer, columns []types.Column, options Options) *Table {
	return &Table{out: out, columns: columns, options: options}
}

// Rows counts the rows added.
func (t *Table) Rows() int64 { return t.count }

func (t *Table) headRows() int { return (t.options.MaxRows + 1) / 2 }

// Add takes the next rows. It spells only those that may be shown.
func (t *Table) Add(b *vector.Batch) error {
	limit := t.options.MaxRows
	for row := 0; row < b.Rows; row++ {
		if limit == 0 && len(t.rows) == pageRows {
			if err := t.draw(); err != nil {
				return err
			}
		}
		if limit > 0 && len(t.rows) >= t.headRows() {
			if row = max(row, b.Rows-limit/2); row == b.Rows {
				break
			}
		}
		cells := make([]string, len(b.Cols))
		for i, column := range b.Cols {
			cells[i] = spell(column.Value(row))
		}
		t.rows = append(t.rows, cells)
	}
	if excess := len(t.rows) - limit; limit > 0 && excess > 0 {
		t.rows = slices.Delete(t.rows, t.headRows(), t.headRows()+excess)
	}
	t.count += int64(b.Rows)
	return nil
}

// spell gives quotes to the text NULL, and more to that in quotes, so that no two values look alike.
func spell(v types.Value) string {
	text := v.String()
	if !v.Null && strings.Trim(text, "'") == null {
		return "'" + text + "'"
	}
	return display.Escape(text)
}

// Close draws what is left, and says if any rows are not shown.
func (t *Table) Close() error {
	if err := t.draw(); err != nil || t.skipped() == 0 {
		return err
	}
	return t.options.note(t.out, "%s of %s rows shown; .maxrows 0 shows them all",
		humanize.Comma(int64(t.options.MaxRows)), humanize.Comma(t.count))
}

// skipped counts the rows that are left out after headRows.
func (t *Table) skipped() int64 {
	if t.options.MaxRows == 0 {
		return 0
	}
	return max(t.count-int64(t.options.MaxRows), 0)
}

func (l Options) note(out io.Writer, format string, args ...any) error {
	_, err := fmt.Fprintln(out, l.Style.Faint(fmt.Sprintf(format, args...)))
	return err
}

func (t *Table) draw() error {
	rows := t.rows
	t.rows = nil
	if t.options.Vertical {
		return t.drawVertically(rows)
	}
	if t.skipped() > 0 {
		rows = slices.Insert(rows, t.headRows(), slices.Repeat([]string{gap}, len(t.columns)))
	}
	g := make(grid, len(t.columns))
	for i, c := range t.columns {
		isAmount := c.Type.IsNumber() || c.Type.IsInterval()
		g[i] = column{name: display.Escape(c.Name), right: isAmount, whole: isAmount || c.Type.IsTemporal()}
		for _, row := range rows {
			g[i].cells = append(g[i].cells, row[i])
		}
	}
	return g.draw(t.out, t.options)
}

func (t *Table) drawVertically(rows [][]string) error {
	style, width := t.options.Style, 0
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = display.Escape(c.Name)
		width = max(width, display.Width(names[i]))
	}
	var page strings.Builder
	for r, row := range rows {
		t.drawn++
		if r == t.headRows() {
			t.drawn += t.skipped()
		}
		page.WriteString(style.Faint("── row "+humanize.Comma(t.drawn)+" ──") + "\n")
		for i, cell := range row {
			if !t.options.NoHeader {
				page.WriteString(style.Bold(display.Pad(names[i], width)) + " │ ")
			}
			page.WriteString(paint(cell, style) + "\n")
		}
	}
	_, err := io.WriteString(t.out, page.String())
	return err
}

func paint(cell string, style display.Style) string {
	if cell == null {
		return style.Faint(cell)
	}
	return cell
}
