package orc

import (
	"context"
	"fmt"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/files/internal/columnar"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

// Infer reads the footers: for the columns, which are matched by name, and for the stripes.
func Infer(ctx context.Context, d *scan.Inference) error {
	feet, err := footers.ReadAll(ctx, d)
	if err != nil {
		return err
	}
	files := make([]columnar.Schema, len(feet))
	for i, f := range feet {
		if f == nil {
			continue
		}
		files[i] = columnar.Schema{Columns: f.columns(), ByPosition: f.lacksNames(d.Declared)}
		files[i].Refusal = func(column int) error { return f.refusal(d.Table, &d.Files[i], column) }
	}
	return columnar.SetColumns(d, files, "orc.force.positional.evolution")
}

// lacksNames reports whether a file's columns have only the names that old versions of Hive made up, so that declared
// columns are the file's in order. That is not so if those are the names declared.
func (f *footer) lacksNames(declared []types.Column) bool {
	names := types.FieldNames(f.columns())
	for position, name := range names {
		if name != hiveName(position) {
			return false
		}
	}
	_, found := scan.Match(declared, names)
	return found < len(declared)
}

func (f *footer) refusal(t *source.Table, file *source.File, column int) error {
	if line, _ := f.locate(t, file, column); line[len(line)-1].hasRefusal() {
		if err := project(f, t, file, column).refusal; err != nil {
			return fmt.Errorf("column %s can't be read: %w", t.Columns[column].Name, err)
		}
	}
	return nil
}

func (n *node) hasRefusal() bool {
	return n.refusal != "" || slices.ContainsFunc(n.children, (*node).hasRefusal)
}

// A stripe is cut into pieces of whole row groups, so that several tasks can share it.
const (
	rowsInPiece     = 1 << 17
	leastPieceBytes = 64 << 10
)

// Groups implements columnar.Footer.
func (f *footer) Groups() (groups []source.RowGroup) {
	for number, s := range f.stripes {
		// However well it is compressed, a value takes about as long to read as a byte does.
		size := max(s.streams.size(), s.rows*int64(len(f.nodes)-1), 1)
		rows := s.rows
		if pieces := min(s.rows/rowsInPiece, s.streams.size()/leastPieceBytes); pieces > 1 && f.stride > 0 {
			rows = (s.rows/pieces + f.stride - 1) / f.stride * f.stride
		}
		whole := source.RowGroup{Index: number, Rows: s.rows, Size: size, Middle: s.streams.start + s.streams.size()/2}
		for first := int64(0); first < s.rows; first += rows {
			groups = append(groups, partOf(whole, first, min(first+rows, s.rows)))
		}
	}
	return groups
}

// partOf returns the part of a group that has the rows [from, to) of its stripe.
func partOf(group source.RowGroup, from, to int64) source.RowGroup {
	size := float64(group.Size) * float64(to-from) / float64(group.Rows)
	group.First, group.Rows, group.Size = from, to-from, max(int64(size), 1)
	return group
}
