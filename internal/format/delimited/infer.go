package delimited

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"mrq/internal/format/internal/scan"
	"mrq/internal/source"
	"mrq/internal/types"
)

// ErrProse says that a file whose format nothing states is not delimited, and is best read as lines.
var ErrProse = errors.New("the file is not delimited")

// headBytes is how much of a file is read to judge its layout, unless its rows are very long.
const headBytes = 32 << 10

// layout is what the start of one file showed.
type layout struct {
	names    []string // of its header, or nil
	preamble []byte   // everything before the first row
	empty    bool
	guessed  bool // nothing but its extension says that it has a header
	notices  []string
}

// Infer settles the options, the columns, and where each file has them.
func Infer(ctx context.Context, d *scan.Draft) error {
	layouts := make([]layout, len(d.Files))
	first, err := sniffFirst(ctx, d, layouts)
	if err != nil {
		return err
	}
	model := layouts[first]
	known := scan.Positions(append(types.Names(d.Declared), model.names...))
	err = scan.EachFile(ctx, d.Table, len(d.Files)-first-1, func(i int) (err error) {
		layouts[first+1+i], err = sniffLike(ctx, d, first+1+i, first, model, known)
		return err
	})
	if err != nil {
		return err
	}
	// A first row that only might be a header is none, if other files of the table don't have it.
	if model.guessed && slices.ContainsFunc(layouts, func(l layout) bool { return l.names == nil && !l.empty }) {
		d.Stated["header"], d.Options.Header = true, false
		return Infer(ctx, d)
	}
	for _, notice := range model.notices {
		d.Noticef("%s", notice)
	}
	if err := matchColumns(d, layouts, first); err != nil {
		return err
	}
	return inferTypes(ctx, d)
}

// sniffFirst finds the first file that has any rows, and takes the table's options from it.
func sniffFirst(ctx context.Context, d *scan.Draft, layouts []layout) (first int, err error) {
	for ; first < len(d.Files); first++ {
		s := sniffer{draft: d, options: d.Options, file: &d.Files[first]}
		if layouts[first], err = s.sniff(ctx, first, scan.Positions(types.Names(d.Declared)), true); err != nil {
			return 0, err
		}
		if !layouts[first].empty || first == len(d.Files)-1 {
			s.options.Delimiter, s.options.Header, s.options.Skip = s.file.Delimiter, layouts[first].names != nil, s.skipped
			if d.Stated["header"] {
				s.options.Header = d.Options.Header
			}
			if d.Stated["skip"] {
				s.options.Skip = d.Options.Skip
			}
			d.Options = s.options
			break
		}
	}
	return first, nil
}

// sniffLike judges a later file, which most often begins just as the first did.
func sniffLike(ctx context.Context, d *scan.Draft, file, first int, model layout, known map[string]int) (layout, error) {
	head, err := d.Probe(file)
	if err != nil {
		return layout{}, err
	}
	f, like := &d.Files[file], &d.Files[first]
	line, _, _ := bytes.Cut(head.Text, []byte{f.Newline()})
	same := bytes.HasPrefix(head.Text, model.preamble) && f.CR == like.CR
	if model.names != nil {
		same = same && bytes.HasSuffix(model.preamble, []byte{f.Newline()})
	} else {
		same = same && (like.Width == 1 || bytes.Contains(line, []byte(like.Delimiter)))
	}
	if same && like.Spare == 0 {
		f.Start, f.Delimiter, f.Width = f.Start+int64(len(model.preamble)), like.Delimiter, like.Width
		return layout{names: model.names}, nil
	}
	s := sniffer{draft: d, options: d.Options, file: f}
	s.options.Header = model.names != nil
	return s.sniff(ctx, file, known, false)
}

// load reads enough of the file to have a few records, and infers its dialect.
func (s *sniffer) load(ctx context.Context, file int, first bool) (whole []byte, delimited bool, err error) {
	if s.head, err = s.draft.Probe(file); err != nil {
		return nil, false, err
	}
	start, options := s.file.Start, s.options
	for size := headBytes; ; size = min(size*16, scan.MaxRowBytes+1) {
		if s.file.Start, s.options, s.skipped = start, options, 0; !s.head.Whole {
			if s.head, err = scan.ReadHead(ctx, s.file, size); err != nil {
				return nil, false, err
			}
		}
		whole = s.head.Text
		if s.draft.Stated["skip"] {
			s.skipLines(s.options.Skip)
		}
		if size > scan.MaxRowBytes && !s.head.Whole && bytes.IndexByte(s.head.Text, s.file.Newline()) < 0 {
			return nil, false, scan.ErrorAt(s.file, s.file.Start, scan.TooLong)
		}
		if !s.head.Whole && size <= scan.MaxRowBytes && bytes.Count(s.head.Text, []byte{s.file.Newline()}) < 3 {
			continue
		}
		if delimited = s.chooseDelimiter(); first {
			s.chooseQuoting()
		}
		if s.head.Whole || len(s.records) > 1 || size > scan.MaxRowBytes || size > headBytes && len(s.records) > 0 {
			return whole, delimited, nil
		}
	}
}

