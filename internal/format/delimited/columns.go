package delimited

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/format/internal/field"
	"mrq/internal/format/internal/scan"
	"mrq/internal/source"
	"mrq/internal/types"
	"mrq/internal/vector"
)

// matchColumns names the table's columns, and finds them in each file.
func matchColumns(d *scan.Draft, layouts []layout, first int) error {
	model := layouts[first].names
	if d.Columns = slices.Clone(d.Declared); d.Declared == nil {
		if err := gatherColumns(d, layouts, first); err != nil {
			return err
		}
	}
	// Declared names that the header lacks can only stand for its columns in order.
	wanted := d.Columns
	if _, found := scan.Match(d.Declared, model); model != nil && found < len(d.Declared) {
		if len(model) != len(d.Declared) {
			return fmt.Errorf("%s has %s (%s), but %s is declared with %d, and not all of those are among them", d.Files[first].Path,
				scan.Count(len(model), "column"), scan.Excerpt([]byte(strings.Join(model, ", "))), d.Name, len(d.Declared))
		}
		wanted = columnsNamed(model)
		for i, position := range fieldsOf(d.Declared, model) {
			if position >= 0 && position != i {
				d.Noticef("the declared columns are matched by position, because the header lacks some of their names")
				break
			}
		}
	}
	for i := range d.Files {
		f, l := &d.Files[i], layouts[i]
		switch {
		case l.names != nil:
			var found int
			if f.Fields, found = scan.Match(wanted, l.names); found == 0 {
				return unrelated(d, i, first)
			}
		case i != first:
			// With no header of its own, it is laid out as the first file is.
			f.Fields, f.Width, f.Spare = d.Files[first].Fields, d.Files[first].Width, d.Files[first].Spare
			if i < first {
				f.Fields, _ = scan.Match(wanted, model)
			}
			if model == nil {
				f.Fields = nil
			}
		}
	}
	return nil
}

func fieldsOf(columns []types.Column, header []string) []int {
	fields, _ := scan.Match(columns, header)
	return fields
}

func columnsNamed(names []string) []types.Column {
	columns := make([]types.Column, len(names))
	for i, name := range names {
		columns[i] = types.Column{Name: name, Type: types.Text}
	}
	return columns
}

func unrelated(d *scan.Draft, file, first int) error {
	return fmt.Errorf("%s has no column in common with %s; a glob, such as 'folder/*.csv', picks the files of one table",
		d.Files[file].Path, d.Files[first].Path)
}

// gatherColumns gives the table every column that any file's header names.
func gatherColumns(d *scan.Draft, layouts []layout, first int) error {
	all := slices.Clone(layouts[first].names)
	if all == nil {
		d.Columns = columnsNamed(scan.UniqueNames(make([]string, d.Files[first].Width-d.Files[first].Spare)))
		return nil
	}
	have, differs := scan.Positions(all), ""
	for i, l := range layouts {
		shared := 0
		for _, name := range l.names {
			if position, ok := have[strings.ToLower(name)]; !ok {
				have[strings.ToLower(name)], all = len(all), append(all, name)
			} else if position < len(layouts[first].names) {
				shared++
			}
		}
		switch {
		case l.names == nil:
		case shared == 0:
			return unrelated(d, i, first)
		case len(all) > scan.MaxColumns:
			return fmt.Errorf("%s: %s", d.Name, scan.TooWide)
		case differs == "" && (shared < len(l.names) || shared < len(layouts[first].names)):
			differs = d.Files[i].Path
		}
	}
	if d.Columns = columnsNamed(all); differs != "" {
		d.Noticef("%s and %s have different columns; those that a file lacks are NULL", d.Files[first].Path, differs)
	}
	return nil
}

// inferTypes reads scattered places as text, to see what the columns hold and how they spell it.
func inferTypes(ctx context.Context, d *scan.Draft) error {
	d.Readings = make([]source.Reading, len(d.Columns))
	asText := *d.Table
	asText.Columns = columnsNamed(types.Names(d.Columns))
	profiles := make([]*field.Profile, len(d.Columns))
	for c := range profiles {
		profiles[c] = field.NewProfile(&d.Options)
	}
	places := scan.InferencePlaces(d.Table)
	scan.Prefetch(ctx, d.Table, places)
	if d.Declared != nil { // only the spelling is in question, and the start shows that
		places = places[:min(len(places), 4)]
	}
	for _, place := range places {
		request := scan.Request{Table: &asText, Range: place, Sampling: true}
		for c, p := range profiles {
			if !p.Settled() && request.File().Field(c) >= 0 && (d.Declared == nil || d.Declared[c].Type != types.Text) {
				request.Columns = append(request.Columns, c)
			}
		}
		request.Emit = func(b *vector.Batch) error {
			for i, values := range b.Cols {
				for p, row := profiles[request.Columns[i]], 0; row < b.Rows && !p.Settled(); row++ {
					p.Add(values.Text(row))
				}
			}
			return nil
		}
		if len(request.Columns) == 0 {
			continue
		}
		if err := Read(ctx, &request); err != nil {
			return err
		}
	}
	field.Decide(d, profiles)
	return noteTotal(ctx, d, &asText)
}

// totalWords begin the row of sums with which a report ends.
var totalWords = []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale", "итого", "合计", "总计", "合計"}

// noteTotal warns of such a row, which would be counted twice.
func noteTotal(ctx context.Context, d *scan.Draft, asText *source.Table) error {
	const tailBytes = 2 << 10
	f := &d.Files[0]
	if len(d.Files) > 1 || f.Field(0) < 0 || f.Streamed() && f.Size > headBytes {
		return nil
	}
	request := scan.Request{Table: asText, Range: source.Range{Start: f.Start, End: f.Start + 32*headBytes}, Columns: []int{0}, Sampling: true}
	if !f.Streamed() && f.Size-tailBytes > f.Start {
		request.Range = source.Range{Start: f.Size - tailBytes, End: f.Size, Guess: true}
	}
	last := ""
	request.Emit = func(b *vector.Batch) error {
		last = string(b.Cols[0].Text(b.Rows - 1))
		return nil
	}
	err := Read(ctx, &request)
	if err == nil && request.Outcome.Ended == f.Size && slices.Contains(totalWords, strings.ToLower(strings.Trim(last, " :"))) {
		d.Noticef("the last row begins with %q, and is read as data; if it sums the others, leave it out with WHERE", last)
	}
	return err
}
