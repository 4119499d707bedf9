package delimited

import (
	"context"
	"slices"
	"strings"

	"mrq/internal/format/internal/field"
	"mrq/internal/format/internal/scan"
	"mrq/internal/source"
	"mrq/internal/types"
	"mrq/internal/vector"
)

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
