package format

import (
	"context"
	"fmt"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

const (
	// fileCost is the bytes that could be read in the time that it takes to open a file.
	fileCost = 16 << 10
	// inflation is about how much longer a compressed byte takes to read than a plain one.
	inflation = 8
)

// Splits cuts a table into splits of about size bytes, in the order of its rows. A large file is
// cut up, if it can be entered midway, and small ones are packed together. On HDFS the cuts follow blocks.
func Splits(t *source.Table, size int64) (splits []source.Split) {
	size = max(size, 1)
	ranges, room := formatNamed(t.Format).ranges, int64(0)
	for i := range t.Files {
		parts, cost := ranges(t, i, size), t.Files[i].SplitBytes()+fileCost
		if t.Files[i].Codec != "" {
			cost += t.Files[i].Size * (inflation - 1)
		}
		if len(parts) == 1 && cost <= room {
			last := &splits[len(splits)-1]
			last.Ranges, room = append(last.Ranges, parts[0]), room-cost
			continue
		}
		for _, part := range parts {
			splits = append(splits, source.Split{Ranges: []source.Range{part}})
			room = 0
			if len(parts) == 1 {
				room = size - cost
			}
		}
	}
	for i := range splits {
		splits[i].Hosts = hostsOf(t, splits[i])
	}
	return splits
}

// Read hands emit the given columns of a split's rows, in batches. It returns emit's error as it is.
func Read(
	ctx context.Context, t *source.Table, split source.Split, columns []int, emit vector.Consumer,
) (source.Outcome, error) {
	return ReadWhere(ctx, t, split, columns, nil, emit)
}

// Filters reports whether t's format gains by ReadWhere. Text doesn't: every value of a column that
// a query uses is parsed, so that no filter decides which errors are met, or what type is inferred.
func Filters(t *source.Table) bool { return formatNamed(t.Format).lazy }

// ReadsParts reports whether t's reader can take a source.Part of values of a kind: structs, or JSON objects.
func ReadsParts(t *source.Table, kind types.Kind) bool { return formatNamed(t.Format).partsOf == kind }

// ReadWhere is Read, of the rows and columns that a filter keeps. That is nil unless Filters(t).
func ReadWhere(
	ctx context.Context, t *source.Table, split source.Split, columns []int, filter *source.Filter,
	emit vector.Consumer,
) (source.Outcome, error) {
	var outcome source.Outcome
	if filter != nil {
		split.Ranges, outcome.Filtered = withoutFailingGroups(t, split.Ranges, columns, filter)
	}
	for i, part := range split.Ranges {
		request := scan.Request{Table: t, Range: part, Outcome: source.Outcome{Began: part.Start}}
		err := formatNamed(t.Format).serve(ctx, &request, columns, filter, emit)
		outcome.Filtered += request.Outcome.Filtered
		outcome.Ended = request.Outcome.Ended
		if i == 0 {
			outcome.Began = request.Outcome.Began
		}
		outcome.Skipped.Add(request.Outcome.Skipped)
		if err != nil {
			return outcome, err
		}
	}
	return outcome, nil
}

// Usable returns an error if one of the columns can't be read, which fails only a query that uses it.
func Usable(t *source.Table, columns []int) error {
	for _, c := range columns {
		if c < t.Stored() && t.ColumnFormats[c].Unreadable != "" {
			return fmt.Errorf("%s: %s", t.Name, t.ColumnFormats[c].Unreadable)
		}
	}
	return nil
}

// ColumnNotices tells of what was inferred about the columns with some doubt.
func ColumnNotices(t *source.Table, columns []int) (notices []string) {
	for _, c := range columns {
		if c < t.Stored() && t.ColumnFormats[c].Notice != "" {
			notices = append(notices, t.Name+": "+t.ColumnFormats[c].Notice)
		}
	}
	return notices
}

// serve asks the format for the columns that the file holds, and adds the others as constants.
func (kind *format) serve(
	ctx context.Context, r *scan.Request, columns []int, filter *source.Filter, emit vector.Consumer,
) error {
	t, f := r.Table, r.File()
	if err := Usable(t, columns); err != nil {
		return err
	}
	positions, constants := make([]int, len(columns)), make([]*vector.Constant, len(columns))
	asked := make([]int, t.Stored()) // for each column, its position in r.Columns plus one
	for i, c := range columns {
		switch value, isConstant := t.Constant(f, c); {
		case isConstant:
			constants[i] = vector.NewConstant(value)
		case t.Field(f, c) < 0:
			constants[i] = vector.NewConstant(types.NullOf(t.Columns[c].Type))
		case asked[c] == 0:
			r.Columns = append(r.Columns, c)
			asked[c] = len(r.Columns)
			fallthrough
		default:
			positions[i] = asked[c] - 1
		}
	}
	if kind.lazy {
		r.Offer = newSifter(r, filter, positions, constants, emit).offer
	} else if r.Emit = emit; !slices.Equal(r.Columns, columns) {
		whole := &vector.Batch{Cols: make([]*vector.Vector, len(columns))}
		r.Emit = func(stored *vector.Batch) error {
			for i, constant := range constants {
				if constant != nil {
					whole.Cols[i] = constant.Repeat(stored.Rows)
				} else {
					whole.Cols[i] = stored.Cols[positions[i]]
				}
			}
			whole.Rows = stored.Rows
			return emit(whole)
		}
	}
	hasWidth := func(c int) bool { return t.Columns[c].Width.CutsText() }
	if !kind.lazy && slices.ContainsFunc(r.Columns, hasWidth) {
		r.Emit = cuttingText(r, r.Emit)
	}
	if r.Range.Cores > 1 {
		return parseAhead(ctx, r, kind.read)
	}
	return kind.read(ctx, r)
}

// cuttingText applies the widths of CHAR and VARCHAR columns to the batches of r, before emit gets them.
func cuttingText(r *scan.Request, emit vector.Consumer) vector.Consumer {
	return func(stored *vector.Batch) error {
		for i, c := range r.Columns {
			scan.CutText(stored.Cols[i], r.Table.Columns[c].Width)
		}
		return emit(stored)
	}
}

// Notices tells of the rows that reading a table left out, and of the values that it changed.
func Notices(t *source.Table, skipped source.Skipped) (notices []string) {
	if skipped.Empty > 0 {
		notices = append(notices,
			fmt.Sprintf("%s: skipped %s of nothing but delimiters; empty_rows = 'keep' reads them as NULLs",
				t.Name, scan.Count(skipped.Empty, "row")))
	}
	if skipped.Bad > 0 {
		notices = append(notices, fmt.Sprintf("%s: skipped %s", t.Name, scan.Count(skipped.Bad, "bad row")))
	}
	for _, note := range skipped.Notes {
		notices = append(notices, t.Name+": "+note)
	}
	for _, row := range skipped.First {
		notices = append(notices, "skipped "+scan.PathAndLine(&t.Files[row.File], row.Offset)+": "+row.Reason)
	}
	return notices
}
