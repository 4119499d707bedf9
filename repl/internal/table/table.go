// Package table draws results for people to read.
package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"mrq/internal/display"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// Layout says how much of a result to show. The zero Layout shows all of it.
type Layout struct {
	NoHeader bool
	MaxRows  int // a longer result shows its first and last rows, and its count
	MaxWidth int // the widest columns are cut to fit this
}

const (
	pageRows  = 1000 // drawing needs its rows in memory, so a whole long result is many tables
	narrowest = 10   // no column is cut below this, even if the table then wraps
	gap       = "⋮"
)

// Table collects rows and draws them.
type Table struct {
	out     io.Writer
	columns []types.Column
	layout  Layout
	rows    [][]string // not yet drawn
	count   int64
}

// New returns a Table that draws on out.
func New(out io.Writer, columns []types.Column, layout Layout) *Table {
	return &Table{out: out, columns: columns, layout: layout}
}

// Rows counts the rows added.
func (t *Table) Rows() int64 { return t.count }

func (t *Table) headRows() int { return (t.layout.MaxRows + 1) / 2 }

// Add takes the next rows. It spells only those that may be shown.
func (t *Table) Add(b *vector.Batch) error {
	limit := t.layout.MaxRows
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
			cells[i] = spell(column, row)
		}
		t.rows = append(t.rows, cells)
	}
	if excess := len(t.rows) - limit; limit > 0 && excess > 0 {
		t.rows = slices.Delete(t.rows, t.headRows(), t.headRows()+excess)
	}
	t.count += int64(b.Rows)
	return nil
}

func spell(v *vector.Vector, row int) string {
	if v.IsNull(row) {
		return "NULL"
	}
	text := string(v.AppendText(nil, row))
	if text == "NULL" {
		return "'NULL'"
	}
	return display.Escape(text)
}

// Close draws what is left, and says if any rows are not shown.
func (t *Table) Close() error {
	if t.layout.MaxRows == 0 || t.count <= int64(t.layout.MaxRows) {
		return t.draw()
	}
	t.rows = slices.Insert(t.rows, t.headRows(), slices.Repeat([]string{gap}, len(t.columns)))
	if err := t.draw(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(t.out, "%s of %s rows shown; .maxrows 0 shows them all\n",
		humanize.Comma(int64(t.layout.MaxRows)), humanize.Comma(t.count))
	return err
}

func (t *Table) draw() error {
	rows := t.rows
	t.rows = nil
	names := make([]string, len(t.columns))
	alignment := tw.CellAlignment{PerColumn: make([]tw.Align, len(t.columns))}
	for i, column := range t.columns {
		names[i], alignment.PerColumn[i] = display.Escape(column.Name), tw.AlignLeft
		if column.Type.IsNumber() {
			alignment.PerColumn[i] = tw.AlignRight
		}
	}
	if t.layout.MaxWidth > 0 {
		t.fit(append(rows, names))
	}

	var page bytes.Buffer
	grid := tablewriter.NewTable(&page,
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone), tablewriter.WithTrimSpace(tw.Off), tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithHeaderAlignmentConfig(alignment), tablewriter.WithRowAlignmentConfig(alignment))
	if !t.layout.NoHeader {
		grid.Header(names)
	} else if len(rows) == 0 {
		return nil
	}
	if err := grid.Bulk(rows); err != nil {
		return err
	}
	if err := grid.Render(); err != nil {
		return err
	}
	_, err := page.WriteTo(t.out)
	return err
}

// fit cuts the widest columns until the table is within MaxWidth. A number is never cut, since a
// part of one misleads.
func (t *Table) fit(rows [][]string) {
	const frame = len("| ") + len(" ")
	widths := make([]int, len(t.columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], display.Width(cell))
		}
	}
	total := func(limit int) int {
		sum := len("|")
		for i, width := range widths {
			if !t.columns[i].Type.IsNumber() {
				width = min(width, limit)
			}
			sum += frame + width
		}
		return sum
	}
	limit := t.layout.MaxWidth
	for limit > narrowest && total(limit) > t.layout.MaxWidth {
		limit--
	}
	for _, row := range rows {
		for i, cell := range row {
			if !t.columns[i].Type.IsNumber() {
				row[i] = display.Head(cell, limit)
			}
		}
	}
}
