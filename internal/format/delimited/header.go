package delimited

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/format/internal/field"
	"mrq/internal/format/internal/scan"
)

// evidence is what the cells of a row say about whether it is a header.
type evidence struct {
	known int // cells that are the name of a column known from elsewhere
	names int // words above a column of numbers or dates
	data  int // numbers and dates
}

func (e evidence) header() bool {
	return e.known > 0 && e.known >= e.data || e.names > 0 && e.names >= e.data
}
func (e evidence) silent() bool { return e == evidence{} }

// bodyRows is how many rows under a header are looked at to see what its columns hold.
const bodyRows = 50

func (s *sniffer) weigh(row int, known map[string]int) (e evidence) {
	cells := s.records[row].cells
	body := s.records[row+1 : min(row+1+bodyRows, len(s.records))]
	for i, cell := range cells {
		if _, ok := known[strings.ToLower(string(cell))]; ok && len(cell) > 0 {
			e.known++
		} else if field.IsData(cell, &s.options) {
			e.data++
		} else if !s.missing(cell) && s.holdsData(body, len(cells), i) {
			e.names++
		}
	}
	return e
}

func (s *sniffer) missing(cell []byte) bool {
	return field.Missing(cell, true) || bytes.EqualFold(cell, []byte("nan")) ||
		len(s.options.Nulls) > 0 && s.options.Nulls[0] == string(cell)
}

// holdsData reports whether a column has numbers or dates, and next to nothing else.
func (s *sniffer) holdsData(body []record, width, column int) bool {
	if declared := s.draft.Declared; len(declared) == width && len(body) == 0 {
		return declared[column].Type.IsNumber() || declared[column].Type.IsTime()
	}
	data, words := 0, 0
	for _, r := range body {
		if len(r.cells) < width || s.missing(r.cells[column]) {
			continue
		}
		if field.IsData(r.cells[column], &s.options) {
			data++
		} else if words++; words > bodyRows/10 {
			return false
		}
	}
	return data > 10*words
}

// titleRows counts the records above the header that are no part of the table: titles, notes and
// comments, which fill few of its columns. They count only if a header does follow them.
func (s *sniffer) titleRows(known map[string]int) int {
	width := shapeOf(s.records).width
	if s.draft.Stated["skip"] || s.draft.Stated["header"] && !s.options.Header {
		return 0
	}
	sparse := true
	for row, r := range s.records[:min(len(s.records), maxTitleRows+1)] {
		comment := bytes.HasPrefix(r.cells[0], []byte("#"))
		if row > 0 && len(r.cells) == width && 2*r.filled > width && !comment {
			e := s.weigh(row, known)
			// Padded rows could be data with gaps, so only clear evidence makes them a title.
			ragged := len(s.records[row-1].cells) != width || s.records[row-1].end < r.start
			if e.data == 0 && (e.header() || sparse && ragged && s.headerByDefault() && width > 1) {
				return row
			}
			return 0
		}
		if !comment && (width == 1 || len(r.cells) >= width && 2*r.filled > width || row == 0 && r.filled > 1 && s.weigh(0, known).known > 1) {
			return 0
		}
		sparse = sparse && (comment || 2*r.filled <= width)
	}
	return 0
}

// headerByDefault says what a first row is taken for where nothing tells.
func (s *sniffer) headerByDefault() bool {
	if s.draft.Stated["header"] {
		return s.options.Header
	}
	return namedDelimiter(s.file) != ""
}

// decideHeader says whether the first record is a header, and what to tell the user if it may be wrong.
func (s *sniffer) decideHeader(known map[string]int) (header bool, doubt string) {
	if s.draft.Stated["header"] {
		return s.options.Header, ""
	}
	first := s.records[0]
	switch e := s.weigh(0, known); {
	case e.silent():
		header = s.headerByDefault()
	case s.draft.Declared != nil && e.known == 0 && e.data > 0:
		return false, "" // and if it is not data, it is an error
	case e.header():
		// With declared columns, words where numbers belong could as well be a bad row.
		if header = true; e.known > 0 || e.data == 0 && s.draft.Declared == nil {
			return true, ""
		}
	case s.namesPeriods(e):
		header = true
	case e.names == 0 && !hasYears(first, e):
		return false, ""
	}
	line := scan.Excerpt(bytes.TrimRight(s.head.Text[first.start:first.end], "\r\n"))
	if header {
		return true, "taking the first row, " + line + ", as a header; header = false reads it as data"
	}
	return false, "taking the first row, " + line + ", as data; header = true reads it as column names"
}

// namesPeriods reports whether the first record, though it has numbers or dates, heads a table with a
// column for each period: dates above numbers, or years where something else speaks for a header.
func (s *sniffer) namesPeriods(e evidence) bool {
	first, body := s.records[0], s.records[1:min(1+bodyRows, len(s.records))]
	if hasYears(first, e) {
		return e.names > 0 || s.headerByDefault() && yearsStandOut(first, body)
	}
	dates := 0
	for i, cell := range first.cells {
		dated := func(r record) bool { return i < len(r.cells) && field.IsTime(r.cells[i], &s.options) }
		if field.IsTime(cell, &s.options) && s.holdsData(body, len(first.cells), i) && !slices.ContainsFunc(body, dated) {
			dates++
		}
	}
	return dates > 0 && dates == e.data
}

// years returns the cells of r that could be years.
func (r record) years() (years []int) {
	for _, cell := range r.cells {
		if n, err := strconv.Atoi(string(cell)); err == nil && 1900 <= n && n <= 2100 {
			years = append(years, n)
		}
	}
	return years
}

// hasYears reports whether r could be the header of a table with a column for each year.
func hasYears(r record, e evidence) bool {
	count := len(r.years())
	return count > 1 && (count == e.data || 2*count >= len(r.cells))
}

// yearsStandOut reports whether the years of first follow one another, and few cells below are years.
func yearsStandOut(first record, body []record) bool {
	years, below := first.years(), 0
	for _, r := range body {
		below += len(r.years())
	}
	step := years[1] - years[0]
	for i := range years {
		if years[i] != years[0]+i*step {
			return false
		}
	}
	return (step == 1 || step == -1 || step != 0 && len(years) > 2) && 4*below < len(years)*len(body)
}

// spareFields counts the last fields that are empty in every record: trailing delimiters.
func spareFields(list []record, width int) int {
	used := 1
	for _, r := range list {
		for i := min(len(r.cells), width); i > used; i-- {
			if len(r.cells[i-1]) > 0 {
				used = i
			}
		}
	}
	return max(width-used, 0)
}
