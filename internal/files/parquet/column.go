package parquet

import (
	"fmt"

	"mrq/internal/data/vector"
	"mrq/internal/files/internal/scan"
)

// column reads one of a table's columns, or a part of one, from one file.
// It is the scan.LazyColumn of each batch in turn.
type column struct {
	*projection
	path, name string
	flat       *leafReader // the root, if the column is just a leaf that is in no list

	rows   int            // of the batch
	all    *vector.Vector // the batch's values, once they are decoded
	codes  []int32
	picked *vector.Vector
}

func newColumn(r *scan.Request, foot *footer, id int) (*column, error) {
	want, p := r.Table.Columns[id], project(foot, r.Table, r.File(), id)
	if p.refusal != nil {
		return nil, fmt.Errorf("%s: %w", r.Table.Name, p.refusal)
	}
	c := &column{projection: p, path: r.File().Path, name: want.Name, picked: vector.New(want.Type)}
	c.flat, _ = p.root.(*leafReader)
	return c, nil
}

func (c *column) fail(err error) error {
	if err == nil {
		return nil
	}
	place := fmt.Sprintf("%s: column %s can't be read", c.path, c.name)
	return scan.InFile(place, err)
}

// begin moves on to a batch of so many rows. A column of another type is decoded now, so that no filter hides a value
// that isn't of the table's.
func (c *column) begin(rows int) error {
	c.rows, c.all = rows, nil
	for _, leaf := range c.leaves {
		leaf.begin(rows)
	}
	if c.mayFail {
		return c.decode()
	}
	return nil
}

// Take returns the given rows of the batch, or all if rows is nil.
func (c *column) Take(rows []int32) (*vector.Vector, error) {
	if rows != nil && c.all == nil {
		coded, err := c.Dictionary()
		if err != nil {
			return nil, err
		}
		if coded.Dictionary != nil {
			c.codes = vector.Sized(c.codes, len(rows))
			vector.Pick(c.codes, coded.Codes, rows)
			return c.flat.lookUp(c.picked, c.codes), nil
		}
	}
	if err := c.decode(); err != nil || rows == nil {
		return c.all, err
	}
	c.picked.Gather(c.all, rows)
	return c.picked, nil
}

// Dictionary returns the batch as it is stored, if that is by a dictionary.
func (c *column) Dictionary() (scan.DictionaryColumn, error) {
	leaf := c.flat
	if leaf == nil {
		return scan.DictionaryColumn{}, nil
	}
	codes, err := leaf.rowCodes()
	if err != nil || codes == nil {
		return scan.DictionaryColumn{}, c.fail(err)
	}
	return scan.DictionaryColumn{Dictionary: leaf.source, Serial: leaf.dictionaries, Codes: codes}, nil
}

// decode sets c.all.
func (c *column) decode() (err error) {
	if c.all == nil {
		c.all, err = c.root.read(c.rows)
	}
	return c.fail(err)
}
