package session

import (
	"errors"
	"fmt"
	"reflect"

	"mrq/internal/runner"
)

// Row is one row of a result. It stays valid after the loop, but keeps a few thousand of its
// neighbours in memory; to hold on to a few rows of many, keep their values.
type Row struct {
	page  *runner.Page
	index int
}

// Columns lists the row's columns.
func (r Row) Columns() []Column {
	if r.page == nil {
		return nil
	}
	return describe(r.page.Columns)
}

// Values returns the row's values, each as the Go type of its column:
//
//	NULL              nil
//	BOOLEAN           bool
//	BIGINT            int64
//	DOUBLE            float64
//	DECIMAL           Decimal
//	TEXT              string
//	DATE, TIMESTAMP   time.Time, in UTC
//	INTERVAL          time.Duration; or a string, if it is too long for one
//	BLOB              []byte
//	an array          []any
//	STRUCT, MAP, JSON string, of its JSON text; [Row.Scan] gives more
func (r Row) Values() []any {
	if r.page == nil {
		return nil
	}
	return natives(r.page.Batch.Values(r.index))
}

// Scan copies the row's values to what dest points at, one pointer for each column.
//
// A value goes into the type that [Row.Values] gives it, into an any, or into a string as its text. A
// whole number also goes into any integer type that holds it, a BIGINT into a [Decimal], any number
// into a float64 or float32 as the nearest there is, and an array into a slice of what its elements go into.
//
// A MAP or a STRUCT goes into a Go map, and a STRUCT also into a Go struct, whose fields match as in
// [encoding/json]. JSON goes wherever that package can put it. Any value goes into a [encoding/json.RawMessage]
// as JSON. A []byte takes a BLOB's bytes, or the text of any other value but an array.
//
// NULL needs a place that can be nil: a pointer, as in var p *string; row.Scan(&p), a slice, a map or an any.
// A [database/sql.Scanner], such as sql.NullString, works too, and is given a DECIMAL as its text.
// A sql.NullString takes an INTERVAL as its text. Anything else is an error.
func (r Row) Scan(dest ...any) error {
	if r.page == nil {
		return errors.New("there is no row to scan; check the error that came with it")
	}
	if len(dest) != len(r.page.Columns) {
		return fmt.Errorf("Scan needs a pointer for each of %d columns, and was given %d", len(r.page.Columns),
			len(dest))
	}
	for i, column := range r.page.Columns {
		pointer := reflect.ValueOf(dest[i])
		if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
			return fmt.Errorf("column %s: Scan needs a pointer to a variable, and was given %#v", column.Name, dest[i])
		}
		if err := assign(pointer.Elem(), r.page.Batch.Cols[i].Value(r.index)); err != nil {
			return fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return nil
}
