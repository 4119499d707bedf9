package driver

import (
	"context"
	"database/sql/driver"
	"io"
	"time"

	"mrq/internal/data/types"
	"mrq/internal/runner"
)

// rows streams a result. The zero rows has no columns, and has ended.
type rows struct {
	columns []types.Column
	cursor  *runner.Cursor
	page    *runner.Page // nil after the last
	next    int          // the row of the page to give next
}

// openRows waits for the first row, because until then an inferred type may still be widened, and database/sql can't
// be told that a column has changed.
func openRows(ctx context.Context, planned *runner.Result) (driver.Rows, error) {
	cursor, err := planned.Open(ctx)
	if err != nil {
		return nil, err
	}
	first, err := cursor.Next()
	if err != nil {
		cursor.Close()
		return nil, err
	}
	return &rows{columns: planned.Columns(), cursor: cursor, page: first}, nil
}

func (r *rows) Columns() []string { return types.Names(r.columns) }

func (r *rows) Next(dest []driver.Value) (err error) {
	if r.page != nil && r.next == r.page.Batch.Rows {
		r.next = 0
		if r.page, err = r.cursor.Next(); err != nil {
			return err
		}
	}
	if r.page == nil {
		return io.EOF
	}
	for i := range dest {
		dest[i] = driverValue(r.page.Batch.Cols[i].Value(r.next))
	}
	r.next++
	return nil
}

func (r *rows) Close() error {
	r.page = nil
	if r.cursor != nil {
		r.cursor.Close()
	}
	return nil
}

// driverValue returns v as one of the few types that database/sql can scan. What has no such type goes as text, which
// loses nothing: a DECIMAL keeps its digits, and an array is JSON, as a struct and a map are.
func driverValue(v types.Value) driver.Value {
	const secondsInDay = 24 * 60 * 60
	switch kind := v.Type.Kind; {
	case v.Null:
		return nil
	case kind == types.KindBoolean:
		return v.Int != 0
	case kind == types.KindBigInt:
		return v.Int
	case v.Type.IsFloating():
		return v.Float
	case kind == types.KindDate:
		return time.Unix(v.Int*secondsInDay, 0).UTC()
	case kind == types.KindTimestamp:
		return time.UnixMicro(v.Int).UTC()
	case kind == types.KindTimestampTZ:
		return time.UnixMicro(v.Int).In(v.Type.Zone())
	case kind == types.KindBlob:
		return []byte(v.Text)
	case kind == types.KindArray:
		return string(v.AppendJSON(nil))
	}
	return v.String()
}