func (s *sniffer) sniff(ctx context.Context, file int, known map[string]int, first bool) (l layout, err error) {
	whole, delimited, err := s.load(ctx, file, first)
	if err != nil {
		return l, err
	}
	if first && !delimited && s.isProse() {
		return l, ErrProse
	}
	if len(s.records) == 0 {
		// A quote here begins a row with no end, which reading will report.
		if s.draft.Declared == nil && bytes.IndexByte(s.head.Text, s.options.Quote) < 0 {
			l.notices = []string{"there are no rows to infer columns from"}
		}
		s.file.Width, l.empty = max(len(s.draft.Declared), 1), true
		return l, nil
	}
	if title := s.titleRows(known); title > 0 {
		l.notices = append(l.notices, fmt.Sprintf("skipping %s above the header, from %s; skip = 0 keeps them",
			scan.Count(title, "row"), scan.Excerpt(s.records[0].cells[0])))
		s.records = s.records[title:]
	}
	top := s.records[0]
	if len(top.cells) > scan.MaxColumns {
		return l, scan.ErrorAt(s.file, s.file.Start+int64(top.start), scan.TooWide)
	}
	header, doubt := s.decideHeader(known)
	if !first && !s.draft.Stated["header"] {
		header = s.options.Header && (s.weigh(0, known).known > 0 || header && doubt == "")
	}
	if s.options.Trim && !s.draft.Stated["trim"] {
		l.notices = append(l.notices, "taking the spaces around fields as layout; trim = false keeps them")
	}
	if doubt != "" {
		l.guessed = header && s.weigh(0, known).silent()
		l.notices = append(l.notices, doubt)
	}
	s.measure(header)
	if header {
		if !scan.ValidText(s.file, s.head.Text[top.start:top.end]) {
			return l, scan.ErrorAt(s.file, s.file.Start+int64(top.start), scan.BadText(s.file))
		}
		l.names = top.names()
		l.names = scan.UniqueNames(l.names[:min(len(l.names), s.file.Width-s.file.Spare)])
		s.skipped += bytes.Count(s.head.Text[:top.start], []byte{s.file.Newline()})
		s.file.Start, s.head.Text = s.file.Start+int64(top.end), s.head.Text[top.end:]
	}
	l.preamble = whole[:len(whole)-len(s.head.Text)]
	return l, nil
}

// isProse reports whether a file with no delimiter is free text, and nothing says to read it otherwise.
func (s *sniffer) isProse() bool {
	d := s.draft
	if namedDelimiter(s.file) != "" || len(bytes.TrimSpace(s.head.Text)) == 0 || len(d.Declared) > 1 ||
		slices.ContainsFunc([]string{"format", "header", "quote", "null", "decimal", "date_format"},
			func(option string) bool { return d.Stated[option] }) {
		return false
	}
	if d.Declared != nil {
		return d.Declared[0].Type == types.Text
	}
	return len(s.records) == 0 || !s.holdsData(s.records[min(1, len(s.records)-1):], 1, 0)
}

// measure sets the file's Width and Spare.
func (s *sniffer) measure(header bool) {
	f, top, declared := s.file, s.records[0], len(s.draft.Declared)
	named := len(top.cells)
	if !header && declared > 0 {
		named = declared
	}
	f.Width = max(named, shapeOf(s.records).width)
	spare := spareFields(s.records, f.Width)
	switch {
	case s.options.OnError == source.SetNull || f.Width-spare > named:
		f.Width = named
	case header && declared != f.Width:
		f.Spare = spare
	default:
		f.Spare = f.Width - named
	}
	if !header && declared == 0 && s.options.OnError != source.Fail {
		f.Width, f.Spare = shapeOf(s.records).width, 0
	}
}
