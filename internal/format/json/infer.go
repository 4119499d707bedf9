package json

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/format/internal/field"
	"mrq/internal/format/internal/scan"
	"mrq/internal/jsontext"
	"mrq/internal/source"
	"mrq/internal/types"
)

// Infer settles the columns, and how each file holds its rows.
func Infer(ctx context.Context, d *scan.Draft) error {
	err := scan.EachFile(ctx, d.Table, len(d.Files), func(file int) error {
		head, err := d.Probe(file)
		d.Files[file].Document = isDocument(head.Text)
		return err
	})
	if err != nil {
		return err
	}
	if d.Declared != nil {
		d.Columns = slices.Clone(d.Declared)
		for _, c := range d.Columns {
			d.Readings = append(d.Readings, source.Reading{Key: c.Name, DateFormat: d.Options.DateFormat})
		}
		return nil
	}
	found, err := survey(ctx, d, d.SearchKeys)
	if err == nil && len(found.names) == 0 && !d.SearchKeys {
		found, err = survey(ctx, d, true) // which also finds out what is wrong with the rows
	}
	if err != nil {
		return err
	}
	if len(found.names) == 0 {
		d.Noticef("there are no keys to infer columns from")
		found.note(-1, func() string { return "" }, types.Text)
	}
	profiles := make([]*field.Profile, len(found.names))
	for i, name := range scan.UniqueNames(trimmed(found.names)) {
		column := types.Column{Name: name, Type: field.Settle(found.types[i])}
		if d.Options.AllText {
			column.Type = types.Text
		} else if column.Type == types.Text && !slices.Contains(d.Widened, column) {
			profiles[i] = field.NewProfile(&d.Options)
			for _, text := range found.texts[i] {
				profiles[i].Add(text)
			}
		}
		d.Columns = append(d.Columns, column)
		d.Readings = append(d.Readings, source.Reading{Inferred: true, Key: found.names[i], DateFormat: d.Options.DateFormat})
	}
	field.DecideDates(d, profiles)
	for i := range d.Columns {
		d.Widen(&d.Columns[i])
	}
	return nil
}

func trimmed(keys []string) (names []string) {
	for _, key := range keys {
		names = append(names, strings.TrimSpace(key))
	}
	return names
}

// searchBytes is the size of the ranges in which a whole table is searched, on all cores.
const searchBytes = 16 << 20

// survey gathers the keys and types of the whole table, or of scattered places.
func survey(ctx context.Context, d *scan.Draft, whole bool) (*schema, error) {
	places := scan.InferencePlaces(d.Table)
	if whole {
		places = nil
		for file := range d.Files {
			places = append(places, scan.TextRanges(d.Table, file, searchBytes)...)
		}
	}
	parts, entire := make([]*schema, len(places)), make([]bool, len(places))
	err := scan.EachFile(ctx, d.Table, len(places), func(i int) error {
		w := walker{Request: &scan.Request{Table: d.Table, Range: places[i], Sampling: !whole}}
		parts[i] = &schema{keys: newKeys(), dateFormat: d.Options.DateFormat}
		w.row, w.flush = func(start int) error { return parts[i].addRow(&w, start) }, func() error { return nil }
		err := w.walk(ctx)
		entire[i] = w.Outcome.Began <= w.File().Start && w.Outcome.Ended >= w.File().Size
		return err
	})
	if err != nil {
		return nil, err
	}
	all, filesRead := &schema{keys: newKeys()}, map[int]bool{}
	for i, part := range parts {
		if entire[i] {
			filesRead[places[i].File] = true
		}
		if all.addSchema(part); len(all.names) > scan.MaxColumns {
			return nil, fmt.Errorf("%s: %s", d.Name, scan.TooWide)
		}
	}
	d.SampledKeys = !whole && len(filesRead) < len(d.Files)
	return all, nil
}

// schema is the keys that some rows have, in the order met, and the type of each.
type schema struct {
	keys       keys
	names      []string
	types      []types.Type
	texts      [][][]byte // some of the values of each, which may be dates spelled in a way of their own
	lastRow    []int      // the row that last had each key
	rows       int
	dateFormat string
}

// note takes in one key of the current row, and returns its column.
// Keys that differ only in letter case are one column,
// unless a row has both.
func (s *schema) note(column int, key func() string, t types.Type) int {
	if column < 0 || s.lastRow[column] == s.rows {
		if exact, ok := s.keys.exact[key()]; ok {
			column = exact
		} else {
			column = s.keys.add(key())
			s.names, s.types, s.lastRow = append(s.names, key()), append(s.types, types.Null), append(s.lastRow, 0)
			s.texts = append(s.texts, nil)
		}
	}
	s.types[column], s.lastRow[column] = merge(s.types[column], t), s.rows
	return column
}

// The texts that are kept of a key, from each place; and the longest that a date can be.
const (
	textsKept   = 64
	longestDate = 48
)

func (s *schema) keepText(column int, value []byte) {
	if len(s.texts[column]) == textsKept || value[0] == 'n' {
		return
	}
	text := []byte("{}") // no date
	if value[0] == '"' && len(value) <= longestDate {
		text = jsontext.AppendUnquoted(nil, value)
	}
	s.texts[column] = append(s.texts[column], text)
}

func (s *schema) addRow(w *walker, start int) error {
	s.rows++
	for position, m := range w.members {
		quoted, t := w.chunk.Text[m.KeyStart:m.KeyEnd], types.Text
		column := s.keys.find(position, quoted)
		if column < 0 || s.types[column] != types.Text {
			t = typeOf(w.chunk.Text[m.Start:m.End], s.dateFormat, 0)
		}
		column = s.note(column, func() string { return string(jsontext.AppendUnquoted(nil, quoted)) }, t)
		if s.keepText(column, w.chunk.Text[m.Start:m.End]); len(s.names) > scan.MaxColumns {
			return scan.ErrorAt(w.File(), w.chunk.Offset+int64(start), scan.TooWide)
		}
	}
	return nil
}

func (s *schema) addSchema(other *schema) {
	s.rows++
	for i, name := range other.names {
		column, ok := s.keys.exact[name]
		if !ok {
			column = s.keys.lookUpFolded(name)
		}
		column = s.note(column, func() string { return name }, other.types[i])
		s.texts[column] = append(s.texts[column], other.texts[i]...)
	}
}
